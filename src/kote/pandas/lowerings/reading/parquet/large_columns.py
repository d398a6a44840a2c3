"""Columns that Arrow would read whole, when the files are too long for that.

Dates, categories and booleans with gaps come from the engine's scan. Other values stay in the files
until a result needs them.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kote import _engine, capacity
from kote._engine import Expr, call, cast, literal
from kote.pandas.internals import Values
from kote.pandas.lowerings.reading.parquet.layout import Conversion, StoredColumn
from kote.pandas.plans import Column
from kote.pandas.plans.dtypes import INT64, STRING, Storage, engine_type, storage_of
from kote.pandas.plans.objects import DATE_TICKS, OBJECT
from kote.pandas.plans.unread import Unread
from kote.sources.parquet_column import StreamedColumn

_OBJECT_BYTES = 128
_SECONDS_PER_DAY = 86_400


def are_too_many(rows: int) -> bool:
    return capacity.strains_budget(rows * _OBJECT_BYTES)


def is_categorical(stored: StoredColumn) -> bool:
    is_text = stored.field.type == STRING and pa.types.is_dictionary(stored.arrow_type)
    return is_text and isinstance(stored.dtype, pandas.CategoricalDtype)


def large_column(
    stored: StoredColumn, files: StreamedColumn, scanned: Expr | None, row: Expr, has_all_rows: bool
) -> Column | None:
    """`row` numbers the files' rows. None if only reading it whole is sure to match pandas."""
    if scanned is not None and is_categorical(stored):
        return _categories(stored, files, scanned) if has_all_rows else None
    if storage_of(stored.dtype) is not Storage.CARRIED:
        return None
    is_date = scanned is not None and scanned.type.kind == "date" and stored.dtype == OBJECT
    if scanned is not None and is_date and stored.field.null_count == 0:
        seconds = call("mul", cast(scanned, INT64), literal(_SECONDS_PER_DAY, INT64))
        return Column(cast(seconds, DATE_TICKS), OBJECT)
    gaps_matter = stored.dtype == OBJECT and bool(list(_whole_leaves(pa.nulls(0, files.type))))
    if gaps_matter and not has_all_rows:
        return None
    reader = _Reader(files, stored.conversion, gaps_matter)
    unread = Unread(reader, len(files), _OBJECT_BYTES + 2 * files.row_bytes())
    return Column(row, stored.dtype, (unread, 0))


def _categories(stored: StoredColumn, files: StreamedColumn, text: Expr) -> Column | None:
    """Arrow joins the row groups' dictionaries in order, with their unused entries."""
    entries = latest = pa.array([], files.type.value_type)
    for batch in files.batches():
        if not batch.dictionary.equals(latest):
            if files.type.ordered and len(latest):
                return None
            latest = batch.dictionary
            entries = pc.unique(pa.concat_arrays([entries, latest]))
    if not len(entries):
        return None
    sample = pa.DictionaryArray.from_arrays(
        pa.array([0], pa.int32()), entries, ordered=files.type.ordered
    )
    dtype = stored.conversion.apply(pa.chunked_array([sample])).dtype
    candidates = _engine.Array.from_arrow(pa.chunked_array([entries]), STRING)
    code = _engine.Function.position_among(candidates).apply([text])
    return Column(cast(call("coalesce", code, literal(-1, INT64)), engine_type(dtype)), dtype)


class _Reader:
    """Converts some rows as pyarrow would among all.

    One null among nested integers or booleans changes the type of them all, so each conversion
    includes a row for each place that has one.
    """

    def __init__(self, files: StreamedColumn, conversion: Conversion, gaps_matter: bool) -> None:
        self._files, self._conversion, self._gaps_matter = files, conversion, gaps_matter

    def __call__(self, positions: NDArray[np.int64]) -> Values:
        rows = self._files.take(positions)
        extra = self._rows_with_gaps
        values = self._conversion.apply(pa.chunked_array([*extra, *rows.chunks], rows.type))
        return values[len(extra) :]

    @functools.cached_property
    def _rows_with_gaps(self) -> list[pa.Array]:
        found: list[pa.Array] = []
        seen: set[int] = set()
        for batch in self._files.batches() if self._gaps_matter else ():
            while new := _gaps_in(batch) - seen:
                rows = batch
                while len(rows) > 1:
                    first = pa.concat_arrays([rows[: len(rows) // 2]])
                    rows = (
                        first if _gaps_in(first) & new else pa.concat_arrays([rows[len(first) :]])
                    )
                found.append(rows)
                seen |= new & _gaps_in(rows) or new
        return found


def _gaps_in(values: pa.Array) -> set[int]:
    return {place for place, leaf in enumerate(_whole_leaves(values)) if leaf.null_count}


def _whole_leaves(values: Any) -> Iterator[pa.Array]:
    """The integers and booleans within nested values, which must not be a slice."""
    if isinstance(values, pa.ExtensionArray):
        yield from _whole_leaves(values.storage)
    elif pa.types.is_struct(values.type):
        for place in range(values.type.num_fields):
            yield from _whole_leaves(values.field(place))
    elif pa.types.is_nested(values.type):
        yield from _whole_leaves(values.values)
    elif pa.types.is_integer(values.type) or pa.types.is_boolean(values.type):
        yield values
