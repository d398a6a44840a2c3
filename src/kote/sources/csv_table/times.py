"""Dates and times that the parser leaves as text: which format fits every row of a column."""

import itertools
import re
from typing import NamedTuple

import pyarrow as pa

from kote import _engine
from kote._engine import Expr, Plan, Type, call, cast, literal
from kote.errors import BinderException
from kote.settings import engine_settings
from kote.sources.table import TypedExpr
from kote.sql_types import DATE, TIME, TIMESTAMP, TIMESTAMP_TZ, SqlType

_INT64 = Type("int64")
_MICROS_PER_DAY = 86_400_000_000
_CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S %p", "%I:%M %p")
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
_DATE_AND_CLOCK = re.compile(rf"(.*?)(?:( |T|, ){_CLOCK}(?: [AP]M| ?(Z|[-+]\d\d:?\d?\d?))?)?", re.I)
# For each shape of date, its formats. `_` stands for the separator.
_SHAPES = {
    r"\d{4}([-/.])\d\d?\1\d\d?": ["%Y_%m_%d"],
    r"\d\d?([-/.])\d\d?\1\d{4}": ["%d_%m_%Y", "%m_%d_%Y"],
    r"\d\d?(/)\d\d?/\d\d": ["%d_%m_%y", "%m_%d_%y"],
    r"\d\d(-)\d\d-\d\d": ["%d_%m_%y", "%m_%d_%y", "%y_%m_%d"],
    r"\d\d(\.)\d\d\.\d\d": ["%d_%m_%y"],
    r"\d\d?([- ])[A-Za-z]{3,9}\1\d{4}": ["%d_%b_%Y", "%d_%B_%Y"],
    r"\d\d?(-)[A-Za-z]{3}-\d\d": ["%d_%b_%y"],
    r"[A-Za-z]{3,9}( )\d\d?, \d{4}": ["%b %d, %Y", "%B %d, %Y"],
}


class Spelling(NamedTuple):
    date_format: str
    value: Expr
    type: SqlType


def order_of(format: str) -> str:
    """The order of the numbers in a date, such as "dmy"."""
    return "".join(re.findall("%([dmy])", format.replace("%-", "%").replace("%Y", "%y")))


def first_value(plan: Plan, text: Expr, where: Expr | None = None) -> str | None:
    """The first text that is present, among the rows of which `where` is true."""
    plan = plan.filter(call("not", call("is_missing", text)))
    result = _engine.run(
        (plan if where is None else plan.filter(where)).limit(1), [text], engine_settings()
    )
    return str(pa.array(result.take_strings(0)[0])[0].as_py()) if result.rows else None


def first_misfit(plan: Plan, text: Expr, parsed: Expr) -> str | None:
    return first_value(plan, text, call("is_missing", parsed))


def by_format(text: Expr, option: str, format: str, type_: SqlType) -> TypedExpr:
    """Missing where the text does not fit a format that the user gave."""
    type_ = TIMESTAMP_TZ if "%z" in format else type_
    try:
        return _parse(text, format.replace("%-", "%"), type_), type_
    except ValueError as error:
        raise BinderException(f"Binder Error: {option} {format!r}: {error}") from None


def spellings_of(plan: Plan, text: Expr, example: str) -> list[Spelling]:
    """Those that fit every row. `example` is one of the values."""
    found: list[Spelling] = []
    for tries in _candidates(text, example.strip()):
        fitting = (it for it in tries if first_misfit(plan, text, it.value) is None)
        found += itertools.islice(fitting, 1)
    # Nobody who writes dates with points puts the month first, unless nothing else fits.
    return found[:1] if found and "." in found[0].date_format else found


def as_date(micros: Expr) -> Expr:
    days = call("floordiv", cast(micros, _INT64), literal(_MICROS_PER_DAY, _INT64))
    return cast(days, DATE.engine)


def _parse(text: Expr, format: str | None, type_: SqlType) -> Expr:
    if type_ == TIMESTAMP_TZ:
        return _engine.parse_time(text, format, type_.engine, offsets="apply", lenient=True)
    return _engine.parse_time(text, format, type_.engine, lenient=True)


def _any_of(text: Expr, formats: list[str]) -> Expr:
    value = _parse(text, formats[0], TIMESTAMP)
    for format in formats[1:]:
        value = call("coalesce", value, _parse(text, format, TIMESTAMP))
    return value


def _candidates(text: Expr, example: str) -> list[list[Spelling]]:
    """For each order of day, month and year, the spellings to try, the cheapest first."""
    if re.fullmatch(_CLOCK, example):
        micros = cast(_any_of(text, list(_CLOCKS[:3])), _INT64)
        of_day = call("mod", micros, literal(_MICROS_PER_DAY, _INT64))
        return [[Spelling("", cast(of_day, TIME.engine), TIME)]]
    parts = _DATE_AND_CLOCK.fullmatch(example)
    date, gap, offset = parts.groups() if parts else ("", None, None)
    for shape, formats in _SHAPES.items():
        if match := re.fullmatch(shape, date):
            spelled = [format.replace("_", match[1]) for format in formats]
            return [_with_clocks(text, format, gap, bool(offset)) for format in spelled]
    return []


def _with_clocks(text: Expr, date: str, gap: str | None, has_offset: bool) -> list[Spelling]:
    tries = [] if gap else [Spelling(date, _parse(text, date, DATE), DATE)]
    if date == "%Y-%m-%d":
        types = [TIMESTAMP_TZ] if has_offset else [TIMESTAMP, TIMESTAMP_TZ]
        return tries + [Spelling(date, _parse(text, None, type_), type_) for type_ in types]
    formats = [f"{date}{gap or ' '}{clock}" for clock in _CLOCKS]
    choices = [*([format] for format in formats if gap), [*formats, date]]
    return tries + [Spelling(date, _any_of(text, choice), TIMESTAMP) for choice in choices]
