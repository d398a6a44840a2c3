"""Times from counts of a unit, and from years, months and days.

pandas converts a few values, which shows the dtype, the origin and the size of the unit.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas import internals
from kote.pandas.elementwise import adjustment, distinct, numpy_loops, scalars
from kote.pandas.elementwise.logic import folded, is_outside
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.elementwise.times.ticks import PER_SECOND, column_of
from kote.pandas.plans import Column, Decline, Rows, warned
from kote.pandas.plans.dtypes import FLOAT64, INT64, Storage, engine_type

# For each field: the seconds in one, and its range.
_CLOCK = {"hour": (3600, 23), "minute": (60, 59), "second": (1, 59)}
_CALENDAR = ("year", "month", "day")
# An origin and a count of ticks, each within this, add up to a time.
_HALF_RANGE = 2**62 - 2**52


def counted(column: Column, rows: Rows, convert: distinct.Convert, has_origin: bool) -> Column:
    """`convert` is `to_datetime` or `to_timedelta`, with a unit."""
    dtype = scalars.number_dtype(column)
    is_float = column.storage is Storage.NUMPY and column.dtype == NUMPY_FLOAT64
    is_integer = dtype is not None and dtype.kind in "iu" and dtype != np.uint64
    if not (is_float or (is_integer and column.storage is not Storage.ARROW)):
        raise Decline(f"no exact rule for times from {column.dtype}")
    value = column.expr
    whole = numpy_loops.applied(np.trunc, [column], NUMPY_FLOAT64) if is_float else value
    has_fraction = is_float and rows.any(call("gt", call("abs", value), call("abs", whole)))
    if has_fraction and has_origin:
        raise Decline("fractions are counted from an origin")
    sample = pandas.Series([0, 1, 0.5] if has_fraction else [0, 1], dtype=column.dtype)
    model, warnings = distinct.ask(convert, internals.values_of(sample))
    origin, next_one = model.asi8[:2].tolist()
    step = next_one - origin
    if abs(origin) > _HALF_RANGE or step <= 0:
        raise Decline("the origin is near the end of the range of times")
    count = whole if is_float else cast(value, INT64)
    if rows.any(is_outside(count, -(_HALF_RANGE // step), _HALF_RANGE // step)):
        raise Decline("a time may overflow")
    ticks = call("mul", cast(whole, INT64), literal(step, INT64))
    if has_fraction and step > 1:
        rest = Column(call("sub", value, whole), NUMPY_FLOAT64)
        rest = adjustment.rounded(rest, int(math.log10(step)), rows)
        ticks = call("add", ticks, cast(call("mul", rest.expr, literal(step, FLOAT64)), INT64))
    warned.repeat(warnings)
    return column_of(call("add", ticks, literal(origin, INT64)) if origin else ticks, model.dtype)


def assembled(parts: Mapping[Any, Column], rows: Rows, errors: str, utc: bool) -> Column:
    """`to_datetime` of a frame."""
    fields = {str(label).lower().removesuffix("s"): column for label, column in parts.items()}
    if len(fields) < len(parts) or not {*_CALENDAR} <= fields.keys() <= {*_CALENDAR, *_CLOCK}:
        raise Decline("the columns are not a year, a month, a day and parts of a clock")
    if not all(c.is_numpy("iu") for c in fields.values()):
        raise Decline("the fields are not all NumPy's integers")
    values = {name: cast(column.expr, INT64) for name, column in fields.items()}
    date = call("make_date", *(values[name] for name in _CALENDAR))
    # Before 3.1 pandas reads the three as the digits of one number.
    faults = [is_outside(values["year"], 1000, 9999)]
    if errors == "raise" or not internals.SINCE_3_1:
        faults.append(call("is_missing", date))
    seconds: Expr = call("mul", cast(date, INT64), literal(86400, INT64))
    for name in values.keys() & _CLOCK:
        size, most = _CLOCK[name]
        faults.append(is_outside(values[name], 0, most))
        seconds = call("add", seconds, call("mul", values[name], literal(size, INT64)))
    if rows.is_empty() or rows.any(folded("or", faults)):
        raise Decline("there are no rows, or a field is out of its range")
    example = {label: [2000 if str(label)[0] in "yY" else 1] for label in parts}
    dtype = pandas.to_datetime(example, utc=utc).dtype
    per_second = PER_SECOND[engine_type(dtype).unit]
    if per_second > 10**6:
        raise Decline("the unit cannot hold every year")
    return column_of(call("mul", seconds, literal(per_second, INT64)), dtype)
