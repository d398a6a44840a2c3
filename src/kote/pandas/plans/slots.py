"""Computing columns into pandas' blocks, and remembering where they are."""

import weakref
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from kote import _engine
from kote._engine import Reservation
from kote.pandas import internals
from kote.pandas.internals import Values
from kote.pandas.plans import wide_blocks
from kote.pandas.plans.column import Column, compute
from kote.pandas.plans.dtypes import INT64, Dtype
from kote.pandas.plans.rows import Rows
from kote.pandas.plans.stored import Slot, Stored

_PLACE = np.dtype(np.int64)


def compute_slots(
    rows: Rows, columns: Sequence[Column], extra: Sequence[Column] = (), *, remember: bool = True
) -> tuple[list[Slot], list[Values]]:
    """Where `columns` are stored, and arrays for `extra`, from at most one run.

    What is in memory already is shared. What is computed is remembered for as long as both the
    column and the rows are in use, if the budget has room.
    """
    slots = {column: column.at_hand(rows) for column in columns}
    missing = [column for column, slot in slots.items() if slot is None]
    method = _compute_wide if wide_blocks.is_wide(len(missing)) else _compute_each
    computed, arrays = method(rows, missing, extra) if missing or extra else ({}, [])
    slots.update(computed)
    if remember:
        _remember(rows, computed)
    return [slot for column in columns if (slot := slots[column]) is not None], arrays


def _compute_each(
    rows: Rows, columns: Sequence[Column], extra: Sequence[Column]
) -> tuple[dict[Column, Slot], list[Values]]:
    arrays = compute(rows, [*columns, *extra])
    pairs = zip(columns, arrays, strict=False)
    return {column: (Stored.own(values), 0) for column, values in pairs}, arrays[len(columns) :]


def _compute_wide(
    rows: Rows, columns: Sequence[Column], extra: Sequence[Column]
) -> tuple[dict[Column, Slot], list[Values]]:
    """Of a block in memory the engine finds only the rows, unless a join leaves gaps in them."""
    blocks = wide_blocks.among(columns, rows)
    in_blocks = {column for members in blocks.values() for column in members}
    others = [column for column in columns if column not in in_blocks]
    gap = _engine.literal(-1, INT64)
    places = [Column(_engine.call("coalesce", home.position, gap), _PLACE) for _, home in blocks]
    arrays = compute(rows, [*others, *extra, *places])
    computed = _stack_alike(others, arrays)
    for (stored, _), members in reversed(blocks.items()):
        positions = arrays.pop()
        if (positions < 0).any():
            computed |= _stack_alike(list(members), compute(rows, list(members)))
        else:
            slots = wide_blocks.taken(stored, members.values(), positions)
            computed.update(zip(members, slots, strict=True))
    return computed, arrays


def _stack_alike(columns: Sequence[Column], arrays: list[Values]) -> dict[Column, Slot]:
    """The first of `arrays` are those of `columns`, and leave the list."""
    computed: dict[Column, Slot] = {}
    alike: dict[Dtype, tuple[list[Column], list[Values]]] = defaultdict(lambda: ([], []))
    for column, values in zip(columns, arrays, strict=False):
        members, own = alike[values.dtype if wide_blocks.is_stackable(values) else None]
        members.append(column)
        own.append(values)
    del arrays[: len(columns)]
    for dtype, (members, own) in alike.items():
        if dtype is not None and wide_blocks.is_wide(len(own)):
            slots = wide_blocks.stacked(own)
        else:
            slots = [(Stored.own(values), 0) for values in own]
        computed.update(zip(members, slots, strict=True))
    return computed


def _remember(rows: Rows, computed: dict[Column, Slot]) -> None:
    """Any column of a block keeps it all, so they share one reservation."""
    reservations: dict[Stored, Reservation | None] = {}
    for column, slot in computed.items():
        stored = slot[0]
        if stored not in reservations:
            size = internals.size_in_bytes(stored.block.values)
            reservations[stored] = Reservation.try_take(size)
        if (reservation := reservations[stored]) is not None:
            if rows.remembered is None:
                rows.remembered = weakref.WeakKeyDictionary()
            rows.remembered[column] = slot, reservation
