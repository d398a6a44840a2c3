"""`reindex`, as a join of the new labels with the old."""

import functools
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

import numpy as np
import pandas

from kote._engine import Expr, Plan, Table, call
from kote.pandas.elementwise.gaps import moved, values_to_move
from kote.pandas.elementwise.scalars import TRUE, constant_column, held_literal, is_nan
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import is_lazy, plan_of
from kote.pandas.lowerings.indexing.labels import in_dtype_of
from kote.pandas.lowerings.indexing.taking import is_position_list, plan_to_pick_from
from kote.pandas.lowerings.joining.conversion import converted
from kote.pandas.lowerings.joining.keys import has_duplicates
from kote.pandas.plans import (
    Column,
    Decline,
    FramePlan,
    Labels,
    LazyIndex,
    ObjectPlan,
    PositionIndex,
    Rows,
)
from kote.pandas.plans.stored import secured_index

_Plan = TypeVar("_Plan", bound=ObjectPlan)
_Direction = Literal["backward", "forward"]
_DIRECTIONS: dict[object, _Direction] = {
    "ffill": "backward",
    "pad": "backward",
    "bfill": "forward",
    "backfill": "forward",
}


@lowers("Series.reindex", takes_object=True)
def reindex_series(
    obj: Any, index: Any = None, *, method: object = None, fill_value: object = None
) -> Any:
    return _with_rows(obj, index, method, fill_value)


@lowers("DataFrame.reindex", takes_object=True)
def reindex_frame(
    obj: Any,
    labels: Any = None,
    *,
    index: Any = None,
    columns: Any = None,
    axis: object = None,
    method: object = None,
    fill_value: object = np.nan,
) -> Any:
    if labels is not None:
        if index is not None or columns is not None or axis not in (None, 0, 1, "index", "columns"):
            raise Decline("the labels are given in two ways, or axis is unknown")
        index, columns = (None, labels) if axis in (1, "columns") else (labels, None)
    elif axis is not None:
        raise Decline("axis is given without labels")
    if fill_value is None or (index is None) == (columns is None):
        raise Decline("fill_value is None, or not just one axis gets new labels")
    if columns is None:
        return _with_rows(obj, index, method, fill_value)
    if method is not None or not is_lazy(obj):
        raise Decline("pandas picks columns in memory", row_work=method is not None)
    return _with_columns(plan_of(obj), columns, fill_value)


def _with_columns(frame: FramePlan, labels: object, fill: object) -> FramePlan:
    if not (is_position_list(labels) and frame.labels.is_flat and frame.labels.index.is_unique):
        raise Decline("the new labels are not a list, or the old ones repeat or have levels")
    if type(fill) not in (int, float, bool):
        raise Decline("fill_value is not a number")
    numbers = np.arange(len(frame.columns))
    found = pandas.Series(numbers, frame.labels.index.view()).reindex(labels, fill_value=-1)
    is_usual = is_nan(fill) or (fill == 0 and type(fill) is not bool)
    if not is_usual and (found < 0).any():
        raise Decline("pandas infers a dtype for this fill_value")
    columns = [frame.columns[n] if n >= 0 else constant_column(fill) for n in found.tolist()]
    return FramePlan(frame.index, columns, Labels.of(found.index))


def _with_rows(obj: Any, labels: Any, method: object, fill: object) -> Any:
    if not is_position_list(labels) or getattr(labels, "ndim", 1) != 1 or not len(labels):
        raise Decline("the labels are not a list, or there are none")
    if method is not None and (type(method) is not str or method not in _DIRECTIONS):
        raise Decline("method is not a direction")
    return reindexed(plan_to_pick_from(obj, len(labels)), labels, method, fill)


def reindexed(plan: _Plan, labels: Any, method: str | None, fill: object) -> _Plan:
    direction = _DIRECTIONS.get(method)
    given = labels if isinstance(labels, pandas.Index) else pandas.Index(labels, copy=True)
    table = Rows.scan(Table.of_length(len(given)))
    ours, theirs = _keys(plan.index, given, table)
    fills = [None if fill is None or is_nan(fill) else fill_literal(c, fill) for c in plan.columns]
    check_unique(plan.index, ours)
    if any(filler is not None for filler in fills):
        plan = plan.with_columns([column.with_expr(column.expr) for column in plan.columns])
    if direction is not None:
        _check_rising(plan.index, given)
    joined, found, values = looked_up(table.plan, theirs, plan, ours, direction)
    rows = Rows(joined.cache(whole=True))
    rows.known_length = len(given)
    has_gaps = functools.cache(lambda: rows.any(call("is_missing", found)))
    columns = [
        moved(column, value, has_gaps)
        if filler is None
        else column.with_expr(call("if_else", found, value, filler))
        for column, value, filler in zip(plan.columns, values, fills, strict=True)
    ]
    target = plan.limit(0).index.get().reindex(labels)[0]
    index = PositionIndex(rows, secured_index(target).view())
    return plan.with_index(index).with_columns(columns)


def looked_up(
    left: Plan,
    keys: Sequence[Expr],
    source: ObjectPlan,
    labels: Sequence[Expr],
    direction: _Direction | None = None,
) -> tuple[Plan, Expr, list[Expr]]:
    """`left` with the row of `source` for each key: whether there is one, and its values."""
    wanted = [TRUE, *map(values_to_move, source.columns)]
    as_of = None if direction is None else (direction, True)
    plan, (found, *values) = left.join(source.rows.plan, "first", keys, labels, wanted, as_of=as_of)
    return plan, found, values


def _keys(index: LazyIndex, given: Any, table: Rows) -> tuple[list[Expr], list[Expr]]:
    """The old labels and the new, level by level."""
    is_multi = isinstance(given, pandas.MultiIndex)
    if given.nlevels != len(index.names) or is_multi != index.has_levels():
        raise Decline("the old and new labels have different levels")
    ours, theirs = [], []
    unnamed = given.set_names([None] * given.nlevels)
    for number, label in enumerate(index.levels()):
        keys = in_dtype_of(label, unnamed.get_level_values(number))
        if keys.hasnans:
            raise Decline("a new label is missing")
        ours.append(converted(label, keys.dtype, index.rows))
        theirs.append(PositionIndex(table, keys.view()).levels()[0].expr)
    return ours, theirs


def check_unique(index: LazyIndex, labels: Sequence[Expr]) -> None:
    is_by_position = isinstance(index, PositionIndex)
    if not index.is_unique() if is_by_position else has_duplicates(index.rows, labels):
        raise Decline("the labels repeat")


def _check_rising(index: LazyIndex, given: Any) -> None:
    if index.has_levels() or given.dtype.kind not in "iufmM":
        raise Decline("the labels are not numbers or times")
    if not index.get().is_monotonic_increasing:
        raise Decline("the labels do not rise")


def fill_literal(column: Column, fill: object) -> Expr:
    """`fill` for the gaps in a column, if that surely leaves its dtype as it is."""
    dtype = column.dtype
    usual = {"i": (int,), "u": (int,), "f": (int, float), "b": (bool,)}.get(dtype.kind, (str,))
    value = held_literal(column, fill) if type(fill) in usual and dtype.kind not in "mM" else None
    if value is None or (dtype.kind == "f" and dtype.itemsize < 8 and fill != 0):
        raise Decline("fill_value may change the dtype")
    return value
