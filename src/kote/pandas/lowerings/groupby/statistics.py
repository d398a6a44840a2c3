"""`quantile`, `describe`, `corr` and `cov` of a group-by."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise.ordering import can_be_missing, with_missing
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.groupby.functions import AS_NUMPY
from kote.pandas.lowerings.groupby.groups import Groups, Keys
from kote.pandas.lowerings.groupby.keys import Grouping
from kote.pandas.lowerings.groupby.layers import layered
from kote.pandas.lowerings.groupby.methods import of_frame, of_series
from kote.pandas.lowerings.groupby.results import aggregate
from kote.pandas.lowerings.groupby.selection import GroupedFrame, GroupedSeries
from kote.pandas.lowerings.reductions.columns import EXACT_IN_FLOAT
from kote.pandas.lowerings.reductions.pairs import Pairs, check_pearson, paired_columns
from kote.pandas.lowerings.reductions.quantiles import described_columns, summary
from kote.pandas.lowerings.reductions.request import Request, fractions
from kote.pandas.plans import Column, Decline, FramePlan, Labels, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.alignment import aligned_column
from kote.pandas.plans.dtypes import BOOL, FLOAT64, Storage
from kote.pandas.plans.rows import run_plan

_FLOAT64 = np.dtype(np.float64)


@lowers("SeriesGroupBy.quantile", "DataFrameGroupBy.quantile")
def quantile(
    grouped: GroupedSeries | GroupedFrame,
    q: Any = 0.5,
    interpolation: object = "linear",
    numeric_only: object = False,
) -> ObjectPlan:
    options = {"interpolation": interpolation, "numeric_only": numeric_only}
    if pandas.api.types.is_scalar(q):
        if isinstance(grouped, GroupedSeries):
            return of_series("quantile", grouped, q=q, **options)
        return of_frame("quantile", grouped, q=q, **options)
    grouping, q = grouped.grouping, fractions(q)
    if not (grouping.as_index and grouping.dropna and grouping.observed):
        raise Decline("several quantiles are native only with the default options")
    request, plan = Request.of("quantile", options), grouped.values()
    _check_some_group(Keys(grouping, plan.rows))
    if isinstance(plan, FramePlan):
        plan = request.select(plan)
    requests = [(column, replace(request, q=one)) for column in plan.columns for one in q]
    index, columns = aggregate(grouping, plan.rows, requests)
    layers = [columns[start : start + len(q)] for start in range(0, len(columns), len(q))]
    index, columns = layered(index, pandas.Index(q, dtype=_FLOAT64), layers)
    return plan.with_columns(columns).with_index(index)


@lowers("SeriesGroupBy.describe", "DataFrameGroupBy.describe")
def describe(grouped: GroupedSeries | GroupedFrame, percentiles: object = None) -> FramePlan:
    plan, grouping = grouped.values(), grouped.grouping
    keys = Keys(grouping, plan.rows)
    if keys.has_unobserved and _has_every_category(keys):
        grouping = replace(grouping, observed=True)
        keys = Keys(grouping, plan.rows)
    is_plain = grouping.as_index and grouping.sort and grouping.dropna
    if keys.has_unobserved or not is_plain or (len(keys.columns) > 1 and _may_leave_levels(keys)):
        raise Decline("pandas unstacks these groups in a way of its own")
    requests, labels = summary(percentiles)
    if isinstance(plan, FramePlan):
        plan = described_columns(plan)
        if not (plan.labels.is_text and plan.labels.index.is_unique):
            raise Decline("the labels repeat or are not text")
        sample = pandas.DataFrame(0.0, [0], plan.labels.index.view())
        labels = sample.groupby(level=0).describe(percentiles).columns
    _check_some_group(keys)
    for column in plan.columns:
        _check_interpolates(column, plan.rows)
    requests = [replace(request, interpolation=AS_NUMPY) for request in requests]
    wanted = [(column, request) for column in plan.columns for request in requests]
    index, columns = aggregate(grouping, plan.rows, wanted)
    floats = [Column(cast(result.expr, FLOAT64), _FLOAT64) for result in columns]
    return FramePlan(index, floats, Labels.of(labels))


def _has_every_category(keys: Keys) -> bool:
    if len(keys.columns) > 1 or keys.columns[0].storage is not Storage.CATEGORY:
        return False
    (key,) = keys.columns
    plan = keys.rows.plan.aggregate((), [("count_distinct", (with_missing(key),), 0)])
    return bool(run_plan(plan, plan.columns).take_numpy(0)[0][0] == len(key.dtype.categories))


def _may_leave_levels(keys: Keys) -> bool:
    """Whether a level of the groups' labels may hold a value that no group has."""
    if any(key.storage is Storage.CATEGORY for key in keys.columns):
        return True
    tests = (call("is_missing", key.expr) for key in keys.columns if can_be_missing(key))
    return any(map(keys.rows.any, tests))


def _check_interpolates(column: Column, rows: Rows) -> None:
    """NumPy subtracts neighbours in their own dtype, which must come out as it does in floats."""
    dtype = column.dtype
    if column.storage is not Storage.NUMPY or not (dtype.kind in "iu" or dtype == _FLOAT64):
        raise Decline(f"the engine does not describe groups of dtype {dtype}")
    most = 1e150 if dtype.kind == "f" else min(EXACT_IN_FLOAT, np.iinfo(dtype).max) / 2
    size = call("abs", cast(column.expr, FLOAT64))
    if rows.any(call("gt", size, literal(most, FLOAT64))):
        raise Decline("the gaps between huge values may overflow")


@lowers("DataFrameGroupBy.corr")
def corr(
    grouped: GroupedFrame,
    method: object = "pearson",
    min_periods: object = 1,
    numeric_only: object = False,
) -> FramePlan:
    check_pearson(method)
    frame = paired_columns(grouped.values(), "corr", numeric_only)
    return _matrices(grouped.grouping, frame, Pairs("corr", frame.columns, min_periods))


@lowers("DataFrameGroupBy.cov")
def cov(
    grouped: GroupedFrame,
    min_periods: object = None,
    ddof: object = 1,
    numeric_only: object = False,
) -> FramePlan:
    frame = paired_columns(grouped.values(), "cov", numeric_only)
    return _matrices(grouped.grouping, frame, Pairs("cov", frame.columns, min_periods, ddof))


def _matrices(grouping: Grouping, frame: FramePlan, pairs: Pairs) -> FramePlan:
    if not grouping.group_keys:
        raise Decline("the result would not be labelled by its groups")
    groups = _applied_to(grouping, frame.rows, pairs)
    _check_none(groups, pairs.doubts(groups.values))
    numbers = range(len(frame.columns))
    layers = [
        [Column(pairs.result(groups.values, i, j), _FLOAT64) for i in numbers] for j in numbers
    ]
    return FramePlan(*layered(groups.index(), frame.labels.index.view(), layers), frame.labels)


@lowers("SeriesGroupBy.corr")
def corr_with(
    grouped: GroupedSeries, other: object, method: object = "pearson", min_periods: object = None
) -> SeriesPlan:
    check_pearson(method)
    return _with_series("corr", grouped, other, min_periods, 1)


@lowers("SeriesGroupBy.cov")
def cov_with(
    grouped: GroupedSeries, other: object, min_periods: object = None, ddof: object = 1
) -> SeriesPlan:
    return _with_series("cov", grouped, other, min_periods, ddof)


def _with_series(
    function: str, grouped: GroupedSeries, other: object, min_periods: object, ddof: object
) -> SeriesPlan:
    series = grouped.values()
    if not isinstance(other, pandas.Series) or series.column.storage is not Storage.NUMPY:
        raise Decline("the other is not a Series, or pandas casts the result")
    columns = [series.column, aligned_column(series, plan_of(other))]
    if not series.index.get().is_unique:
        raise Decline("labels that repeat multiply when each group is aligned")
    pairs = Pairs(function, columns, min_periods, ddof)
    groups = _applied_to(grouped.grouping, series.rows, pairs)
    result = pairs.result(groups.values, 0, 1)
    # NumPy warns of most results that are not numbers.
    _check_none(groups, [*pairs.doubts(groups.values), call("is_missing", result)])
    return SeriesPlan(groups.index(), Column(result, _FLOAT64), series.name)


def _applied_to(grouping: Grouping, rows: Rows, pairs: Pairs) -> Groups:
    """The groups of a method that pandas runs through `apply`, which has its own edge cases."""
    keys = Keys(grouping, rows)
    if keys.has_unobserved or not (grouping.as_index and grouping.dropna):
        raise Decline("this is native only with the default as_index, dropna and observed")
    _check_some_group(keys)
    return Groups(keys, pairs.aggregates, whole=False)


def _check_some_group(keys: Keys) -> None:
    complete = literal(True, BOOL)
    for key in filter(can_be_missing, keys.columns):
        complete = call("and", complete, call("not", call("is_missing", with_missing(key))))
    if not keys.rows.any(complete):
        raise Decline("there are no groups")


def _check_none(groups: Groups, doubts: Sequence[Expr]) -> None:
    if doubts and groups.any(functools.reduce(functools.partial(call, "or"), doubts)):
        raise Decline("a group has too few values, or huge ones")
