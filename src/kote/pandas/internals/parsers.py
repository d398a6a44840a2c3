"""The parts of pandas' CSV and JSON readers that settle what their arguments mean."""

from collections.abc import Callable
from typing import Any

from pandas._libs import parsers as c_parsers
from pandas.io.json._json import FrameParser
from pandas.io.parsers import readers

DEFAULT_MISSING_TEXTS: list[str] = sorted(c_parsers.STR_NA_VALUES)

missing_markers: Callable[[Any, Any], tuple[Any, Any]] = readers._clean_na_values
"""From `na_values` and `keep_default_na`, sets of texts and of floats, or dicts of such sets."""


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


def convert_as_read_json(frame: Any) -> Any:
    """Looks for dates and numbers in labels and columns, as `read_json` with no options does."""
    parser = FrameParser("", "records", dtype=True, convert_dates=True, keep_default_dates=True)
    return parser._try_convert_types(parser._convert_axes(frame))
