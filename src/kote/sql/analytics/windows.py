"""Window functions."""

from collections.abc import Hashable, Sequence

from kote import _engine
from kote._engine import Expr, Plan
from kote.errors import BinderException, CatalogException
from kote.messages import refuse, suggestion
from kote.sql import scalars
from kote.sql.analytics.aggregates import (
    TWO_PASSES,
    aggregate_names,
    is_aggregate,
    once_each,
    prepare,
    sorted_by,
)
from kote.sql.analytics.calls import BoundCall, BoundWindow
from kote.sql.analytics.navigation import NAVIGATIONS
from kote.sql.analytics.recipes import Recipe
from kote.sql.analytics.sorted_rows import (
    SortedRows,
    number,
    plus,
    spans_partition,
    starts_with_partition,
)
from kote.sql.scalars.kernels import guarded, is_present, only_if
from kote.sql.value import Value
from kote.sql_types import BIGINT


def windows(plan: Plan, calls: Sequence[tuple[BoundCall, BoundWindow]]) -> tuple[Plan, list[Value]]:
    """A value for each call. The rows may come in another order."""
    results: dict[int, Value] = {}
    by_order: dict[Hashable, list[tuple[int, BoundCall, BoundWindow]]] = {}
    by_partition: dict[Hashable, list[tuple[int, BoundCall, BoundWindow]]] = {}
    for place, (call, window) in enumerate(calls):
        call = _checked(call)
        if is_aggregate(call.name) and spans_partition(window):
            # One that sorts the rows must be computed before another sorts them again.
            key = place if call.order or window.order else tuple(map(id, window.partition))
            by_partition.setdefault(key, []).append((place, call, window))
        elif call.name == "row_number" and len(calls) == 1:
            # Left in this form, the optimizer can drop the rows that are far from the first few.
            plan, (index,) = sorted_by(plan, window.order).window(
                window.partition, [("row_number", [], 0)], keeps=False
            )
            results[place] = Value(plus(index, 1), BIGINT)
        else:
            keys = [(id(it.value.expr), it.descending, it.nulls_first) for it in window.order]
            members = by_order.setdefault((*map(id, window.partition), None, *keys), [])
            members.append((place, call, window))
    for members in by_partition.values():
        plan = _over_partitions(plan, members, results)
    for members in by_order.values():
        plan = _in_one_order(plan, members, results)
    return plan, [results[place] for place in range(len(calls))]


def _checked(call: BoundCall) -> BoundCall:
    if call.name in ("first", "last") and not (call.filter or call.distinct or call.order):
        call = call._replace(name=f"{call.name}_value")
    navigation = NAVIGATIONS.get(call.name)
    if navigation is None and not is_aggregate(call.name):
        raise CatalogException(
            f"Catalog Error: there is no window function {call.name}."
            + suggestion(call.name, [*NAVIGATIONS, *aggregate_names()])
        )
    if call.ignores_nulls and not (navigation and navigation.may_ignore_nulls):
        raise BinderException(f"Binder Error: {call.name} takes no IGNORE NULLS")
    if navigation and call.order:
        refuse(f"ORDER BY among the arguments of {call.name}")
    if navigation and (
        call.distinct or call.filter or len(call.arguments) not in navigation.arities
    ):
        raise BinderException(f"Binder Error: {call.name} does not take these arguments")
    return call


def _over_partitions(
    plan: Plan, members: list[tuple[int, BoundCall, BoundWindow]], results: dict[int, Value]
) -> Plan:
    keys = members[0][2].partition
    recipes: dict[int, Recipe] = {}
    for place, call, window in members:
        plan, recipes[place] = prepare(plan, keys, call._replace(order=call.order or window.order))
    parts = [part for recipe in recipes.values() for part in recipe.parts]
    plan, columns = plan.window(keys, parts, keeps=False)
    _finish(recipes, columns, results)
    return plan


def _finish(recipes: dict[int, Recipe], columns: Sequence[Expr], results: dict[int, Value]) -> None:
    rest = iter(columns)
    for place, recipe in recipes.items():
        results[place] = recipe.finish(*[next(rest) for _ in recipe.parts])


def _in_one_order(
    plan: Plan, members: list[tuple[int, BoundCall, BoundWindow]], results: dict[int, Value]
) -> Plan:
    recipes: dict[int, Recipe] = {}
    for place, call, window in members:
        if call.name in NAVIGATIONS or _counts_values(call, window):
            continue
        if call.name in (*TWO_PASSES, "approx_count_distinct"):
            refuse(f"{call.name} over a frame that moves")
        if call.distinct and not starts_with_partition(window):
            refuse(f"{call.name}(DISTINCT ...) over a frame that moves")
        if call.distinct:
            plan, call = once_each(sorted_by(plan, window.order), window.partition, call)
        plan, recipes[place] = prepare(plan, window.partition, call)
    rows = SortedRows(plan, members[0][2].partition, members[0][2].order)
    framed: list[tuple[str, Sequence[Expr], float]] = []
    for place, call, window in members:
        if call.name in NAVIGATIONS:
            results[place] = NAVIGATIONS[call.name].bind(rows, call, window)
            continue
        if _counts_values(call, window):
            results[place] = _count_distinct(rows, call, window)
            continue
        ends = [end for span in rows.frame(window) for end in span]
        framed += [
            (f"framed_{name}", [*arguments, *ends], parameter)
            for name, arguments, parameter in recipes[place].parts
        ]
    if framed:
        rows.plan, columns = rows.plan.window([], framed, keeps=False)
        _finish(recipes, columns, results)
    return rows.plan


def _counts_values(call: BoundCall, window: BoundWindow) -> bool:
    is_count = call.name == "approx_count_distinct" or (call.name == "count" and call.distinct)
    return is_count and len(call.arguments) == 1 and window.exclude == "no others"


def _count_distinct(rows: SortedRows, call: BoundCall, window: BoundWindow) -> Value:
    """Counts the rows of the frame whose value last came before it."""
    value = call.arguments[0]
    if call.filter:
        value = only_if(guarded(value, call.filter), call.filter)
    after = plus(rows.position, 1)
    rows.plan, (after_last,) = rows.plan.window(
        [scalars.sort_key(value)], [("shift", [after, number(0)], 1)], keeps=False
    )
    after_last = _engine.call("if_else", is_present(value).expr, after_last, after)
    ((first, end),) = rows.frame(window)
    return Value(rows.compute("count_below", after_last, plus(first, 1), first, end), BIGINT)
