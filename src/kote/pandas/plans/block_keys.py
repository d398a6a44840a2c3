"""Which columns pandas would hold in one block, although each has memory of its own.

That shows in a frame's `//` and `%`, where a zero or NaT divisor turns a whole block into floats,
and in how a frame is aligned when it is assigned through `loc`. Columns of one dtype that have the
same key belong together.
"""

import weakref
from typing import Any

import numpy as np

from kote.pandas import internals
from kote.pandas.internals import Block

_keys: dict[int, object] = {}
"""By the `id` of the array that owns a computed column's memory."""


def remember_key(block: Block, key: object) -> None:
    if key is not None and block.ndim == 1 and (owner := _owner(block)) is not None:
        if id(owner) not in _keys:
            weakref.finalize(owner, _keys.pop, id(owner), None)
        _keys[id(owner)] = key


def key_of(block: Block) -> object:
    """The key for the columns of a frame's block."""
    return _keys.get(id(_owner(block))) or object()


def join_blocks(frame: Any) -> None:
    """Compute a frame, and move its columns to the blocks that pandas would have."""
    internals.join_blocks(frame, lambda block: (key_of(block), block.dtype))


def join_only_block(frame: Any) -> None:
    """The same, if pandas would have just one block."""
    if len({(key_of(block), block.dtype) for block, _ in internals.blocks_of(frame)}) == 1:
        join_blocks(frame)


def _owner(block: Block) -> Any:
    if not isinstance(block.dtype, np.dtype) or block.dtype.kind not in "iufm":
        return None
    (values,) = internals.buffers_of(block.values)
    while isinstance(values.base, np.ndarray):
        values = values.base
    return values
