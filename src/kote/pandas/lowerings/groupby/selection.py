"""`groupby` itself and the choice of columns on it. Neither computes anything."""

import copy
import functools
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas

from kote.pandas.elementwise import boxes, comparison
from kote.pandas.face import companions
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan, plan_of, to_pandas
from kote.pandas.lowerings.groupby.keys import Grouping, Key, find_keys
from kote.pandas.lowerings.groupby.snapshot import Snapshot
from kote.pandas.plans import Decline, FramePlan, SeriesPlan
from kote.pandas.plans.dtypes import Storage

_OPTIONS = ("as_index", "sort", "group_keys", "observed", "dropna")
_MOST_GROUPS_BY_FILTER = 8


class GroupedSeries:
    """The state of a `SeriesGroupBy`: of the Series `obj`, or of a column taken from a frame."""

    def __init__(self, grouping: Grouping, obj: Any, column: FramePlan | None = None) -> None:
        self.grouping, self._obj, self._column = grouping, obj, column
        self._attrs = copy.deepcopy(obj.attrs) if obj.attrs else {}

    def values(self) -> SeriesPlan:
        _check_no_attrs(self._obj.attrs if self._column is None else self._attrs)
        return plan_of(self._obj) if self._column is None else self._column.series(0)

    def in_pandas(self) -> Any:
        column = self._column
        if column is None:
            return self.grouping.in_pandas(self._obj)
        frame = to_pandas(column)
        frame.attrs = self._attrs
        return self.grouping.in_pandas(adopt(frame))[column.labels[0]]


class GroupedFrame:
    """The state of a `DataFrameGroupBy`. As in pandas, it sees later changes to the frame."""

    def __init__(self, grouping: Grouping, obj: Any, selection: list[Hashable] | None = None):
        self.grouping, self.obj, self.selection = grouping, obj, selection
        self._values: FramePlan | None = None
        self.groups_taken = 0

    def selected(self) -> FramePlan:
        """The columns that may be asked for by label."""
        _check_no_attrs(self.obj.attrs)
        return plan_of(self.obj) if self.selection is None else self.values()

    def values(self) -> FramePlan:
        """The columns to aggregate. Once pandas has had to pick them out, it keeps them."""
        _check_no_attrs(self.obj.attrs)
        if self._values is None:
            frame: FramePlan = plan_of(self.obj)
            if self.selection is not None:
                self._values = frame.select(_positions(frame, self.selection))
                return self._values
            names = [key.name for key in self.grouping.keys if key.position is not None]
            if not names:
                return frame
            keys = _positions(frame, names)
            self._values = frame.select([n for n in range(len(frame.columns)) if n not in keys])
        return self._values

    def in_pandas(self) -> Any:
        if self.selection is None:
            return self.grouping.in_pandas(self.obj)
        try:
            frame = plan_of(self.obj)
            needed = adopt(to_pandas(frame.select(sorted(set(_positions(frame, self.selection))))))
            needed.attrs = self.obj.attrs
        except Decline:
            needed = self.obj
        return self.grouping.in_pandas(needed)[self.selection]


def _check_no_attrs(attrs: dict[Any, Any]) -> None:
    if attrs:
        raise Decline("which results keep the attrs depends on the aggregate and pandas' version")


def _positions(frame: FramePlan, labels: list[Hashable]) -> list[int]:
    positions = [frame.labels.find(label) for label in labels]
    if None in positions:
        raise Decline("a label does not name exactly one column")
    return [position for position in positions if position is not None]


@lowers("DataFrame.groupby", "Series.groupby", takes_object=True)
def groupby(
    obj: Any,
    by: object = None,
    level: object = None,
    *,
    as_index: object = True,
    sort: object = True,
    group_keys: object = True,
    observed: object = True,
    dropna: object = True,
) -> Any:
    flags = (as_index, sort, group_keys, observed, dropna)
    if not all(type(flag) is bool for flag in flags) or (obj.ndim == 1 and not as_index):
        raise Decline("an option is not valid")
    plan = plan_of(obj)
    keys = find_keys(obj, plan, by, level)
    options: dict[str, Any] = dict(zip(_OPTIONS, flags, strict=True))
    as_list = type(by) is list and len(by) == len(keys)
    make = functools.partial(
        Grouping, keys=keys, as_list=as_list, level=copy.copy(level), **options
    )
    if any(isinstance(key.given, pandas.Grouper) for key in keys):
        return _with_groupers(obj, make(origin=plan))
    if obj.ndim == 2:
        # A hold on the other columns would make pandas copy them before it writes.
        plan = plan.select(sorted({key.position for key in keys if key.position is not None}))
    grouping = make(origin=plan)
    return _deferred(GroupedSeries(grouping, obj) if obj.ndim == 1 else GroupedFrame(grouping, obj))


def _with_groupers(obj: Any, grouping: Grouping) -> Any:
    keys, as_list = grouping.keys, grouping.as_list
    options = {name: getattr(grouping, name) for name in _OPTIONS}
    if len(keys) == 1:
        grouper: Any = keys[0].given
        if as_list or type(grouper.sort) is not bool or type(grouper.dropna) is not bool:
            raise Decline("a Grouper is alone in a list, or an option is not a bool")
        grouping = replace(grouping, sort=grouper.sort, dropna=grouper.dropna)
    if not (options["dropna"] and grouping.dropna and grouping.observed):
        raise Decline("a Grouper is native only with the default dropna and observed")
    if not grouping.sort and any(key.periods is not None for key in keys):
        raise Decline("unsorted periods come in an order of pandas' own")
    if len(keys) > 1 and any(map(_has_own_rules, keys)):
        raise Decline("a Grouper among several keys has options or categories")

    def group(plain: Any) -> Any:
        by = [to_pandas(k.given) if type(k.given) is SeriesPlan else k.given for k in keys]
        return plain.groupby(by if as_list else by[0], **options)

    return _deferred(of_snapshot(obj, grouping, group))


def _has_own_rules(key: Key) -> bool:
    given: Any = key.given
    if type(given) is not pandas.Grouper:
        return False
    is_default = given.sort is False and given.dropna is True
    return not is_default or key.column.storage is Storage.CATEGORY


def of_snapshot(
    obj: Any, grouping: Grouping, group: Callable[[Any], Any]
) -> GroupedSeries | GroupedFrame:
    """The state for a grouping whose origin is the whole of `obj`."""
    plan = grouping.origin
    grouping = replace(grouping, snapshot=Snapshot(plan, group, obj))
    return (GroupedSeries if obj.ndim == 1 else GroupedFrame)(grouping, from_plan(plan))


def _deferred(state: GroupedSeries | GroupedFrame) -> Any:
    typing = pandas.api.typing
    cls = typing.SeriesGroupBy if type(state) is GroupedSeries else typing.DataFrameGroupBy
    return companions.deferred(cls, state, state.in_pandas)


@lowers("DataFrameGroupBy.__getitem__")
def select(grouped: GroupedFrame, key: object) -> Any:
    if grouped.selection is not None:
        raise Decline("columns are already selected")
    frame = plan_of(grouped.obj)
    if not frame.labels.is_flat or isinstance(key, tuple):
        raise Decline("the labels have levels")
    if type(key) is list:
        _positions(frame, key)
        return _deferred(GroupedFrame(grouped.grouping, grouped.obj, list(key)))
    if not pandas.api.types.is_scalar(key):
        raise Decline(f"a selection of type {type(key).__name__} is left to pandas")
    (position,) = _positions(frame, [key])
    grouping = grouped.grouping
    if grouping.snapshot is not None:
        grouping = replace(grouping, snapshot=grouping.snapshot.detached())
    return _deferred(GroupedSeries(grouping, grouped.obj, frame.select([position])))


@lowers("DataFrameGroupBy.get_group")
def get_group(grouped: GroupedFrame, name: object) -> FramePlan:
    grouping = grouped.grouping
    grouped.groups_taken += 1
    if grouped.groups_taken > _MOST_GROUPS_BY_FILTER:
        raise Decline("pandas finds the rows of all the groups in one pass")
    if len(grouping.keys) > 1 or grouping.as_list or grouping.snapshot is not None:
        raise Decline("the groups do not have one plain key")
    frame = grouped.selected()
    (key,) = grouping.columns_on(frame.rows)
    if (key.dtype, type(name)) not in ((boxes.STR, str), (np.dtype(np.int64), int)):
        raise Decline("the name is not a string or an integer, as the keys are")
    group = frame.filter(comparison.compare("eq", key, name).expr)
    if group.rows.is_empty():
        raise Decline("there is no such group")
    return group


@lowers("DataFrameGroupBy.__getattr__")
def select_by_attribute(grouped: GroupedFrame, name: str) -> Any:
    if name in _instance_attributes():
        raise Decline("the name is one of the group-by's own")
    return select(grouped, name)


@functools.cache
def _instance_attributes() -> frozenset[str]:
    return frozenset(vars(pandas.Series([0]).groupby([0])))
