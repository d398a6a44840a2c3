"""The recorded form of a Series and of a DataFrame."""

import abc
from collections.abc import Container, Hashable, Sequence
from typing import Any, Self

from kote._engine import Expr, Plan
from kote.pandas import internals
from kote.pandas.internals import Manager
from kote.pandas.plans.block_keys import key_of, remember_key
from kote.pandas.plans.column import Column
from kote.pandas.plans.index import LazyIndex, PositionIndex, Step, by_take
from kote.pandas.plans.labels import Labels
from kote.pandas.plans.rows import Origin, Rows
from kote.pandas.plans.slots import compute_slots
from kote.pandas.plans.stored import Stored


class ObjectPlan(abc.ABC):
    """Columns over the rows of an index: what a Series and a frame have in common."""

    __slots__ = ("columns", "depth", "index")

    index: LazyIndex
    columns: tuple[Column, ...]
    depth: int
    """The depth of the deepest expression that the last step made."""

    @property
    def rows(self) -> Rows:
        return self.index.rows

    @abc.abstractmethod
    def _remade(self, index: LazyIndex, columns: tuple[Column, ...]) -> Self: ...

    @abc.abstractmethod
    def to_manager(self) -> Manager:
        """Compute whatever is not in memory yet, in one run."""

    def with_columns(self, columns: Sequence[Column]) -> Self:
        """Other values under the same labels."""
        plan = self._remade(self.index, tuple(columns))
        if len(self.columns) == len(plan.columns) > 1:
            _pass_on_block_keys(self.columns, plan.columns)
        plan.depth = max((column.depth for column in columns), default=0)
        return plan

    def with_index(self, index: LazyIndex) -> Self:
        return self._remade(index, self.columns)

    def with_default_index(self) -> Self:
        return self.with_index(PositionIndex(self.rows))

    def with_rows(self, plan: Plan, step: Step = by_take) -> Self:
        """Some of the rows, in any order. `plan` must pass on the columns of `rows.plan`."""
        if type(step) is slice and (step.start or 0) > 0:
            self.rows.slices += 1
        return self.with_index(self.index.after(self.rows.selection(plan), step))

    def filter(self, condition: Expr, step: Step = by_take) -> Self:
        unfiltered = self.rows.plan
        rows = self.rows.selection(unfiltered.filter(condition))
        rows.origin = Origin(self.index, condition, unfiltered, rows.plan)
        return self.with_index(self.index.after_filter(rows, step))

    def limit(self, count: int | None, offset: int = 0) -> Self:
        stop = None if count is None else offset + count
        return self.with_rows(self.rows.plan.limit(count, offset), slice(offset, stop))

    def cached(self) -> Self:
        """The same data, kept by the engine once it is computed. This may resolve every column."""
        sources = [*self.columns, *self.index.parts]
        if (narrow := narrow_cache(self.rows.plan, len(sources))) is not None:
            return self.with_index(self.index.moved(self.rows.selection(narrow), self.index.parts))
        values = [column.expr for column in sources]
        plan = self.rows.plan.project(values, [*self.names(), *["index"] * len(self.index.parts)])
        plan = plan.cache()
        moved = [old.with_expr(new) for old, new in zip(sources, plan.columns, strict=True)]
        _pass_on_block_keys(sources, moved)
        count = len(self.columns)
        return self._remade(
            self.index.moved(self.rows.selection(plan), moved[count:]), tuple(moved[:count])
        )

    @abc.abstractmethod
    def names(self) -> list[str]:
        """A name for each column, for `explain`."""

    def _compute(self) -> tuple[list[tuple[internals.Block, int]], Any]:
        slots, arrays = compute_slots(self.rows, self.columns, self.index.pending())
        return [(stored.block, slot) for stored, slot in slots], self.index.finish(arrays)


class SeriesPlan(ObjectPlan):
    __slots__ = ("name",)

    def __init__(self, index: LazyIndex, column: Column, name: Hashable = None) -> None:
        self.index, self.columns, self.name = index, (column,), name
        self.depth = column.depth

    @staticmethod
    def in_memory(series: Any) -> "SeriesPlan":
        """Read a computed Series in place."""
        index = _index_in_memory(series)
        ((block, _),) = internals.blocks_of(series)
        column = Column.in_memory(Stored.share(block), 0, index.rows, series.name)
        return SeriesPlan(index, column, series.name)

    @property
    def column(self) -> Column:
        return self.columns[0]

    def with_column(self, column: Column) -> "SeriesPlan":
        return SeriesPlan(self.index, column, self.name)

    def renamed(self, name: Hashable) -> "SeriesPlan":
        return SeriesPlan(self.index, self.column, name)

    def names(self) -> list[str]:
        return ["values" if self.name is None else str(self.name)]

    def to_manager(self) -> Manager:
        ((block, slot),), index = self._compute()
        return internals.series_manager(block, slot, index)

    def _remade(self, index: LazyIndex, columns: tuple[Column, ...]) -> Self:
        (column,) = columns
        return type(self)(index, column, self.name)


class FramePlan(ObjectPlan):
    __slots__ = ("labels",)

    def __init__(self, index: LazyIndex, columns: Sequence[Column], labels: Labels) -> None:
        self.index, self.columns, self.labels = index, tuple(columns), labels
        self.depth = 0

    @staticmethod
    def in_memory(frame: Any) -> "FramePlan":
        """Read a computed frame in place."""
        index = _index_in_memory(frame)
        labels = Labels.of(frame.columns)
        names = labels.tolist()
        columns: dict[int, Column] = {}
        for block, positions in internals.blocks_of(frame):
            stored, key = Stored.share(block), key_of(block)
            for slot, position in enumerate(positions):
                columns[position] = Column.in_memory(stored, slot, index.rows, names[position])
                columns[position].block_key = key
        return FramePlan(index, [columns[position] for position in range(len(names))], labels)

    def find_unique_column(self, label: object) -> Column | None:
        position = self.labels.find(label)
        return None if position is None else self.columns[position]

    def series(self, position: int) -> SeriesPlan:
        return SeriesPlan(self.index, self.columns[position], self.labels[position])

    def select(self, positions: Sequence[int]) -> "FramePlan":
        columns = [self.columns[position] for position in positions]
        return FramePlan(self.index, columns, self.labels.take(positions))

    def without(self, positions: Container[int | None]) -> "FramePlan":
        return self.select([n for n in range(len(self.columns)) if n not in positions])

    def with_labels(self, labels: Labels) -> "FramePlan":
        return FramePlan(self.index, self.columns, labels)

    def replace(self, position: int, column: Column) -> "FramePlan":
        columns = list(self.columns)
        columns[position] = column
        return FramePlan(self.index, columns, self.labels)

    def insert(self, position: int, label: Hashable, column: Column) -> "FramePlan":
        later = (column, *self.columns[position:])
        columns = self.columns[:position] + later
        return FramePlan(self.index, columns, self.labels.insert(position, label))

    def names(self) -> list[str]:
        return [str(label) for label in self.labels.tolist()]

    def to_manager(self) -> Manager:
        blocks, index = self._compute()
        for (block, _), column in zip(blocks, self.columns, strict=True):
            remember_key(block, column.block_key)
        return internals.frame_manager(blocks, self.labels.index.view(), index)

    def _remade(self, index: LazyIndex, columns: tuple[Column, ...]) -> Self:
        return type(self)(index, columns, self.labels)


def narrow_cache(plan: Plan, width: int) -> Plan | None:
    """A cache of the plan's own columns, if they are far fewer than the `width` made of them.

    So it is for data in memory, whose columns are look-ups by one row number.
    """
    own = len(plan.columns)
    # Two are a row number and a position. A third may be a window that this frame never uses.
    return plan.cache(whole=own <= 2) if own + 2 < width else None


def _pass_on_block_keys(old: Sequence[Column], new: Sequence[Column]) -> None:
    for source, column in zip(old, new, strict=True):
        column.block_key = column.block_key or source.block_key


def _index_in_memory(obj: Any) -> PositionIndex:
    index = obj.index
    return PositionIndex(Rows.in_memory(len(index)), index.view())
