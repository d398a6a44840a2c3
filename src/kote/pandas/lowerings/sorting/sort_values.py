"""`sort_values`. The engine's sort is stable, which is a right answer for every `kind`."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from kote._engine import Expr, call, literal
from kote.pandas import internals
from kote.pandas.elementwise.ordering import comparable, is_nullable_float
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan, plan_of
from kote.pandas.lowerings.sorting.options import check_options, directions
from kote.pandas.plans import (
    Column,
    Decline,
    FramePlan,
    ObjectPlan,
    PositionIndex,
    Rows,
    SeriesPlan,
)
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.fallback import InPandas
from kote.pandas.plans.index import by_take

# So many leading rows nearly always show that a sort moves some.
_GLANCE_ROWS = 256


@lowers("DataFrame.sort_values", takes_object=True)
def sort_frame(obj: Any, by: object, **options: Any) -> Any:
    frame = plan_of(obj)
    labels = by if isinstance(by, list) else [by]
    if not labels:
        raise Decline("there is nothing to sort by")
    columns = [_find_key(frame, label) for label in labels]
    if options.get("key") is None:
        return _sort(obj, frame, columns, **options)
    index = PositionIndex(frame.rows)
    given = [SeriesPlan(index, *pair) for pair in zip(columns, labels, strict=True)]
    return _sort_by_function(obj, frame, by, given, **options)


@internals.part_of_pandas
def _sort_by_function(
    obj: Any, frame: FramePlan, by: object, given: Sequence[SeriesPlan], /, key: Any, **options: Any
) -> Any:
    """`key` runs once on each lazy column. If the engine cannot go on, pandas gets its answers."""
    if not callable(key) or any(series.column.dtype == object for series in given):
        raise Decline("key is not a function, or pandas would infer a dtype for its argument")
    _sort(obj, frame, [series.column for series in given], **options)
    answers = [key(from_plan(series)) for series in given]
    reason = "key does not return a Series of the same rows"
    try:
        plans = [plan_of(answer) for answer in answers if isinstance(answer, pandas.Series)]
        if len(plans) == len(given) and all(plan.rows is frame.rows for plan in plans):
            return _sort(obj, frame, [plan.column for plan in plans], **options)
    except Decline as decline:
        reason = decline.reason
    remaining = iter(answers)
    with InPandas("DataFrame.sort_values", reason, frame.rows.length()):
        return adopt(obj.sort_values(by, key=lambda _: next(remaining), **options))


@lowers("Series.sort_values", takes_object=True)
def sort_series(obj: Any, **options: Any) -> ObjectPlan:
    series = plan_of(obj)
    if not internals.SINCE_3_1 and series.column.dtype == object:
        raise Decline("pandas 3.0 infers a dtype for the sorted objects")
    return _sort(obj, series, series.columns, **options)


def _sort(
    obj: Any,
    plan: ObjectPlan,
    columns: Sequence[Column],
    /,
    axis: object = 0,
    ascending: object = True,
    kind: object = "quicksort",
    na_position: object = "last",
    ignore_index: object = False,
    key: object = None,
    **unknown: object,
) -> ObjectPlan:
    if unknown:
        raise Decline("an option is unknown")
    check_options(axis, kind, na_position, ignore_index, key)
    missing_first = na_position == "first"
    keys = []
    for column, rising in zip(columns, directions(ascending, len(columns)), strict=True):
        value = comparable(column, plan.rows)
        if len(columns) > 1:
            value = _among_several(column, value, rising, missing_first)
        keys.append((value, not rising, missing_first))

    if ignore_index and obj.ndim == 1 and _sorted_series_keeps_its_index():
        _check_rows_move(plan.rows, keys)

    step = by_take if isinstance(plan, FramePlan) else _by_subscript_if_moved
    result = plan.with_rows(plan.rows.plan.sort(keys), step).cached()
    if ignore_index:
        result = result.with_default_index()
    return result


def _find_key(frame: FramePlan, label: object) -> Column:
    """The one column or index level that `label` names."""
    if label is None or not pandas.api.types.is_hashable(label):
        raise Decline("a sort key is not a label")
    levels = frame.index.names.count(label)
    if levels == 0 and (column := frame.find_unique_column(label)) is not None:
        return column
    if levels == 1 and type(label) is str and label not in frame.labels:
        return frame.index.levels()[frame.index.names.index(label)]
    raise Decline(f"{label!r} does not name exactly one column or index level")


def _among_several(column: Column, value: Expr, rising: bool, missing_first: bool) -> Expr:
    """pandas sorts by several keys with another algorithm, which has other ties."""
    if is_nullable_float(column):
        if column.storage is Storage.ARROW:
            raise Decline("Arrow tells -0.0 from 0.0 among several keys")
    elif missing_first and column.dtype.kind == "f" and _leading_nan_ties_with_infinity():
        return call("coalesce", value, literal(-math.inf if rising else math.inf, value.type))
    return value


@functools.cache
def _leading_nan_ties_with_infinity() -> bool:
    """True of pandas 3.1, and not of 3.0."""
    frame = pandas.DataFrame({"x": [-math.inf, math.nan], "y": [0, 1]})
    return bool(frame.sort_values(["x", "y"], na_position="first").index[0] == 0)


@functools.cache
def _sorted_series_keeps_its_index() -> bool:
    """Whether pandas overlooks `ignore_index` if no row moves. True of 3.0, and not of 3.1."""
    return bool(pandas.Series([0], index=[5]).sort_values(ignore_index=True).index[0] == 5)


def _check_rows_move(rows: Rows, keys: Sequence[tuple[Expr, bool, bool]]) -> None:
    before = rows.position
    first = Rows(rows.plan.sort(keys).limit(_GLANCE_ROWS))
    if not first.any(call("ne", before, first.position)):
        raise Decline("the rows may be in order already")


def _by_subscript_if_moved(index: Any, positions: NDArray[np.int64]) -> Any:
    return index if (positions == np.arange(len(index))).all() else index[positions]
