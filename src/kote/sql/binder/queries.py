"""A whole query."""

from kote.sql.binder.common_tables import with_common_tables
from kote.sql.binder.context import Context, Environment
from kote.sql.binder.descriptions import describe, summarize
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.naming import spelled
from kote.sql.binder.ordering import apply_limit, apply_order, bind_order
from kote.sql.binder.rows import Rows
from kote.sql.binder.select import bind_select
from kote.sql.binder.set_operations import bind_set_operation
from kote.sql.binder.values import bind_values
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Query


def new_context(environment: Environment) -> Context:
    return Context(environment, bind_query)


def bind_query(query: Query, context: Context) -> Rows:
    if query.common_tables:
        context = with_common_tables(context, query.common_tables, query)
    body = query.body
    if isinstance(body, nodes.Select):
        rows = bind_select(body, query, context)
    else:
        rows = _bind_body(body, context)
        if query.order:
            _order_result(rows, query, context)
    if query.limit or query.offset:
        apply_limit(rows, query, context)
    return rows


def _bind_body(
    body: nodes.Values | nodes.SetOperation | nodes.Describe | Query, context: Context
) -> Rows:
    if isinstance(body, nodes.Values):
        return bind_values(body.rows, context)
    if isinstance(body, nodes.SetOperation):
        return bind_set_operation(body, context)
    if isinstance(body, Query):
        return bind_query(body, context)
    return (summarize if body.summarizes else describe)(body.query, context)


def _order_result(rows: Rows, query: Query, context: Context) -> None:
    """The keys may also be named, or written out, as any operand's select list has them."""
    names = rows.names
    places: dict[str, int] = {}
    pending = [query.body]
    while pending:
        body = pending.pop()
        if isinstance(body, Query):
            pending.append(body.body)
        elif isinstance(body, nodes.SetOperation) and not body.by_name:
            pending += reversed(body.operands)
        elif isinstance(body, nodes.Select) and len(body.items) == len(names):
            for place, item in enumerate(body.items, 1):
                for spelling in filter(None, (item.alias, spelled(item.value))):
                    places.setdefault(spelling.lower(), place)
    places.update({name.lower(): place for place, name in reversed(list(enumerate(names, 1)))})

    def by_place(key: nodes.SortKey) -> nodes.SortKey:
        is_written = not isinstance(key.value, nodes.Constant | nodes.Star)
        place = places.get(spelled(key.value).lower()) if is_written else None
        return (
            nodes.SortKey(nodes.Position(place), key.descending, key.nulls_first) if place else key
        )

    keys = [by_place(key) for key in query.order]
    apply_order(rows, bind_order(keys, Expressions(rows, context), names, rows.values))
