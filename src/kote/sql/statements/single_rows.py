"""An INSERT of one row, without running a plan."""

import weakref
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from kote import _engine
from kote._engine import Expr
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.rows import Column, Rows, one_row
from kote.sql.catalog import StoredTable, TableColumn
from kote.sql.running import first_row
from kote.sql.statements.constraints import is_hashed
from kote.sql.statements.targets import places_of
from kote.sql.syntax import nodes
from kote.sql.syntax.statements import Insert
from kote.sql.value import Value

_Filler: TypeAlias = Callable[[Rows, Context], Expr]
_ONE_ROW = one_row().plan


class _Prepared(NamedTuple):
    columns: tuple[TableColumn, ...]
    indexes: object
    fillers: list[_Filler] | None
    """None if the statement is not of this kind."""
    required: list[int]
    keys: list[tuple[int, ...]]


_prepared: weakref.WeakKeyDictionary[Insert, _Prepared] = weakref.WeakKeyDictionary()


def with_single_row(statement: Insert, table: StoredTable, context: Context) -> StoredTable | None:
    """None unless it is one row that plainly breaks no rule. The general way then decides."""
    prepared = _prepared.get(statement)
    if (
        not prepared
        or prepared.columns is not table.columns
        or prepared.indexes is not table.indexes
    ):
        if statement.on_conflict:
            return None  # Only the general way finds the errors in that clause.
        prepared = prepare(statement, table)
    if prepared.fillers is None:
        return None
    rows = Rows(_ONE_ROW, [])
    row = [fill(rows, context) for fill in prepared.fillers]
    if not all(value.is_literal for value in row):
        row = first_row(rows.plan, row)
    if any(row[place].value is None for place in prepared.required):
        return None
    if table.checks and not _passes_checks(table, row, context):
        return None
    if any(len(table.rows.positions_like(key, row)) for key in prepared.keys):
        return None
    return table.with_rows(table.rows.with_row(row))


def prepare(statement: Insert, table: StoredTable) -> _Prepared:
    required = [place for place, column in enumerate(table.columns) if column.not_null]
    keys = [index.columns for index in table.keys]
    is_quick = all(is_hashed(table, index) for index in table.keys)
    fillers = _fillers(statement, table) if is_quick else None
    _prepared[statement] = prepared = _Prepared(
        table.columns, table.indexes, fillers, required, keys
    )
    return prepared


def _fillers(statement: Insert, table: StoredTable) -> list[_Filler] | None:
    match statement:
        case Insert(
            query=nodes.Query(nodes.Values([row]), (), (), None, None), by_name=False, returning=()
        ):
            places = places_of(
                table.columns, statement.columns or [it.name for it in table.columns]
            )
        case _:
            return None
    is_plain = all(isinstance(it, nodes.Call) for node in row for it in node.landmarks)
    if len(places) != len(row) or not is_plain:
        return None
    given = {
        at: it for at, it in zip(places, row, strict=True) if not isinstance(it, nodes.Default)
    }
    takes_vectors = any(table.columns[place].type.is_list for place in places)
    return [
        _filler(given.get(place, column.default), column, takes_vectors and place in given)
        for place, column in enumerate(table.columns)
    ]


def _filler(node: nodes.Expression | None, column: TableColumn, takes_vectors: bool) -> _Filler:
    type, name = column.type, column.name
    if node is None:
        null = _engine.literal(None, type.engine)
        return lambda rows, context: null
    if isinstance(node, nodes.Parameter):
        key = node.key
        return lambda _, context: (
            scalars.assigned(context.environment.parameter(key), type, name).expr
        )
    is_fixed = all(
        isinstance(it, nodes.Constant | nodes.Cast | nodes.TypeName) for it in nodes.walk(node)
    )
    kept: list[Expr] = []

    def bind(rows: Rows, context: Context) -> Expr:
        if kept:
            return kept[0]
        binder = Expressions(rows, context)
        binder.expects_vector = takes_vectors
        value = scalars.assigned(binder.bind(node), type, name).expr
        if is_fixed:
            kept.append(value)
        return value

    return bind


def _passes_checks(table: StoredTable, row: list[Expr], context: Context) -> bool:
    pairs = zip(table.columns, row, strict=True)
    columns = [Column(it.name, Value(expr, it.type), table.name.lower()) for it, expr in pairs]
    binder = Expressions(Rows(_ONE_ROW, columns), context)
    verdicts = map(binder.condition, table.checks)
    return all(it.is_literal and it.value is not False for it in verdicts)
