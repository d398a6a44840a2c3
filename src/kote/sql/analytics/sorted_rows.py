"""Rows in a window's order, and the positions in them that its functions need."""

from collections.abc import Sequence
from functools import cached_property

from kote import _engine
from kote._engine import Expr, Plan
from kote.errors import BinderException
from kote.sql import scalars
from kote.sql.analytics.aggregates import sorted_by
from kote.sql.analytics.calls import BoundWindow, FrameEnd, Ordering
from kote.sql.scalars.kernels import unless
from kote.sql.scalars.registry import apply
from kote.sql.value import Value
from kote.sql_types import BIGINT

Range = tuple[Expr, Expr]
"""The position of a first row, and that after the last."""

_FARTHEST = 2**62


def number(value: int) -> Expr:
    return _engine.literal(value, BIGINT.engine)


def plus(position: Expr, rows: Expr | int) -> Expr:
    return _engine.call("add", position, number(rows) if isinstance(rows, int) else rows)


def minus(position: Expr, other: Expr) -> Expr:
    return _engine.call("sub", position, other)


def lesser(a: Expr, b: Expr) -> Expr:
    return _engine.call("if_else", _engine.call("lt", a, b), a, b)


def greater(a: Expr, b: Expr) -> Expr:
    return _engine.call("if_else", _engine.call("lt", a, b), b, a)


def distance(value: Value) -> Expr:
    """A number of rows, short enough that adding it to a position cannot wrap."""
    rows = scalars.cast(value, BIGINT).expr
    nearer = greater(lesser(rows, number(_FARTHEST)), number(-_FARTHEST))
    return _engine.call("only_if", nearer, _engine.call("not", _engine.call("is_missing", rows)))


class SortedRows:
    """Sorted by partition and then by order. Every method may add to `plan`."""

    def __init__(self, plan: Plan, partition: Sequence[Expr], order: Sequence[Ordering]) -> None:
        self._partition = list(partition)
        self._order = order
        by_partition = [(key, False, False) for key in partition]
        self.plan, self.position = sorted_by(plan, order).sort(by_partition).number_rows()

    def compute(self, function: str, *arguments: Expr, parameter: float = 0, **order: bool) -> Expr:
        calls = [(function, arguments, parameter)]
        self.plan, (result,) = self.plan.window([], calls, keeps=False, **order)  # type: ignore[arg-type]
        return result

    def _runs(self, keys: list[Expr]) -> Range:
        keys = keys or [number(0)]
        return self.compute("run_start", *keys), self.compute("run_end", *keys)

    @cached_property
    def _peer_keys(self) -> list[Expr]:
        return self._partition + [scalars.sort_key(key.value) for key in self._order]

    @cached_property
    def partition(self) -> Range:
        return self._runs(self._partition)

    @cached_property
    def peers(self) -> Range:
        """The rows that tie with this one."""
        return self._runs(self._peer_keys)

    @cached_property
    def peer_group(self) -> Expr:
        """Numbers the groups of peers, across partitions."""
        return self.compute("run_number", *(self._peer_keys or [number(0)]))

    def frame(self, window: BoundWindow) -> list[Range]:
        """One range, or the pieces that EXCLUDE leaves. A range may end before it starts."""
        start, end = self.partition
        first = start if _is_unbounded(window.first) else self._end(window, window.first, 0)
        last = end if _is_unbounded(window.last) else self._end(window, window.last, 1)
        first, last = greater(first, start), lesser(last, end)
        if window.exclude == "no others":
            return [(first, last)]
        current = self.position, plus(self.position, 1)
        gap = current if window.exclude == "current row" else self.peers
        kept = [(greater(first, current[0]), lesser(last, current[1]))] * (window.exclude == "ties")
        return [(first, lesser(last, gap[0])), *kept, (greater(first, gap[1]), last)]

    def _end(self, window: BoundWindow, end: FrameEnd, side: int) -> Expr:
        """`side` is 0 for the start of the frame, and 1 for its end."""
        if end.offset is None:
            return plus(self.position, side) if window.unit == "rows" else self.peers[side]
        search = "search_after" if side else "search"
        if window.unit == "range":
            return self._search_values(end.side, end.offset, search, side)
        rows = distance(end.offset)
        rows = _engine.call("neg", rows) if end.side == "preceding" else rows
        if window.unit == "rows":
            return plus(plus(self.position, side), rows)
        return self.compute(search, self.peer_group, plus(self.peer_group, rows), *self.partition)

    def _search_values(self, direction: str, offset: Value, search: str, side: int) -> Expr:
        if len(self._order) != 1:
            raise BinderException("Binder Error: RANGE with an offset needs one key in ORDER BY")
        key, descending, nulls_first = self._order[0]
        zero = apply("-", offset, offset)
        message = f"the offset of RANGE ... {direction.upper()} cannot be negative"
        offset = unless(apply("<", offset, zero), offset, "range", message + ": {}", offset)
        moved = apply("-" if (direction == "preceding") != descending else "+", key, offset)
        keys = map(scalars.sort_key, scalars.unify([key, moved], "RANGE"))
        found = self.compute(
            search, *keys, *self.partition, descending=descending, missing_first=nulls_first
        )
        return _engine.call("coalesce", found, self.peers[side])


def _is_unbounded(end: FrameEnd) -> bool:
    return end.side != "current" and end.offset is None


def spans_partition(window: BoundWindow) -> bool:
    def reaches_end(end: FrameEnd) -> bool:
        all_tie = window.unit != "rows" and not window.order
        return _is_unbounded(end) or (all_tie and end.side == "current")

    return window.exclude == "no others" and reaches_end(window.first) and reaches_end(window.last)


def starts_with_partition(window: BoundWindow) -> bool:
    return window.exclude == "no others" and _is_unbounded(window.first)
