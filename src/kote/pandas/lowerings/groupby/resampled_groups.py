"""`groupby(...).resample(...)`: one aggregation by the keys and the period.

pandas resamples each group from its own first period to its last. So the periods must be ones that
lie alike wherever they start, and the empty ones in between are filled in afterwards.
"""

import functools
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas
from pandas.tseries import offsets

from kote._engine import call
from kote.pandas.face import companions
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of, to_pandas
from kote.pandas.lowerings.groupby.keys import Key, grouper_key
from kote.pandas.lowerings.groupby.results import aggregate
from kote.pandas.lowerings.groupby.selection import GroupedFrame, GroupedSeries
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.plans import Column, Decline, FramePlan, Labels, ObjectPlan, SeriesPlan
from kote.pandas.plans.dtypes import Storage

# pandas 3.0 spells this name with a small "b".
_CLASS = (
    getattr(pandas.api.typing, "DatetimeIndexResamplerGroupBy", None)
    or pandas.api.typing.DatetimeIndexResamplerGroupby
)
_ZERO_IF_EMPTY = ("sum", "count", "nunique")
_FUNCTIONS = (*_ZERO_IF_EMPTY, "mean", "median", "min", "max", "std", "var")
_CALENDAR = (
    offsets.Day,
    offsets.MonthBegin,
    offsets.MonthEnd,
    offsets.QuarterBegin,
    offsets.QuarterEnd,
    offsets.YearBegin,
    offsets.YearEnd,
)
_NANOSECONDS_A_DAY = 86_400 * 10**9


@dataclass(frozen=True, slots=True)
class ResampledGroups:
    grouped: GroupedSeries | GroupedFrame
    period: Key
    in_pandas: Callable[[], Any]
    selection: str | None = None

    def deferred(self) -> Any:
        return companions.deferred(_CLASS, self, self.in_pandas)


@lowers("SeriesGroupBy.resample", "DataFrameGroupBy.resample")
def resample(grouped: GroupedSeries | GroupedFrame, rule: object, *, on: object = None) -> Any:
    grouping = grouped.grouping
    flags = (grouping.as_index, grouping.sort, grouping.group_keys, grouping.dropna)
    if not all(flags) or grouping.snapshot is not None or any(k.is_level for k in grouping.keys):
        raise Decline("this is native only on columns, with the default options")
    if isinstance(grouped, GroupedFrame) and grouped.selection is not None and on is not None:
        raise Decline("the times may not be among the selected columns")
    plan = grouped.values() if isinstance(grouped, GroupedSeries) else plan_of(grouped.obj)
    if plan.rows is not grouping.origin.rows or on in grouping.names:
        raise Decline("the object changed after it was grouped, or the times are a key")
    if on is not None and not _counts_from_zero(plan.index.get()):
        raise Decline("pandas takes the labels for positions among the times")
    period = grouper_key(plan, _grouper(rule, on))
    assert period.periods is not None
    if plan.rows.any(call("is_missing", period.periods.times)):
        raise Decline("a time is missing")
    if not _follows_the_clock(period.periods.labels):
        raise Decline("across a change of offset, periods depend on each group's first time")

    def build() -> Any:
        return grouped.in_pandas().resample(rule, on=on)

    return ResampledGroups(grouped, period, build).deferred()


def _follows_the_clock(labels: Any) -> bool:
    """Whether periods that start from any local midnight would be these."""
    if labels.tz is None or not isinstance(labels.freq, offsets.Tick):
        return True
    local = labels.tz_localize(None)
    midnights = local.normalize().unique().tz_localize(labels.tz, "NaT", "NaT")
    return bool(local.floor(labels.freq).equals(local) and not midnights.hasnans)


def _counts_from_zero(index: Any) -> bool:
    return isinstance(index, pandas.RangeIndex) and (index.start, index.step) == (0, 1)


def _grouper(rule: object, on: object) -> Any:
    try:
        with warnings.catch_warnings(action="error"):
            grouper = pandas.Grouper(key=on, freq=rule)
    except (ValueError, TypeError, Warning) as error:
        raise Decline("pandas refuses this rule, or warns of it") from error
    step = grouper.freq
    if isinstance(step, offsets.Tick):
        is_anchored = step.n > 0 and _NANOSECONDS_A_DAY % step.nanos == 0
    else:
        is_weekly = type(step) is offsets.Week and step.weekday is not None
        is_anchored = (is_weekly or type(step) in _CALENDAR) and step.n == 1
    if not is_anchored:
        raise Decline("where the periods lie depends on each group's first time")
    return grouper


@lowers(f"{_CLASS.__name__}.__getitem__")
def select(state: ResampledGroups, key: object) -> Any:
    if type(key) is not str or state.selection is not None:
        raise Decline("the key is not one label, or a column is already selected")
    _column(state, key)
    return replace(state, selection=key, in_pandas=lambda: state.in_pandas()[key]).deferred()


@lowers(f"{_CLASS.__name__}.__getattr__")
def select_by_attribute(state: ResampledGroups, name: str) -> Any:
    if name in _own_attributes():
        raise Decline("the name is one of the resampler's own")
    return select(state, name)


@functools.cache
def _own_attributes() -> frozenset[str]:
    sample = pandas.Series([0], pandas.DatetimeIndex([0]))
    return frozenset(vars(sample.groupby([0]).resample("D")))


def _column(state: ResampledGroups, label: object) -> Column:
    if isinstance(state.grouped, GroupedSeries) or label == state.period.name:
        raise Decline("a Series has no columns, or the times are selected")
    if (column := state.grouped.values().find_unique_column(label)) is None:
        raise Decline(f"{label!r} does not name exactly one column")
    return column


def _of_one_column(function: str, state: ResampledGroups) -> Any:
    plan = state.grouped.values()
    if state.selection is not None:
        plan = SeriesPlan(plan.index, _column(state, state.selection), state.selection)
    if not isinstance(plan, SeriesPlan):
        raise Decline("several columns are resampled")
    return adopt(_table(state, plan, [function]).iloc[:, 0].rename(plan.name))


for _function in _FUNCTIONS:
    lowers(f"{_CLASS.__name__}.{_function}")(functools.partial(_of_one_column, _function))


@lowers(f"{_CLASS.__name__}.size")
def size(state: ResampledGroups) -> Any:
    plan = state.grouped.values()
    is_frame = isinstance(plan, FramePlan) and state.selection is None
    name = None if is_frame else getattr(plan, "name", state.selection)
    table = _table(state, SeriesPlan(plan.index, state.period.column), ["count"])
    # pandas makes a row of each group's Series if all have the same periods.
    if is_frame and table.index.levels[-1].freq is not None:
        raise Decline("the sizes would be laid out as a table")
    return adopt(table.iloc[:, 0].rename(name))


@lowers(f"{_CLASS.__name__}.agg", f"{_CLASS.__name__}.aggregate")
def agg(state: ResampledGroups, func: Any) -> Any:
    if type(func) is str and func in _FUNCTIONS:
        return _of_one_column(func, state)
    if type(func) is not dict or not func or state.selection is not None:
        raise Decline("func is not a name, or a dict for a frame")
    if not all(type(k) is str and type(f) is str and f in _FUNCTIONS for k, f in func.items()):
        raise Decline("func does not name an aggregate for each label")
    columns, labels = [_column(state, label) for label in func], Labels.of_texts(list(func))
    frame = FramePlan(state.grouped.values().index, columns, labels)
    return adopt(_table(state, frame, list(func.values())).set_axis(labels.index.view(), axis=1))


def _table(state: ResampledGroups, plan: ObjectPlan, functions: Sequence[str]) -> Any:
    grouping = state.grouped.grouping
    if plan.rows is not grouping.origin.rows:
        raise Decline("the object changed after it was grouped")
    if any(key.column.storage not in (Storage.NUMPY, Storage.STRING) for key in grouping.keys):
        raise Decline("a key is nullable or categorical")
    for column, function in zip(plan.columns, functions, strict=True):
        if column.dtype not in (np.int64, np.float64) and function not in ("count", "nunique"):
            raise Decline(f"each group may give {column.dtype} another dtype")
        if column.storage not in (Storage.NUMPY, Storage.STRING):
            raise Decline("nullable counts have their own type")
    grouping = replace(grouping, keys=(*grouping.keys, state.period))
    requests = [(column, Request(f)) for column, f in zip(plan.columns, functions, strict=True)]
    index, columns = aggregate(grouping, plan.rows, requests)
    found = to_pandas(FramePlan(index, columns, Labels.of(pandas.RangeIndex(len(columns)))))
    if found.empty:
        raise Decline("there are no groups")
    labels, places = _with_empty_periods(found.index)
    filled = {}
    for n, function in enumerate(functions):
        values = found[n].to_numpy()
        if len(values) < len(labels):
            fill = 0 if function in _ZERO_IF_EMPTY else np.nan
            values, given = np.full(len(labels), fill, np.result_type(values.dtype, fill)), values
            values[places] = given
        filled[n] = values
    return pandas.DataFrame(filled, labels)


def _with_empty_periods(index: Any) -> tuple[Any, Any]:
    """Each group's periods from its first to its last, and where the given ones are among them."""
    *keys, periods = (codes.astype(np.int64) for codes in index.codes)
    is_first = np.r_[True, np.any([codes[1:] != codes[:-1] for codes in keys], axis=0)]
    firsts, lasts = periods[is_first], periods[np.roll(is_first, -1)]
    lengths = lasts - firsts + 1
    shifts = np.cumsum(lengths) - lengths - firsts
    every = np.arange(lengths.sum()) - np.repeat(shifts, lengths)
    is_used = np.bincount(every, minlength=len(index.levels[-1])) > 0
    times = index.levels[-1]
    # The level keeps its `freq` only if all groups have the same periods, or they follow on.
    if (lengths == is_used.sum()).all() or (np.diff(every) == 1).all():
        times = times[firsts[0] : lasts[-1] + 1]
    else:
        times = pandas.DatetimeIndex(times[is_used], freq=None)
    codes = [*(np.repeat(own[is_first], lengths) for own in keys), (np.cumsum(is_used) - 1)[every]]
    labels = pandas.MultiIndex(
        [*index.levels[:-1], times], codes, names=index.names, verify_integrity=False
    )
    return labels, periods + shifts[np.cumsum(is_first) - 1]
