"""Blocks, the managers over them, and their copy-on-write references."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray
from pandas._libs.internals import BlockPlacement
from pandas.core.array_algos.take import take_nd
from pandas.core.internals.blocks import ensure_block_shape, maybe_coerce_values, new_block
from pandas.core.internals.managers import BlockManager, SingleBlockManager

from kote.pandas.internals.names import Block, Manager, Values

# Beyond this many blocks pandas is slow, and soon warns of a fragmented frame.
MAX_LOOSE_BLOCKS = 64


def series_manager(block: Block, slot: int, index: Any) -> Manager:
    return SingleBlockManager(column_block(block, slot), index)


def frame_manager(columns: Sequence[tuple[Block, int]], labels: Any, index: Any) -> Manager:
    """A manager over (block, slot) pairs, sharing their memory and references.

    Columns that follow each other in one block stay in one block.
    """
    runs: list[tuple[Block, int, list[int]]] = []
    open_runs: dict[tuple[int, int], list[int]] = {}
    for position, (block, slot) in enumerate(columns):
        positions = open_runs.pop((id(block), slot), None)
        if positions is None:
            runs.append((block, slot, positions := []))
        positions.append(position)
        open_runs[id(block), slot + 1] = positions
    blocks = []
    for block, slot, positions in runs:
        values = block.values
        if values.ndim == 2:
            values = values[slot : slot + len(positions)]
        else:
            values = ensure_block_shape(values.view(), 2)
        placement = BlockPlacement(np.array(positions, np.intp))
        blocks.append(type(block)(values, placement=placement, ndim=2, refs=block.refs))
    manager = BlockManager(tuple(blocks), [labels, index], verify_integrity=False)
    if sum(not block.is_extension for block in blocks) > MAX_LOOSE_BLOCKS:
        manager._consolidate_inplace()
    return manager


def set_axes(manager: Manager, index: Any, labels: Any) -> None:
    """Install index objects that the user already holds. `None` keeps an axis."""
    if index is not None:
        manager.axes[-1] = index
    if labels is not None:
        manager.axes[0] = labels


def blocks_of(obj: Any) -> Iterator[tuple[Block, Sequence[int]]]:
    """Each block of a computed frame or Series, with the positions of its columns."""
    manager = obj._mgr
    for block in manager.blocks:
        yield block, block.mgr_locs.as_array.tolist() if manager.ndim == 2 else (0,)


def join_blocks(frame: Any, key: Callable[[Block], Hashable]) -> None:
    """Copy a frame's NumPy blocks that have equal keys into one."""
    groups: dict[Hashable, list[Block]] = {}
    for block in frame._mgr.blocks:
        groups.setdefault(key(block), []).append(block)
    if len(groups) < len(frame._mgr.blocks):
        blocks = tuple(_joined(group) if len(group) > 1 else group[0] for group in groups.values())
        frame._mgr = BlockManager(blocks, frame._mgr.axes, verify_integrity=False)


def _joined(blocks: Sequence[Block]) -> Block:
    positions = np.concatenate([block.mgr_locs.as_array for block in blocks])
    values = maybe_coerce_values(np.vstack([block.values for block in blocks]))
    return new_block(values, BlockPlacement(positions), ndim=2)


def block_over(values: Values) -> Block:
    placement = BlockPlacement(slice(0, len(values)))
    return new_block(maybe_coerce_values(values), placement, ndim=values.ndim)


def take_rows(values: NDArray[Any], positions: NDArray[np.int64]) -> Values:
    """From a block's two dimensions, in either order of memory, which NumPy would copy first."""
    return take_nd(values, positions, axis=1, allow_fill=False)


def shared_block(block: Block) -> Block:
    """A copy-on-write reference: while it lives, pandas copies before it writes."""
    return block.copy(deep=False)


def private_block(block: Block) -> Block:
    return block.copy(deep=True)


def column_values(block: Block, slot: int) -> Values:
    return block.values if block.values.ndim == 1 else block.values[slot]


def column_block(block: Block, slot: int) -> Block:
    """One column of a block, as a copy-on-write reference."""
    values = column_values(block, slot).view()
    return type(block)(values, BlockPlacement(slice(0, len(values))), ndim=1, refs=block.refs)


def sharers_of(block: Block) -> list[Any]:
    """The blocks and indexes that pandas knows to share this block's memory, and the block."""
    # This also clears out the dead references, of which there can be hundreds.
    block.refs.has_reference()
    return [sharer for ref in block.refs.referenced_blocks if (sharer := ref()) is not None]


def share_array(series: Any, frame: Any) -> None:
    """Compute `frame`, and let a write through the array of `series`, its column, reach it.

    Views of NumPy memory do that anyway. An array over Arrow memory replaces its contents instead.
    """
    own, blocks = series._mgr.blocks[0], frame._mgr.blocks
    if isinstance(own.values, pandas.arrays.ArrowExtensionArray):
        for block in blocks:
            if block.refs is own.refs and len(block.values) == len(own.values):
                block.values = own.values


def references_of(index: Any) -> Any:
    """What stands for a flat Index where a block's references and `values` are wanted."""
    return _IndexAsBlock(index)


class _IndexAsBlock:
    def __init__(self, index: Any) -> None:
        self._index, self.refs = index, index._references

    @property
    def values(self) -> Values:
        return self._index._data


def values_of_sharer(sharer: Any) -> Values:
    return sharer._data if isinstance(sharer, pandas.Index) else sharer.values


def shares_values(series: Any, other: Any) -> bool:
    """Whether pandas knows two computed Series to be views of one block."""
    return bool(series._mgr.references_same_values(other._mgr, 0))
