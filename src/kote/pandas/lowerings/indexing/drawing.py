"""The positions that `sample` draws from very many rows, without an array of them all."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK_ROWS = 1 << 20


def start_of_permutation(length: int, count: int, random: Any) -> NDArray[np.int64]:
    """`random.permutation(length)[:count]`, for a `RandomState`, which ends in the same state.

    The shuffle swaps each place, from the last down, with one at or before it. So a place is
    followed back through the swaps, from the first up: it moves whenever a later one picks it.
    """
    step = max(_BLOCK_ROWS, count)
    blocks = [(max(stop - step, count), stop) for stop in range(length, count, -step)]
    states = []
    for start, stop in blocks:
        states.append(random.get_state(legacy=False))
        _picks(random, start, stop)
    places: NDArray[np.int64] = random.permutation(count)
    final_state = random.get_state(legacy=False)
    for (start, stop), state in zip(blocks[::-1], states[::-1], strict=True):
        random.set_state(state)
        _follow(places, _picks(random, start, stop), start)
    random.set_state(final_state)
    return places


def _picks(random: Any, start: int, stop: int) -> NDArray[np.int64]:
    """What each place of the block is swapped with."""
    picks: NDArray[np.int64] = random.randint(0, np.arange(stop, start, -1), dtype=np.int64)[::-1]
    return picks


def _follow(places: NDArray[np.int64], picks: NDArray[np.int64], start: int) -> None:
    own = np.arange(start, start + len(picks))
    may_move = (picks != own) & ((picks >= start) | _may_be_among(picks, places))
    picked, first = np.unique(picks[may_move], return_index=True)
    pickers = own[may_move][first]
    moving = np.arange(len(places) if len(picked) else 0)
    while len(moving):
        at = np.minimum(np.searchsorted(picked, places[moving]), len(picked) - 1)
        is_picked = picked[at] == places[moving]
        moving = moving[is_picked]
        places[moving] = pickers[at[is_picked]]


def _may_be_among(values: NDArray[np.int64], candidates: NDArray[np.int64]) -> NDArray[np.bool_]:
    """By their last bits, which is far quicker than a search."""
    is_taken = np.zeros(1 << (16 * len(candidates)).bit_length(), bool)
    is_taken[candidates & (len(is_taken) - 1)] = True
    return is_taken.take(values & (len(is_taken) - 1))
