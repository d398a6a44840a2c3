"""Bringing one object's columns onto another's rows."""

from collections.abc import Sequence

from kote._engine import Expr, call, literal
from kote.pandas.plans.column import Column
from kote.pandas.plans.decline import Decline
from kote.pandas.plans.frame import ObjectPlan, SeriesPlan
from kote.pandas.plans.index import LazyIndex
from kote.pandas.plans.slots import compute_slots


def aligned_columns(target: ObjectPlan, other: ObjectPlan) -> Sequence[Column]:
    """The columns of `other` on the rows of `target`. Raises `Decline` unless the labels are equal.

    If the two do not share their rows, this computes both indexes, and then `other`.
    """
    if target.rows is not other.rows and (columns := _of_same_mask(target, other)) is not None:
        return columns
    if not (target.index.is_surely(other.index) or _have_equal_labels(target, other)):
        raise Decline("the indexes differ, so the rows need aligning")
    if target.rows is other.rows:
        return other.columns
    slots, _ = compute_slots(other.rows, other.columns)
    return [
        Column.in_memory(stored, slot, target.rows, name)
        for (stored, slot), name in zip(slots, other.names(), strict=True)
    ]


def aligned_column(target: ObjectPlan, series: SeriesPlan) -> Column:
    return aligned_columns(target, series)[0]


def taken_by_mask(plan: ObjectPlan, source: LazyIndex) -> tuple[Expr, list[Column]] | None:
    """If one mask took `plan` from `source`: the mask, and the columns on all rows of `source`.

    Their values hold only where the mask is true.
    """
    origin = plan.rows.origin
    if origin is None or origin.index.rows is not source.rows:
        return None
    if plan.index.parts is not origin.index.parts or not source.is_surely(origin.index):
        return None
    columns = [column.with_expr(column.expr) for column in plan.columns]
    # A plan that has grown may give the columns something that only its own rows have.
    return (origin.condition, columns) if plan.rows.plan is origin.filtered else None


def _of_same_mask(target: ObjectPlan, other: ObjectPlan) -> list[Column] | None:
    """As in `df.loc[mask, "a"] + df.loc[mask, "b"]`."""
    origin, theirs = target.rows.origin, other.rows.origin
    if origin is None or theirs is None or origin.unfiltered is not theirs.unfiltered:
        return None
    if target.index.parts is not origin.index.parts:
        return None
    taken = taken_by_mask(other, origin.index)
    if taken is None:
        return None
    condition, columns = taken
    if condition is not origin.condition:
        masks = (call("coalesce", c, literal(False, c.type)) for c in (condition, origin.condition))
        if origin.index.rows.any(call("xor", *masks)):
            return None
    return columns


def _have_equal_labels(left: ObjectPlan, right: ObjectPlan) -> bool:
    lengths = {left.rows.known_length, right.rows.known_length} - {None}
    return len(lengths) < 2 and bool(left.index.get().equals(right.index.get()))
