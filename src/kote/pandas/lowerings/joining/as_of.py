"""`merge_asof`: each left row with the right row whose key is nearest."""

import datetime
from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas import internals
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.joining.keys import listed, matched_keys, named_keys
from kote.pandas.lowerings.joining.layout import cached_frame, laid_out
from kote.pandas.lowerings.joining.pairs import Side, any_row_probe, on_join, side_values
from kote.pandas.lowerings.joining.request import (
    Request,
    frame_of,
    require_many_rows,
    resolve_keys,
    with_shared_attrs,
)
from kote.pandas.plans import Column, Decline, FramePlan, Rows
from kote.pandas.plans.dtypes import INT64, Storage
from kote.pandas.plans.index import by_take
from kote.pandas.plans.slots import compute_slots


@lowers("merge_asof")
def merge_asof(
    left: Any,
    right: Any,
    on: object = None,
    left_on: object = None,
    right_on: object = None,
    left_index: object = False,
    right_index: object = False,
    by: object = None,
    left_by: object = None,
    right_by: object = None,
    suffixes: object = ("_x", "_y"),
    tolerance: object = None,
    allow_exact_matches: object = True,
    direction: Any = "backward",
) -> Any:
    require_many_rows((left, right))
    if not isinstance(direction, str) or direction not in ("backward", "forward", "nearest"):
        raise Decline("direction is unknown")
    if type(allow_exact_matches) is not bool:
        raise Decline("allow_exact_matches is not a bool")
    frames = frame_of(left), frame_of(right)
    request = resolve_keys(*frames, on, left_on, right_on, left_index, right_index)
    request.suffixes = suffixes
    if len(request.left_keys) != 1 or (left_index and frames[0].index.has_levels()):
        raise Decline("there is not exactly one ordered key")
    if right_index and frames[1].index.has_levels():
        raise Decline("there is not exactly one ordered key")
    if by is not None and left_by is right_by is None:
        _add_groups(request, by, by)
    elif by is None and left_by is not None and right_by is not None:
        _add_groups(request, left_by, right_by)
    elif not by is left_by is right_by is None:
        raise Decline("the groups are given in two ways, or for one side only")
    plan = _nearest_rows(request, (direction, allow_exact_matches), tolerance)
    return with_shared_attrs(plan, (left, right))


def _add_groups(request: Request, left_by: object, right_by: object) -> None:
    if request.left_index != request.right_index or tuple in (type(left_by), type(right_by)):
        raise Decline("groups are given in a tuple, or with the index of one side only")
    left = named_keys(request.left, listed(left_by))
    right = named_keys(request.right, listed(right_by))
    if len(left) != len(right):
        raise Decline("the sides have different numbers of group keys")
    for groups, keys in ((left, request.left_keys), (right, request.right_keys)):
        if any(group.label == keys[0].label for group in groups):
            raise Decline("the ordered key is a group key too")
        keys[:0] = groups


def _nearest_rows(request: Request, as_of: Any, tolerance: object) -> FramePlan:
    left, right = request.left, request.right
    pairs = list(zip(request.left_keys, request.right_keys, strict=True))
    if any(ours.column.dtype != theirs.column.dtype for ours, theirs in pairs):
        raise Decline("the keys have different dtypes")
    keeps_index = request.left_index or request.right_index
    named = [key for pair in pairs for key in pair if key.label is not None]
    if keeps_index and any(key.position is None for key in named):
        raise Decline("a level is matched with an index")
    if request.right_index and left.rows.is_empty():
        raise Decline("an empty side takes the other side's index")
    ordered = pairs[-1][0].column
    if ordered.dtype.kind not in "iufmM" or ordered.storage not in (Storage.NUMPY, Storage.MASKED):
        raise Decline(f"no exact rule for an ordered key of dtype {ordered.dtype}")
    keys = [matched_keys(a.column, left.rows, b.column, right.rows) for a, b in pairs]
    ends = _sorted_ends(ordered, left.rows) + _sorted_ends(pairs[-1][1].column, right.rows)
    if ends and (tolerance is not None or as_of[0] == "nearest"):
        _require_exact_distances(ends)

    ours = Side(left.rows, [pair[0].expr for pair in keys], left.columns)
    theirs = Side(right.rows, [pair[1].expr for pair in keys], right.columns)
    left_values, right_values = side_values(ours), side_values(theirs)
    residual = None
    if tolerance is not None:
        residual = _is_within(tolerance, ordered, ours.keys[-1], right_values[len(keys) - 1])
    plan, right_values = left.rows.plan.join(
        right.rows.plan,
        "first",
        ours.keys,
        theirs.keys,
        right_values,
        residual=residual,
        as_of=as_of,
    )
    has_gaps = any_row_probe(plan.filter(call("is_missing", right_values[-1])))

    def key_column(number: int, is_new: bool) -> Column | None:
        key = pairs[number][0]
        if is_new and key.column.storage is Storage.CATEGORY:
            raise Decline("a categorical key is not a column")
        if key.label is not None or is_new:
            return key.column if is_new else None
        # The right side's key column takes the left key only if some row has no match.
        return key.column if has_gaps() else None

    columns, labels = laid_out(
        request,
        on_join(ours, left_values, None),
        on_join(theirs, right_values, has_gaps),
        key_column,
    )
    index = left.index.after(Rows(plan), by_take) if keeps_index else None
    return cached_frame(plan, index, columns, labels)


def _sorted_ends(key: Column, rows: Rows) -> list[Any]:
    """The least and the greatest key, as NumPy's numbers. Declines unless the keys ascend."""
    ((stored, slot),), _ = compute_slots(rows, [key])
    values = stored.values(slot)
    labels = internals.flat_index(values)
    if not labels.is_monotonic_increasing:
        raise Decline("the keys are not sorted, or some are missing")
    numbers = internals.buffers_of(values)[0]
    numbers = numbers.view(np.int64) if numbers.dtype.kind in "mM" else numbers
    return [*numbers[:1], *numbers[-1:]]


def _require_exact_distances(ends: list[Any]) -> None:
    """pandas subtracts keys in their own dtype."""
    dtype = ends[0].dtype
    most = np.finfo(dtype).max.item() if dtype.kind == "f" else np.iinfo(dtype).max
    if not max(ends).item() - min(ends).item() <= most:
        raise Decline("the distance between two keys may overflow")


def _is_within(tolerance: Any, key: Column, left: Expr, right: Expr) -> Expr:
    kind = key.dtype.kind
    most: float
    if kind in "mM" and isinstance(tolerance, datetime.timedelta):
        try:
            span = pandas.Timedelta(tolerance)
            most = int(span.as_unit(left.type.unit).asm8.view(np.int64))
        except (OverflowError, ValueError):
            raise Decline("the tolerance does not fit the key's unit") from None
        is_valid = span >= pandas.Timedelta(0)
        left, right = cast(left, INT64), cast(right, INT64)
    elif kind in "iu" and pandas.api.types.is_integer(tolerance):
        most = int(tolerance)
        is_valid = 0 <= most <= np.iinfo(left.type.kind).max
    elif kind == "f" and type(tolerance) in (int, float, np.float64):
        is_valid = 0 <= tolerance <= np.finfo(left.type.kind).max.item()
        most = float(tolerance) if is_valid else 0.0
    else:
        raise Decline("the tolerance is not of the key's kind")
    if not is_valid:
        raise Decline("the tolerance is negative, or too large for the key's dtype")
    above, below = call("sub", left, right), call("sub", right, left)
    distance = call("if_else", call("ge", left, right), above, below)
    return call("le", distance, literal(most, left.type))
