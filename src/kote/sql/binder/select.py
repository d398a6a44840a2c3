"""One SELECT, from its FROM to its ORDER BY."""

from collections.abc import Sequence
from dataclasses import replace

from kote import _engine
from kote.errors import BinderException
from kote.sources.table import Mentions
from kote.sql.analytics import BoundCall, Ordering
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.filters import apply_filter
from kote.sql.binder.grouping import aggregates_in, group, group_by_values, over_no_rows
from kote.sql.binder.ordering import apply_order, bind_order, row_number
from kote.sql.binder.outer_aggregates import claimed
from kote.sql.binder.rows import ROW_ID, Column, Rows, one_row
from kote.sql.binder.sources import bind_source
from kote.sql.binder.stars import expand_items, name_of, spread
from kote.sql.binder.unnesting import bind_unnests, columns_of, unnests_in
from kote.sql.binder.windows import bind_windows
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Call, Item, Node, Query, Select
from kote.sql.value import Value


def bind_select(select: Select, query: Query, context: Context) -> Rows:
    """`query` holds `select`, and gives its order."""
    if ROW_ID in query.mentions:
        context = replace(context, shows_row_ids=True)
    rows = (
        bind_source(select.source, context, _mentions(select, query))
        if select.source
        else one_row()
    )
    binder = Expressions(rows, context)
    claims: dict[str, Call] = {}
    items = [
        Item(claimed(it.value, binder.scope, claims), it.alias) if _has_subquery(it.value) else it
        for it in expand_items(select.items, binder)
    ]
    having = select.having and claimed(select.having, binder.scope, claims)
    late: list[Node] = [
        *items,
        *query.order,
        *select.distinct_on,
        *(it for _, it in select.windows),
    ]
    late += filter(None, (having, select.qualify, *claims.values()))
    aliases = {it.alias.lower(): it.value for it in items if it.alias}
    binder.aliases = {name: it for name, it in aliases.items() if not aggregates_in(it)}
    aggregates = _distinct([call for node in late for call in aggregates_in(node)])
    windows = _distinct(
        [it for node in late for it in node.landmarks if isinstance(it, Call) and it.over]
    )
    unnests = _distinct([call for item in items for call in unnests_in(item)])
    is_grouped = bool(aggregates or select.grouping or select.having)

    correlation = context.correlation
    lifts = correlation if correlation and correlation.liftable is select else None
    if select.where:
        terms = [term for term, _ in spread(select.where, binder)]
        apply_filter(binder, nodes.operator("and", *terms), lifts)
    if lifts and lifts.used:
        keeps_rows = not (windows or select.distinct or query.limit or query.offset)
        lifts.needs_domain |= bool(lifts.residual) and (is_grouped or not keeps_rows)
        if is_grouped and not _always_has_keys(select.grouping):
            is_plain = not (select.grouping or select.having or unnests) and keeps_rows
            if is_plain and len(items) == 1 and not _has_subquery(items[0]):
                lifts.without_rows = [over_no_rows(binder, aggregates).bind(items[0].value)]
            else:
                lifts.needs_domain = True

    if is_grouped:
        binder = group(binder, select.grouping or nodes.Grouping(), items, aggregates)
        binder.named = {name: binder.bind(call) for name, call in claims.items()}
    binder.aliases = dict(aliases)
    binder.prefers_aliases = True
    if having:
        apply_filter(binder, having)
    if windows:
        bind_windows(binder, windows, select.windows)
    if select.qualify:
        if not windows:
            raise BinderException("Binder Error: QUALIFY needs a window function")
        apply_filter(binder, select.qualify)
    binder.prefers_aliases = False
    if unnests:
        bind_unnests(binder, unnests)

    columns = bind_items(binder, items)
    names, values = [it.name for it in columns], [it.value for it in columns]
    order = bind_order(query.order, binder, names, values)
    keys = [nodes.SortKey(key) for key in select.distinct_on]
    firsts = [key.value for key in bind_order(keys, binder, names, values)]
    result = Rows(binder.rows.plan, columns, binder.rows.keys)
    if select.distinct and not firsts:
        result, order = _without_duplicates(result, order)
    apply_order(result, order)
    if firsts:
        number = row_number(result, firsts)
        result.plan = result.plan.filter(
            _engine.call("eq", number, _engine.literal(0, number.type))
        )
    return result


def bind_items(binder: Expressions, items: Sequence[Item]) -> list[Column]:
    """An item may use the aliases of those before it."""
    binder.aliases = {}
    columns = []
    for item in items:
        columns += columns_of(binder, item.value, name_of(item, binder.scope))
        if item.alias:
            binder.aliases[item.alias.lower()] = item.value
    return columns


def _mentions(select: Select, query: Query) -> Mentions:
    clauses = (select.where, select.grouping, select.having, select.qualify)
    for node in (*select.items, *clauses, *select.distinct_on, *query.order):
        if node and any(isinstance(it, nodes.Star | nodes.Position) for it in node.landmarks):
            return None
    return None if query.may_name_a_row else query.mentions


def _distinct(calls: list[Call]) -> list[Call]:
    return list(dict.fromkeys(calls))


def _always_has_keys(grouping: nodes.Grouping | None) -> bool:
    return grouping is not None and all(grouping.sets)


def _has_subquery(node: Node) -> bool:
    return any(isinstance(it, nodes.Subquery) for it in node.landmarks)


def _without_duplicates(rows: Rows, order: list[Ordering]) -> tuple[Rows, list[Ordering]]:
    """A key of `order` that is not in the select list takes the value that would sort first."""
    listed = {id(value.expr): place for place, value in enumerate(rows.values)}
    others = [key for key in order if id(key.value.expr) not in listed]
    calls = [BoundCall("max" if key.descending else "min", [key.value]) for key in others]
    grouped = group_by_values(rows, rows.values, calls)
    values = grouped.values
    extremes = iter(values[len(rows.columns) :])

    def moved(value: Value) -> Value:
        return values[listed[id(value.expr)]] if id(value.expr) in listed else next(extremes)

    result = Rows(grouped.plan, list(map(Column, rows.names, values)), grouped.keys)
    return result, [key._replace(value=moved(key.value)) for key in order]
