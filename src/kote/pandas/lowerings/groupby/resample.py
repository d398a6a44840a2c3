"""`resample`: a group-by on periods, behind pandas' other class."""

import functools
import warnings
from typing import Any

import pandas

from kote.pandas.face import companions
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.groupby.keys import Grouping, grouper_key
from kote.pandas.lowerings.groupby.methods import agg_frame, agg_series, of_frame, of_series
from kote.pandas.lowerings.groupby.selection import GroupedFrame, GroupedSeries, of_snapshot, select
from kote.pandas.lowerings.indexing.reindex import reindexed
from kote.pandas.lowerings.reductions.request import Request, named_pair
from kote.pandas.plans import Decline, ObjectPlan

_AGGREGATES = [
    "sum",
    "prod",
    "min",
    "max",
    "first",
    "last",
    "mean",
    "median",
    "std",
    "var",
    "count",
    "size",
    "nunique",
]
_OPTIONS = frozenset(("closed", "label", "on", "level", "origin", "offset"))


@lowers("DataFrame.resample", "Series.resample", takes_object=True)
def resample(obj: Any, rule: object, **options: Any) -> Any:
    if rule is None or not options.keys() <= _OPTIONS:
        raise Decline("there is no rule, or an option is unknown")
    named = {"key" if name == "on" else name: value for name, value in options.items()}
    try:
        with warnings.catch_warnings(action="error"):
            grouper = pandas.Grouper(freq=rule, **named)
    except (ValueError, TypeError, Warning) as error:
        raise Decline("pandas refuses these options, or warns of them") from error
    plan = plan_of(obj)
    grouping = Grouping.by_default(plan, [grouper_key(plan, grouper)])
    state = of_snapshot(obj, grouping, lambda plain: plain.resample(rule, **options))
    return companions.deferred(type(_sample()), state, state.in_pandas)


def _aggregate(
    function: str, grouped: GroupedSeries | GroupedFrame, /, *args: Any, **kwargs: Any
) -> ObjectPlan:
    Request.of_call(type(_sample()), function, args, kwargs)
    if isinstance(grouped, GroupedSeries):
        return of_series(function, grouped, **kwargs)
    return of_frame(function, grouped, **kwargs)


for _function in _AGGREGATES:
    lowers(f"DatetimeIndexResampler.{_function}")(functools.partial(_aggregate, _function))


@lowers("DatetimeIndexResampler.agg", "DatetimeIndexResampler.aggregate")
def agg(grouped: GroupedSeries | GroupedFrame, /, func: Any = None, **named: Any) -> ObjectPlan:
    if named and func is None and isinstance(grouped, GroupedFrame):
        if not all(named_pair(given)[1] in _AGGREGATES for given in named.values()):
            raise Decline("an aggregate is not one that the engine has")
        return agg_frame(grouped, **named)
    if named:
        raise Decline("the aggregates are given options")
    if type(func) is str and func in _AGGREGATES:
        return _aggregate(func, grouped)
    if type(func) is list and all(type(f) is str and f in _AGGREGATES for f in func):
        if len(set(func)) < len(func) or (isinstance(grouped, GroupedFrame) and "size" in func):
            raise Decline("an aggregate repeats, or is of the whole frame")
    elif type(func) is not dict:
        raise Decline("func is not a name, a list of names or a dict")
    if isinstance(grouped, GroupedSeries):
        return agg_series(grouped, func)
    return agg_frame(grouped, func)


@lowers("DatetimeIndexResampler.quantile")
def quantile(grouped: GroupedSeries | GroupedFrame, q: object = 0.5) -> ObjectPlan:
    if isinstance(grouped, GroupedSeries):
        return of_series("quantile", grouped, q=q)
    return of_frame("quantile", grouped, q=q)


@lowers("DatetimeIndexResampler.ohlc", "SeriesGroupBy.ohlc")
def ohlc(grouped: GroupedSeries | GroupedFrame) -> ObjectPlan:
    if isinstance(grouped, GroupedFrame) or grouped.values().column.dtype not in (
        "int64",
        "float64",
    ):
        raise Decline("the values are not one column of 64-bit numbers")
    if not grouped.grouping.as_index:
        raise Decline("pandas overlooks as_index")
    return agg_series(grouped, open="first", high="max", low="min", close="last")


def _at_labels(method: str | None, grouped: GroupedSeries | GroupedFrame) -> Any:
    """The rows at the labels of the periods, or with `method` the nearest on one side."""
    (key,) = grouped.grouping.keys
    grouped.grouping.check_current()
    given: Any = key.given
    if given.key is not None or given.level is not None or given.closed != given.label:
        raise Decline("the times are not the index, or the periods are labelled by their open ends")
    assert key.periods is not None
    plan = grouped.values()
    if not plan.index.get().is_monotonic_increasing:
        raise Decline("the times do not rise")
    return reindexed(plan, key.periods.labels, method, None)


for _name, _method in {"asfreq": None, "ffill": "ffill", "bfill": "bfill"}.items():
    lowers(f"DatetimeIndexResampler.{_name}")(functools.partial(_at_labels, _method))


@lowers("DatetimeIndexResampler.__getitem__")
def select_columns(grouped: GroupedSeries | GroupedFrame, key: object) -> Any:
    if not isinstance(grouped, GroupedFrame):
        raise Decline("a Series has no columns")
    return select(grouped, key)


@lowers("DatetimeIndexResampler.__getattr__")
def select_by_attribute(grouped: GroupedSeries | GroupedFrame, name: str) -> Any:
    if hasattr(_sample(), name):
        raise Decline("the name is one of the resampler's own")
    return select_columns(grouped, name)


@functools.cache
def _sample() -> Any:
    return pandas.Series([0], pandas.DatetimeIndex([0])).resample("D")
