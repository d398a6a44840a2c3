"""Values that the engine lacks, and that are too many to hold: they stay in their file."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kote import capacity
from kote.pandas import internals
from kote.pandas.internals import Values
from kote.pandas.plans.rows import ADVICE

_PIECE_BYTES = 32 << 20


class Unread:
    """Takes the place of `Stored` for a carried column. `read` takes positions that rise."""

    def __init__(
        self, read: Callable[[NDArray[np.int64]], Values], length: int, row_bytes: int
    ) -> None:
        self.row_bytes = row_bytes
        """About what a value takes in memory."""
        self._read, self._length = read, length

    def values(self, slot: int) -> Values:
        return self._read_in_pieces(np.arange(self._length))

    def unboxed(self, slot: int) -> None:
        return None

    def take(self, positions: NDArray[np.int64], mask: NDArray[np.bool_] | None) -> Values:
        if mask is None and (positions[1:] > positions[:-1]).all():
            return self._read_in_pieces(positions)
        present = np.ones(len(positions), bool) if mask is None else ~mask
        places = np.full(len(positions), -1)
        distinct, places[present] = np.unique(positions[present], return_inverse=True)
        return internals.take_values(self._read_in_pieces(distinct), places, fill=mask is not None)

    def _read_in_pieces(self, positions: NDArray[np.int64]) -> Values:
        step = _PIECE_BYTES // self.row_bytes + 1
        if len(positions) <= step:
            return self._read(positions)
        growth, pieces = capacity.Growth(ADVICE), []
        for start in range(0, len(positions), step):
            growth.require_room_for_more()
            pieces.append(self._read(positions[start : start + step]))
        return internals.joined_values(*pieces)
