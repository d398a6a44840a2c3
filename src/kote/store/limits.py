"""When rows move from one form to another. No reader depends on these, and tests shrink them."""

from dataclasses import dataclass

from kote.settings import options


@dataclass(slots=True)
class Limits:
    fresh_rows: int = 1 << 14
    fresh_bytes: int = 4 << 20
    """With this many rows or bytes, a buffer becomes a segment."""
    segment_rows: int = 1 << 20
    segment_bytes: int = 64 << 20
    zone_rows: int = 1 << 16
    zone_bytes: int = 8 << 20
    """A zone has statistics of its own, and is what a thread scans at a time."""
    spare_edits: int = 256
    """A part of any size may have this many deletions or replacements."""


limits = Limits()


def segment_bytes() -> int:
    """A segment is put together in memory, where it is held a few times over."""
    return min(limits.segment_bytes, max(options.memory_limit // 16, limits.fresh_bytes))
