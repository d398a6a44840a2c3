"""Whether data fits in memory, and refusing before the work an answer that does not.

A refusal rests on a lower bound, so nothing that fits is refused. The engine also checks as an
answer grows, which is how text, and rows whose number is not known, are caught.
"""

import ctypes
import re
import sys
from collections.abc import Iterable

import pyarrow as pa

from kote import _engine
from kote._engine import Type
from kote.settings import options

FEW_VALUES = 1 << 20
"""For fewer, it is not worth asking the system."""

_BUDGET_SHARE = 4
_MOST_HELD_BYTES = 1 << 30
_LARGEST_PIECE_BYTES = 512 << 20
_OFFSET_BYTES = 4
_BYTES_PER_VALUE = 16


def strains_budget(size: int) -> bool:
    """Whether data of so many bytes should pass through a piece at a time, rather than be held."""
    return size > min(options.memory_limit // _BUDGET_SHARE, _MOST_HELD_BYTES)


def fits_in_memory(plan: _engine.Plan, width: int) -> bool:
    """Whether `width` columns, as long as all that the plan scans, take under half the budget."""
    return _engine.rows_scanned(plan) * width * _BYTES_PER_VALUE <= options.memory_limit // 2


def width_of(type: Type) -> int:
    """The bytes of a value, without those of its text."""
    fixed = {"bool": 1, "date": 4, "string": _OFFSET_BYTES, "timestamp": 8, "duration": 8}
    return fixed.get(type.kind) or int(re.sub(r"\D", "", type.kind)) // 8


def objects_size(objects: Iterable[object]) -> int:
    """The bytes that the distinct ones take, without what they refer to."""
    listed = list(objects)
    return sum(map(sys.getsizeof, dict(zip(map(id, listed), listed, strict=True)).values()))


def require_room(size: int, advice: str, rows: int | None = None) -> None:
    if size > (available := _available(size)):
        needed = spelt_size(size) + ("" if rows is None else f" for {rows:,} rows")
        raise _TooLarge(
            f"{_caller()} needs at least {needed}, but only {spelt_size(available)} of memory "
            f"is available. {advice}"
        )


class Growth:
    """Watches Python objects being made a piece at a time, whose size is hard to foresee."""

    def __init__(self, advice: str) -> None:
        self._advice = advice
        self._first = self._last = _engine.memory_available()

    def require_room_for_more(self) -> None:
        available = _engine.memory_available()
        # Other programs may have taken some of it.
        piece, self._last = min(self._last - available, _LARGEST_PIECE_BYTES), available
        if available < 2 * piece and _available(2 * piece) < 2 * piece:
            raise _TooLarge(
                f"{_caller()} needs more than the {spelt_size(self._first)} of memory that is "
                f"available. {self._advice}"
            )


def explained(error: MemoryError, advice: str) -> MemoryError:
    """The same failure, with the user's call and what to do instead."""
    if isinstance(error, _TooLarge):
        return error
    cause = str(error).rstrip(".") or "the system refused more"
    return _TooLarge(f"{_caller()} ran out of memory: {cause}. {advice}")


def spelt_size(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"


class _TooLarge(MemoryError):
    """It has been explained."""


def _available(wanted: int) -> int:
    """If too little is, caches are dropped first, and the allocators give back what is free."""
    if wanted > _engine.memory_available():
        try:
            _engine.set_memory_limit(1)
        finally:
            _engine.set_memory_limit(options.memory_limit)
        _engine.release_spare_pages()
        pa.default_memory_pool().release_unused()
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
    return _engine.memory_available()


def _caller() -> str:
    return _engine.call_name() or "The answer"
