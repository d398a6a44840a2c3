"""pandas memory that plans read, kept as it was when they were recorded.

A copy-on-write reference is enough against pandas' own writes. Three other ways remain, and each
ends in a private copy: memory that someone else already holds (as after `copy=False`), a writable
array that is handed out later, and a plain pandas object, whose hand-outs cannot be seen.
"""

import sys
import threading
import weakref
from collections import Counter
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from kote import _engine
from kote.pandas import internals
from kote.pandas.internals import Block, Values
from kote.pandas.plans.dtypes import engine_array

# Packages whose buffers nobody writes to once NumPy has them.
_SEALED_BUFFERS = ("kote", "nanobind", "pyarrow")
_BYTES_UNBOXED = 32


class Stored:
    """One of pandas' blocks: a column, or several of one dtype, each in a slot."""

    __slots__ = ("__weakref__", "_unboxed", "block", "views")

    def __init__(self, block: Block) -> None:
        self.block = block
        self.views: list[NDArray[Any]] = []
        self._unboxed: dict[int, _engine.Array | None] = {}
        _by_block[id(block)] = self

    @staticmethod
    def share(block: Block) -> "Stored":
        """Refer to a block of a live object. `secure_shared` must follow before the call ends."""
        stored = Stored(internals.shared_block(block))
        _unchecked.stored.append(weakref.ref(stored))
        return stored

    @staticmethod
    def own(values: Values) -> "Stored":
        """Take over an array that nobody else will write to."""
        return Stored(internals.block_over(values))

    def values(self, slot: int) -> Values:
        return internals.column_values(self.block, slot)

    def array(self, slot: int, name: str) -> _engine.Array:
        array, views = engine_array(self.values(slot), name, owner=self)
        self.views += views
        return array

    def unboxed(self, slot: int) -> _engine.Array | None:
        """A copy of objects that are all strings or all dates, as `plans.objects` holds them."""
        if slot not in self._unboxed:
            values, array = self.values(slot), None
            if _engine.Reservation.try_take(len(values) * _BYTES_UNBOXED) is not None:
                array = _engine.unbox_texts(values, len(values))
                array = array or _engine.unbox_dates(values, len(values), pandas.NaT)
            self._unboxed[slot] = array
        return self._unboxed[slot]

    def detach(self) -> None:
        """Move to a private copy, along with every plan that reads this."""
        _engine.detach(self)
        _by_block.pop(id(self.block), None)
        self.block = internals.private_block(self.block)
        self.views = []
        _by_block[id(self.block)] = self


Slot = tuple[Stored, int]


class _Unchecked(threading.local):
    def __init__(self) -> None:
        self.stored: list[weakref.ref[Stored]] = []
        self.plain_objects: list[weakref.ref[Any]] = []


_by_block: weakref.WeakValueDictionary[int, Stored] = weakref.WeakValueDictionary()
_unchecked = _Unchecked()


def distrust(obj: Any) -> None:
    """Have `secure_shared` copy what is read of a plain pandas object that outlives the call."""
    _unchecked.plain_objects.append(weakref.ref(obj))


def secure_shared() -> None:
    """Copy what this thread's call left in a plan, if it can be written behind pandas' back.

    This waits for the end of the call so that one which is answered at once copies nothing.
    """
    plain_objects, pending = _unchecked.plain_objects, _unchecked.stored
    while plain_objects:
        if (obj := plain_objects.pop()()) is not None:
            detach_readers(obj)
    while pending:
        stored = pending.pop()()
        if stored is not None and _is_exposed(stored.block):
            stored.detach()


def detach_readers(obj: Any) -> None:
    """Call before handing out a writable array over the memory of a Series."""
    for block, _ in internals.blocks_of(obj):
        if _is_mutable(block):
            for sharer in internals.sharers_of(block):
                if (stored := _by_block.get(id(sharer))) is not None:
                    stored.detach()


def is_exposed(obj: Any) -> bool:
    """Whether some memory of a computed frame or Series can be written behind pandas' back."""
    return any(_is_exposed(block) for block, _ in internals.blocks_of(obj))


def secured_index(index: Any) -> Any:
    """The Index, or a copy if it lies over an array that the user holds, as after `index=array`."""
    if isinstance(index, pandas.RangeIndex | pandas.MultiIndex):
        return index
    return index.copy(deep=True) if _is_exposed(internals.references_of(index)) else index


def _is_mutable(block: Block) -> bool:
    """An array over Arrow memory is changed by giving it other memory, which no plan sees."""
    return not isinstance(block.values, pandas.arrays.ArrowExtensionArray)


def _is_exposed(block: Block) -> bool:
    """Whether anything but pandas' blocks and our own plans can reach this block's memory.

    Every view refers to the array that owns the memory, so an outsider shows as a reference that
    the known holders do not account for. A mistake in that direction only costs a copy.
    """
    if not _is_mutable(block):
        return False
    holders, expected = _known_holders(block)
    # The three are the dictionary, the loop variable and the argument.
    for key in holders:
        holder = holders[key]
        if sys.getrefcount(holder) > expected[key] + 3 or _has_foreign_buffer(holder):
            return True
    return False


def _known_holders(block: Block) -> tuple[dict[int, Any], Counter[int]]:
    """The arrays on the way from blocks to their memory, and how many known references each has."""
    holders: dict[int, Any] = {}
    expected: Counter[int] = Counter()
    reached: list[Any] = []
    for sharer in internals.sharers_of(block):
        reached.append(internals.values_of_sharer(sharer))
        if (stored := _by_block.get(id(sharer))) is not None:
            reached += [view.base for view in stored.views]
    while reached:
        holder = reached.pop()
        expected[id(holder)] += 1
        if id(holder) not in holders:
            holders[id(holder)] = holder
            if not isinstance(holder, np.ndarray):
                reached += internals.buffers_of(holder)
            elif isinstance(holder.base, np.ndarray):
                reached.append(holder.base)
    return holders, expected


def _has_foreign_buffer(holder: Any) -> bool:
    """Whether the array lies over a memory map, a `bytearray` or the like."""
    base = holder.base if isinstance(holder, np.ndarray) else None
    if base is None or isinstance(base, np.ndarray):
        return False
    owner = type(base.obj if isinstance(base, memoryview) else base)
    return not (
        owner.__name__ in ("PyCapsule", "bytes") or owner.__module__.startswith(_SEALED_BUFFERS)
    )
