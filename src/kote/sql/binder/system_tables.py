"""Tables that list the catalog. They have those of DuckDB's columns that mean something here."""

import contextlib

from kote.errors import BinderException, CatalogException
from kote.messages import refuse
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.descriptions import described_columns
from kote.sql.binder.ordering import constant_of
from kote.sql.binder.rows import Rows
from kote.sql.binder.values import listed_rows
from kote.sql.catalog.entries import DATABASE, SCHEMA, StoredTable
from kote.sql.syntax.nodes import TableFunction, TableName, all_of
from kote.sql_types import BIGINT, BOOLEAN, INTEGER, VARCHAR

_PLACE = dict.fromkeys(("table_catalog", "table_schema", "table_name"), VARCHAR)


def system_table(name: TableName, context: Context) -> Rows | None:
    match [part.lower() for part in name.parts]:
        case ["information_schema", "tables"]:
            return _tables(context)
        case ["information_schema", "columns"]:
            return _columns(context)
        case ["sqlite_master"] if "sqlite_master" not in context.environment.catalog:
            return _as_in_sqlite(context)
        case ["information_schema", _]:
            refuse(".".join(name.parts))
    return None


def system_function(source: TableFunction, context: Context) -> Rows | None:
    call = source.call
    if call.name not in ("duckdb_tables", "pragma_table_info") or source.with_ordinality:
        return None
    given = [scalars.python_value(constant_of(it, context, "A name")) for it in call.arguments]
    match call.name, given:
        case "duckdb_tables", []:
            return _stored_tables(context)
        case "pragma_table_info", [str(name)]:
            is_whole = name.lower() in map(str.lower, context.environment.table_names())
            return _table_info(TableName((name,) if is_whole else tuple(name.split("."))), context)
    raise BinderException(f"Binder Error: {call.name} does not take these arguments")


def _place_of(name: str, context: Context) -> tuple[str, ...]:
    return DATABASE if name.lower() in context.environment.catalog else "temp", SCHEMA, name


def _tables(context: Context) -> Rows:
    def kind(name: str) -> str:
        return "BASE TABLE" if context.environment.stored_table(TableName((name,))) else "VIEW"

    rows = [(*_place_of(it, context), kind(it)) for it in context.environment.table_names()]
    return listed_rows({**_PLACE, "table_type": VARCHAR}, rows)


def _columns(context: Context) -> Rows:
    rows = []
    for name in context.environment.table_names():
        # A view may have outlived the tables or the columns that it uses.
        with contextlib.suppress(BinderException, CatalogException):
            columns = described_columns(all_of(TableName((name,))), context)
            rows += [
                (*_place_of(name, context), it.name, number, it.default, it.nullable, str(it.type))
                for number, it in enumerate(columns, 1)
            ]
    texts = dict.fromkeys(("column_default", "is_nullable", "data_type"), VARCHAR)
    return listed_rows(
        {**_PLACE, "column_name": VARCHAR, "ordinal_position": INTEGER, **texts}, rows
    )


def _as_in_sqlite(context: Context) -> Rows:
    """pandas' `to_sql` looks here, whatever the database."""
    entries = context.environment.catalog.values()
    rows = [
        ("table" if isinstance(it, StoredTable) else "view", it.name, it.name) for it in entries
    ]
    return listed_rows(dict.fromkeys(("type", "name", "tbl_name"), VARCHAR), rows)


def _stored_tables(context: Context) -> Rows:
    names = dict.fromkeys(("database_name", "schema_name", "table_name"), VARCHAR)
    counts = dict.fromkeys(("estimated_size", "column_count"), BIGINT)
    rows = [
        (DATABASE, SCHEMA, it.name, it.rows.total, len(it.columns))
        for _, it in sorted(context.environment.catalog.items())
        if isinstance(it, StoredTable)
    ]
    return listed_rows(names | counts, rows)


def _table_info(name: TableName, context: Context) -> Rows:
    columns = {"cid": INTEGER, "name": VARCHAR, "type": VARCHAR, "notnull": BOOLEAN}
    rows = [
        (place, it.name, str(it.type), it.not_null, it.default, it.key == "PRI")
        for place, it in enumerate(described_columns(all_of(name), context))
    ]
    return listed_rows({**columns, "dflt_value": VARCHAR, "pk": BOOLEAN}, rows)
