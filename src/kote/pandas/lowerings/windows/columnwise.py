"""The windows that treat each column on its own, as methods of Series, frames and group-bys."""

import functools
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from kote._engine import cast
from kote.pandas import internals
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.arguments import is_down
from kote.pandas.lowerings.groupby.groups import Keys
from kote.pandas.lowerings.groupby.results import check_blocks_agree
from kote.pandas.lowerings.groupby.selection import GroupedFrame, GroupedSeries
from kote.pandas.lowerings.reductions.request import is_numeric
from kote.pandas.lowerings.windows import cumulative, neighbours
from kote.pandas.lowerings.windows.partitions import EVERY_ROW, Partitions, as_rows
from kote.pandas.lowerings.windows.ranks import Ranking
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, SeriesPlan
from kote.pandas.plans.decline import check_flags
from kote.pandas.plans.dtypes import engine_type

Grouped: TypeAlias = GroupedSeries | GroupedFrame
Subject: TypeAlias = tuple[ObjectPlan, Partitions]

OF_GROUPS: dict[str, Callable[..., ObjectPlan]] = {}
"""The lowerings of a group-by's methods that `transform` may name."""


def of_groups(name: str, lowering: Callable[..., ObjectPlan]) -> None:
    OF_GROUPS[name] = lowers(f"SeriesGroupBy.{name}", f"DataFrameGroupBy.{name}")(lowering)


def _of_objects(name: str, lowering: Callable[..., ObjectPlan]) -> None:
    lowers(f"Series.{name}", f"DataFrame.{name}")(lowering)


def _whole(plan: ObjectPlan, axis: object = 0, numeric_only: object = False) -> Subject:
    if not is_down(axis):
        raise Decline("only rows are windowed")
    return _numeric(plan, numeric_only), Partitions(plan.rows)


def _grouped(grouped: Grouped, numeric_only: object = False) -> Subject:
    plan = _numeric(grouped.values(), numeric_only)
    return plan, Partitions(plan.rows, Keys(grouped.grouping, plan.rows))


def _numeric(plan: ObjectPlan, numeric_only: object) -> ObjectPlan:
    check_flags(numeric_only)
    if numeric_only and isinstance(plan, FramePlan):
        plan = plan.select([n for n, column in enumerate(plan.columns) if is_numeric(column)])
    if not plan.columns or (numeric_only and not is_numeric(plan.columns[0])):
        raise Decline("there are no columns of a dtype that is asked for")
    return plan


def _each(subject: Subject, function: Callable[..., Column], *arguments: object) -> ObjectPlan:
    plan, over = subject
    return plan.with_columns([function(over, column, *arguments) for column in plan.columns])


def _cumulative(name: str, subject: Subject, skipna: object) -> ObjectPlan:
    check_flags(skipna)
    plan, over = subject
    result = _each(subject, functools.partial(cumulative.cumulative, name), skipna)
    narrowing = [cumulative.narrows(name, over, column) for column in plan.columns]
    check_blocks_agree(plan.columns, narrowing, result.columns)
    return result


def cumulate(name: str, plan: ObjectPlan, /, axis: object = 0, skipna: object = True) -> ObjectPlan:
    return _cumulative(name, _whole(plan, axis), skipna)


def cumulate_groups(
    name: str, grouped: Grouped, /, numeric_only: object = False, *, skipna: object = True
) -> ObjectPlan:
    return _cumulative(name, _grouped(grouped, numeric_only), skipna)


def shift(
    plan: ObjectPlan,
    periods: object = 1,
    *,
    axis: object = 0,
    fill_value: object = internals.NO_DEFAULT,
) -> ObjectPlan:
    function = functools.partial(neighbours.shifted, widens_empty=isinstance(plan, SeriesPlan))
    return _each(_whole(plan, axis), function, as_rows(periods), fill_value)


def shift_groups(
    grouped: Grouped, periods: object = 1, *, fill_value: object = internals.NO_DEFAULT
) -> ObjectPlan:
    return _each(_grouped(grouped), neighbours.shifted, as_rows(periods), fill_value)


def compare(
    function: Callable[..., Column], plan: ObjectPlan, /, periods: object = 1
) -> ObjectPlan:
    return _each(_whole(plan), function, as_rows(periods))


def compare_groups(
    function: Callable[..., Column], grouped: Grouped, /, periods: object = 1
) -> ObjectPlan:
    return _each(_grouped(grouped), function, as_rows(periods))


def _limit(limit: object, least: int) -> int:
    count = EVERY_ROW if limit is None else as_rows(limit)
    if count < least:
        raise Decline("the limit is too small")
    return count


def fill(
    backward: bool, plan: ObjectPlan, /, *, axis: object = None, limit: object = None
) -> ObjectPlan:
    subject = _whole(plan, 0 if axis is None else axis)
    return _each(subject, neighbours.filled, _limit(limit, 1), backward)


def fill_groups(backward: bool, grouped: Grouped, /, limit: object = None) -> ObjectPlan:
    return _each(_grouped(grouped), neighbours.filled, _limit(limit, 0), backward)


def rank(
    plan: ObjectPlan,
    axis: object = 0,
    method: object = "average",
    numeric_only: object = False,
    na_option: object = "keep",
    ascending: object = True,
    pct: object = False,
) -> ObjectPlan:
    plan, over = _whole(plan, axis, numeric_only)
    if isinstance(plan, FramePlan):
        plan = _in_one_dtype(plan)
    return _each((plan, over), Ranking(method, ascending, na_option, pct).of)


def _in_one_dtype(frame: FramePlan) -> FramePlan:
    """pandas ranks a frame as one array."""
    dtypes = {column.dtype for column in frame.columns}
    kinds = "biuf" if len(dtypes) == 1 else "iuf"
    if not all(isinstance(dtype, np.dtype) and dtype.kind in kinds for dtype in dtypes):
        raise Decline("a frame is ranked only if it holds NumPy numbers")
    common = np.result_type(*dtypes)
    type_ = engine_type(common)
    return frame.with_columns([Column(cast(c.expr, type_), common) for c in frame.columns])


def rank_groups(
    grouped: Grouped,
    method: object = "average",
    ascending: object = True,
    na_option: object = "keep",
    pct: object = False,
) -> ObjectPlan:
    return _each(_grouped(grouped), Ranking(method, ascending, na_option, pct).of)


for _name in cumulative.FUNCTIONS:
    _of_objects(_name, functools.partial(cumulate, _name))
    of_groups(_name, functools.partial(cumulate_groups, _name))
for _name, _function in ("diff", neighbours.difference), ("pct_change", neighbours.relative_change):
    _of_objects(_name, functools.partial(compare, _function))
    of_groups(_name, functools.partial(compare_groups, _function))
for _name in "ffill", "bfill":
    _of_objects(_name, functools.partial(fill, _name == "bfill"))
    of_groups(_name, functools.partial(fill_groups, _name == "bfill"))
_of_objects("shift", shift)
of_groups("shift", shift_groups)
_of_objects("rank", rank)
of_groups("rank", rank_groups)
