"""The rows of a join, and each side's columns on them."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from kote._engine import Expr, Plan, call, literal, lookup
from kote.pandas.elementwise.gaps import Probe, moved, values_to_move
from kote.pandas.plans import Column, Rows
from kote.pandas.plans.dtypes import BOOL
from kote.pandas.plans.rows import run_plan

How: TypeAlias = Literal["inner", "left", "right", "outer"]

_TRUE = literal(True, BOOL)


@dataclass(slots=True)
class Side:
    """An input of a join: its keys, in the other side's types, and the columns to bring along."""

    rows: Rows
    keys: Sequence[Expr]
    columns: Sequence[Column]


@dataclass(slots=True)
class JoinedSide:
    """A `Side` on the rows of the join."""

    keys: Sequence[Expr]
    values: Sequence[Expr]
    """For `gaps.moved`, one for each of the side's columns."""
    marker: Expr
    """True, or missing where the side has no row."""
    has_gaps: Probe | None
    """Whether some row lacks this side. `None` if that cannot be."""

    @property
    def is_absent(self) -> Expr:
        return call("is_missing", self.marker)

    def column(self, number: int, original: Column) -> Column:
        return moved(original, self.values[number], self.has_gaps)


def joined(left: Side, right: Side, how: How) -> tuple[Plan, JoinedSide, JoinedSide]:
    """Rows follow the left side, or for "right" the right one."""
    if how == "right":
        plan, second, first = joined(right, left, "left")
        return plan, first, second
    left_values, right_values = side_values(left), side_values(right)
    plan = left.rows.plan
    if how == "outer":
        # Only a column is missing where its side has no row; an expression would be computed.
        plan = plan.project(left_values, ["left"] * len(left_values))
        left_values = plan.columns
    kind: Literal["inner", "left", "full"] = "full" if how == "outer" else how
    plan, right_values = _join(plan, kind, left_values[: len(left.keys)], right, right_values)
    left_gaps = unmatched_probe(right, left) if how == "outer" else None
    right_gaps = None if how == "inner" else unmatched_probe(left, right)
    return plan, on_join(left, left_values, left_gaps), on_join(right, right_values, right_gaps)


def _join(
    plan: Plan,
    kind: Literal["inner", "left", "full"],
    keys: Sequence[Expr],
    right: Side,
    values: Sequence[Expr],
) -> tuple[Plan, list[Expr]]:
    """Values that lie in memory do not go through the join: their row number does.

    That leaves a cache of the result few columns to keep. The last of `values` is the marker.
    """
    arrays = [right.rows.array_behind(value) for value in values[:-1]]
    if sum(array is not None for array in arrays) <= len(keys) + 1:
        return plan.join(right.rows.plan, kind, keys, right.keys, values)
    computed = [value for value, array in zip(values, arrays, strict=False) if array is None]
    position = right.rows.position
    plan, (*moved_values, row) = plan.join(
        right.rows.plan, kind, keys, right.keys, [*computed, position]
    )
    others = iter(moved_values)
    found = [next(others) if array is None else lookup(array, row) for array in arrays]
    return plan, [*found, call("ge", row, literal(0, row.type))]


def side_values(side: Side) -> list[Expr]:
    return [*side.keys, *map(values_to_move, side.columns), _TRUE]


def on_join(side: Side, values: Sequence[Expr], has_gaps: Probe | None) -> JoinedSide:
    """`values` are `side_values(side)` on the rows of the join."""
    count = len(side.keys)
    return JoinedSide(values[:count], values[count:-1], values[-1], has_gaps)


def unmatched_probe(side: Side, other: Side) -> Probe:
    """Whether some row of `side` has no match."""
    return any_row_probe(side.rows.plan.join(other.rows.plan, "anti", side.keys, other.keys, ())[0])


def has_matches(side: Side, other: Side) -> bool:
    matched, _ = side.rows.plan.join(other.rows.plan, "semi", side.keys, other.keys, ())
    return any_row_probe(matched)()


def any_row_probe(plan: Plan) -> Probe:
    return functools.cache(lambda: run_plan(plan.limit(1), ()).rows > 0)
