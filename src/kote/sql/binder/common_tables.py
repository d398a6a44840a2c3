"""WITH."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from kote.errors import BinderException
from kote.messages import refuse
from kote.sql import scalars
from kote.sql.analytics import is_aggregate
from kote.sql.binder.context import Context
from kote.sql.binder.correlation import Correlation, Parts
from kote.sql.binder.ordering import limits_of
from kote.sql.binder.rows import Rows
from kote.sql.binder.set_operations import among, distinct
from kote.sql.binder.sources import qualified, typed
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import CommonTable, Node, Query
from kote.store.rows import StoredRows


def with_common_tables(context: Context, tables: tuple[CommonTable, ...], user: Node) -> Context:
    """`user` holds the definitions and all that may refer to them."""
    if len({table.name.lower() for table in tables}) < len(tables):
        raise BinderException("Binder Error: two tables of one WITH have the same name")
    named = (it.parts for it in nodes.walk(user) if isinstance(it, nodes.TableName))
    all_uses = Counter(parts[0].lower() for parts in named if len(parts) == 1)
    for table in tables:
        uses = all_uses[table.name.lower()]
        wanted = _rows_wanted(table, user, context) if table.may_recur and uses == 2 else None
        context = context.defining(table.name, _opener(table, context, uses > 1, wanted))
    return context


def _refers_to(node: Node, table: CommonTable) -> bool:
    return isinstance(node, nodes.TableName) and [it.lower() for it in node.parts] == [
        table.name.lower()
    ]


def _rows_wanted(table: CommonTable, user: Node, context: Context) -> int | None:
    """A recursion need not end by itself if the query shows just its first rows."""
    match user:
        case Query(
            nodes.Select(items, source, None, None, None, (), None, False), order=(), limit=limit
        ) if source and limit and not limit.landmarks:
            source = source.source if isinstance(source, nodes.Aliased) else source
            calls = (it for item in items for it in item.landmarks if isinstance(it, nodes.Call))
            spans_rows = any(
                it.over or is_aggregate(it.name) or it.name == "unnest" for it in calls
            )
            if _refers_to(source, table) and not spans_rows:
                count, offset = limits_of(user, context)
                return None if count is None else count + offset
    return None


def _opener(
    table: CommonTable, defined_in: Context, is_shared: bool, wanted: int | None
) -> Callable[[Context], Rows]:
    bound: list[Rows] = []
    outer = defined_in.correlation

    def open_table(used_in: Context) -> Rows:
        if not bound:
            uses = outer.uses if outer else 0
            recurs = table.may_recur and any(
                _refers_to(it, table) for it in nodes.walk(table.query)
            )
            rows = _fixed_point(table, defined_in, wanted) if recurs else _plain(table, defined_in)
            if outer and outer.uses > uses:
                if used_in.correlation is not outer:
                    refuse("a table of WITH that uses an outer query, in a join or a subquery,")
                return rows
            bound.append(rows.shared() if is_shared else rows)
        return bound[0].projected()

    return open_table


def _plain(table: CommonTable, context: Context) -> Rows:
    rows = context.bind_query(table.query, context)
    return qualified(rows, table.name, table.columns[: len(rows.columns)])


def _fixed_point(table: CommonTable, context: Context, wanted: int | None) -> Rows:
    """Runs now, a round at a time, until a round adds no row or there are as many as `wanted`."""
    query = table.query
    union = query.body
    if not isinstance(union, nodes.SetOperation) or union.kind != "union" or union.by_name:
        raise BinderException(f'Binder Error: the recursive "{table.name}" must be a UNION')
    if query.order or query.limit or query.offset:
        raise BinderException("Binder Error: a recursive query takes no ORDER BY, LIMIT or OFFSET")
    context.findings.is_repeatable = False
    outer = context.correlation

    def refuse_outer(parts: Parts) -> None:
        if outer and outer.find_outer(parts):
            refuse("a recursive query that uses an outer query's columns")

    context = context.within(Correlation(refuse_outer))
    *anchors, step = union.operands
    first = Query(replace(union, operands=tuple(anchors)), query.common_tables)
    seed = _plain(replace(table, query=first), context)
    seed = seed.with_values(map(typed, seed.values))
    types = [value.type for value in seed.values]

    def scan(stored: StoredRows) -> Rows:
        plan, exprs = stored.scan()
        return seed.moved(plan, exprs)

    def keep(rows: Rows) -> StoredRows:
        return StoredRows.of(rows.plan, rows.exprs)

    found = latest = keep(seed)
    again = context.defining(table.name, lambda _: scan(latest))
    while latest.total and (wanted is None or found.total < wanted):
        rows = again.bind_query(Query(step, query.common_tables), again)
        if len(rows.columns) != len(types):
            raise BinderException("Binder Error: each side of UNION needs as many columns")
        rows = rows.with_values(map(scalars.cast, rows.values, types))
        if not union.keeps_duplicates:
            rows = among(distinct(rows), scan(found), is_wanted=False)
        latest = keep(rows)
        found = found.extended(latest)
    return scan(found)
