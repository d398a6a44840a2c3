"""The parts of pandas' CSV reader that settle what its arguments mean."""

from collections.abc import Callable, Sequence
from typing import Any

from pandas._libs.parsers import STR_NA_VALUES
from pandas.core.dtypes.concat import concat_compat
from pandas.io import common as io_common
from pandas.io.parsers import readers

DEFAULT_MISSING_TEXTS: list[str] = sorted(STR_NA_VALUES)

open_for_reading: Callable[..., Any] = io_common.get_handle
"""Decompresses and decodes. Its result is a context manager with a `handle`."""
infer_compression: Callable[[Any, Any], str | None] = io_common.infer_compression
missing_markers: Callable[[Any, Any], tuple[Any, Any]] = readers._clean_na_values
"""From `na_values` and `keep_default_na`, sets of texts and of floats, or dicts of such sets."""
join_values: Callable[[Sequence[Any]], Any] = concat_compat
"""Arrays end to end, in the dtype that holds them all."""


def may_read_in_parallel(source: object, keywords: dict[str, Any]) -> bool:
    """Whether `read_csv` may infer types by ranges of bytes, which depend on the thread count."""
    can_split = getattr(readers, "_can_parallelize_csv", None)
    return (
        can_split is not None and readers._default_n_workers() > 1 and can_split(source, keywords)
    )
