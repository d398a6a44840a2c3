"""INSERT."""

from kote.errors import BinderException
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.rows import Rows, one_row
from kote.sql.binder.values import bind_values
from kote.sql.catalog.entries import Catalog, StoredTable
from kote.sql.statements.conflicts import upsert
from kote.sql.statements.constraints import appended
from kote.sql.statements.outcome import Outcome
from kote.sql.statements.targets import (
    default_of,
    find_target,
    places_of,
    returned,
    scan_as,
    with_table,
)
from kote.sql.syntax import nodes
from kote.sql.syntax.statements import Insert
from kote.store.rows import StoredRows

_NULL = nodes.Constant("null", "NULL")


def insert(statement: Insert, catalog: Catalog, context: Context) -> Outcome:
    table = find_target(catalog, statement.table)
    rows, places = _given(statement, table, context)
    given = dict(zip(places, rows.values, strict=True))
    values = [
        scalars.assigned(given[place], column.type, column.name)
        if place in given
        else default_of(column, rows, context)
        for place, column in enumerate(table.columns)
    ]
    added = StoredRows.of(rows.plan, [value.expr for value in values], table.rows.home)
    if statement.on_conflict:
        table, written = upsert(statement.on_conflict, table, added, places, context)
    else:
        table, written = appended(table, added, context), added
    result = returned(statement.returning, scan_as(table, written), written.total, context)
    return Outcome(with_table(catalog, table), result)


def _given(statement: Insert, table: StoredTable, context: Context) -> tuple[Rows, tuple[int, ...]]:
    """The rows to insert, and the table's column for each of theirs."""
    query = statement.query
    if query is None:
        return one_row(), ()
    if statement.by_name:
        if statement.columns:
            raise BinderException("Binder Error: INSERT BY NAME takes no list of columns")
        rows = context.bind_query(query, context)
        return rows, places_of(table.columns, rows.names)
    places = places_of(table.columns, statement.columns or [it.name for it in table.columns])

    def expect(count: int) -> None:
        if count != len(places):
            raise BinderException(
                f"Binder Error: {count} values are given for {len(places)} columns of {table.name}"
            )

    is_modified = query.common_tables or query.order or query.limit or query.offset
    if not isinstance(query.body, nodes.Values) or is_modified:
        rows = context.bind_query(query, context)
        expect(len(rows.columns))
        return rows, places
    columns = [table.columns[place] for place in places]
    for row in query.body.rows:
        expect(len(row))
    filled = [
        [
            (column.default or _NULL) if isinstance(value, nodes.Default) else value
            for value, column in zip(row, columns, strict=True)
        ]
        for row in query.body.rows
    ]
    return bind_values(filled, context, [column.type for column in columns]), places
