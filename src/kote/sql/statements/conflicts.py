"""ON CONFLICT, INSERT OR IGNORE and INSERT OR REPLACE."""

from collections.abc import Sequence

from kote import _engine
from kote._engine import Expr
from kote.errors import BinderException
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.ordering import row_number
from kote.sql.binder.rows import Rows, all_true
from kote.sql.binder.set_operations import among
from kote.sql.catalog.entries import Index, StoredTable
from kote.sql.scalars.kernels import is_present
from kote.sql.statements.changes import changed_table
from kote.sql.statements.constraints import appended, key_rows, likely_matches, rows_to_compare
from kote.sql.statements.targets import places_of, scan_as
from kote.sql.syntax.nodes import Item, Name, TableName, operator
from kote.sql.syntax.statements import Change, OnConflict
from kote.store.rows import StoredRows

_NEW = "excluded"


def upsert(
    rule: OnConflict, table: StoredTable, rows: StoredRows, given: Sequence[int], context: Context
) -> tuple[StoredTable, StoredRows]:
    """The table afterwards, and the rows written. `given` are the columns that INSERT named."""
    keys = _keys(rule, table)
    update = _as_update(rule, table, keys[0], given)
    written: list[StoredRows] = []
    while not written or (update and rule.takes_turns and rows.total):
        # A row that is left out for one key must not keep out another for a second key.
        incoming = rows if update else _unmatched(table, keys, rows)
        for index in keys:
            incoming, rows = _firsts(table, index, incoming)
        if update:
            source = scan_as(table, incoming, _NEW)
            for column in source.columns:
                column.is_hidden = True
            candidates = likely_matches(table, keys[0], incoming)
            incoming = _unmatched(table, keys, incoming)
            table, affected = changed_table(update, table, source, context, candidates)
            written.append(affected)
        table = appended(table, incoming, context)
        written.append(incoming)
    return table, table.rows.with_parts([part for each in written for part in each.parts])


def _keys(rule: OnConflict, table: StoredTable) -> list[Index]:
    named = set(places_of(table.columns, rule.key))
    keys = [index for index in table.keys if not named or set(index.columns) == named]
    if not keys:
        problem = "these columns are no unique key of" if named else "there is no unique key in"
        raise BinderException(f'Binder Error: for ON CONFLICT, {problem} "{table.name}"')
    if rule.action != "nothing" and len({frozenset(index.columns) for index in keys}) > 1:
        raise BinderException(
            f'Binder Error: "{table.name}" has several unique keys. Name one in ON CONFLICT.'
        )
    return keys if rule.action == "nothing" else keys[:1]


def _as_update(
    rule: OnConflict, table: StoredTable, key: Index, given: Sequence[int]
) -> Change | None:
    assignments = rule.assignments
    if rule.action == "replace":
        names = [table.columns[place].name for place in given if place not in key.columns]
        assignments = tuple(Item(Name((_NEW, name)), name) for name in names)
    if not assignments:
        return None
    alias = rule.alias or table.name
    names = [table.columns[place].name for place in key.columns]
    terms = [operator("=", Name((alias, name)), Name((_NEW, name))) for name in names]
    where = operator("and", *terms, *filter(None, [rule.where]))
    return Change(TableName((table.name,)), alias, assignments, where=where)


def _kept(table: StoredTable, rows: Rows, condition: Expr | None = None) -> StoredRows:
    plan = rows.plan.filter(condition) if condition else rows.plan
    return StoredRows.of(plan, rows.exprs, table.rows.home)


def _firsts(table: StoredTable, key: Index, stored: StoredRows) -> tuple[StoredRows, StoredRows]:
    """The first row with each key, and the others. A key that holds a NULL is like no other."""
    if stored.total <= 1:
        return stored, stored.with_parts(())
    rows = scan_as(table, stored)
    values = [rows.values[place] for place in key.columns]
    number = row_number(rows, values)
    present = [is_present(value).expr for value in values]
    repeats = all_true([_engine.call("gt", number, _engine.literal(0, number.type)), *present])
    others = _kept(table, rows, repeats)
    return _kept(table, rows, _engine.call("not", repeats)) if others.total else stored, others


def _unmatched(table: StoredTable, keys: Sequence[Index], stored: StoredRows) -> StoredRows:
    """The rows, in their order, that share no key with a row of the table."""
    rows = scan_as(table, stored)
    for index in keys:
        compared = rows_to_compare(table, index, stored)
        taken = among(key_rows(table, index, compared), key_rows(table, index, stored), True)
        rows.plan, _ = rows.plan.join(
            taken.plan,
            "anti",
            [scalars.sort_key(rows.values[place]) for place in index.columns],
            [scalars.sort_key(value) for value in taken.values],
            [],
            matches_missing=False,
        )
    return _kept(table, rows)
