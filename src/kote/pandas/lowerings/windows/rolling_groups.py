"""`rolling` and `expanding` on a group-by. The result is in the order of the groups."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call
from kote.pandas import internals
from kote.pandas.face import companions
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan
from kote.pandas.lowerings.groupby.groups import Keys
from kote.pandas.lowerings.groupby.selection import GroupedFrame, GroupedSeries
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.lowerings.windows import frames, moving
from kote.pandas.lowerings.windows.columnwise import Grouped
from kote.pandas.lowerings.windows.frames import Frame
from kote.pandas.lowerings.windows.partitions import Partitions
from kote.pandas.plans import (
    Column,
    Decline,
    FramePlan,
    KeyIndex,
    LazyIndex,
    ObjectPlan,
    Rows,
    SeriesPlan,
)
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.late_index import LateIndex

# pandas 3.0 spells these names with a small "b".
_ROLLING, _EXPANDING = (
    getattr(pandas.api.typing, f"{name}GroupBy", None)
    or getattr(pandas.api.typing, f"{name}Groupby")
    for name in ("Rolling", "Expanding")
)


@dataclasses.dataclass(frozen=True, slots=True)
class WindowedGroups:
    """The state of such a window. As in pandas, it keeps the values that it was made with."""

    cls: type
    values: ObjectPlan
    keys: Keys
    frame: Frame
    axis: Sequence[Expr]
    in_pandas: Callable[[], Any]
    is_selected: bool = False
    on: KeyIndex | None = None
    """The column of times that `on` named, which labels the rows of one selected column."""

    def deferred(self) -> Any:
        return companions.deferred(self.cls, self, self.in_pandas)


@lowers("SeriesGroupBy.rolling", "DataFrameGroupBy.rolling")
def rolling(
    grouped: Grouped,
    window: object,
    min_periods: object = None,
    center: object = False,
    *,
    on: Any = None,
    closed: object = None,
) -> Any:
    values, keys, group = _taken(grouped)
    axis, index = [], None
    if on is not None:
        if not isinstance(grouped, GroupedFrame) or grouped.selection is not None:
            raise Decline("on comes after a selection")
        index = KeyIndex(values.rows, [frames.times_on(values, on)], [on])
    if frames.is_time_span(window):
        times = frames.times_of(index or values.index)
        frame = frames.frame_of_time(times, window, min_periods, center, closed)
        axis = [frames.axis_of(times, frames.runs_backwards(Partitions(values.rows, keys), times))]
    else:
        frame = frames.frame_of_rows(window, min_periods, center, closed)

    def build() -> Any:
        return group().rolling(window, min_periods, center, on=on, closed=closed)

    return WindowedGroups(_ROLLING, values, keys, frame, axis, build, on=index).deferred()


@lowers("SeriesGroupBy.expanding", "DataFrameGroupBy.expanding")
def expanding(grouped: Grouped, min_periods: object = 1) -> Any:
    values, keys, group = _taken(grouped)
    frame = frames.expanding_frame(min_periods)
    return WindowedGroups(
        _EXPANDING, values, keys, frame, (), lambda: group().expanding(min_periods)
    ).deferred()


def _taken(grouped: Grouped) -> tuple[ObjectPlan, Keys, Callable[[], Any]]:
    """The values as they are now, their keys, and a way to make pandas' group-by of them."""
    if isinstance(grouped, GroupedFrame) and grouped.selection is None:
        # Unlike an aggregate, a window sees columns that were set since the group-by's first use.
        grouped = GroupedFrame(grouped.grouping, grouped.obj)
    values, grouping = grouped.values(), grouped.grouping
    keys = Keys(grouping, values.rows)
    if not (grouping.as_index and grouping.dropna and (grouping.sort or len(keys.columns) == 1)):
        raise Decline("the order or the labels of these groups depend on pandas' version")
    are_plain = all(column.storage is not Storage.CATEGORY for column in keys.columns)
    if not are_plain or values.index.has_levels() or any(key.is_level for key in grouping.keys):
        raise Decline("the result's levels would be taken from categories or other levels")
    if isinstance(values, FramePlan):
        if not values.labels.is_flat or any(name in values.labels for name in grouping.names):
            raise Decline("pandas drops a column that has a key's name")
        return values, keys, lambda: GroupedFrame(grouping, from_plan(values)).in_pandas()
    if isinstance(grouping.origin, SeriesPlan):
        return values, keys, lambda: GroupedSeries(grouping, from_plan(values)).in_pandas()
    return values, keys, grouped.in_pandas


def _select(windowed: WindowedGroups, key: object) -> Any:
    if windowed.is_selected:
        raise Decline("columns are already selected")
    selection = list(key) if type(key) is list else key
    return dataclasses.replace(
        windowed,
        values=moving.selected(windowed.values, selection),
        in_pandas=lambda: windowed.in_pandas()[selection],
        is_selected=True,
    ).deferred()


def _aggregate(windowed: WindowedGroups, request: Request) -> ObjectPlan:
    keys, source = windowed.keys, windowed.values
    if windowed.on is not None:
        if not isinstance(source, SeriesPlan) or source.name in windowed.on.names:
            raise Decline("with on, only one other column is native")
        source = source.with_index(windowed.on)
    index = source.index
    over = Partitions(index.rows, keys)
    over.require_a_group()
    result = moving.aggregated(over, windowed.frame, windowed.axis, source, request)
    position = index.rows.position
    order = [column.expr for column in keys.columns]
    if not keys.grouping.sort:
        order = [over.compute("min", position)]
    plan = index.rows.plan
    if over.dropped is not None:
        plan = plan.filter(call("not", over.dropped))
    values = [*(column.expr for column in result.columns), position]
    plan = plan.sort([(value, False, False) for value in order])
    plan = plan.project(values, [*result.names(), "index"]).cache()
    *columns, positions = plan.columns
    labels = functools.partial(_labels, keys, index, Rows(plan), positions)
    names = [*keys.grouping.names, *index.names]
    moved = [old.with_expr(new) for old, new in zip(result.columns, columns, strict=True)]
    return result.with_index(LateIndex(Rows(plan), names, labels)).with_columns(moved)


def _labels(keys: Keys, index: LazyIndex, rows: Rows, positions: Expr) -> Any:
    """The keys, then the original labels. Keys of dropped rows are in the levels too."""
    (order,) = compute(rows, [Column(positions, np.dtype(np.int64))])
    found = [pandas.factorize(v, sort=keys.grouping.sort) for v in compute(keys.rows, keys.columns)]
    inner = pandas.MultiIndex.from_arrays([index.get().take(order)])
    return pandas.MultiIndex(
        [*(internals.flat_index(distinct) for _, distinct in found), *inner.levels],
        [*(codes[order] for codes, _ in found), *inner.codes],
        names=[*keys.grouping.names, *index.names],
        verify_integrity=False,
    )


moving.register((_ROLLING.__name__, _EXPANDING.__name__), _aggregate, _select)
