"""Row labels that are computed only when someone looks at them."""

import abc
import copy
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Self, TypeAlias

import numpy as np
import pandas
from numpy.typing import NDArray

from kote import _engine, capacity
from kote.pandas import internals
from kote.pandas.internals import Values
from kote.pandas.plans.column import Column, compute
from kote.pandas.plans.decline import Decline
from kote.pandas.plans.dtypes import INT64, Storage, engine_array, storage_of
from kote.pandas.plans.rows import Rows, run_plan
from kote.pandas.plans.spacing import as_range, is_regular
from kote.pandas.plans.stored import Stored, secured_index

Step: TypeAlias = slice | Callable[[Any, NDArray[np.int64]], Any]
"""How pandas takes the new rows' labels: a slice, or a function of an index and positions.

The ways differ only in whether a RangeIndex stays one and in what becomes of a `freq`.
"""

_INT64 = np.dtype(np.int64)
_UNBOUNDED = pandas.RangeIndex(2**62)
# So many leading rows nearly always show that a filter or a sort broke the even spacing.
_GLANCE_ROWS = 256
_FEW_ROWS = 16 * _GLANCE_ROWS
_BYTES_TO_REPLAY = 64


def by_take(index: Any, positions: NDArray[np.int64]) -> Any:
    """As a frame's masks and sorts do."""
    unchanged = len(positions) == len(index) and (positions == np.arange(len(index))).all()
    return index if unchanged else index.take(positions)


def by_subscript(index: Any, positions: NDArray[np.int64]) -> Any:
    """As `index[positions]`."""
    return index[positions]


def by_rank(index: Any, positions: NDArray[np.int64]) -> Any:
    """As `nlargest` does."""
    return index.take(positions)


def by_mask(index: Any, positions: NDArray[np.int64]) -> Any:
    """As the mask of a Series does."""
    if 0 < len(positions) == len(index):
        return index
    mask = np.zeros(len(index), bool)
    mask[positions] = True
    return index[mask]


_RANGE_KEEPING = (by_take, by_subscript, by_rank, by_mask)


class LazyIndex(abc.ABC):
    """The labels of one `Rows`. `parts` are the columns from which pandas' Index is built."""

    rows: Rows
    names: tuple[Hashable, ...]
    parts: tuple[Column, ...]
    _built: Any = None
    _filters_in_a_row = 0
    _may_repeat_rows = False

    @abc.abstractmethod
    def levels(self) -> Sequence[Column]:
        """The labels as columns, one a level."""

    @abc.abstractmethod
    def _build(self, arrays: Sequence[Values]) -> Any: ...

    @abc.abstractmethod
    def may_hold_text(self) -> bool:
        """Whether a label could be the name of an attribute."""

    def has_levels(self) -> bool:
        """Whether this is a MultiIndex."""
        return len(self.names) > 1

    def is_only_values(self) -> bool:
        """Whether this is surely a flat Index that is not a range and has no `freq`."""
        return False

    def if_range(self) -> Any:
        """The labels if they are a RangeIndex, and otherwise None."""
        labels = self.get()
        return labels if isinstance(labels, pandas.RangeIndex) else None

    def is_unique(self) -> bool:
        return bool(self.get().is_unique)

    def pending(self) -> Sequence[Column]:
        """The columns that `finish` needs: none if the labels are known."""
        return self.parts if self._built is None else ()

    def is_known(self) -> bool:
        """Whether `get` runs nothing."""
        return self._built is not None

    def finish(self, arrays: Sequence[Values]) -> Any:
        """A new view of the Index, given the values of `pending`."""
        if self._built is None:
            self._built = self._build(arrays)
        return self._named(self._built.view())

    def sample(self, positions: NDArray[np.int64], arrays: Sequence[Values]) -> Any:
        """The labels at `positions`, given the values of `pending` there. Good only to show."""
        return self._named(self._build_sample(arrays) if arrays else self.get().take(positions))

    def _build_sample(self, arrays: Sequence[Values]) -> Any:
        return self._build(arrays)

    def _named(self, index: Any) -> Any:
        if any(old is not new for old, new in zip(index.names, self.names, strict=True)):
            index.names = self.names
        return index

    def get(self) -> Any:
        pending = self.pending()
        return self.finish(compute(self.rows, pending) if pending else ())

    def at(self, position: int) -> Any:
        """An Index of the one label there."""
        rows = Rows(self.rows.plan.limit(1, position))
        return self.after(rows, slice(position, position + 1)).get()

    def renamed(self, names: Sequence[Hashable]) -> Self:
        index = copy.copy(self)
        index.names = tuple(names)
        return index

    def following(self, handed_out: Any) -> "LazyIndex":
        """This index, with whatever the user has changed on a view that `get` returned."""
        if getattr(handed_out, "freq", None) != getattr(self._built, "freq", None):
            return PositionIndex(self.rows, handed_out.view())
        names = handed_out.names
        unchanged = all(old is new for old, new in zip(self.names, names, strict=True))
        return self if unchanged else self.renamed(names)

    def moved(self, rows: Rows, parts: Sequence[Column]) -> Self:
        """The same labels in the same order, on rows that hold `parts` in other expressions."""
        index = self._on(rows)
        index.parts, index._built = tuple(parts), self._built
        return index

    def after(self, rows: Rows, step: Step) -> Self:
        """The labels of `rows`, which are some of this index's rows in any order."""
        index = self._on(rows)
        if self._built is not None and isinstance(step, slice):
            index._built = self._built[step]
        return index

    def after_join(self, rows: Rows, step: Step = by_take) -> Self:
        """The same for rows that may also repeat. Not for a `KeyIndex` with its own `build`."""
        index = self.after(rows, step)
        index._may_repeat_rows = True
        return index

    def after_filter(self, rows: Rows, step: Step) -> Self:
        """The same for rows that are still in their order."""
        index = self.after(rows, step)
        index._filters_in_a_row = self._filters_in_a_row + 1
        return index

    def is_surely(self, other: "LazyIndex") -> bool:
        """Whether the labels are equal, as far as can be told without looking at them."""
        if self.rows is other.rows and self.parts is other.parts:
            return True
        mine, theirs = self._built, other._built
        if mine is None or theirs is None:
            return False
        both_ranges = type(mine) is type(theirs) is pandas.RangeIndex
        return bool(mine.is_(theirs) or (both_ranges and mine.equals(theirs)))

    def _on(self, rows: Rows) -> Self:
        index = object.__new__(type(self))
        index.__dict__.update(self.__dict__, rows=rows, _built=None, _filters_in_a_row=0)
        return index


class KeyIndex(LazyIndex):
    """Labels that are columns of the plan, such as the keys of a group-by.

    `build` makes the Index from their arrays, for any subset of the rows in any order. By default
    it makes a flat Index of the one key.
    """

    def __init__(
        self,
        rows: Rows,
        keys: Sequence[Column],
        names: Sequence[Hashable],
        build: Callable[[Sequence[Values]], Any] | None = None,
    ) -> None:
        self.rows, self.parts, self.names = rows, tuple(keys), tuple(names)
        self._builder = build

    def levels(self) -> Sequence[Column]:
        return self.parts

    def is_only_values(self) -> bool:
        return self._builder is None

    def may_hold_text(self) -> bool:
        return len(self.parts) > 1 or self.parts[0].dtype.kind in "OU"

    def _build(self, arrays: Sequence[Values]) -> Any:
        if self._builder is not None:
            return self._builder(arrays)
        (values,) = arrays
        return internals.flat_index(values)


class PositionIndex(LazyIndex):
    """Labels taken by position from an Index in memory, or from the default 0, 1, 2 and so on.

    A RangeIndex, or a `freq`, survives a step only if the labels are evenly spaced, and once lost
    it does not come back. So where the final labels are evenly spaced, the earlier steps matter.
    """

    _previous: "tuple[PositionIndex, Step] | None" = None

    def __init__(self, rows: Rows, source: Any = None) -> None:
        """`source` has a label for each of `rows`, and must not be renamed afterwards."""
        self.rows = rows
        self.parts = (Column(rows.position, _INT64),)
        self.names = (None,) if source is None else tuple(source.names)
        self._source = _UNBOUNDED if source is None else source
        self._built = source

    def pending(self) -> Sequence[Column]:
        return () if self._counts_from_zero() else super().pending()

    def is_known(self) -> bool:
        counted = self._counts_from_zero() and self.rows.known_length is not None
        return counted or super().is_known()

    def after(self, rows: Rows, step: Step) -> Self:
        if isinstance(step, slice) and self._built is None and self.is_known():
            self.finish(())
        index = super().after(rows, step)
        if is_regular(self._source):
            index._previous = self, step
        elif not isinstance(step, slice):
            index._source = secured_index(self._source)
        return index

    def is_surely(self, other: LazyIndex) -> bool:
        if self is other:
            return True
        for index in (self, other):
            if index._built is None and index.is_known():
                index.finish(())
        counting = (isinstance(i, PositionIndex) and i._counts_from_zero() for i in (self, other))
        return (self.rows is other.rows and all(counting)) or super().is_surely(other)

    def levels(self) -> Sequence[Column]:
        source, position = self._source, self.parts[0].expr
        if isinstance(source, pandas.RangeIndex):
            if source.step != 1:
                position = _engine.call("mul", position, _engine.literal(source.step, INT64))
            if source.start != 0:
                position = _engine.call("add", position, _engine.literal(source.start, INT64))
            return [Column(position, _INT64)]
        # A level whose name is an integer would be taken for the level of that number.
        source = secured_index(source).set_names([None] * source.nlevels)
        levels = (source.get_level_values(level) for level in range(source.nlevels))
        return [_looked_up(level, position) for level in levels]

    def may_hold_text(self) -> bool:
        return self._source.dtype.kind in "OU"

    def has_levels(self) -> bool:
        return isinstance(self._source, pandas.MultiIndex)

    def is_only_values(self) -> bool:
        return not (self.has_levels() or is_regular(self._source))

    def is_unique(self) -> bool:
        return (not self._may_repeat_rows and bool(self._source.is_unique)) or super().is_unique()

    def if_range(self) -> Any:
        """Many labels are only streamed. They are a range if they were one after every step."""
        is_few = not capacity.strains_budget(self.rows.guess_length() * _BYTES_TO_REPLAY)
        if is_few or not self.pending() or not isinstance(self._source, pandas.RangeIndex):
            return super().if_range()
        label = self.levels()[0].expr
        own = as_range(self.rows.plan, label)
        if own is None:
            return None
        index = self
        while index._built is None and index._previous is not None:
            earlier, step = index._previous
            if len(own) < _FEW_ROWS or not (isinstance(step, slice) or step in _RANGE_KEEPING):
                return super().if_range()
            if index is not self and as_range(index.rows.plan, index.levels()[0].expr) is None:
                return None
            index = earlier
        if index._built is not None and not isinstance(index._built, pandas.RangeIndex):
            return None
        return pandas.RangeIndex(own, name=self.names[0])

    def with_levels(self, numbers: Sequence[int]) -> "PositionIndex":
        """Only these levels of a MultiIndex, in this order. One alone makes a flat index."""
        source = self._source
        levels, codes = [source.levels[n] for n in numbers], [source.codes[n] for n in numbers]
        index = self._on(self.rows)
        index.names = tuple(self.names[n] for n in numbers)
        # Indexes with the very same parts are taken to be equal.
        index.parts = (self.parts[0],)
        if len(numbers) > 1:
            index._source = pandas.MultiIndex(levels, codes, verify_integrity=False)
            return index
        if (codes[0] < 0).any() or is_regular(levels[0]):
            raise Decline("the class of the labels depends on which rows there are")
        index._source = levels[0].take(codes[0])
        return index

    def codes(self, number: int) -> tuple[Any, _engine.Expr]:
        """The values of one level of a MultiIndex, and each row's place in them, or -1."""
        source = self._source
        array, _ = engine_array(source.codes[number], "index", owner=source)
        return source.levels[number], _engine.lookup(array, self.parts[0].expr)

    def _build_sample(self, arrays: Sequence[Values]) -> Any:
        return self._source.take(arrays[0])

    def _counts_from_zero(self) -> bool:
        return self._source is _UNBOUNDED and self._previous is None

    def _build(self, arrays: Sequence[Values]) -> Any:
        if self._counts_from_zero():
            return pandas.RangeIndex(self.rows.length())
        (positions,) = arrays
        if self._previous is None:
            return self._source.take(positions)
        if _is_evenly_spaced(positions):
            return self._replay(positions)
        return self._irregular(positions)

    def _irregular(self, positions: NDArray[np.int64]) -> Any:
        source = self._source
        if not isinstance(source, pandas.RangeIndex):
            return type(source)(source.take(positions), freq=None)
        if (source.start, source.step) != (0, 1):
            positions = positions * source.step + source.start
        return internals.flat_index(positions)

    def _replay(self, positions: NDArray[np.int64]) -> Any:
        """Take pandas' own steps, from the last known labels, for as long as they stay regular."""
        steps: list[tuple[PositionIndex, Step]] = []
        earliest = self
        while earliest._built is None and earliest._previous is not None:
            steps.append((earliest, earliest._previous[1]))
            earliest = earliest._previous[0]
        labels = earliest.get()
        while steps:
            if not is_regular(labels):
                return self._irregular(positions)
            if len(steps) <= self._filters_in_a_row and 0 < len(positions) == len(labels):
                break  # Only filters remain, and they dropped nothing.
            index, step = steps.pop()
            if isinstance(step, slice):
                labels = labels[step]
            else:
                taken = positions if index is self else index._positions_if_even(len(labels))
                if taken is None:
                    return self._irregular(positions)
                labels = step(labels, labels.get_indexer(self._irregular(taken)))
            index._built = labels
        return labels

    def _positions_if_even(self, most: int) -> NDArray[np.int64] | None:
        whole = self.rows.plan
        for plan in (whole,) if most < _FEW_ROWS else (whole.limit(_GLANCE_ROWS), whole):
            positions = run_plan(plan, [self.parts[0].expr]).take_numpy(0)[0]
            if not _is_evenly_spaced(positions):
                return None
            if len(positions) < _GLANCE_ROWS:
                break
        return positions


def _is_evenly_spaced(positions: NDArray[np.int64]) -> bool:
    if len(positions) < 3:
        return True
    gap = positions[1] - positions[0]
    if positions[-1] - positions[0] != gap * (len(positions) - 1):
        return False
    return bool((np.diff(positions) == gap).all())


def _looked_up(labels: Any, position: _engine.Expr) -> Column:
    values = internals.values_of(labels)
    if storage_of(values.dtype) is Storage.CARRIED:
        return Column(position, values.dtype, (Stored.own(values.copy()), 0))
    # While an Index lives, pandas does not write to the memory that it shares.
    array, _ = engine_array(values, "index", owner=labels)
    return Column(_engine.lookup(array, position), values.dtype)
