"""The parts of pandas' CSV reader that settle what its arguments mean."""

from collections.abc import Callable, Sequence
from typing import Any

from pandas._libs import parsers as c_parsers
from pandas.core.dtypes.concat import concat_compat
from pandas.io import common as io_common
from pandas.io.parsers import readers

DEFAULT_MISSING_TEXTS: list[str] = sorted(c_parsers.STR_NA_VALUES)

open_for_reading: Callable[..., Any] = io_common.get_handle
"""Decompresses and decodes. Its result is a context manager with a `handle`."""
infer_compression: Callable[[Any, Any], str | None] = io_common.infer_compression
missing_markers: Callable[[Any, Any], tuple[Any, Any]] = readers._clean_na_values
"""From `na_values` and `keep_default_na`, sets of texts and of floats, or dicts of such sets."""
join_values: Callable[[Sequence[Any]], Any] = concat_compat
"""Arrays end to end, in the dtype that holds them all."""


def fields_per_window() -> int:
    """About how many fields `low_memory` converts at a time."""
    return int(c_parsers.DEFAULT_BUFFER_HEURISTIC)


def largest_parallel_share(
    source: object, keywords: dict[str, Any], size: int, rows: int, width: int
) -> float | None:
    """A bound on the share of a file in one piece, if `read_csv` would try pieces in parallel."""
    can_split = getattr(readers, "_can_parallelize_csv", None)
    if can_split is None or keywords.get("nrows") is not None:
        return None
    workers = readers._default_n_workers()
    if workers < 2 or not can_split(source, keywords):
        return None
    by_size = min(
        size // readers._PARALLEL_CHUNK_BYTES, readers._PARALLEL_MAX_COLUMN_PIECES // width
    )
    # pandas only estimates the rows, and makes its first pieces longer than its last.
    pieces = min(max(3 * workers, by_size), rows // (2 * readers._PARALLEL_MIN_CHUNK_ROWS))
    return 2 / max(int(pieces), 1)
