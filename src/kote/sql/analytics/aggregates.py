"""Aggregates over groups."""

from collections.abc import Sequence

from kote import _engine
from kote._engine import Expr, Plan, Table
from kote.errors import BinderException
from kote.messages import refuse
from kote.sql import scalars
from kote.sql.analytics import moments, picks, quantiles, totals  # noqa: F401
from kote.sql.analytics.calls import BoundCall, Ordering
from kote.sql.analytics.recipes import DEFINITIONS, Members, Mismatch, Recipe, combined
from kote.sql.scalars.kernels import bigint, holds, is_present, only_if
from kote.sql.scalars.registry import apply
from kote.sql.value import Value
from kote.sql_types import BIGINT

_COUNTS = ("count", "count_rows", "count_distinct")
_UNAFFECTED_BY_DUPLICATES = ("bool_and", "bool_or", "bit_and", "bit_or", "approx_count_distinct")


def is_aggregate(name: str) -> bool:
    return name in DEFINITIONS or name in TWO_PASSES


def aggregate_names() -> list[str]:
    return sorted([*DEFINITIONS, *TWO_PASSES])


def aggregate(
    plan: Plan, keys: Sequence[Expr], calls: Sequence[BoundCall]
) -> tuple[Plan, list[Expr], list[Value]]:
    """A row for each group, or exactly one if there are no keys: the keys, and the results."""
    recipes = []
    for call in calls:
        if call.ignores_nulls:
            raise BinderException("Binder Error: IGNORE NULLS is only for window functions")
        plan, recipe = prepare(plan, keys, call)
        recipes.append(recipe)
    plan = plan.aggregate(keys, [part for recipe in recipes for part in recipe.parts])
    columns = plan.columns
    results = iter(columns[len(keys) :])
    values = [it.finish(*[next(results) for _ in it.parts]) for it in recipes]
    return plan, columns[: len(keys)], values


def over_no_rows(call: BoundCall) -> Value:
    nothing = Plan.scan(Table.of_length(0))
    _, recipe = prepare(nothing, [], call)
    columns = nothing.aggregate([], recipe.parts).columns
    results = [
        _engine.literal(0 if name in _COUNTS else None, column.type)
        for (name, _, _), column in zip(recipe.parts, columns, strict=True)
    ]
    return recipe.finish(*results)


def prepare(plan: Plan, keys: Sequence[Expr], call: BoundCall) -> tuple[Plan, Recipe]:
    """How to compute `call` for groups of `keys`. The plan may gain columns and lose its order."""
    if call.distinct and call.name == "count":
        call = call._replace(name="approx_count_distinct", distinct=False)
    if call.filter:
        arguments = [
            it._replace(expr=_engine.guarded(it.expr, call.filter.expr)) for it in call.arguments
        ]
        call = call._replace(arguments=arguments)
    if call.distinct and call.name not in _UNAFFECTED_BY_DUPLICATES:
        plan, call = once_each(plan, keys, call)
    if call.name in TWO_PASSES and len(call.arguments) == 1:
        return TWO_PASSES[call.name](plan, keys, call)
    definition = DEFINITIONS.get(call.name)
    rank = None
    if call.order and definition and definition.takes_members:
        plan, rank = sorted_by(plan, call.order).number_rows()
    return plan, _recipe(call, rank)


def sorted_by(plan: Plan, order: Sequence[Ordering]) -> Plan:
    return plan.sort([(scalars.sort_key(it.value), it.descending, it.nulls_first) for it in order])


def once_each(plan: Plan, keys: Sequence[Expr], call: BoundCall) -> tuple[Plan, BoundCall]:
    """DISTINCT, as a filter that takes the first row with each value."""
    conditions = [call.filter.expr] if call.filter else []
    alike = [*keys, *conditions, *map(scalars.sort_key, call.arguments)]
    plan, (number,) = plan.window(alike, [("row_number", [], 0)], keeps=False)
    is_first = holds("eq", Value(number, BIGINT), bigint(0))
    is_taken = holds("and", is_first, call.filter) if call.filter else is_first
    return plan, call._replace(distinct=False, filter=is_taken)


def _with_frequency(plan: Plan, keys: Sequence[Expr], call: BoundCall) -> tuple[Plan, Value, Value]:
    """The argument, and how many rows of its group have that value."""
    value = only_if(call.arguments[0], call.filter) if call.filter else call.arguments[0]
    plan, (count,) = sorted_by(plan, call.order).window(
        [*keys, scalars.sort_key(value)], [("count", [value.expr], 0)], keeps=False
    )
    return plan, value, only_if(Value(count, BIGINT), is_present(value))


def _mode(plan: Plan, keys: Sequence[Expr], call: BoundCall) -> tuple[Plan, Recipe]:
    """Of values that are equally common, the first wins."""
    plan, value, count = _with_frequency(plan, keys, call)
    return prepare(plan, keys, BoundCall("arg_max", [value, count]))


def _entropy(plan: Plan, keys: Sequence[Expr], call: BoundCall) -> tuple[Plan, Recipe]:
    plan, value, count = _with_frequency(plan, keys, call)
    plan, (total,) = plan.window(keys, [("count", [value.expr], 0)], keeps=False)
    surprise = totals.mean(apply("log2", apply("/", Value(total, BIGINT), count)))
    return plan, combined(lambda it: apply("coalesce", it, 0.0), surprise)


def _median_deviation(plan: Plan, keys: Sequence[Expr], call: BoundCall) -> tuple[Plan, Recipe]:
    value = call.arguments[0]
    if not value.type.is_number:
        refuse(f"mad of {value.type}")
    plan, median = prepare(plan, keys, call._replace(name="median"))
    plan, results = plan.window(keys, median.parts, keeps=False)
    middle = median.finish(*results)
    deviation = scalars.cast(apply("abs", apply("-", value, middle)), middle.type)
    return prepare(plan, keys, call._replace(name="median", arguments=[deviation]))


TWO_PASSES = {"mode": _mode, "entropy": _entropy, "mad": _median_deviation}
"""These aggregate what a window over each whole group has added to its rows."""


def _recipe(call: BoundCall, rank: Expr | None) -> Recipe:
    name, arguments = call.name, list(call.arguments)
    if name == "count_star" and call.filter:
        name, arguments = "count", [scalars.constant(1)]
    definition = DEFINITIONS.get(name)
    try:
        if definition is None or len(arguments) not in definition.arities:
            raise Mismatch
        if definition.takes_members:
            return definition.make(Members(call.filter, rank), *arguments)
        if call.filter:
            arguments[0] = only_if(arguments[0], call.filter)
        return definition.make(*arguments)
    except Mismatch:
        types = ", ".join(str(argument.type) for argument in call.arguments)
        raise BinderException(f"Binder Error: no aggregate matches {call.name}({types})") from None
