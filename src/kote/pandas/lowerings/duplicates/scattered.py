"""Finding duplicate rows in memory, when the keys are too many for a table in cache."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from kote import profiling
from kote._engine import Expr, find_duplicates, lookup, reads_only_memory
from kote.pandas.plans import Column, Rows
from kote.settings import engine_settings


class Duplicates(NamedTuple):
    flags: Expr
    total: int


def scattered_duplicates(rows: Rows, columns: Sequence[Column], keep: Any) -> Duplicates | None:
    """Found at the call. `None` if keys repeat often, or if rows from a file can stream."""
    if not reads_only_memory(rows.plan):
        return None
    keys, position = [column.expr for column in columns], rows.position
    start = time.perf_counter()
    found = find_duplicates(rows.plan, keys, keep or "none", engine_settings())
    profiling.record_plan(time.perf_counter() - start, 0)
    if found is None:
        return None
    flags, count = found
    rows.known_length = len(flags)
    return Duplicates(lookup(flags, position), count)
