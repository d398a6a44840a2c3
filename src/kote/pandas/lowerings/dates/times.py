"""The `dt` accessor of NumPy-backed datetimes and timedeltas."""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.elementwise import boxes
from kote.pandas.elementwise.times import fields, formatting, periods, rounding, ticks, zones
from kote.pandas.face.companions import deferred
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan, plan_of
from kote.pandas.plans import Column, Decline, FramePlan, Labels, Rows, SeriesPlan, warned

_DATETIMES, _TIMEDELTAS = "DatetimeProperties", "TimedeltaProperties"
_SAME_NAMES = (
    *("year", "quarter", "month", "day", "hour", "minute", "second", "microsecond", "nanosecond"),
    *("day_of_week", "day_of_year", "days_in_month"),
)
_ALIASES = {
    "dayofweek": "day_of_week",
    "weekday": "day_of_week",
    "dayofyear": "day_of_year",
    "daysinmonth": "days_in_month",
}
_TIMEDELTA_FIELDS = {
    "days": "whole_days",
    "seconds": "second_of_day",
    "microseconds": "microsecond",
    "nanoseconds": "nanosecond",
}


@lowers("Series.dt", takes_object=True)
def accessor(obj: Any) -> Any:
    """Like pandas' accessor, it follows later changes to the Series."""
    column = plan_of(obj).column
    if isinstance(column.dtype, pandas.PeriodDtype) and boxes.is_boxed(column):
        of_periods = internals.PeriodProperties
        return deferred(of_periods, obj, lambda: of_periods(obj, None))
    if not ticks.is_time(column):
        return Decline("the values are not NumPy's times")
    kind = column.dtype.kind
    cls = internals.DatetimeProperties if kind == "M" else internals.TimedeltaProperties
    return deferred(cls, (obj, kind), lambda: cls(obj, None))


def _series_of(state: tuple[Any, str]) -> SeriesPlan:
    series: SeriesPlan = plan_of(state[0])
    if not ticks.is_time(series.column) or series.column.dtype.kind != state[1]:
        raise Decline("the Series has changed its dtype")
    return series


def _member(function: Callable[..., Column], *names: str) -> None:
    """Register `function(column, rows, *the caller's arguments)`."""

    def lowering(state: tuple[Any, str], /, *args: Any, **kwargs: Any) -> Any:
        series = _series_of(state)
        result = from_plan(
            series.with_column(function(series.column, series.rows, *args, **kwargs))
        )
        if attrs := state[0].attrs:
            result.attrs = copy.deepcopy(attrs)
        return result

    # The state stands for two parameters.
    signature = inspect.signature(function)
    vars(lowering)["__signature__"] = signature.replace(
        parameters=list(signature.parameters.values())[1:]
    )
    lowers(*names)(lowering)


def _by_alias(alias: str, column: Column, rows: Rows) -> Column:
    field = fields.number(_ALIASES[alias], column, rows)
    warned.repeat(_warnings_of(alias))
    return field


@functools.cache
def _warnings_of(alias: str) -> warned.Warned:
    return warned.rehearse(lambda: getattr(pandas.Series([0], dtype="M8[s]").dt, alias))[1]


def _name(function: str, column: Column, rows: Rows, locale: object = None) -> Column:
    if locale is not None:
        raise Decline("a locale is given")
    return fields.name_of(function, column, rows)


def _normalize(column: Column, rows: Rows) -> Column:
    return rounding.rounded("floor", column, rows, "D")


def _tz_localize(
    column: Column, rows: Rows, tz: object, ambiguous: object = "raise", nonexistent: Any = "raise"
) -> Column:
    if (ticks.zone_of(column) is None) == (tz is None):
        raise Decline("the values have a zone already, or none to remove")
    if tz is not None:
        return zones.localized(column, tz, rows, ambiguous, nonexistent)
    if type(nonexistent) is not str or nonexistent != "raise":
        raise Decline("nonexistent is given")
    return zones.wall_clock(column, rows)


def _tz_convert(column: Column, rows: Rows, tz: object) -> Column:
    if ticks.zone_of(column) is None:
        raise Decline("the values have no zone")
    return zones.converted(column, tz)


def _as_unit(column: Column, rows: Rows, unit: Any) -> Column:
    if unit not in ("s", "ms", "us", "ns"):
        raise Decline("the unit is unknown")
    return ticks.as_unit(column, unit, rows)


def _strftime(column: Column, rows: Rows, date_format: Any) -> Column:
    return boxes.inferred_text(formatting.formatted(column, date_format, rows))


def _register() -> None:
    def both(name: str) -> tuple[str, str]:
        return f"{_DATETIMES}.{name}", f"{_TIMEDELTAS}.{name}"

    for name in _SAME_NAMES:
        _member(functools.partial(fields.number, name), f"{_DATETIMES}.{name}")
    for name in _ALIASES:
        _member(functools.partial(_by_alias, name), f"{_DATETIMES}.{name}")
    for name in fields.FLAGS:
        _member(functools.partial(fields.flag, name), f"{_DATETIMES}.{name}")
    for name, function in _TIMEDELTA_FIELDS.items():
        _member(functools.partial(fields.number, function), f"{_TIMEDELTAS}.{name}")
    for direction in ("floor", "ceil", "round"):
        _member(functools.partial(rounding.rounded, direction), *both(direction))
    _member(functools.partial(_name, "month"), f"{_DATETIMES}.month_name")
    _member(functools.partial(_name, "day_of_week"), f"{_DATETIMES}.day_name")
    _member(_normalize, f"{_DATETIMES}.normalize")
    _member(_tz_localize, f"{_DATETIMES}.tz_localize")
    _member(_tz_convert, f"{_DATETIMES}.tz_convert")
    _member(_strftime, f"{_DATETIMES}.strftime")
    _member(periods.dates, f"{_DATETIMES}.date")
    _member(periods.periods, f"{_DATETIMES}.to_period")
    _member(_as_unit, *both("as_unit"))
    _member(lambda column, rows: fields.total_seconds(column), f"{_TIMEDELTAS}.total_seconds")


_register()


@lowers(f"{_DATETIMES}.tz")
def zone(state: tuple[Any, str]) -> Any:
    return ticks.zone_of(_series_of(state).column)


@lowers(f"{_DATETIMES}.unit", f"{_TIMEDELTAS}.unit")
def unit(state: tuple[Any, str]) -> Any:
    return _series_of(state).column.expr.type.unit


@lowers(f"{_DATETIMES}.isocalendar")
def isocalendar(state: tuple[Any, str]) -> FramePlan:
    series = _series_of(state)
    labels = Labels.of(pandas.Index(["year", "week", "day"]))
    return FramePlan(series.index, fields.iso_calendar(series.column, series.rows), labels)
