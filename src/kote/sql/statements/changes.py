"""UPDATE and DELETE."""

from dataclasses import replace

from kote import _engine
from kote.sql import scalars
from kote.sql.analytics import BoundCall
from kote.sql.binder.common_tables import with_common_tables
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.filters import apply_filter
from kote.sql.binder.grouping import group_by_values
from kote.sql.binder.rows import TRUE, Rows, join, row_id
from kote.sql.binder.sources import bind_source
from kote.sql.catalog import Catalog, StoredTable
from kote.sql.statements.constraints import check_constraints
from kote.sql.statements.outcome import Outcome
from kote.sql.statements.targets import (
    default_of,
    find_target,
    places_of,
    returned,
    scan_as,
    with_table,
)
from kote.sql.stored_rows import StoredRows
from kote.sql.syntax import nodes
from kote.sql.syntax.statements import Change
from kote.sql.value import Value
from kote.sql_types import BIGINT


def change(statement: Change, catalog: Catalog, context: Context) -> Outcome:
    table = find_target(catalog, statement.table)
    context = with_common_tables(context, statement.common_tables, statement)
    source = bind_source(statement.source, context) if statement.source else None
    table, affected = changed_table(statement, table, source, context)
    written = scan_as(table, affected, statement.alias)
    result = returned(statement.returning, written, affected.total, context)
    return Outcome(with_table(catalog, table), result)


def changed_table(
    statement: Change, table: StoredTable, source: Rows | None, context: Context
) -> tuple[StoredTable, StoredRows]:
    """The table afterwards, and the rows that were changed."""
    affected = _affected(statement, table, source, context)
    if affected.total:
        table = replace(table, rows=_rewritten(statement, table, affected))
        if statement.assignments:
            check_constraints(table, affected, context)
    return table, affected


def _affected(
    statement: Change, table: StoredTable, source: Rows | None, context: Context
) -> StoredRows:
    """The rows that the statement picks, as they become, each followed by its position."""
    target = scan_as(table, table.rows, statement.alias)
    plan, position = target.plan.number_rows()
    rows = Rows(plan, target.columns + row_id(position, statement.alias.lower(), target.columns))
    if source:
        rows.plan, exprs = join(plan, source.plan, "inner", source.exprs)
        rows.columns += source.moved(rows.plan, exprs).columns
    binder = Expressions(rows, context)
    if statement.where:
        apply_filter(binder, statement.where)
    values = target.values
    places = places_of(table.columns, [item.alias or "" for item in statement.assignments])
    for place, item in zip(places, statement.assignments, strict=True):
        column = table.columns[place]
        if isinstance(item.value, nodes.Default):
            values[place] = default_of(column, rows, context)
        else:
            values[place] = scalars.cast(binder.bind(item.value), column.type)
    if source:
        # A row that matches several others takes the values of one of them.
        firsts = [BoundCall("first", [value]) for value in values]
        rows = group_by_values(rows, [Value(position, BIGINT)], firsts)
        position, values = rows.values[0].expr, rows.values[1:]
    return StoredRows.of(rows.plan, [*(value.expr for value in values), position])


def _rewritten(statement: Change, table: StoredTable, affected: StoredRows) -> StoredRows:
    plan, old = table.rows.scan()
    plan, position = plan.number_rows()
    changed, (*new, changed_position) = affected.scan()
    if not statement.assignments:
        return StoredRows.of(plan.join(changed, "anti", [position], [changed_position], [])[0], old)
    places = places_of(table.columns, [item.alias or "" for item in statement.assignments])
    plan, (is_changed, *found) = plan.join(
        changed, "first", [position], [changed_position], [TRUE, *(new[it] for it in places)]
    )
    for place, value in zip(places, found, strict=True):
        old[place] = _engine.call("if_else", is_changed, value, old[place])
    return StoredRows.of(plan, old)
