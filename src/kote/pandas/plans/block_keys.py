"""Which integers and timedeltas pandas would hold in one block, although each has its own memory.

That shows in a frame's `//` and `%`, where a zero or NaT divisor turns a whole block into floats.
Columns of one dtype that have the same key belong together.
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
    """Compute a frame, and move such columns to the blocks that pandas would have."""
    internals.join_blocks(frame, lambda block: (key_of(block), block.dtype))


def _owner(block: Block) -> Any:
    if not isinstance(block.dtype, np.dtype) or block.dtype.kind not in "ium":
        return None
    (values,) = internals.buffers_of(block.values)
    while isinstance(values.base, np.ndarray):
        values = values.base
    return values
