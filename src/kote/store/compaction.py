"""Which parts of a table to rewrite.

A rewrite is paid for by what came before it: a part waits until a fixed share of it is edited, and
joins others only when they are about as large. So a row is written a bounded number of times.
"""

from collections.abc import Sequence

from kote.store.limits import limits, segment_bytes
from kote.store.parts import NO_EDITS, Block, Part

_DELETED_SHARE = 4
_REPLACED_SHARE = 16
_MERGED_AT_ONCE = 4


def is_full(buffer: Part) -> bool:
    return buffer.size >= limits.fresh_rows or buffer.nbytes >= limits.fresh_bytes


def is_worn(part: Part) -> bool:
    edits = part.edits
    if len(edits.deleted) > max(part.size // _DELETED_SHARE, limits.spare_edits):
        return True
    return edits.buffer is not None and (
        edits.buffered > max(part.size // _REPLACED_SHARE, limits.spare_edits)
        or edits.buffer.nbytes > max(part.nbytes // _REPLACED_SHARE, limits.fresh_bytes)
    )


def holds_leftovers(part: Part) -> bool:
    """Whether it is anything but a block of the table's present values."""
    return not isinstance(part.base, Block) or part.base.hides_columns or part.edits is not NO_EDITS


def count_to_merge(parts: Sequence[Part]) -> int:
    """How many of the last parts should become one, if any."""
    count, weight = 0, 0.0
    for part in reversed(parts):
        if not _belong_together(_weight(part), weight or _weight(part)):
            break
        count, weight = count + 1, weight + _weight(part)
    return count if count >= _MERGED_AT_ONCE else 0


def in_groups(parts: Sequence[Part]) -> list[list[Part]]:
    """All the parts in order, with neighbours of about one size together."""
    groups: list[tuple[list[Part], float]] = []
    for part in parts:
        group, weight = [part], _weight(part)
        while groups and _weight(part) < 0.5 and _belong_together(groups[-1][1], weight):
            earlier, more = groups.pop()
            group, weight = earlier + group, weight + more
        groups.append((group, weight))
    return [group for group, _ in groups]


def _belong_together(earlier: float, later: float) -> bool:
    return earlier < 0.5 and earlier <= 2 * later


def _weight(part: Part) -> float:
    """The share of a full segment that its rows would take."""
    whole = max(part.size / limits.segment_rows, part.nbytes / segment_bytes())
    return whole * part.total / part.size
