"""WITH."""

from collections.abc import Callable
from dataclasses import replace

from kote.errors import BinderException
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.rows import Rows
from kote.sql.binder.set_operations import among, distinct
from kote.sql.binder.sources import qualified, typed
from kote.sql.stored_rows import StoredRows
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import CommonTable, Node, Query
from kote.sql.syntax.trees import refuse


def with_common_tables(context: Context, tables: tuple[CommonTable, ...], user: Node) -> Context:
    """`user` holds the definitions and all that may refer to them."""
    if len({table.name.lower() for table in tables}) < len(tables):
        raise BinderException("Binder Error: two tables of one WITH have the same name")
    for table in tables:
        uses = sum(_refers_to(node, table) for node in nodes.walk(user))
        context = _defining(context, table.name, _opener(table, context, is_shared=uses > 1))
    return context


def _defining(context: Context, name: str, opener: Callable[[Context], Rows]) -> Context:
    return replace(context, common_tables={**context.common_tables, name.lower(): opener})


def _refers_to(node: Node, table: CommonTable) -> bool:
    return isinstance(node, nodes.TableName) and [it.lower() for it in node.parts] == [
        table.name.lower()
    ]


def _opener(table: CommonTable, defined_in: Context, is_shared: bool) -> Callable[[Context], Rows]:
    bound: list[Rows] = []
    outer = defined_in.correlation

    def open_table(used_in: Context) -> Rows:
        if not bound:
            uses = outer.uses if outer else 0
            recurs = table.may_recur and any(
                _refers_to(it, table) for it in nodes.walk(table.query)
            )
            rows = (_fixed_point if recurs else _plain)(table, defined_in)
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


def _fixed_point(table: CommonTable, context: Context) -> Rows:
    """Runs now, a round at a time, until a round adds no row."""
    query = table.query
    union = query.body
    if not isinstance(union, nodes.SetOperation) or union.kind != "union" or union.by_name:
        raise BinderException(f'Binder Error: the recursive "{table.name}" must be a UNION')
    if query.order or query.limit or query.offset:
        raise BinderException("Binder Error: a recursive query takes no ORDER BY, LIMIT or OFFSET")
    context.findings.is_repeatable = False
    context = context.within(None)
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
    again = _defining(context, table.name, lambda _: scan(latest))
    while latest.total:
        rows = again.bind_query(Query(step, query.common_tables), again)
        if len(rows.columns) != len(types):
            raise BinderException("Binder Error: each side of UNION needs as many columns")
        rows = rows.with_values(map(scalars.cast, rows.values, types))
        if not union.keeps_duplicates:
            rows = among(distinct(rows), scan(found), is_wanted=False)
        latest = keep(rows)
        found = found.extended(latest)
    return scan(found)
