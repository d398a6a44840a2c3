"""Whether all the rows of a query fit in the machine's memory, in each form that they can take."""

import itertools
import sys

from kote import _engine, capacity
from kote.running import run
from kote.sinks.streaming import streamed
from kote.sql.binder.rows import Rows
from kote.sql.failures import ADVICE
from kote.sql_types import native_type

_POINTER_BYTES = 8
# Objects are looked at only if they would not fit at this size.
_LARGE_OBJECT_BYTES = 128
_SAMPLE_ROWS = 1 << 16


def is_large(rows: Rows) -> bool:
    return _engine.guess_rows(rows.plan) * len(rows.columns) >= capacity.FEW_VALUES


def require_for_columns(rows: Rows) -> None:
    """Only by what is known without running. Arrow's booleans take next to nothing."""
    if (count := rows.plan.row_count) is not None:
        widths = (capacity.width_of(it.type) for it in rows.exprs if it.type.kind != "bool")
        capacity.require_room(count * sum(widths), ADVICE, count)


def require_for_tuples(rows: Rows) -> None:
    width = len(rows.columns)
    row_bytes = sys.getsizeof((None,) * width) + _POINTER_BYTES
    most = _engine.guess_rows(rows.plan) * (row_bytes + width * _LARGE_OBJECT_BYTES)
    if most <= _engine.memory_available():
        return
    count = run(rows.plan, ()).rows if rows.plan.row_count is None else rows.plan.row_count
    capacity.require_room(count * row_bytes, ADVICE, count)
    if count * (row_bytes + width * _LARGE_OBJECT_BYTES) > _engine.memory_available():
        # Half, since later rows may be smaller than the first.
        capacity.require_room(count * (row_bytes + _object_bytes(rows) // 2), ADVICE, count)


def _object_bytes(rows: Rows) -> int:
    """For each of the first rows."""
    count = min(capacity.FEW_VALUES // len(rows.columns) + 1, _SAMPLE_ROWS)
    with streamed(rows.plan.limit(count), rows.exprs) as stream:
        first = _engine.next_tuples(stream, count, [native_type(it.type) for it in rows.values])
    return capacity.objects_size(itertools.chain.from_iterable(first)) // max(len(first), 1)
