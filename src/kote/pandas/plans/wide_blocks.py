"""Many columns of one NumPy dtype as one block, so that each need not pay for one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kote import capacity
from kote.pandas import internals
from kote.pandas.internals import Values
from kote.pandas.plans.column import Column
from kote.pandas.plans.rows import ADVICE, Rows
from kote.pandas.plans.stored import Slot, Stored

# Past either, the engine's threads are faster than one call of NumPy, and can be stopped.
_MOST_ROWS = 1 << 17
_MOST_CELLS = 1 << 26
# Up to one in so many of a block's columns may be handled for nothing.
_WASTED_SHARE = 8


def is_wide(count: int) -> bool:
    """Whether a frame would join so many columns anyway."""
    return count > internals.MAX_LOOSE_BLOCKS


def is_stackable(values: Values) -> bool:
    return type(values) is np.ndarray and values.dtype.kind in "biuf"


def stacked(arrays: list[Values]) -> list[Slot]:
    """This empties the list as it goes, so that the values are never held twice."""
    block = np.empty((len(arrays), len(arrays[0])), arrays[0].dtype)
    while arrays:
        values = arrays.pop()
        block[len(arrays)] = values
    stored = Stored.own(block)
    return [(stored, slot) for slot in range(len(block))]


def among(columns: Sequence[Column], rows: Rows) -> dict[tuple[Stored, Rows], dict[Column, int]]:
    """The blocks that are best handled whole on `rows`: their own rows, columns and slots."""
    if not is_wide(len(columns)) or (length := rows.guess_length()) > _MOST_ROWS:
        return {}
    found: dict[tuple[Stored, Rows], dict[Column, int]] = defaultdict(dict)
    for column in columns:
        if (home := column.home) is not None:
            found[home[0], home[2]][column] = home[1]
    return {
        key: members
        for key, members in found.items()
        if is_stackable(key[0].block.values) and _is_worth_it(members.values(), length)
    }


def _is_worth_it(slots: Collection[int], length: int) -> bool:
    span = max(slots) - min(slots) + 1
    is_dense = span - len(slots) <= span // _WASTED_SHARE
    return is_wide(len(slots)) and is_dense and length * span <= _MOST_CELLS


def taken(stored: Stored, slots: Collection[int], positions: NDArray[np.int64]) -> list[Slot]:
    def take(span: NDArray[Any]) -> Values:
        _require_room(len(span), len(positions), span.dtype)
        return internals.take_rows(span, positions)

    return _changed(stored, slots, take)


def as_dtype(stored: Stored, slots: Collection[int], dtype: np.dtype[Any]) -> list[Slot]:
    def convert(span: NDArray[Any]) -> Values:
        _require_room(len(span), span.shape[1], dtype)
        return span.astype(dtype)

    return _changed(stored, slots, convert)


def _changed(
    stored: Stored, slots: Collection[int], change: Callable[[NDArray[Any]], Values]
) -> list[Slot]:
    first = min(slots)
    result = Stored.own(change(stored.block.values[first : max(slots) + 1]))
    return [(result, slot - first) for slot in slots]


def _require_room(width: int, length: int, dtype: np.dtype[Any]) -> None:
    if width * length >= capacity.FEW_VALUES:
        capacity.require_room(width * length * dtype.itemsize, ADVICE, length)
