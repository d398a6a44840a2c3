"""`to_datetime`, `to_timedelta` and `to_numeric`."""

import functools
from typing import Any

import numpy as np
import pandas

from kote._engine import call, cast
from kote.pandas.elementwise import boxes, distinct, number_parsing, scalars
from kote.pandas.elementwise.times import from_numbers, parsing, ticks, zones
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.operands import large_plan, large_series
from kote.pandas.plans import Column, Decline, FramePlan, Rows, SeriesPlan, warned
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import INT64, Storage, engine_type


@lowers("to_datetime")
def to_datetime(
    arg: Any,
    errors: Any = "raise",
    dayfirst: object = False,
    yearfirst: object = False,
    utc: object = False,
    format: object = None,
    *,
    unit: object = None,
    origin: Any = "unix",
    cache: object = True,
) -> SeriesPlan:
    plan = large_plan(arg)
    _check_errors(errors)
    if not (type(dayfirst) is type(utc) is type(cache) is bool and yearfirst is False):
        raise Decline("an option is not a bool, or the year is first")
    if not all(text is None or type(text) is str for text in (format, unit)):
        raise Decline("format or unit is not text")
    has_origin = not (type(origin) is str and origin == "unix")
    if isinstance(plan, FramePlan):
        if has_origin or unit or not (plan.labels.is_text and plan.labels.index.is_unique):
            raise Decline("a frame has a unit or an origin, or its labels are not distinct names")
        parts = dict(zip(plan.labels.tolist(), plan.columns, strict=True))
        return SeriesPlan(plan.index, from_numbers.assembled(parts, plan.rows, errors, bool(utc)))
    series: SeriesPlan = plan_of(arg)
    column, rows = series.column, series.rows
    if unit is not None and format is None and scalars.number_dtype(column):
        if not isinstance(origin, str | pandas.Timestamp) or origin == "julian":
            raise Decline("the origin is not a date")
        convert = functools.partial(
            pandas.to_datetime, errors=errors, utc=utc, unit=unit, origin=origin
        )
        return series.with_column(from_numbers.counted(column, rows, convert, has_origin))
    if has_origin or unit is not None:
        raise Decline("a unit or an origin is given for what is not a number")
    return series.with_column(_datetimes(column, rows, format, bool(dayfirst), bool(utc), errors))


def _datetimes(
    column: Column, rows: Rows, format: Any, dayfirst: bool, utc: bool, errors: str
) -> Column:
    if boxes.has_date_objects(column) and format is None:
        boxes.require_some_present(column.expr, rows)
        column = boxes.unboxed(column)
    if ticks.is_time(column) and column.dtype.kind == "M":
        if not utc:
            return column.copy()
        if ticks.zone_of(column) is None:
            return zones.localized(column, "UTC", rows)
        return zones.converted(column, "UTC")
    if format is not None and isinstance(column.dtype, np.dtype) and column.dtype.kind == "i":
        digits = Column(call("format_integer", cast(column.expr, INT64)), boxes.STR)
        times = parsing.parsed(digits, rows, format, dayfirst, utc, errors)
        first = distinct.first_values(column, scalars.TRUE, rows, 1)
        warned.repeat(
            distinct.ask(lambda v: pandas.to_datetime(v, "coerce", format=format), first)[1]
        )
        return times
    return parsing.parsed(_text(column), rows, format, dayfirst, utc, errors)


@lowers("to_timedelta")
def to_timedelta(arg: Any, unit: object = None, errors: Any = "raise") -> SeriesPlan:
    series = large_series(arg)
    _check_errors(errors)
    column, rows = series.column, series.rows
    if ticks.is_time(column) and column.dtype.kind == "m" and unit is None:
        return series.with_column(column.copy())
    if unit is None:
        return series.with_column(parsing.as_timedeltas(_text(column), rows, errors))
    if type(unit) is not str:
        raise Decline("the unit is not text")
    convert = functools.partial(pandas.to_timedelta, unit=unit, errors=errors)
    return series.with_column(from_numbers.counted(column, rows, convert, has_origin=False))


@lowers("to_numeric")
def to_numeric(arg: Any, errors: Any = "raise", downcast: Any = None) -> SeriesPlan:
    series = large_series(arg)
    _check_errors(errors)
    column, rows = series.column, series.rows
    if column.storage in (Storage.NUMPY, Storage.MASKED) and scalars.number_dtype(column):
        column = column.copy()
    elif column.storage is Storage.CATEGORY:
        column = distinct.by_distinct_value(column, rows, lambda v: pandas.to_numeric(v, errors))
    else:
        column = number_parsing.inferred(_text(column), rows, errors)
    return series.with_column(column if downcast is None else _narrowed(column, rows, downcast))


def _narrowed(column: Column, rows: Rows, downcast: object) -> Column:
    """The dtype of integers follows from the least and the greatest."""
    if column.dtype.kind not in "iu" or downcast not in ("integer", "signed", "unsigned"):
        raise Decline("only integers are made narrower, and into integers")
    boxes.require_some_present(column.expr, rows)
    plan = rows.plan.aggregate([], [(end, [column.expr], 0) for end in ("min", "max")])
    least, most = compute(Rows(plan), [column.with_expr(end) for end in plan.columns])
    ends = pandas.Series([least[0], most[0]], dtype=column.dtype)
    dtype = pandas.to_numeric(ends, downcast=downcast).dtype
    return Column(cast(column.expr, engine_type(dtype)), dtype)


def _check_errors(errors: object) -> None:
    if type(errors) is not str or errors not in ("raise", "coerce"):
        raise Decline("errors is unknown")


def _text(column: Column) -> Column:
    text = boxes.unboxed(column)
    if text.storage is not Storage.STRING:
        raise Decline(f"no exact rule for reading values of {column.dtype}")
    return text
