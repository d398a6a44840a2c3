"""An INSERT of one row, which is prepared once and then runs no plan."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from kote import _engine
from kote._engine import Expr
from kote.running import first_row
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import CLOCKS, Expressions
from kote.sql.binder.rows import Column, Rows, one_row
from kote.sql.binder.type_names import bind_type
from kote.sql.catalog.entries import StoredTable, TableColumn
from kote.sql.parameters import given_objects
from kote.sql.scalars.coercion import RANGES
from kote.sql.statements.constraints import is_hashed
from kote.sql.statements.targets import places_of
from kote.sql.syntax import nodes
from kote.sql.syntax.nesting import deep_stack
from kote.sql.syntax.statements import Insert
from kote.sql.value import Value
from kote.sql_types import FLOAT, TIMESTAMP, TIMESTAMP_TZ

_MICROSECONDS = (TIMESTAMP, TIMESTAMP_TZ)
_HELD_AS_GIVEN: dict[str, type] = {"BOOLEAN": bool, "DOUBLE": float, "BLOB": bytes}


def single_row_of(statement: Insert) -> Sequence[nodes.Expression] | None:
    match statement:
        case Insert(
            query=nodes.Query(nodes.Values([row]), (), (), None, None), by_name=False, returning=()
        ) if all(isinstance(it, nodes.Call) for node in row for it in node.landmarks):
            return row
    return None


class SingleRow:
    """It holds for as long as the table `is_like` the one that it was made for."""

    def __init__(self, statement: Insert, table: StoredTable) -> None:
        self.statement = statement
        self.table = table.with_rows(table.rows.with_parts(()))
        columns, row = table.columns, single_row_of(statement) or ()
        places = places_of(columns, statement.columns or [it.name for it in columns])
        self._is_usable = len(places) == len(row) and all(is_hashed(table, it) for it in table.keys)
        given = {
            at: it for at, it in zip(places, row, strict=False) if type(it) is not nodes.Default
        }
        self._numbers = list(map(str, range(1, len(statement.parameters) + 1)))
        self._is_positional = statement.parameters == set(self._numbers)
        self._required = [place for place, column in enumerate(columns) if column.not_null]
        self._keys = [index.columns for index in table.keys]
        self._takes_vectors = {*given} if any(columns[at].type.is_list for at in places) else set()
        self._fixed = [_engine.literal(None, column.type.engine) for column in columns]
        self._parameters: list[tuple[int, str, Callable[[Any], Expr]]] = []
        self._bound: dict[int, nodes.Expression] = {}
        for place, column in enumerate(columns):
            node = given.get(place, column.default)
            if key := _parameter_of(node, column):
                self._parameters.append((place, key, _converter(column)))
            elif node is not None:
                self._bound[place] = node
        self._clocks: list[int] = []
        self._settle_clocks()

    def added_to(
        self, table: StoredTable, parameters: object, new_context: Callable[[], Context]
    ) -> StoredTable | None:
        """None unless the row plainly breaks no rule. The general way then decides."""
        if not self._is_usable:
            return None
        is_listed = self._is_positional and isinstance(parameters, (list, tuple))
        listed: Any = parameters
        if is_listed and len(listed) == len(self._numbers):
            objects = dict(zip(self._numbers, listed, strict=True))
        else:
            objects = given_objects(self.statement, parameters)
        row = self._fixed.copy()
        for place, key, convert in self._parameters:
            row[place] = value = convert(objects[key])
            if not value.is_literal:
                return None
        if self._clocks:
            now = time.time_ns() // 1000
            for place in self._clocks:
                row[place] = _engine.literal(now, row[place].type)
        if self._bound or table.checks:
            with deep_stack:
                context = new_context()
                row = self._completed(row, context)
                if not _passes_checks(table, row, context):
                    return None
        for place in self._required:
            if row[place].value is None:
                return None
        for columns in self._keys:
            if table.rows.may_hold(columns, row):
                return None
        return table.with_rows(table.rows.with_row(row))

    def _completed(self, row: list[Expr], context: Context) -> list[Expr]:
        rows = one_row()
        binder, bound = Expressions(rows, context), self._bound
        for place, node in bound.items():
            binder.expects_vector = place in self._takes_vectors
            binder.known.clear()
            column = self.table.columns[place]
            row[place] = scalars.assigned(binder.bind(node), column.type, column.name).expr
        if not all(value.is_literal for value in row):
            return first_row(rows.plan, row)
        if constants := [place for place, node in bound.items() if _is_constant(node)]:
            for place in constants:
                self._fixed[place] = row[place]
            self._bound = {place: it for place, it in bound.items() if place not in constants}
            self._settle_clocks()
        return row

    def _settle_clocks(self) -> None:
        """Only if nothing else is bound: all of a statement's clocks show one time."""
        columns = self.table.columns
        if self._bound and all(_is_clock(it, columns[at]) for at, it in self._bound.items()):
            self._clocks, self._bound = list(self._bound), {}


def _is_constant(node: nodes.Expression) -> bool:
    """A setting decides what `/` means, and `current_date` and its kin count as operators."""
    return all(
        isinstance(it, nodes.Constant | nodes.Cast | nodes.TypeName)
        or (isinstance(it, nodes.Call) and it.is_operator and it.name not in ("/", *CLOCKS))
        for it in nodes.walk(node)
    )


def _is_clock(node: nodes.Expression, column: TableColumn) -> bool:
    is_bare_call = isinstance(node, nodes.Call) and not any(node.children())
    shown = CLOCKS.get(getattr(node, "name", ""))
    return is_bare_call and shown in _MICROSECONDS and column.type in _MICROSECONDS


def _parameter_of(node: nodes.Expression | None, column: TableColumn) -> str | None:
    if isinstance(node, nodes.Cast) and not node.tries and bind_type(node.to) == column.type:
        node = node.value
    return node.key if isinstance(node, nodes.Parameter) else None


def _converter(column: TableColumn) -> Callable[[Any], Expr]:
    """Gives what the cast of a parameter would, but the commonest kinds of value go straight in."""
    target, name, held_as, literal = column.type, column.name, column.type.engine, _engine.literal

    def cast(given: Any) -> Expr:
        return scalars.assigned(scalars.constant(given), target, name).expr

    def from_vector(given: Any) -> Expr:
        is_plain = type(given) is np.ndarray and given.dtype == np.float32
        if is_plain and given.shape == (target.width,) and np.isfinite(given).all():
            return literal(given.tobytes(), held_as)
        return cast(given)

    if target.id == "ARRAY" and target.children[0] == FLOAT:
        return from_vector
    if target.id == "VARCHAR":
        return lambda it: literal(it, held_as) if type(it) is str and it.isascii() else cast(it)
    if target.is_integer and not target.is_wide:
        fitting = RANGES[target.id]
        return lambda it: literal(it, held_as) if type(it) is int and it in fitting else cast(it)
    plain: Any = _HELD_AS_GIVEN.get(target.id)
    return lambda it: literal(it, held_as) if type(it) is plain else cast(it)


def _passes_checks(table: StoredTable, row: list[Expr], context: Context) -> bool:
    if not table.checks:
        return True
    pairs = zip(table.columns, row, strict=True)
    columns = [Column(it.name, Value(expr, it.type), table.name.lower()) for it, expr in pairs]
    verdicts = map(Expressions(Rows(one_row().plan, columns), context).condition, table.checks)
    return all(it.is_literal and it.value is not False for it in verdicts)
