"""`sum`, `size` and the other aggregates of a group-by, and every form of `agg`."""

import functools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas

from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.groupby.functions import FUNCTIONS
from kote.pandas.lowerings.groupby.keys import Grouping
from kote.pandas.lowerings.groupby.results import aggregate, keys_as_columns
from kote.pandas.lowerings.groupby.selection import GroupedFrame, GroupedSeries
from kote.pandas.lowerings.reductions.request import Request, is_numeric, named_pair
from kote.pandas.plans import Column, Decline, FramePlan, Labels, ObjectPlan, Rows, SeriesPlan

# The size of a frame's groups does not depend on any column.
_NO_COLUMN = Column(None, np.dtype(np.int64))


def of_series(function: str, grouped: GroupedSeries, /, *args: Any, **kwargs: Any) -> ObjectPlan:
    request = Request.of_call(pandas.api.typing.SeriesGroupBy, function, args, kwargs)
    series, grouping = grouped.values(), grouped.grouping
    if request.numeric_only and not is_numeric(series.column):
        raise Decline("the values are not numeric")
    return _one_column(grouping, series.rows, series.column, request.on(series), series.name)


def of_frame(function: str, grouped: GroupedFrame, /, *args: Any, **kwargs: Any) -> ObjectPlan:
    request = Request.of_call(pandas.api.typing.DataFrameGroupBy, function, args, kwargs)
    if function == "size":
        return _one_column(grouped.grouping, plan_of(grouped.obj).rows, _NO_COLUMN, request, None)
    frame = request.select(grouped.values())
    request = request.on(frame)
    requests = [(column, request) for column in frame.columns]
    index, columns = aggregate(grouped.grouping, frame.rows, requests, by_block=True)
    result = FramePlan(index, columns, frame.labels)
    return result if grouped.grouping.as_index else keys_as_columns(result, may_skip=True)


for _function in FUNCTIONS.keys() - {"quantile"}:
    lowers(f"SeriesGroupBy.{_function}")(functools.partial(of_series, _function))
    lowers(f"DataFrameGroupBy.{_function}")(functools.partial(of_frame, _function))


def _one_column(
    grouping: Grouping, rows: Rows, column: Column, request: Request, name: Hashable
) -> ObjectPlan:
    index, columns = aggregate(grouping, rows, [(column, request)])
    if grouping.as_index:
        return SeriesPlan(index, columns[0], name)
    is_size = request.function == "size"
    result = FramePlan(index, columns, _labels(["size" if is_size else name]))
    return keys_as_columns(result, may_skip=not is_size)


@lowers("SeriesGroupBy.agg", "SeriesGroupBy.aggregate")
def agg_series(grouped: GroupedSeries, /, func: object = None, **kwargs: Any) -> ObjectPlan:
    if type(func) is str:
        return of_series(_known(func), grouped, **kwargs)
    if func is None:
        pairs = list(_named(kwargs).items())
    elif type(func) is list and not kwargs:
        pairs = [item if type(item) is tuple and len(item) == 2 else (item, item) for item in func]
    else:
        raise Decline("func is not a name, a list or keywords")
    series = grouped.values()
    wanted = [(series.column, function) for _, function in pairs]
    labels = _labels([label for label, _ in pairs])
    return _table(grouped.grouping, series, wanted, labels, may_skip=False)


@lowers("DataFrameGroupBy.agg", "DataFrameGroupBy.aggregate")
def agg_frame(grouped: GroupedFrame, /, func: object = None, **kwargs: Any) -> ObjectPlan:
    if type(func) is str:
        return of_frame(_known(func), grouped, **kwargs)
    frame = grouped.values() if type(func) is list else grouped.selected()
    if not frame.labels.is_flat:
        raise Decline("the labels have levels")
    pairs: Sequence[tuple[Any, object]]
    if func is None:
        pairs = [named_pair(given) for given in _named(kwargs).values()]
        labels = Labels.of_texts(list(kwargs))
    elif type(func) is list and not kwargs:
        pairs, labels = _nested(frame.labels.index, [func] * len(frame.columns))
    elif type(func) is dict and not kwargs:
        labels = _labels(list(func), frame.labels.name)
        pairs = list(func.items())
        if any(type(given) is list for given in func.values()):
            lists = [given if type(given) is list else [given] for given in func.values()]
            pairs, labels = _nested(labels.index, lists)
    else:
        raise Decline("func is not a name, a list, a dict or keywords")
    wanted = [(_column(frame, label), function) for label, function in pairs]
    return _table(grouped.grouping, frame, wanted, labels, may_skip=type(func) is not list)


def _table(
    grouping: Grouping,
    plan: ObjectPlan,
    wanted: Sequence[tuple[Column, object]],
    labels: Labels,
    may_skip: bool,
) -> FramePlan:
    if not wanted:
        raise Decline("there are no aggregates")
    requests = [(column, Request(_known(function)).on(plan)) for column, function in wanted]
    result = FramePlan(*aggregate(grouping, plan.rows, requests), labels)
    return result if grouping.as_index else keys_as_columns(result, may_skip=may_skip)


def _known(function: object) -> str:
    if type(function) is not str or function not in FUNCTIONS:
        name = function if isinstance(function, str) else f"a {type(function).__name__}"
        raise Decline(f"{name} is not an aggregate that the engine has")
    return function


def _named(keywords: dict[str, Any]) -> dict[str, Any]:
    if "engine" in keywords or "engine_kwargs" in keywords:
        raise Decline("another engine is asked for")
    return keywords


def _column(frame: FramePlan, label: object) -> Column:
    if (column := frame.find_unique_column(label)) is None:
        raise Decline(f"{label!r} does not name exactly one column")
    return column


def _labels(labels: list[Any], name: Hashable = None) -> Labels:
    if all(type(label) is str for label in labels):
        return Labels.of_texts(labels, name)
    if not all(isinstance(label, str | int | float | np.number) for label in labels):
        raise Decline("a result's label is not text or a number")
    return Labels.of(pandas.Index(labels, name=name))


def _nested(outer: Any, lists: Sequence[list[Any]]) -> tuple[list[tuple[Any, object]], Labels]:
    """Each label with each of its aggregates, and the two levels of labels that `concat` gives."""
    lists = [[_known(function) for function in functions] for functions in lists]
    distinct = all(0 < len(functions) == len(set(functions)) for functions in lists)
    if not (lists and distinct and outer.is_unique):
        raise Decline("the labels or their aggregates repeat, or there are none")
    same = all(functions == lists[0] for functions in lists)
    inner = lists[0] if same else sorted({name for functions in lists for name in functions})
    places = [(n, name) for n, functions in enumerate(lists) for name in functions]
    codes = [[n for n, _ in places], [inner.index(name) for _, name in places]]
    index = pandas.MultiIndex([outer, inner], codes, names=[outer.name, None])
    return [(outer[n], name) for n, name in places], Labels.of(index)
