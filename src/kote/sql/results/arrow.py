"""SQL's types in Arrow, as DuckDB maps them. The engine writes the arrays."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from kote.sql_types import MAX_DIGITS, SqlType

_BY_ID = {
    "HUGEINT": pa.decimal128(MAX_DIGITS, 0),
    "DATE": pa.date32(),
    "TIME": pa.time64("us"),
    "INTERVAL": pa.month_day_nano_interval(),
}


@functools.lru_cache(maxsize=1024)
def arrow_type(type: SqlType, as_views: bool = False) -> pa.DataType:
    children = [arrow_type(child, as_views) for child in type.children]
    match type.id:
        case "VARCHAR" | "UUID":
            return pa.string_view() if as_views else pa.string()
        case "BLOB":
            return pa.binary_view() if as_views else pa.binary()
        case "DECIMAL":
            return pa.decimal128(type.width, type.scale)
        case "ENUM":
            count = len(type.names)
            codes = pa.uint8() if count < 2**8 else pa.uint16() if count < 2**16 else pa.uint32()
            return pa.dictionary(codes, pa.string())
        case "LIST":
            return pa.list_(pa.field("l", children[0]))
        case "ARRAY":
            return pa.list_(children[0], type.width)
        case "STRUCT":
            return pa.struct(list(zip(type.names, children, strict=True)))
    if type.is_timestamp:
        return pa.timestamp(type.engine.unit, type.engine.zone or None)
    return _BY_ID[type.id] if type.id in _BY_ID else pa.type_for_alias(type.engine.kind)


def arrow_schema(names: Sequence[str], types: Sequence[SqlType], as_views: bool) -> pa.Schema:
    return pa.schema(
        [
            pa.field(name, arrow_type(type, as_views))
            for name, type in zip(names, types, strict=True)
        ]
    )


def table_of(columns: Sequence[Sequence[object]], schema: pa.Schema) -> pa.Table:
    """From the chunks that the engine gives."""
    arrays = [
        pa.chunked_array([pa.array(_Chunk(type, capsule)) for capsule in capsules], type)
        for type, capsules in zip(schema.types, columns, strict=True)
    ]
    return pa.Table.from_arrays(arrays, schema=schema)


class _Chunk(NamedTuple):
    type: pa.DataType
    capsule: object

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.type.__arrow_c_schema__(), self.capsule
