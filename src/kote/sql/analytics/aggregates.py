"""Aggregates over groups."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kote import _engine
from kote._engine import Expr, Plan
from kote.errors import BinderException
from kote.sql import scalars
from kote.sql.analytics.calls import BoundCall
from kote.sql.value import Value
from kote.sql_types import BIGINT

_ONE = _engine.literal(1, BIGINT.engine)


class _Recipe(NamedTuple):
    parts: list[tuple[str, list[Expr], float]]
    finish: Callable[..., Value]


def _recipe(call: BoundCall) -> _Recipe:
    value = call.arguments[0] if call.arguments else Value(_ONE, BIGINT)
    expr = _engine.call("only_if", value.expr, call.filter) if call.filter else value.expr
    if call.name == "count_star" and not call.filter:
        return _Recipe([("count_rows", [], 0)], lambda count: Value(count, BIGINT))
    if call.name.startswith("count"):
        function = "count_distinct" if call.distinct else "count"
        return _Recipe([(function, [expr], 0)], lambda count: Value(count, BIGINT))
    if call.name in ("min", "max", "first"):
        function = "first_row" if call.name == "first" else call.name
        return _Recipe([(function, [expr], 0)], lambda found: Value(found, value.type))
    raise BinderException(call.name)


def is_aggregate(name: str) -> bool:
    return name in ("count", "count_star", "min", "max", "first")


def aggregate(
    plan: Plan, keys: Sequence[Expr], calls: Sequence[BoundCall]
) -> tuple[Plan, list[Expr], list[Value]]:
    """A row for each group, or exactly one if there are no keys: the keys, and the results."""
    recipes = [_recipe(call) for call in calls]
    plan = plan.aggregate(keys, [part for recipe in recipes for part in recipe.parts])
    columns = iter(plan.columns[len(keys) :])
    values = [it.finish(*[next(columns) for _ in it.parts]) for it in recipes]
    return plan, plan.columns[: len(keys)], values


def over_no_rows(call: BoundCall) -> Value:
    recipe = _recipe(call)
    if call.name.startswith("count"):
        return Value(_engine.literal(0, BIGINT.engine), BIGINT)
    return scalars.null(recipe.finish(call.arguments[0].expr).type)
