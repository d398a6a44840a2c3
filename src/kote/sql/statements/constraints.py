"""NOT NULL, CHECK and unique keys."""

from dataclasses import replace

from kote import _engine
from kote._engine import Expr
from kote.errors import ConstraintException
from kote.sql import scalars
from kote.sql.analytics import BoundCall
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.grouping import group_by_values
from kote.sql.binder.naming import spelled
from kote.sql.binder.rows import TRUE, Rows, all_true
from kote.sql.binder.set_operations import among
from kote.sql.catalog import Index, StoredTable
from kote.sql.running import first_row
from kote.sql.statements.targets import scan_as
from kote.sql.stored_rows import StoredRows
from kote.sql.value import Value
from kote.sql_types import VARCHAR


def appended(table: StoredTable, added: StoredRows, context: Context) -> StoredTable:
    table = replace(table, rows=table.rows.extended(added))
    check_constraints(table, added, context)
    return table


def check_constraints(table: StoredTable, written: StoredRows, context: Context) -> None:
    """`table` already holds the `written` rows, and only those can be at fault."""
    rows = scan_as(table, written)
    binder = Expressions(rows, context)
    faults: list[tuple[Expr, str]] = [
        (_engine.call("is_missing", value.expr), f"{table.name}.{column.name} cannot be NULL")
        for column, value in zip(table.columns, rows.values, strict=True)
        if column.not_null
    ]
    faults += [
        (
            _engine.call("not", binder.condition(it)),
            f"a row of {table.name} fails CHECK {spelled(it)}",
        )
        for it in table.checks
    ]
    if faults:
        passes = [_engine.call("coalesce", _engine.call("not", it), TRUE) for it, _ in faults]
        failing = rows.plan.filter(_engine.call("not", all_true(passes)))
        found = first_row(failing, [fault for fault, _ in faults])
        for is_fault, (_, message) in zip(found, faults, strict=False):
            if is_fault.value:
                raise ConstraintException(f"Constraint Error: {message}")
    for index in table.keys:
        check_unique(table, index, written)


def key_rows(table: StoredTable, index: Index, stored: StoredRows) -> Rows:
    rows = scan_as(table, stored)
    return Rows(rows.plan, [rows.columns[place] for place in index.columns])


def check_unique(table: StoredTable, index: Index, written: StoredRows) -> None:
    keys = key_rows(table, index, table.rows)
    if written.total < table.rows.total:
        keys = among(keys, key_rows(table, index, written), is_wanted=True)
    present = [_engine.call("not", _engine.call("is_missing", it)) for it in keys.exprs]
    keys.plan = keys.plan.filter(all_true(present))
    grouped = group_by_values(keys, keys.values, [BoundCall("count_star", [])])
    *values, count = grouped.values
    repeated = grouped.plan.filter(scalars.call(">", [count, scalars.constant(1)]).expr)
    if found := first_row(repeated, [scalars.cast(value, VARCHAR).expr for value in values]):
        texts = [scalars.python_value(Value(text, VARCHAR)) for text in found]
        listed = ", ".join(f"{name}: {text}" for name, text in zip(keys.names, texts, strict=True))
        kind = "primary key" if index.is_primary else "unique key"
        raise ConstraintException(
            f'Constraint Error: the {kind} of {table.name} would have "{listed}" twice'
        )
