"""CREATE and DROP."""

from dataclasses import replace

from kote.errors import BinderException, CatalogException, ParserException
from kote.messages import suggestion
from kote.sources.table import unique_names
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.rows import one_row
from kote.sql.binder.sources import qualified, typed
from kote.sql.binder.type_names import bind_type
from kote.sql.catalog.database import Database
from kote.sql.catalog.entries import (
    Catalog,
    Index,
    StoredTable,
    StoredView,
    TableColumn,
    key_of,
    new_key,
)
from kote.sql.environment import StatementEnvironment
from kote.sql.statements.constraints import check_unique
from kote.sql.statements.outcome import Outcome, counted, succeeded
from kote.sql.statements.stored_views import refuse_secrets, without_relations
from kote.sql.statements.targets import default_of, find_target, places_of, scan_as, with_table
from kote.sql.syntax import nodes, statements
from kote.sql.syntax.statements import CreateFromQuery, CreateIndex, CreateTable, Drop
from kote.store.memory import MEMORY
from kote.store.rows import StoredRows


def create_table(statement: CreateTable, catalog: Catalog, context: Context) -> Outcome:
    database = _database_of(context)
    is_temporary = statement.is_temporary and database.is_stored
    if _is_kept(catalog, statement.name, "table", statement.if_present, is_temporary):
        return Outcome(catalog, counted())
    names = [column.name for column in statement.columns]
    if repeated := [
        it for it, unique in zip(names, unique_names(names), strict=True) if it != unique
    ]:
        raise CatalogException(f'Catalog Error: the column "{repeated[0]}" is defined twice')
    if sum(key.is_primary for key in statement.keys) > 1:
        raise ParserException("Parser Error: a table has at most one primary key")
    columns = [
        TableColumn(it.name, bind_type(it.type), it.not_null, it.default)
        for it in statement.columns
    ]
    indexes = [Index(places_of(columns, it.columns), True, it.is_primary) for it in statement.keys]
    for place in (place for index in indexes if index.is_primary for place in index.columns):
        columns[place] = columns[place]._replace(not_null=True)
    types = tuple(column.type.engine for column in columns)
    nothing = StoredRows(types, (), MEMORY if is_temporary else database.home)
    name = statement.name.parts[-1]
    table = StoredTable(
        name, tuple(columns), nothing, tuple(indexes), statement.checks, is_temporary
    )
    check_rules(table, context)
    return Outcome(with_table(catalog, table), counted())


def _database_of(context: Context) -> Database:
    environment = context.environment
    assert isinstance(environment, StatementEnvironment)
    assert isinstance(environment.database, Database)
    return environment.database


def check_rules(table: StoredTable, context: Context) -> None:
    """Binds each DEFAULT and CHECK, for its errors."""
    rules = [*table.checks, *(column.default for column in table.columns if column.default)]
    if any(
        isinstance(it, nodes.Subquery | nodes.Parameter)
        for rule in rules
        for it in nodes.walk(rule)
    ):
        raise BinderException("Binder Error: DEFAULT and CHECK take no subquery or parameter")
    for column in table.columns:
        default_of(column, one_row(), context)
    for check in table.checks:
        Expressions(scan_as(table, table.rows), context).condition(check)


def create_from_query(statement: CreateFromQuery, catalog: Catalog, context: Context) -> Outcome:
    database, name, query = _database_of(context), statement.name.parts[-1], statement.query
    is_view, is_temporary = statement.kind == "view", statement.is_temporary and database.is_stored
    if is_view and database.is_stored and not is_temporary:
        if storable := without_relations(query, context):
            refuse_secrets(storable)
        query, is_temporary = storable or query, storable is None
    if _is_kept(catalog, statement.name, statement.kind, statement.if_present, is_temporary):
        return Outcome(catalog, counted())
    if is_view and any(isinstance(node, nodes.Parameter) for node in nodes.walk(query)):
        raise BinderException("Binder Error: a view takes no parameters")
    rows = qualified(context.bind_query(query, context), name, statement.columns)
    if is_view:
        view = StoredView(name, query, statement.columns, is_temporary)
        return Outcome({**catalog, name.lower(): view}, counted())
    columns = tuple(
        TableColumn(it, typed(value).type)
        for it, value in zip(rows.names, rows.values, strict=True)
    )
    exprs = [
        scalars.assigned(value, column.type, column.name).expr
        for value, column in zip(rows.values, columns, strict=True)
    ]
    stored = StoredRows.of(rows.plan, exprs, MEMORY if is_temporary else database.home)
    table = StoredTable(name, columns, stored, is_temporary=is_temporary)
    return Outcome(with_table(catalog, table), counted(stored.total))


def create_index(statement: CreateIndex, catalog: Catalog, context: Context) -> Outcome:
    name = statement.name.lower()
    if _indexed_by(catalog, name):
        if statement.if_present == "keep":
            return Outcome(catalog, counted())
        raise CatalogException(f'Catalog Error: the index "{statement.name}" already exists')
    table = find_target(catalog, statement.table)
    columns = list(dict.fromkeys(column.lower() for column in statement.columns))
    index = Index(places_of(table.columns, columns), statement.is_unique, name=name)
    if index.is_unique:
        check_unique(table, index, table.rows)
    return Outcome(with_table(catalog, replace(table, indexes=(*table.indexes, index))), counted())


def drop(statement: Drop, catalog: Catalog, context: Context) -> Outcome:
    key, name = key_of(statement.name) or "", statement.name.parts[-1]
    if statement.kind == "index":
        if table := _indexed_by(catalog, key):
            others = tuple(index for index in table.indexes if index.name != key)
            return Outcome(with_table(catalog, replace(table, indexes=others)), succeeded())
    elif key in catalog:
        expect_kind(catalog, key, statement.kind)
        return Outcome({other: it for other, it in catalog.items() if other != key}, succeeded())
    if statement.if_exists:
        return Outcome(catalog, succeeded())
    others_named = () if statement.kind == "index" else (it.name for it in catalog.values())
    raise CatalogException(
        f'Catalog Error: there is no {statement.kind} "{name}".' + suggestion(name, others_named)
    )


def _indexed_by(catalog: Catalog, name: str) -> StoredTable | None:
    tables = (entry for entry in catalog.values() if isinstance(entry, StoredTable))
    return next((it for it in tables if name and any(ix.name == name for ix in it.indexes)), None)


def _is_kept(
    catalog: Catalog,
    name: nodes.TableName,
    kind: str,
    if_present: statements.IfPresent,
    is_temporary: bool,
) -> bool:
    key = new_key(name)
    if key in catalog and if_present == "fail":
        raise CatalogException(f'Catalog Error: "{catalog[key].name}" already exists')
    if key in catalog and if_present == "replace":
        expect_kind(catalog, key, kind)
        if is_temporary and not catalog[key].is_temporary:
            raise CatalogException(
                f'Catalog Error: a temporary {kind} cannot replace "{catalog[key].name}", which is '
                "stored. Drop that first."
            )
    return key in catalog and if_present == "keep"


def expect_kind(catalog: Catalog, key: str, kind: str) -> None:
    actual = "table" if isinstance(catalog[key], StoredTable) else "view"
    if actual != kind:
        raise CatalogException(f'Catalog Error: "{catalog[key].name}" is a {actual}, not a {kind}')
