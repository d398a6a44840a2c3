"""One Parquet file from Arrow tables, encoded on every core."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kote._engine import ParquetEncoder
from kote.settings import options

ROW_GROUP_ROWS = 1 << 20
"""The most that a row group should hold."""

# A sample this distinct has so many values that Arrow would fill a dictionary, and then give it up.
_SAMPLE_ROWS = 1 << 15
_MOSTLY_DISTINCT = 0.9
# Counting copies each distinct string, so long ones get a shorter sample.
_SAMPLE_BYTES = 256 << 20
_LEAST_SAMPLE_ROWS = 100
# In a row group not much longer than the sample, a dictionary stops paying sooner.
_SHORT_ROWS = 4 * _SAMPLE_ROWS
_OFTEN_DISTINCT = 0.3
_MAX_VALUE_BYTES = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Compression:
    """`codec` is one of Arrow's names."""

    codec: str = "snappy"
    level: int | None = None

    def encoder(self, schema: Any, plain_columns: list[str], threads: int) -> ParquetEncoder:
        return ParquetEncoder(
            schema, codec=self.codec, level=self.level, plain_columns=plain_columns, threads=threads
        )


def write_parquet(
    schema: Any, tables: Iterable[Any], write: Callable[[bytes], object], compression: Compression
) -> None:
    """Pass the bytes of a file to `write`. Each table becomes a row group."""
    encoder = None
    for table in tables:
        require_short_values(table)
        if encoder is None:
            encoder = compression.encoder(schema, plain_columns(table), options.threads)
        write_parts(encoder.add_row_group(table), write)
        del table  # Or else two would be held while the next is computed.
    if encoder is None:
        encoder = compression.encoder(schema, [], 1)
        write_parts(encoder.add_row_group(schema.empty_table()), write)
    write_parts(encoder.finish(), write)


def require_short_values(table: Any) -> None:
    """Arrow would hash and copy a value that is too long before it refused it."""
    if table.get_total_buffer_size() <= _MAX_VALUE_BYTES:
        return
    for field, column in zip(table.schema, table.columns, strict=True):
        for chunk in column.chunks:
            values = chunk.dictionary if pa.types.is_dictionary(chunk.type) else chunk
            is_large = values.type in (pa.large_string(), pa.large_binary())
            if is_large and (pc.max(pc.binary_length(values)).as_py() or 0) > _MAX_VALUE_BYTES:
                raise ValueError(f"a value of column {field.name!r} is 2 GiB or more")


def write_parts(parts: list[bytes], write: Callable[[bytes], object]) -> None:
    for part in parts:
        write(part)


def plain_columns(table: Any) -> list[str]:
    """The names of the columns that a dictionary would only slow down."""
    affordable = len(table) * _SAMPLE_BYTES // max(table.get_total_buffer_size(), 1)
    sample = table.slice(0, min(_SAMPLE_ROWS, max(affordable, _LEAST_SAMPLE_ROWS)))
    share = _OFTEN_DISTINCT if len(table) <= _SHORT_ROWS else _MOSTLY_DISTINCT
    return [
        field.name
        for field, values in zip(sample.schema, sample.columns, strict=True)
        if _is_countable(field.type)
        and pc.count_distinct(values).as_py() > share * (len(values) - values.null_count)
    ]


def _is_countable(arrow_type: Any) -> bool:
    is_text = pa.types.is_large_string(arrow_type) or pa.types.is_string(arrow_type)
    return bool(is_text or (pa.types.is_primitive(arrow_type) and arrow_type.bit_width >= 32))
