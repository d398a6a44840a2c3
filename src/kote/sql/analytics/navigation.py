"""The window functions that are not aggregates: ranks, and values from other rows."""

from collections.abc import Callable
from typing import NamedTuple

from kote import _engine
from kote._engine import Expr
from kote.sql import scalars
from kote.sql.analytics.calls import BoundCall, BoundWindow
from kote.sql.analytics.sorted_rows import Range, SortedRows, distance, greater, minus, number, plus
from kote.sql.scalars.kernels import is_present, only_if, unless
from kote.sql.scalars.registry import apply
from kote.sql.value import Value
from kote.sql_types import BIGINT


def _count(expr: Expr) -> Value:
    return Value(expr, BIGINT)


def _size(rows: SortedRows) -> Value:
    return _count(minus(rows.partition[1], rows.partition[0]))


def _row_number(rows: SortedRows, call: BoundCall, window: BoundWindow) -> Value:
    return _count(plus(minus(rows.position, rows.partition[0]), 1))


def _rank(rows: SortedRows, call: BoundCall, window: BoundWindow) -> Value:
    return _count(plus(minus(rows.peers[0], rows.partition[0]), 1))


def _dense_rank(rows: SortedRows, call: BoundCall, window: BoundWindow) -> Value:
    first = rows.compute("value_at", rows.peer_group, rows.partition[0])
    return _count(plus(minus(rows.peer_group, first), 1))


def _percent_rank(rows: SortedRows, call: BoundCall, window: BoundWindow) -> Value:
    others = apply("greatest", apply("-", _size(rows), 1), 1)
    return apply("/", _count(minus(rows.peers[0], rows.partition[0])), others)


def _cumulative_share(rows: SortedRows, call: BoundCall, window: BoundWindow) -> Value:
    return apply("/", _count(minus(rows.peers[1], rows.partition[0])), _size(rows))


def _tile(rows: SortedRows, call: BoundCall, window: BoundWindow) -> Value:
    """The first tiles get one row more, if the rows do not divide evenly."""
    asked = scalars.cast(call.arguments[0], BIGINT)
    message = "ntile needs at least one tile, not {}"
    tiles = unless(apply("<", asked, 1), asked, "input", message, asked)
    index = _count(minus(rows.position, rows.partition[0]))
    small, larger = apply("//", _size(rows), tiles), apply("%", _size(rows), tiles)
    among_larger = apply("//", index, apply("+", small, 1))
    among_small = apply("//", apply("-", index, larger), small)
    return apply("+", apply("case", apply("<", among_larger, larger), among_larger, among_small), 1)


class _Candidates:
    """The rows that a function may take a value from, numbered from 0."""

    def __init__(self, rows: SortedRows, call: BoundCall) -> None:
        self._rows = rows
        self._value = call.arguments[0]
        self._seen: Expr | None = None
        """How many are at or before each row, unless all rows count."""
        if call.ignores_nulls:
            marks = _engine.cast(is_present(self._value).expr, BIGINT.engine)
            self._seen = rows.compute("running_sum", marks)

    def before(self, position: Expr) -> Expr:
        if self._seen is None:
            return position
        seen = self._rows.compute("value_at", self._seen, plus(position, -1))
        return _engine.call("coalesce", seen, number(0))

    def within(self, span: Range) -> Range:
        return self.before(span[0]), self.before(greater(*span))

    def value(self, index: Expr) -> Value:
        if self._seen is not None:
            index = self._rows.compute("search_after", self._seen, index, *self._rows.partition)
        return Value(self._rows.compute("value_at", self._value.expr, index), self._value.type)


def _is_inside(index: Expr, span: Range) -> Expr:
    return _engine.call(
        "and", _engine.call("ge", index, span[0]), _engine.call("lt", index, span[1])
    )


def _neighbour(rows: SortedRows, call: BoundCall, window: BoundWindow) -> Value:
    value, *rest = call.arguments
    steps = distance(rest[0]) if rest else number(1)
    steps = _engine.call("neg", steps) if call.name == "lag" else steps
    candidates = _Candidates(rows, call)
    index = plus(rows.position, steps)
    if call.ignores_nulls:
        behind = plus(candidates.before(rows.position), steps)
        ahead = plus(plus(candidates.before(plus(rows.position, 1)), -1), steps)
        index = _engine.call("if_else", _engine.call("lt", steps, number(0)), behind, ahead)
    is_inside = _is_inside(index, candidates.within(rows.partition))
    default = scalars.cast(rest[1], value.type) if len(rest) > 1 else scalars.null(value.type)
    found = _engine.call("if_else", is_inside, candidates.value(index).expr, default.expr)
    found = _engine.call("if_else", _engine.call("eq", steps, number(0)), value.expr, found)
    return only_if(Value(found, value.type), is_present(_count(steps)))


def _from_frame(rows: SortedRows, call: BoundCall, window: BoundWindow) -> Value:
    candidates = _Candidates(rows, call)
    spans = [candidates.within(span) for span in rows.frame(window)]
    skipped = plus(distance(call.arguments[1]), -1) if call.name == "nth_value" else number(0)
    if call.name == "last_value":
        spans.reverse()
    index = _engine.literal(None, BIGINT.engine)
    for span in spans:
        place = (
            minus(plus(span[1], -1), skipped)
            if call.name == "last_value"
            else plus(span[0], skipped)
        )
        index = _engine.call(
            "coalesce", index, _engine.call("only_if", place, _is_inside(place, span))
        )
        skipped = minus(skipped, greater(minus(span[1], span[0]), number(0)))
    return candidates.value(index)


class Navigation(NamedTuple):
    bind: Callable[[SortedRows, BoundCall, BoundWindow], Value]
    arities: range = range(1)
    may_ignore_nulls: bool = False


NAVIGATIONS = {
    "row_number": Navigation(_row_number),
    "rank": Navigation(_rank),
    "dense_rank": Navigation(_dense_rank),
    "rank_dense": Navigation(_dense_rank),
    "percent_rank": Navigation(_percent_rank),
    "cume_dist": Navigation(_cumulative_share),
    "ntile": Navigation(_tile, range(1, 2)),
    "lag": Navigation(_neighbour, range(1, 4), True),
    "lead": Navigation(_neighbour, range(1, 4), True),
    "first_value": Navigation(_from_frame, range(1, 2), True),
    "last_value": Navigation(_from_frame, range(1, 2), True),
    "nth_value": Navigation(_from_frame, range(2, 3), True),
}
