"""ALTER."""

from dataclasses import replace
from typing import Any

from kote.errors import CatalogException
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.type_names import bind_type
from kote.sql.catalog.entries import Catalog, Index, StoredTable, TableColumn, key_of
from kote.sql.statements.constraints import check_constraints
from kote.sql.statements.definitions import check_rules, expect_kind
from kote.sql.statements.outcome import Outcome, succeeded
from kote.sql.statements.targets import default_of, find_target, places_of, scan_as, with_table
from kote.sql.syntax import nodes, statements
from kote.sql.syntax.statements import Alter, Alteration
from kote.store.memory import MEMORY
from kote.store.rows import StoredRows


def alter(statement: Alter, catalog: Catalog, context: Context) -> Outcome:
    key, action = key_of(statement.name) or "", statement.action
    if key not in catalog and statement.if_exists:
        return Outcome(catalog, succeeded())
    if key in catalog and isinstance(action, statements.Rename) and action.column is None:
        expect_kind(catalog, key, statement.kind)
        others = {other: entry for other, entry in catalog.items() if other != key}
        if action.to.lower() in others:
            raise CatalogException(f'Catalog Error: "{action.to}" already exists')
        renamed = replace(catalog[key], name=action.to)
        return Outcome({**others, action.to.lower(): renamed}, succeeded())
    table = _altered(find_target(catalog, statement.name), action, context)
    check_rules(table, context)
    if isinstance(action, statements.SetType | statements.SetNotNull | statements.Key):
        check_constraints(table, table.rows, context)
    return Outcome(with_table(catalog, table), succeeded())


def _altered(table: StoredTable, action: Alteration, context: Context) -> StoredTable:
    match action:
        case statements.Rename(column, to):
            return _with_name(table, column or "", to)
        case statements.AddColumn(added, if_present):
            is_kept = if_present == "keep" and _has(table, added.name)
            return table if is_kept else _with_column(table, added, context)
        case statements.DropColumn(column, if_exists):
            return table if if_exists and not _has(table, column) else _without(table, column)
        case statements.SetType():
            return _with_type(table, action, context)
        case statements.SetDefault(column, default):
            return _with_fields(table, column, default=default)
        case statements.SetNotNull(column, not_null):
            (place,) = places_of(table.columns, [column])
            is_key = any(it.is_primary and place in it.columns for it in table.indexes)
            return _with_fields(table, column, not_null=not_null or is_key)
    if any(index.is_primary for index in table.indexes):
        raise CatalogException(f'Catalog Error: "{table.name}" already has a primary key')
    for column in action.columns:
        table = _with_fields(table, column, not_null=True)
    index = Index(places_of(table.columns, action.columns), is_unique=True, is_primary=True)
    return replace(table, indexes=(*table.indexes, index))


def _has(table: StoredTable, name: str) -> bool:
    return any(column.name.lower() == name.lower() for column in table.columns)


def _expect_unused(table: StoredTable, name: str) -> None:
    if _has(table, name):
        raise CatalogException(f'Catalog Error: the column "{name}" already exists')


def _with_fields(table: StoredTable, column: str, **fields: Any) -> StoredTable:
    (place,) = places_of(table.columns, [column])
    columns = list(table.columns)
    columns[place] = columns[place]._replace(**fields)
    return replace(table, columns=tuple(columns))


def _with_name(table: StoredTable, old: str, new: str) -> StoredTable:
    def renamed(node: nodes.Node) -> nodes.Node | None:
        if isinstance(node, nodes.Name) and node.parts[0].lower() == old.lower():
            return nodes.Name((new, *node.parts[1:]))
        return None

    if new.lower() != old.lower():
        _expect_unused(table, new)
    return replace(
        _with_fields(table, old, name=new), checks=nodes.rewritten(table.checks, renamed)
    )


def _with_column(
    table: StoredTable, added: statements.ColumnDefinition, context: Context
) -> StoredTable:
    _expect_unused(table, added.name)
    column = TableColumn(added.name, bind_type(added.type), default=added.default)
    rows = scan_as(table, table.rows)
    value = default_of(column, rows, context)
    if value.expr.is_literal:
        stored = table.rows.reshaped((*range(len(table.columns)), value.expr))
    else:
        stored = StoredRows.of(rows.plan, [*rows.exprs, value.expr], table.rows.home)
    return replace(table, columns=(*table.columns, column), rows=stored)


def _with_type(table: StoredTable, action: statements.SetType, context: Context) -> StoredTable:
    (place,) = places_of(table.columns, [action.column])
    rows = scan_as(table, table.rows)
    value = Expressions(rows, context).bind(action.value)
    value = scalars.assigned(value, bind_type(action.type), table.columns[place].name)
    exprs = rows.exprs
    exprs[place] = value.expr
    stored = StoredRows.of(rows.plan, exprs, table.rows.home)
    return replace(_with_fields(table, action.column, type=value.type), rows=stored)


def _without(table: StoredTable, column: str) -> StoredTable:
    """A CHECK of that column alone goes with it."""
    (place,) = places_of(table.columns, [column])
    if len(table.columns) == 1:
        raise CatalogException("Catalog Error: a table's only column cannot be dropped")
    checks = tuple(it for it in table.checks if set(it.mentions) != {column.lower()})
    is_indexed = any(place in index.columns for index in table.indexes)
    if is_indexed or any(column.lower() in check.mentions for check in checks):
        raise CatalogException(f'Catalog Error: a key, an index or a CHECK depends on "{column}"')
    indexes = tuple(
        index._replace(columns=tuple(it - (it > place) for it in index.columns))
        for index in table.indexes
    )
    columns = table.columns[:place] + table.columns[place + 1 :]
    rows = table.rows.reshaped(tuple(it for it in range(len(table.columns)) if it != place))
    if rows.home is MEMORY:
        rows = rows.compacted()
    return replace(table, columns=columns, rows=rows, indexes=indexes, checks=checks)
