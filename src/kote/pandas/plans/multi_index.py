"""The MultiIndex of a result with several keys, whose levels are computed only if needed."""

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas
from numpy.typing import NDArray

from kote._engine import Function, cast, lookup
from kote.pandas import internals
from kote.pandas.internals import Values
from kote.pandas.plans.column import Column
from kote.pandas.plans.decline import Decline
from kote.pandas.plans.dtypes import Storage, engine_array, engine_type, storage_of
from kote.pandas.plans.index import KeyIndex, LazyIndex, Step, by_rank
from kote.pandas.plans.rows import Rows, run_plan
from kote.pandas.plans.unused_levels import without_unused_levels

# Levels are put off for at most so many labels, taken from the groups of at least so many rows.
_FEW_LABELS = 4096
_MANY_ROWS = 100_000


@dataclass(frozen=True)
class Level:
    """A level's values, used or not. `find` makes an Index of them."""

    find: Callable[[], Any]
    is_surely_sorted: bool = False
    may_hold_missing: bool = False
    """Otherwise a missing label has the code -1."""
    may_be_regular: bool = False
    """Whether it may be a range or have a `freq`."""

    @functools.cached_property
    def values(self) -> Any:
        return self.find()


@dataclass(frozen=True, slots=True)
class Layers:
    """Says that each row of `base` is repeated for each of `labels`, which are the last level.

    `base` has at least one row.
    """

    base: LazyIndex
    labels: Any
    columns: Mapping[Column, Sequence[Column]]
    """For some columns, their values on `base` for each label."""


class MultiKeyIndex(KeyIndex):
    """Keys that are columns of the plan. `origin` are the rows whose values make up the levels."""

    layers: Layers | None = None
    _is_limited = False

    def __init__(
        self,
        rows: Rows,
        keys: Sequence[Column],
        names: Sequence[Hashable],
        level_values: Sequence[Level],
        origin: Rows | None = None,
    ) -> None:
        super().__init__(rows, keys, names)
        self.level_values = tuple(level_values)
        self._origin = origin

    def has_levels(self) -> bool:
        return True

    def is_only_values(self) -> bool:
        return False

    def may_hold_text(self) -> bool:
        return True

    def after(self, rows: Rows, step: Step) -> Self:
        index = super().after(rows, step)
        index._is_limited = self._is_limited or step is by_rank or isinstance(step, slice)
        return index

    def with_levels(self, numbers: Sequence[int]) -> LazyIndex:
        """Only these levels, in this order. One alone makes a flat index."""
        keys, names = [self.parts[n] for n in numbers], [self.names[n] for n in numbers]
        if len(numbers) == 1:
            if self.level_values[numbers[0]].may_be_regular:
                raise Decline("the class of the labels depends on which rows there are")
            return KeyIndex(self.rows, keys, names)
        values = [self.level_values[n] for n in numbers]
        index = MultiKeyIndex(self.rows, keys, names, values, self._origin)
        index._is_limited = self._is_limited
        return index

    def with_level_values(self, level_values: Sequence[Level]) -> Self:
        """The same labels, with the values of their levels in another order."""
        index = self._on(self.rows)
        index.level_values = tuple(level_values)
        return index

    def _on(self, rows: Rows) -> Self:
        index = super()._on(rows)
        index.layers = None
        return index

    def _build(self, arrays: Sequence[Values]) -> Any:
        if len(arrays[0]) >= _MANY_ROWS:
            levels = [level.values for level in self.level_values]
            return _multi_index(levels, list(map(_many_codes, levels, arrays)))
        labels = _of_own_values(arrays)
        whole = functools.partial(_with_level_values, labels, self.level_values)
        if self._is_limited and len(labels) <= _FEW_LABELS and self._has_large_origin():
            return without_unused_levels(labels, functools.cache(whole))
        return whole()

    def _build_sample(self, arrays: Sequence[Values]) -> Any:
        return _of_own_values(arrays)

    def _has_large_origin(self) -> bool:
        origin = self._origin
        if origin is None:
            return False
        if origin.known_length is not None:
            return origin.known_length >= _MANY_ROWS
        return run_plan(origin.plan.limit(_MANY_ROWS), ()).rows == _MANY_ROWS


def _of_own_values(arrays: Sequence[Values]) -> Any:
    codes, levels = zip(*(pandas.factorize(a, use_na_sentinel=False) for a in arrays), strict=True)
    return _multi_index([internals.flat_index(level) for level in levels], codes)


def _with_level_values(labels: Any, level_values: Sequence[Level]) -> Any:
    levels = [level.values for level in level_values]
    own = zip(levels, labels.levels, labels.codes, strict=True)
    return _multi_index(levels, [_places(level, used)[codes] for level, used, codes in own])


def _many_codes(level: Any, labels: Values) -> Any:
    """Each label's place in `level`, found by the engine if it holds both as plain values."""
    is_plain = storage_of(labels.dtype) in (Storage.NUMPY, Storage.STRING)
    if not is_plain or level.dtype != labels.dtype or level.hasnans:
        codes, used = pandas.factorize(labels, use_na_sentinel=False)
        return _places(level, internals.flat_index(used))[codes]
    rows = Rows.in_memory(len(labels))
    position = Function.position_among(engine_array(internals.values_of(level))[0])
    places = position.apply([lookup(engine_array(labels)[0], rows.position)])
    # pandas keeps codes in the narrowest type that has room for one more.
    narrowest = engine_type(np.min_scalar_type(-len(level) - 2))
    return run_plan(rows.plan, [cast(places, narrowest)]).take_numpy(0)[0]


def _places(level: Any, used: Any) -> NDArray[np.intp]:
    """Where the distinct values `used` are in `level`."""
    places: NDArray[np.intp] = level.get_indexer(used)
    if used.hasnans:
        places[used.isna()] = level.isna().argmax() if level.hasnans else -1
    return places


def _multi_index(levels: Sequence[Any], codes: Sequence[Any]) -> Any:
    # Checking would turn the code of a missing key into -1, which pandas' group-by does not.
    return pandas.MultiIndex(levels, codes, verify_integrity=False)
