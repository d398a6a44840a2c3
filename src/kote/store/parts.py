"""A run of a table's rows: a base that is never changed, and the edits laid over it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kote import _engine
from kote._engine import Expr, RowBuffer, RowSource, Table, Type

Positions: TypeAlias = NDArray[np.int64]
Origins: TypeAlias = tuple[int | Expr, ...]
"""For each column, the number of another column, or the literal that every row has."""

NO_ROWS: Positions = np.empty(0, np.int64)


class Columns(Protocol):
    """A segment, or its counterpart in memory."""

    @property
    def rows(self) -> int: ...
    @property
    def nbytes(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def table(self) -> Table: ...


class Block:
    """Columns as a table sees them, which may have gained or lost some since they were written."""

    def __init__(self, columns: Columns, origins: Origins | None = None) -> None:
        self.columns = columns
        self.origins: Origins = tuple(range(columns.width)) if origins is None else origins

    @property
    def hides_columns(self) -> bool:
        return sum(isinstance(it, int) for it in self.origins) < self.columns.width

    @cached_property
    def source(self) -> RowSource:
        table = self.columns.table
        is_plain = self.origins == tuple(range(self.columns.width))
        return RowSource.of(table if is_plain else _engine.reshaped_table(table, self.origins))


class Edits(NamedTuple):
    """Rows are numbered as in the base."""

    deleted: Positions = NO_ROWS
    replaced: Positions = NO_ROWS
    """Both ascend, and they share no row."""
    slots: Positions = NO_ROWS
    """Where each replaced row is in `buffer`."""
    buffer: RowBuffer | None = None
    buffered: int = 0
    """How many of its rows belong here, counting those that were replaced again."""

    def deleting(self, rows: Positions) -> "Edits":
        """`rows` ascend, and are not yet deleted."""
        deleted = np.insert(self.deleted, self.deleted.searchsorted(rows), rows)
        return self._forgetting(rows)._replace(deleted=deleted)

    def replacing(self, rows: Positions, buffer: RowBuffer) -> "Edits":
        """`buffer` goes on with a replacement for each of `rows`. Of two, the later stands."""
        buffered = self.buffered + len(rows)
        rows, from_end = np.unique(rows[::-1], return_index=True)
        rest = self._forgetting(rows)
        places = rest.replaced.searchsorted(rows)
        slots = np.insert(rest.slots, places, buffered - 1 - from_end)
        return Edits(self.deleted, np.insert(rest.replaced, places, rows), slots, buffer, buffered)

    def _forgetting(self, rows: Positions) -> "Edits":
        if not len(self.replaced):
            return self
        stays = ~is_among(self.replaced, rows)
        return self._replace(replaced=self.replaced[stays], slots=self.slots[stays])


NO_EDITS = Edits()


class Identity:
    """What the versions of one part share."""

    __slots__ = ("id",)

    def __init__(self, id: int = 0) -> None:
        self.id = id
        """Its number in a catalog file, once it has been saved."""


class Part:
    """Immutable. A position counts the rows that remain; a row is numbered as in the base."""

    __slots__ = ("_table", "base", "edits", "identity", "size", "total")

    def __init__(
        self,
        base: Block | RowBuffer,
        size: int,
        edits: Edits = NO_EDITS,
        identity: Identity | None = None,
    ) -> None:
        self.base = base
        self.size = size
        """How many rows of the base belong here. A later version may have added to a buffer."""
        self.edits = edits
        self.identity = identity or Identity()
        self.total = size - len(edits.deleted)
        self._table: Table | None = None

    @staticmethod
    def buffering(types: Sequence[Type], rows: Table | None = None) -> "Part":
        empty = Part(RowBuffer.empty(types), 0)
        return empty if rows is None else empty.extended(rows)

    @property
    def is_buffer(self) -> bool:
        return not isinstance(self.base, Block)

    @property
    def nbytes(self) -> int:
        return self.base.columns.nbytes if isinstance(self.base, Block) else self.base.nbytes

    @property
    def source(self) -> RowSource:
        return self.base.source if isinstance(self.base, Block) else self.base

    @property
    def table(self) -> Table:
        if self._table is None:
            table = self.source.table(self.size)
            is_edited = self.edits is not NO_EDITS
            self._table = _engine.edited_table(table, *self.edits) if is_edited else table
        return self._table

    def extended(self, rows: Table | Sequence[Expr]) -> "Part":
        """A buffer with a table's rows, or with one row of literals."""
        assert isinstance(self.base, RowBuffer)
        buffer, size = self.base.extended(self.size, rows)
        return Part(buffer, size, self.edits, self.identity)

    def without(self, positions: Positions) -> "Part":
        return self._with(self.edits.deleting(self._rows_at(positions)))

    def replacing(self, positions: Positions, rows: Table, types: Sequence[Type]) -> "Part":
        edits = self.edits
        earlier = RowBuffer.empty(types) if edits.buffer is None else edits.buffer
        buffer, _ = earlier.extended(edits.buffered, rows)
        return self._with(edits.replacing(self._rows_at(positions), buffer))

    def reshaped(self, origins: Origins, types: Sequence[Type]) -> "Part":
        """A new part with other columns. Only buffers are copied."""

        def copied(buffer: RowBuffer, size: int) -> RowBuffer:
            rows = _engine.reshaped_table(buffer.table(size), origins)
            return RowBuffer.empty(types).extended(0, rows)[0]

        base, edits = self.base, self.edits
        if edits.buffer is not None:
            edits = edits._replace(buffer=copied(edits.buffer, edits.buffered))
        if not isinstance(base, Block):
            return Part(copied(base, self.size), self.size, edits)
        composed = tuple(base.origins[it] if isinstance(it, int) else it for it in origins)
        return Part(Block(base.columns, composed), self.size, edits)

    def positions_of(self, found: Sequence[int], *, are_slots: bool) -> Positions:
        """Of those rows of the base, or of the replacements, that are still part of the table."""
        edits, rows = self.edits, np.sort(np.array(found, np.int64))
        if are_slots:
            rows = edits.replaced[is_among(edits.slots, rows)]
        else:
            is_gone = is_among(rows, edits.deleted) | is_among(rows, edits.replaced)
            rows = rows[(rows < self.size) & ~is_gone]
        return rows - edits.deleted.searchsorted(rows)

    def _rows_at(self, positions: Positions) -> Positions:
        deleted = self.edits.deleted
        return positions + (deleted - np.arange(len(deleted))).searchsorted(positions, "right")

    def _with(self, edits: Edits) -> "Part":
        return Part(self.base, self.size, edits, self.identity)


def is_among(rows: Positions, ascending: Positions) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = ascending.searchsorted(rows, "right") > ascending.searchsorted(rows)
    return found
