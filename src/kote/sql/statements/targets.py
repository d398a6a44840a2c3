"""The table that a statement changes."""

from collections.abc import Sequence

from kote.errors import BinderException, CatalogException
from kote.messages import suggestion
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.rows import Column, Rows
from kote.sql.binder.select import bind_items
from kote.sql.binder.stars import expand_items
from kote.sql.catalog.entries import Catalog, StoredTable, TableColumn, key_of
from kote.sql.statements.outcome import counted
from kote.sql.syntax.nodes import Item, TableName
from kote.sql.value import Value
from kote.store.rows import StoredRows


def find_target(catalog: Catalog, name: TableName) -> StoredTable:
    entry = catalog.get(key_of(name) or "")
    if entry is None:
        raise CatalogException(
            f'Catalog Error: there is no table "{".".join(name.parts)}".'
            + suggestion(name.parts[-1], (it.name for it in catalog.values()))
        )
    if not isinstance(entry, StoredTable):
        raise CatalogException(f'Catalog Error: "{entry.name}" is a view, not a table')
    return entry


def with_table(catalog: Catalog, table: StoredTable) -> Catalog:
    return {**catalog, table.name.lower(): table}


def places_of(columns: Sequence[TableColumn], names: Sequence[str]) -> tuple[int, ...]:
    places = {column.name.lower(): place for place, column in enumerate(columns)}
    for name in names:
        if name.lower() not in places:
            raise BinderException(
                f'Binder Error: the table has no column "{name}".'
                + suggestion(name, (column.name for column in columns))
            )
    found = tuple(places[name.lower()] for name in names)
    if len(set(found)) < len(found):
        raise BinderException("Binder Error: a column is listed twice")
    return found


def scan_as(table: StoredTable, stored: StoredRows, alias: str = "") -> Rows:
    """`stored`, with the names and types of `table`."""
    plan, exprs = stored.scan()
    qualifier = (alias or table.name).lower()
    pairs = zip(table.columns, exprs, strict=False)
    return Rows(plan, [Column(it.name, Value(expr, it.type), qualifier) for it, expr in pairs])


def default_of(column: TableColumn, rows: Rows, context: Context) -> Value:
    if column.default is None:
        return scalars.null(column.type)
    alone = Rows(rows.plan, [])
    value = Expressions(alone, context).bind(column.default)
    rows.plan = alone.plan
    return scalars.assigned(value, column.type, column.name)


def returned(items: tuple[Item, ...], written: Rows, count: int, context: Context) -> Rows:
    """RETURNING is computed now, since an error in it must undo the statement."""
    if not items:
        return counted(count)
    binder = Expressions(written, context)
    columns = bind_items(binder, expand_items(items, binder))
    rows = Rows(written.plan, columns)
    return rows.moved(*StoredRows.of(rows.plan, rows.exprs).scan())
