"""The parts of datetimes and timedeltas."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas
import pyarrow as pa

from kote._engine import Array, Expr, call, cast, literal, lookup, rescale_time
from kote.pandas.elementwise.boxes import STR
from kote.pandas.elementwise.logic import folded
from kote.pandas.elementwise.scalars import FALSE, NUMPY_BOOL, NUMPY_FLOAT64
from kote.pandas.elementwise.times.ticks import PER_SECOND, require_within
from kote.pandas.elementwise.times.zones import wall_clock
from kote.pandas.plans import Column, Rows
from kote.pandas.plans.dtypes import (
    FLOAT64,
    INT64,
    STRING,
    engine_type,
    require_arrow_text,
)

_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
# A float plus this share of its size is the next float up.
_ONE_STEP = 2.0**-53 * (1 + 2.0**-52)


def number(function: str, column: Column, rows: Rows) -> Column:
    """The field that the engine's `function` gives."""
    if function == "year":
        _require_int32_years(column, rows)
    value = call(function, wall_clock(column, rows).expr)
    is_missing = call("is_missing", column.expr)
    return Column.float_if_missing(value, np.dtype(value.type.kind), rows, is_missing)


def _require_int32_years(column: Column, rows: Rows) -> None:
    """Only seconds reach further. pandas 3.1 raises there."""
    if column.expr.type.unit == "s":
        require_within(column.expr, 2**55, rows)


def _is(value: Expr, number: int) -> Expr:
    return call("eq", value, literal(number, value.type))


def _ends_month(time: Expr) -> Expr:
    return call("eq", call("day", time), call("days_in_month", time))


def _month_of_quarter(time: Expr) -> Expr:
    """1, 2, and then 0."""
    month = call("month", time)
    return call("mod", month, literal(3, month.type))


FLAGS: dict[str, Callable[[Expr], Expr]] = {
    "is_month_start": lambda t: _is(call("day", t), 1),
    "is_month_end": _ends_month,
    "is_quarter_start": lambda t: call("and", _is(call("day", t), 1), _is(_month_of_quarter(t), 1)),
    "is_quarter_end": lambda t: call("and", _ends_month(t), _is(_month_of_quarter(t), 0)),
    "is_year_start": lambda t: _is(call("day_of_year", t), 1),
    "is_year_end": lambda t: call("eq", call("day_of_year", t), call("days_in_year", t)),
    "is_leap_year": lambda t: _is(call("days_in_year", t), 366),
}


def flag(name: str, column: Column, rows: Rows) -> Column:
    return Column(call("coalesce", FLAGS[name](wall_clock(column, rows).expr), FALSE), NUMPY_BOOL)


def name_of(function: str, column: Column, rows: Rows) -> Column:
    """The English name of the "month" or the "day_of_week"."""
    require_arrow_text()
    place = cast(call(function, wall_clock(column, rows).expr), INT64)
    return Column(lookup(_names(function), place), STR)


@functools.cache
def _names(function: str) -> Array:
    names = ["", *_MONTHS.split()] if function == "month" else _DAYS.split()
    return Array.from_arrow(pa.chunked_array([names], pa.large_string()), STRING, name="names")


def iso_calendar(column: Column, rows: Rows) -> list[Column]:
    """Year, week and day."""
    _require_int32_years(column, rows)
    time = wall_clock(column, rows).expr
    weekday = call("day_of_week", time)
    day = call("add", weekday, literal(1, weekday.type))
    parts = zip((call("iso_year", time), call("iso_week", time), day), _iso_dtypes(), strict=True)
    return [Column(cast(part, engine_type(dtype)), dtype) for part, dtype in parts]


@functools.cache
def _iso_dtypes() -> list[Any]:
    """The year is unsigned in pandas 3.0, and signed in 3.1."""
    return list(pandas.DatetimeIndex(["2000"]).isocalendar().dtypes)


def total_seconds(column: Column) -> Column:
    value = column.expr
    per_second = PER_SECOND[value.type.unit]
    divisor = literal(float(per_second), FLOAT64)
    if per_second == 1 or _divides_ticks_whole():
        return Column(call("div", cast(value, FLOAT64), divisor), NUMPY_FLOAT64)
    whole = cast(rescale_time(value, "s"), FLOAT64)
    rest = cast(call("mod", cast(value, INT64), literal(per_second, INT64)), FLOAT64)
    seconds = call("add", whole, call("div", rest, divisor))

    # A fraction that rounding has lost is put back as the least that a float can show.
    step = call("mul", call("abs", seconds), literal(_ONE_STEP, FLOAT64))
    kept = call("sub", seconds, whole)
    zero, one = literal(0.0, FLOAT64), literal(1.0, FLOAT64)
    step = call("if_else", call("eq", kept, one), call("neg", step), step)
    is_lost = [
        call("or", call("eq", kept, zero), call("eq", kept, one)),
        call("gt", rest, zero),
        call("lt", call("abs", whole), literal(2.0**52, FLOAT64)),
    ]
    mended = call("if_else", folded("and", is_lost), call("add", seconds, step), seconds)
    return Column(mended, NUMPY_FLOAT64)


@functools.cache
def _divides_ticks_whole() -> bool:
    """True of pandas 3.0. From 3.1 on it adds the fraction to the whole seconds."""
    return bool(pandas.TimedeltaIndex(np.array([-1], "m8[us]")).total_seconds()[0] == -1e-6)
