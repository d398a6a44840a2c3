"""The rows of a table, as a value."""

import contextlib
import errno
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from kote import _engine
from kote._engine import Expr, Plan, RowSource, Table, Type
from kote.store import compaction
from kote.store.memory import MEMORY, Home, held_parts
from kote.store.parts import NO_ROWS, Origins, Part, Positions


class StoredRows:
    """Immutable: a plan goes on seeing the rows that it was made from.

    A change costs about as much as the rows that it touches, and keeps the order of all.
    """

    __slots__ = ("_sources", "home", "parts", "types")

    def __init__(
        self, types: tuple[Type, ...], parts: Sequence[Part] = (), home: Home = MEMORY
    ) -> None:
        self.types = types
        self.parts = tuple(parts)
        """None is empty. In a table, only the last may be a buffer."""
        self.home = home
        self._sources: list[RowSource] | None = None

    @staticmethod
    def of(plan: Plan, values: Sequence[Expr], home: Home = MEMORY) -> "StoredRows":
        types = tuple(value.type for value in values)
        return StoredRows(types, home.keep(plan, values, may_buffer=True), home)

    @property
    def total(self) -> int:
        return sum(part.total for part in self.parts)

    @property
    def table(self) -> Table:
        return _engine.chained_table(self.types, [part.table for part in self.parts])

    def scan(self, names: Sequence[str] = ()) -> tuple[Plan, list[Expr]]:
        """A new plan each time, and its columns. `names` serve only `explain`."""
        plan = Plan.scan(_engine.chained_table(self.types, [it.table for it in self.parts], names))
        return plan, plan.columns[:-1]

    def at(self, positions: Positions) -> "StoredRows":
        """A few rows, in memory. Here and below, positions ascend."""
        taken = _engine.rows_at(self.table, positions)
        return StoredRows(self.types, held_parts(taken, len(self.types)))

    def with_parts(self, parts: Sequence[Part]) -> "StoredRows":
        return StoredRows(self.types, parts, self.home)

    def extended(self, more: "StoredRows") -> "StoredRows":
        if more.home is not self.home:
            more = StoredRows.of(*more.scan(), self.home)
        parts = list(self.parts)
        for part in more.parts:
            if self.home.is_light(part):
                self._buffer(parts, part.table)
            else:
                self._seal(parts)
                parts.append(part)
                self._merge(parts)
        return self.with_parts(parts)

    def with_row(self, literals: Sequence[Expr]) -> "StoredRows":
        parts = list(self.parts)
        self._buffer(parts, literals)
        longer = StoredRows(self.types, parts, self.home)
        if self._sources and parts[-1].identity is self.parts[-1].identity:
            longer._sources = [*self._sources[:-1], parts[-1].source]
        return longer

    def without(self, positions: Positions) -> "StoredRows":
        parts: list[Part] = []
        for part, within, _ in self._split(positions):
            if not len(within):
                parts.append(part)
            elif len(within) < part.total:
                parts.append(part.without(within))
                with _unless_disk_is_full():  # Deleting is how one makes room.
                    parts[-1:] = self._mended(parts[-1])
        return self.with_parts(parts)

    def replacing(self, positions: Positions, rows: "StoredRows") -> "StoredRows":
        """`rows` has one for each position, and is from the same home."""
        if len(positions) == self.total:
            return rows
        parts: list[Part] = []
        for part, within, first in self._split(positions):
            if not len(within):
                parts.append(part)
                continue
            if len(within) == part.total:
                plan, values = rows.scan()
                parts += self.home.keep(plan.limit(part.total, first), values, part.is_buffer)
            else:
                taken = _engine.rows_at(rows.table, np.arange(first, first + len(within)))
                parts += self._mended(part.replacing(within, taken, self.types))
        return self.with_parts(parts)

    def reshaped(self, origins: Origins) -> "StoredRows":
        types = tuple(self.types[it] if isinstance(it, int) else it.type for it in origins)
        parts = [part.reshaped(origins, types) for part in self.parts]
        reshaped = StoredRows(types, (), self.home)
        if parts and parts[-1].is_buffer and compaction.is_full(parts[-1]):
            reshaped._seal(parts)
        return reshaped.with_parts(parts)

    def compacted(self) -> "StoredRows":
        """The same rows in blocks that hold nothing else."""
        parts: list[Part] = []
        for group in compaction.in_groups(self.parts):
            is_clean = len(group) == 1 and not compaction.holds_leftovers(group[0])
            parts += group if is_clean else self._rewritten(group)
        return self if tuple(parts) == self.parts else self.with_parts(parts)

    def may_hold(self, key: Sequence[int], literals: Sequence[Expr]) -> bool:
        """False only if no row has the same values in its `key` columns."""
        is_hashed = _engine.find_keys(self._all_sources(), key, literals)
        return bool(is_hashed) and len(self.positions_like(key, literals)) > 0

    def positions_like(self, key: Sequence[int], rows: Table | Sequence[Expr]) -> Positions:
        """Of every row whose `key` columns equal those of one of `rows`, and seldom of another."""
        found = _engine.find_keys(self._all_sources(), key, rows)
        if not found:
            return NO_ROWS
        edited = [place for place, part in enumerate(self.parts) if part.edits.buffer is not None]
        owners = [*edited, *range(len(self.parts))]
        starts = [0, *itertools.accumulate(part.total for part in self.parts)]
        positions = [
            starts[owners[at]] + self.parts[owners[at]].positions_of(it, are_slots=at < len(edited))
            for at, it in found
        ]
        return np.sort(np.concatenate(positions))

    def _all_sources(self) -> list[RowSource]:
        """The buffers of replacements, and then the base of each part."""
        if self._sources is None:
            buffers = [part.edits.buffer for part in self.parts if part.edits.buffer is not None]
            self._sources = [*buffers, *(part.source for part in self.parts)]
        return self._sources

    def _split(self, positions: Positions) -> Iterator[tuple[Part, Positions, int]]:
        """Each part, the positions within it, and how many came before those."""
        starts = [0, *itertools.accumulate(part.total for part in self.parts)]
        cuts = itertools.pairwise(positions.searchsorted(starts).tolist())
        for part, start, (first, end) in zip(self.parts, starts, cuts, strict=False):
            yield part, positions[first:end] - start if first < end else NO_ROWS, first

    def _buffer(self, parts: list[Part], rows: Table | Sequence[Expr]) -> None:
        if not (parts and parts[-1].is_buffer):
            parts.append(Part.buffering(self.types))
        parts[-1] = parts[-1].extended(rows)
        if compaction.is_full(parts[-1]):
            self._seal(parts)

    def _seal(self, parts: list[Part]) -> None:
        if parts and parts[-1].is_buffer:
            count = compaction.count_to_merge(parts) or 1
            parts[-count:] = self._rewritten(parts[-count:])

    def _merge(self, parts: list[Part]) -> None:
        if count := compaction.count_to_merge(parts):
            parts[-count:] = self._rewritten(parts[-count:])

    def _mended(self, part: Part) -> list[Part]:
        return self._rewritten([part], part.is_buffer) if compaction.is_worn(part) else [part]

    def _rewritten(self, parts: Sequence[Part], may_buffer: bool = False) -> list[Part]:
        return self.home.keep(*self.with_parts(parts).scan(), may_buffer)


@contextlib.contextmanager
def _unless_disk_is_full() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
