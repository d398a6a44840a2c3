"""How pandas opens files, and spells values in CSV."""

from collections.abc import Callable
from typing import Any

from pandas.io import common

__all__ = ["CSV_CHUNK_CELLS", "compression_method", "csv_values", "infer_compression", "open_file"]

CSV_CHUNK_CELLS = 100_000
"""`to_csv` formats about so many values at a time, and chooses how to spell times for each lot."""

open_file: Any = common.get_handle
"""A context manager, whose `handle` sees to compression and encoding."""

infer_compression: Callable[[Any, Any], str | None] = common.infer_compression


def compression_method(target: object, compression: object) -> object:
    """The name of the method that `open_file` would use, or None."""
    return infer_compression(target, common.get_compression_method(compression)[0])


def csv_values(index: Any, **spelling: Any) -> Any:
    """An array of the objects that `to_csv` gives to the `csv` module for these labels."""
    return index._get_values_for_csv(**spelling)
