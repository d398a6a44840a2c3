"""Times from text. The engine reads the plain forms, and pandas judges whatever is left.

pandas also gets the first few strings, which settle the dtype and any warnings.
"""

import contextlib
import datetime
import itertools
import re
import time
from collections.abc import Callable
from typing import Any

import pandas
from pandas.tseries.api import guess_datetime_format

from kote._engine import Expr, Type, call, cast, literal, parse_time
from kote.pandas import internals
from kote.pandas.elementwise import distinct
from kote.pandas.elementwise.keeping import reused
from kote.pandas.elementwise.logic import is_outside
from kote.pandas.elementwise.times.formatting import require_directives
from kote.pandas.elementwise.times.ticks import PER_SECOND, column_of
from kote.pandas.internals import Values
from kote.pandas.plans import Column, Decline, Rows, warned
from kote.pandas.plans.dtypes import Dtype, engine_type

_SAMPLE_ROWS = 16
_DIRECTIVES = "YymbBdjaAHIpMSfz%"
_SAYS_NO_FORMAT = re.compile(r"|NaT|nat|NAT|nan|NaN|NAN|now|today")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_SECONDS_FROM_1900 = 2_208_988_800


def parsed(
    text: Column,
    rows: Rows,
    format: str | None = None,
    dayfirst: bool = False,
    utc: bool = False,
    errors: str = "raise",
) -> Column:
    """`to_datetime` of a column of `str` or `string`."""
    sample = _sample(text, text.expr, rows)
    warnings: warned.Warned = ()
    first = next((one for one in sample if not _SAYS_NO_FORMAT.fullmatch(one)), "")
    if format is None:
        format, warnings = warned.rehearse(lambda: guess_datetime_format(first, dayfirst))
    is_free = format in (None, "mixed")
    layout = _free_layout(first, dayfirst) if is_free else None if format == "ISO8601" else format
    if layout is not None:
        require_directives(layout, _DIRECTIVES)
    elif is_free and (format is None or dayfirst):
        raise Decline("no format can be inferred")

    def convert(values: Any) -> Any:
        return pandas.to_datetime(values, errors, dayfirst, utc=utc, format=format, cache=False)

    def read(dtype: Dtype) -> Expr:
        times = _datetimes(text, layout, dtype, applies_any_offset=utc)
        return _near_today(times) if is_free and layout and "%y" in layout else times

    column = _settled(text, rows, sample, read, convert)
    if format is not None:
        warned.repeat(warnings)
    return column


def _free_layout(text: str, dayfirst: bool) -> str | None:
    """The format of `text`, if dateutil reads all text in that format as `strptime` does."""
    numeric = "%d/%m/" if dayfirst else "%m/%d/"
    for start, year, clock in itertools.product((numeric, "%d-%b-"), ("%y", "%Y"), _CLOCKS):
        with contextlib.suppress(ValueError):
            time.strptime(text, start + year + clock)
            return start + year + clock
    return None


def _near_today(times: Expr) -> Expr:
    """dateutil puts a year of two digits within 50 of this one. Any other is left to it."""
    year = time.localtime().tm_year
    is_far = is_outside(call("year", times), year - 49, year + 48)
    return call("if_else", is_far, literal(None, times.type), times)


def as_datetimes(text: Column, dtype: Dtype, rows: Rows) -> Column:
    """`astype`, to a dtype without a zone."""
    return _settled(
        text,
        rows,
        _sample(text, text.expr, rows),
        lambda own: _datetimes(text, None, own, applies_any_offset=False),
        lambda values: values.astype(dtype),
    )


def as_timedeltas(text: Column, rows: Rows, errors: str) -> Column:
    """`to_timedelta`. The engine reads hours, minutes and seconds as a time of day in 1900."""

    def read(dtype: Dtype) -> Expr:
        type_ = engine_type(dtype)
        clock = parse_time(text.expr, "%H:%M:%S", Type("timestamp", sentinel=True, unit=type_.unit))
        since_1900 = literal(_SECONDS_FROM_1900 * PER_SECOND[type_.unit], type_)
        return cast(call("time_add", clock, since_1900), type_)

    sample = _sample(text, text.expr, rows)
    return _settled(text, rows, sample, read, lambda v: pandas.to_timedelta(v, errors=errors))


def _sample(text: Column, witness: Expr, rows: Rows) -> Values:
    """The text of the first rows in which `witness` is present."""
    is_present = call("not", call("is_missing", witness))
    sample = distinct.first_values(text, is_present, rows, _SAMPLE_ROWS)
    if len(sample) == 0:
        raise Decline("pandas infers another dtype when no value is a time")
    return sample


def _datetimes(text: Column, format: str | None, dtype: Dtype, applies_any_offset: bool) -> Expr:
    zone = getattr(dtype, "tz", None)
    offsets: Any = "apply" if applies_any_offset else "refuse"
    if zone is not None and not applies_any_offset:
        if type(zone) is not datetime.timezone:
            raise Decline("the zone is not a fixed offset")
        offsets = int(zone.utcoffset(None).total_seconds())
    try:
        return parse_time(text.expr, format, engine_type(dtype), offsets=offsets)
    except ValueError as error:
        raise Decline(str(error)) from None


def _settled(
    text: Column,
    rows: Rows,
    sample: Values,
    read: Callable[[Dtype], Expr],
    convert: distinct.Convert,
) -> Column:
    """`read` gives the engine's times in a dtype, and `convert` gives pandas'."""
    model, _ = distinct.ask(convert, sample)
    if model.isna().all():
        sample = _sample(text, read(model.as_unit("us").dtype), rows)
        model, _ = distinct.ask(convert, sample)
    dtype = model.dtype
    # A second turn follows if some of the text needs a finer unit than the sample did.
    for _ in range(2):
        times = reused(read(dtype), rows)
        left = distinct.leftovers(text, call("is_missing", times), rows)
        shown = internals.joined_values(sample, left)
        answers, warnings = distinct.ask(convert, shown)
        if answers.dtype == dtype:
            warned.repeat(warnings)
            whole = distinct.patched(times, text, left, answers[len(sample) :])
            return column_of(reused(whole, rows), dtype)
        dtype, sample = answers.dtype, shown
    raise Decline("the dtype depends on text in an unusual form")
