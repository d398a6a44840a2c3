"""`sum`, `size` and the other aggregates of a group-by, and every form of `agg`."""

import functools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas

from kote.pandas import internals
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.groupby.functions import FUNCTIONS
from kote.pandas.lowerings.groupby.keys import Grouping
from kote.pandas.lowerings.groupby.results import aggregate, keys_as_columns
from kote.pandas.lowerings.groupby.selection import GroupedFrame, GroupedSeries
from kote.pandas.lowerings.groupby.user_functions import (
    UserFunctions,
    Wanted,
    as_native,
    by_name,
    check_keywords,
    in_pandas,
)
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
@internals.part_of_pandas
def agg_series(grouped: GroupedSeries, /, func: object = None, **kwargs: Any) -> ObjectPlan:
    if func is len and not grouped.grouping.as_index:
        raise Decline("the result keeps its column's name, unlike that of size")
    if callable(func) and not kwargs:
        series = grouped.values()
        column, _, func = as_native(Wanted(series.column, None, func), grouped.grouping, series)
        if column is not series.column:
            return _one_column(
                grouped.grouping, series.rows, column, Request(_known(func)), series.name
            )
    if type(func) is str:
        return of_series(_known(func), grouped, **kwargs)
    if func is None:
        pairs = list(_named(kwargs).items())
    elif type(func) is list and not kwargs and any(map(callable, func)):
        if any(isinstance(item, tuple | list) for item in func):
            raise Decline("only some of the functions are given names")
        pairs = list(zip(internals.aggregate_names(func), func, strict=True))
    elif type(func) is list and not kwargs:
        pairs = [item if type(item) is tuple and len(item) == 2 else (item, item) for item in func]
    elif callable(func):
        raise Decline("a Python function runs on each group")
    else:
        raise Decline("func is not a name, a list or keywords")
    series = grouped.values()
    wanted = [Wanted(series.column, series.name, function) for _, function in pairs]
    labels = _labels([label for label, _ in pairs])
    return _table(grouped.grouping, series, wanted, labels, may_skip=False)


@lowers("DataFrameGroupBy.agg", "DataFrameGroupBy.aggregate")
@internals.part_of_pandas
def agg_or_narrow(grouped: GroupedFrame, /, func: object = None, **kwargs: Any) -> Any:
    try:
        return agg_frame(grouped, func, **kwargs)
    except Decline as decline:
        why = Decline(decline.reason, row_work=decline.row_work)
    return in_pandas(grouped, func, kwargs, why)


@internals.part_of_pandas
def agg_frame(grouped: GroupedFrame, /, func: object = None, **kwargs: Any) -> ObjectPlan:
    if type(func) is str:
        return of_frame(_known(func), grouped, **kwargs)
    if callable(func) and not kwargs:
        return _each_column(grouped, func)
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
    wanted = [_wanted(frame, label, function) for label, function in pairs]
    if func is None:
        check_keywords(wanted)
    return _table(grouped.grouping, frame, wanted, labels, may_skip=type(func) is not list)


def _each_column(grouped: GroupedFrame, function: object) -> FramePlan:
    frame, grouping = grouped.values(), grouped.grouping
    wanted = [by_name(Wanted(c, None, function), grouping, frame.rows) for c in frame.columns]
    if any(item.is_users for item in wanted) or not (grouping.as_index and frame.labels.is_text):
        raise Decline("a function is not an aggregate that the engine has")
    if not frame.labels.index.is_unique or frame.rows.is_empty():
        raise Decline("the labels repeat, or there are no rows")
    return _table(grouping, frame, wanted, frame.labels, may_skip=True)


@internals.part_of_pandas
def _table(
    grouping: Grouping,
    plan: ObjectPlan,
    wanted: Sequence[Wanted],
    labels: Labels,
    may_skip: bool,
) -> FramePlan:
    if not wanted:
        raise Decline("there are no aggregates")
    wanted = [as_native(item, grouping, plan) for item in wanted]
    requests = [(w.column, Request(_known(w.function)).on(plan)) for w in wanted if not w.is_users]
    index, columns = aggregate(grouping, plan.rows, requests or [(_NO_COLUMN, Request("size"))])
    functions = None
    if len(requests) < len(wanted):
        functions, named = UserFunctions(grouping, plan.index, index.rows), iter(columns)
        columns = [functions.promise(item) if item.is_users else next(named) for item in wanted]
    result = FramePlan(index, columns, labels)
    if not grouping.as_index:
        result = keys_as_columns(result, may_skip=may_skip)
    if functions is not None:
        functions.run(f"{'Series' if isinstance(plan, SeriesPlan) else 'DataFrame'}GroupBy.agg")
    return result


def _known(function: object) -> str:
    if type(function) is not str or function not in FUNCTIONS:
        name = function if isinstance(function, str) else f"a {type(function).__name__}"
        raise Decline(f"{name} is not an aggregate that the engine has")
    return function


def _named(keywords: dict[str, Any]) -> dict[str, Any]:
    if "engine" in keywords or "engine_kwargs" in keywords:
        raise Decline("another engine is asked for")
    return keywords


def _wanted(frame: FramePlan, label: object, function: object) -> Wanted:
    if (position := frame.labels.find(label)) is None:
        raise Decline(f"{label!r} does not name exactly one column")
    return Wanted(frame.columns[position], frame.labels[position], function)


def _labels(labels: list[Any], name: Hashable = None) -> Labels:
    if all(type(label) is str for label in labels):
        return Labels.of_texts(labels, name)
    if not all(isinstance(label, str | int | float | np.number) for label in labels):
        raise Decline("a result's label is not text or a number")
    return Labels.of(pandas.Index(labels, name=name))


def _nested(outer: Any, lists: Sequence[list[Any]]) -> tuple[list[tuple[Any, object]], Labels]:
    """Each label with each of its aggregates, and the two levels of labels that `concat` gives."""
    given = [[f if callable(f) else _known(f) for f in functions] for functions in lists]
    lists = [internals.aggregate_names(functions) for functions in given]
    if not all(type(name) is str for names in lists for name in names):
        raise Decline("a function's name is not text")
    distinct = all(0 < len(functions) == len(set(functions)) for functions in lists)
    if not (lists and distinct and outer.is_unique):
        raise Decline("the labels or their aggregates repeat, or there are none")
    same = all(functions == lists[0] for functions in lists)
    inner = lists[0] if same else sorted({name for functions in lists for name in functions})
    places = [(n, name) for n, functions in enumerate(lists) for name in functions]
    codes = [[n for n, _ in places], [inner.index(name) for _, name in places]]
    index = pandas.MultiIndex([outer, inner], codes, names=[outer.name, None])
    return [(outer[n], f) for n, functions in enumerate(given) for f in functions], Labels.of(index)
