"""Bringing one object's columns onto another's rows."""

from collections.abc import Sequence

from kote.pandas.plans.column import Column, compute_slots
from kote.pandas.plans.decline import Decline
from kote.pandas.plans.frame import ObjectPlan, SeriesPlan


def aligned_columns(target: ObjectPlan, other: ObjectPlan) -> Sequence[Column]:
    """The columns of `other` on the rows of `target`. Raises `Decline` unless the labels are equal.

    If the two do not share their rows, this computes both indexes, and then `other`.
    """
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


def _have_equal_labels(left: ObjectPlan, right: ObjectPlan) -> bool:
    lengths = {left.rows.known_length, right.rows.known_length} - {None}
    return len(lengths) < 2 and bool(left.index.get().equals(right.index.get()))
