"""NOT NULL, CHECK and unique keys."""

from collections.abc import Container

from kote import _engine
from kote._engine import Expr
from kote.errors import ConstraintException
from kote.running import first_row
from kote.sql import scalars
from kote.sql.analytics import BoundCall
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.grouping import group_by_values
from kote.sql.binder.naming import spelled
from kote.sql.binder.rows import TRUE, Rows, all_true
from kote.sql.binder.set_operations import among
from kote.sql.catalog.entries import Index, StoredTable
from kote.sql.scalars.kernels import is_present
from kote.sql.statements.targets import scan_as
from kote.sql.value import Value
from kote.sql_types import VARCHAR
from kote.store.parts import Positions
from kote.store.rows import StoredRows

_MOST_HASHED_ROWS = 1 << 16
_HASHED_SHARE = 4


def appended(table: StoredTable, added: StoredRows, context: Context) -> StoredTable:
    table = table.with_rows(table.rows.extended(added))
    check_constraints(table, added, context)
    return table


def check_constraints(
    table: StoredTable, written: StoredRows, context: Context, changed: Container[int] | None = None
) -> None:
    """`table` already holds the `written` rows. Only their `changed` columns can be at fault."""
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
        if changed is None or any(place in changed for place in index.columns):
            check_unique(table, index, written)


def is_hashed(table: StoredTable, index: Index) -> bool:
    """Whether equal keys are held alike, so that an index of hashes finds them."""
    values = (scalars.null(table.columns[place].type) for place in index.columns)
    return all(scalars.sort_key(value) is value.expr for value in values)


def likely_matches(table: StoredTable, index: Index, rows: StoredRows) -> Positions | None:
    """The table's rows that share a key with `rows`, and a few others. None if a scan is best."""
    is_few = rows.total <= min(_MOST_HASHED_ROWS, table.rows.total // _HASHED_SHARE)
    if not (is_few and is_hashed(table, index)):
        return None
    return table.rows.positions_like(index.columns, rows.table)


def rows_to_compare(table: StoredTable, index: Index, rows: StoredRows) -> StoredRows:
    positions = likely_matches(table, index, rows)
    return table.rows if positions is None else table.rows.at(positions)


def key_rows(table: StoredTable, index: Index, stored: StoredRows) -> Rows:
    rows = scan_as(table, stored)
    return Rows(rows.plan, [rows.columns[place] for place in index.columns])


def check_unique(table: StoredTable, index: Index, written: StoredRows) -> None:
    compared = rows_to_compare(table, index, written)
    if compared.total <= 1:
        return
    keys = key_rows(table, index, compared)
    if written.total < compared.total:
        keys = among(keys, key_rows(table, index, written), is_wanted=True)
    present = [is_present(it).expr for it in keys.values]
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
