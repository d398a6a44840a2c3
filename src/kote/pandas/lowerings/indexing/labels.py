"""Rows by their labels: lists and slices in `loc`, and `drop`."""

import functools
from typing import Any, TypeVar

import numpy as np
import pandas

from kote._engine import Expr, call, is_in, literal
from kote.pandas import internals
from kote.pandas.elementwise.scalars import fits
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import is_lazy, plan_of
from kote.pandas.lowerings.indexing.slicing import sliced
from kote.pandas.lowerings.indexing.taking import (
    is_position_list,
    matched,
    plan_to_pick_from,
    taken,
)
from kote.pandas.lowerings.joining.conversion import converted
from kote.pandas.plans import Column, Decline, LazyIndex, ObjectPlan, Rows
from kote.pandas.plans.dtypes import INT64, Storage, engine_array
from kote.pandas.plans.index import by_rank, by_subscript
from kote.pandas.plans.totals import totals_of

_Plan = TypeVar("_Plan", bound=ObjectPlan)


def is_label_key(key: object) -> bool:
    """A slice or a list of some kind. Masks pass too, and are declined later."""
    return type(key) is slice or is_position_list(key)


def located(obj: Any, key: Any) -> Any:
    """The plan of `obj.loc[key]`, for a slice or a list."""
    if type(key) is slice:
        if not is_lazy(obj):
            raise Decline("pandas slices data in memory without touching it", row_work=False)
        plan = plan_of(obj)
        return sliced(plan, _position_slice(plan.index, key))
    plan = plan_to_pick_from(obj, len(key))
    label, keys = _comparable(plan.index, key)
    if label.type.kind in ("timestamp", "duration") and not plan.index.is_only_values():
        raise Decline("whether a freq survives depends on the key")
    known = plan.index.get() if plan.index.is_known() else None
    if isinstance(known, pandas.RangeIndex):
        positions = known.get_indexer(keys)
        if (positions < 0).any():
            raise Decline("no row has one of the labels")
        return taken(plan, positions, by_rank)
    result, place = matched(plan, label, internals.values_of(keys), by_rank)
    _check_found(result.rows, place, len(keys))
    return result


def located_by_one(plan: _Plan, key: object) -> _Plan | int:
    """The rows of one label or of a partial date, or the position of the only one."""
    if plan.index.has_levels():
        raise Decline("the key may name levels of the index")
    found = plan.index.get().get_loc(key)
    if isinstance(found, slice):
        return sliced(plan, found)
    if not isinstance(found, np.ndarray):
        return int(found)
    return taken(plan, np.flatnonzero(found) if found.dtype == bool else found.copy(), by_subscript)


def rows_labelled(plan: ObjectPlan, key: Any, *, must_exist: bool = True) -> Expr:
    """True in the rows that a slice or a list of labels names."""
    if type(key) is slice:
        rows = range(plan.rows.length())[_position_slice(plan.index, key)]
        if rows.step != 1 or not rows:
            raise Decline("the slice has a step, or is empty")
        first, last = literal(rows[0], INT64), literal(rows[-1], INT64)
        position = plan.rows.position
        return call("and", call("ge", position, first), call("le", position, last))
    label, keys = _comparable(plan.index, key)
    chosen = is_in(label, engine_array(internals.values_of(keys))[0])
    if must_exist:
        _check_found(Rows(plan.rows.plan.filter(chosen)), label, keys.nunique())
    return chosen


def without_rows(plan: _Plan, labels: Any, errors: object) -> _Plan:
    if type(errors) is not str or errors not in ("raise", "ignore") or type(labels) is slice:
        raise Decline("errors is unknown, or the labels are a slice")
    labels = [labels] if type(labels) in (int, str, np.int64) else labels
    dropped = rows_labelled(plan, labels, must_exist=errors == "raise")
    step = functools.partial(_dropping, pandas.Index(labels, copy=True))
    return plan.with_rows(plan.rows.plan.filter(call("not", dropped)), step)


def _dropping(labels: Any, index: Any, positions: object) -> Any:
    return index.drop(labels, errors="ignore")


@lowers("Series.drop")
def drop_from_series(
    series: ObjectPlan, labels: object = None, *, index: object = None, errors: object = "raise"
) -> ObjectPlan:
    if (labels is None) == (index is None):
        raise Decline("exactly one of labels and index is needed")
    return without_rows(series, index if labels is None else labels, errors)


def _position_slice(index: LazyIndex, key: slice) -> slice:
    """pandas finds the two ends in the labels, and raises its own errors."""
    if index.has_levels() or any(type(end) is bool for end in (key.start, key.stop)):
        raise Decline("the slice may name levels, or an end is a bool")
    found = index.get().slice_indexer(key.start, key.stop, key.step)
    if not isinstance(found, slice):
        raise Decline("the labels in the slice do not lie together")
    return found


def _comparable(index: LazyIndex, key: Any) -> tuple[Expr, Any]:
    """The rows' labels, and a list of labels as an Index of their dtype in memory of its own."""
    if index.has_levels() or not is_position_list(key) or getattr(key, "ndim", 1) != 1:
        raise Decline("the index has levels, or the labels are not a list")
    if type(key) is list and not set(map(type, key)) <= {int, np.int64, str, pandas.Timestamp}:
        raise Decline("the labels are not all integers, text or times")
    (label,) = index.levels()
    keys = in_dtype_of(label, pandas.Index(key, copy=True))
    if not len(keys) or keys.hasnans:
        raise Decline("there are no labels, or one is missing")
    return converted(label, keys.dtype, index.rows), keys


def in_dtype_of(label: Column, keys: Any) -> Any:
    """An Index that the engine can match with `label` as pandas does."""
    dtype = label.dtype
    if label.storage not in (Storage.NUMPY, Storage.STRING) or dtype.kind == "b":
        raise Decline(f"no exact rule for looking up labels of {dtype}")
    if keys.dtype == dtype:
        return keys
    are_integers = isinstance(keys.dtype, np.dtype) and {keys.dtype.kind, dtype.kind} <= {"i", "u"}
    if are_integers and len(keys) and fits(int(keys.min()), dtype) and fits(int(keys.max()), dtype):
        return keys.astype(dtype)
    are_times = all(isinstance(d, np.dtype) and d.kind == "M" for d in (keys.dtype, dtype))
    if are_times and _holds_times(keys, dtype):
        return keys.astype(dtype)
    raise Decline(f"labels of {keys.dtype} are looked for among those of {dtype}")


def _holds_times(keys: Any, dtype: np.dtype[Any]) -> bool:
    values = keys.to_numpy()
    try:
        return bool((values.astype(dtype).astype(values.dtype) == values).all())
    except OverflowError:
        return False


def _check_found(rows: Rows, value: Expr, count: int) -> None:
    if totals_of(rows.plan, [("count_distinct", (value,), 0)]) != [count]:
        raise Decline("no row has one of the labels")
