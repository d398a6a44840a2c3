"""A row for each element of a list."""

from collections.abc import Sequence

from kote._engine import Expr, Plan
from kote.sql import scalars
from kote.sql.value import Value
from kote.sql_types import list_of


def unnest(plan: Plan, lists: Sequence[Value]) -> tuple[Plan, list[Value], Expr]:
    """The elements of `lists` side by side, and their position from 0."""
    types = [value.type.children[0] for value in lists]
    packed = [scalars.cast(it, list_of(type)).expr for it, type in zip(lists, types, strict=True)]
    plan, elements, position = plan.unnest(packed, [type.engine for type in types])
    return plan, list(map(Value, elements, types)), position
