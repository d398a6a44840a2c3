"""UPDATE and DELETE."""

import numpy as np

from kote import _engine
from kote.running import run
from kote.sql import scalars
from kote.sql.analytics import BoundCall
from kote.sql.binder.common_tables import with_common_tables
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.filters import apply_filter
from kote.sql.binder.grouping import group_by_values
from kote.sql.binder.rows import Rows, join, row_id
from kote.sql.binder.sources import bind_source
from kote.sql.catalog.entries import Catalog, StoredTable
from kote.sql.statements.constraints import check_constraints
from kote.sql.statements.outcome import Outcome, counted
from kote.sql.statements.targets import (
    default_of,
    find_target,
    places_of,
    returned,
    scan_as,
    with_table,
)
from kote.sql.syntax import nodes
from kote.sql.syntax.statements import Change
from kote.sql.value import Value
from kote.sql_types import BIGINT
from kote.store.memory import MEMORY
from kote.store.parts import NO_ROWS, Positions
from kote.store.rows import StoredRows


def change(statement: Change, catalog: Catalog, context: Context) -> Outcome:
    table = find_target(catalog, statement.table)
    context = with_common_tables(context, statement.common_tables, statement)
    source = bind_source(statement.source, context) if statement.source else None
    if not (statement.assignments or statement.where or statement.returning or source):
        emptied = table.with_rows(table.rows.with_parts(()))
        return Outcome(with_table(catalog, emptied), counted(table.rows.total))
    changed, affected = changed_table(statement, table, source, context)
    result = counted(affected.total)
    if statement.returning:
        written = scan_as(table, affected, statement.alias)
        result = returned(statement.returning, written, affected.total, context)
    return Outcome(catalog if changed is table else with_table(catalog, changed), result)


def changed_table(
    statement: Change,
    table: StoredTable,
    source: Rows | None,
    context: Context,
    candidates: Positions | None = None,
) -> tuple[StoredTable, StoredRows]:
    """The table afterwards, and the rows that were changed, which are among any `candidates`.

    Those of a DELETE have only their positions, unless it returns them.
    """
    affected = _affected(statement, table, source, context, candidates)
    positions = _positions(affected)
    if (positions[1:] < positions[:-1]).any():
        plan, exprs = affected.scan()
        affected = StoredRows.of(plan.sort([(exprs[-1], False, False)]), exprs, affected.home)
        positions.sort()
    if len(affected.types) > 1:
        affected = affected.reshaped(tuple(range(len(table.columns))))
    if not affected.total:
        return table, affected
    if not statement.assignments:
        return table.with_rows(table.rows.without(positions)), affected
    table = table.with_rows(table.rows.replacing(positions, affected))
    places = places_of(table.columns, [item.alias or "" for item in statement.assignments])
    check_constraints(table, affected, context, places)
    return table, affected


def _positions(affected: StoredRows) -> Positions:
    if not affected.total:
        return NO_ROWS
    plan, exprs = affected.scan()
    return run(plan, exprs[-1:]).take_numpy(0)[0].astype(np.int64, copy=False)


def _affected(
    statement: Change,
    table: StoredTable,
    source: Rows | None,
    context: Context,
    candidates: Positions | None,
) -> StoredRows:
    """The rows that the statement picks, as they become, each followed by its position."""
    stored = table.rows if candidates is None else table.rows.at(candidates)
    target = scan_as(table, stored, statement.alias)
    plan, position = target.plan.number_rows()
    if candidates is not None:
        position = _engine.lookup(_engine.Array.from_numpy(candidates, position.type), position)
    rows = Rows(plan, target.columns + row_id(position, statement.alias.lower(), target.columns))
    if source:
        rows.plan, exprs = join(plan, source.plan, "inner", source.exprs)
        rows.columns += source.moved(rows.plan, exprs).columns
    binder = Expressions(rows, context)
    if statement.where:
        apply_filter(binder, statement.where)
    values = target.values if statement.assignments or statement.returning else []
    places = places_of(table.columns, [item.alias or "" for item in statement.assignments])
    for place, item in zip(places, statement.assignments, strict=True):
        column = table.columns[place]
        if isinstance(item.value, nodes.Default):
            values[place] = default_of(column, rows, context)
        else:
            values[place] = scalars.assigned(binder.bind(item.value), column.type, column.name)
    if source:
        # A row that matches several others takes the values of one of them.
        firsts = [BoundCall("first", [value]) for value in values]
        rows = group_by_values(rows, [Value(position, BIGINT)], firsts)
        position, values = rows.values[0].expr, rows.values[1:]
    exprs = [*(value.expr for value in values), position]
    return StoredRows.of(rows.plan, exprs, table.rows.home if values else MEMORY)
