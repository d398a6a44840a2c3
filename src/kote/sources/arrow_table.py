"""Arrow's columns as SQL's. They are read in place, or converted a batch at a time."""

import functools

import pyarrow as pa

from kote import _engine, sql_types
from kote._engine import Array, Expr
from kote.errors import NotImplementedException
from kote.sources.float_lists import list_reader, packer, plain_floats
from kote.sources.table import ColumnReader, TypedExpr
from kote.sql_types import SqlType

# The engine scans these as they are.
_PLAIN = {
    pa.bool_(): sql_types.BOOLEAN,
    pa.int8(): sql_types.TINYINT,
    pa.int16(): sql_types.SMALLINT,
    pa.int32(): sql_types.INTEGER,
    pa.int64(): sql_types.BIGINT,
    pa.uint8(): sql_types.UTINYINT,
    pa.uint16(): sql_types.USMALLINT,
    pa.uint32(): sql_types.UINTEGER,
    pa.uint64(): sql_types.UBIGINT,
    pa.float32(): sql_types.FLOAT,
    pa.float64(): sql_types.DOUBLE,
    pa.string(): sql_types.VARCHAR,
    pa.large_string(): sql_types.VARCHAR,
    pa.date32(): sql_types.DATE,
    pa.timestamp("s"): sql_types.TIMESTAMP_S,
    pa.timestamp("ms"): sql_types.TIMESTAMP_MS,
    pa.timestamp("us"): sql_types.TIMESTAMP,
    pa.timestamp("ns"): sql_types.TIMESTAMP_NS,
}
_CONVERTED = (
    (pa.types.is_null, sql_types.INTEGER),
    (pa.types.is_float16, sql_types.FLOAT),
    (pa.types.is_string_view, sql_types.VARCHAR),
    (pa.types.is_binary, sql_types.BLOB),
    (pa.types.is_large_binary, sql_types.BLOB),
    (pa.types.is_binary_view, sql_types.BLOB),
    (pa.types.is_fixed_size_binary, sql_types.BLOB),
    (pa.types.is_date64, sql_types.DATE),
    (pa.types.is_time, sql_types.TIME),
    (pa.types.is_timestamp, sql_types.TIMESTAMP_TZ),
    (pa.types.is_duration, sql_types.INTERVAL),
    (pa.types.is_interval, sql_types.INTERVAL),
)
_EXTENSIONS = {"arrow.uuid": sql_types.UUID, "arrow.bool8": sql_types.BOOLEAN}
_LISTS = (pa.ListType, pa.LargeListType, pa.ListViewType, pa.LargeListViewType)


def sql_type_of(arrow_type: pa.DataType, name: str) -> SqlType:
    """`name` is the column's, for an error."""
    if isinstance(arrow_type, pa.BaseExtensionType):
        known = _EXTENSIONS.get(arrow_type.extension_name)
        return known or sql_type_of(arrow_type.storage_type, name)
    if isinstance(arrow_type, pa.DictionaryType | pa.RunEndEncodedType):
        return sql_type_of(arrow_type.value_type, name)
    if isinstance(arrow_type, _LISTS) and not pa.types.is_map(arrow_type):
        return sql_types.list_of(sql_type_of(arrow_type.value_type, name))
    if pa.types.is_fixed_size_list(arrow_type) and arrow_type.list_size:
        return sql_types.array_of(sql_type_of(arrow_type.value_type, name), arrow_type.list_size)
    if pa.types.is_struct(arrow_type) and arrow_type.num_fields:
        children = tuple(sql_type_of(field.type, name) for field in arrow_type)
        return sql_types.struct_of(tuple(field.name for field in arrow_type), children)
    if pa.types.is_decimal(arrow_type):
        if 0 <= arrow_type.scale <= arrow_type.precision <= sql_types.MAX_DIGITS:
            return sql_types.decimal(arrow_type.precision, arrow_type.scale)
    elif not pa.types.is_nested(arrow_type):
        converted = (type for matches, type in _CONVERTED if matches(arrow_type))
        if found := _PLAIN.get(arrow_type) or next(converted, None):
            return found
    raise no_type_for(arrow_type, name)


def no_type_for(foreign_type: object, name: str) -> NotImplementedException:
    return NotImplementedException(
        f'Not implemented Error: SQL has no type for the column "{name}", which is {foreign_type}'
    )


def arrow_column(
    values: pa.Array | pa.ChunkedArray, name: str, type: SqlType | None = None
) -> ColumnReader:
    """`type` may choose another reading of the same values, such as HUGEINT for a decimal."""
    if element := _float_element(values.type):
        return list_reader(engine_array(values, name, plain_floats(element))[0], element)
    return reader_of(*engine_array(values, name, type))


class ArrowReading:
    """The same in two steps, for a column that comes in batches and is scanned."""

    def __init__(self, arrow_type: pa.DataType, name: str) -> None:
        self.name = name
        self._element = _float_element(arrow_type)
        self._type = plain_floats(self._element) if self._element else sql_type_of(arrow_type, name)
        self.engine_type = self._type.engine

    def array(self, batch: pa.Array) -> Array:
        return engine_array(batch, self.name, self._type)[0]

    def value(self, scanned: Expr) -> TypedExpr:
        if self._element is None:
            return scanned, self._type
        return packer(self._element)(scanned), sql_types.list_of(self._element)


def _float_element(arrow_type: pa.DataType) -> SqlType | None:
    if isinstance(arrow_type, _LISTS) and arrow_type.value_type in (pa.float32(), pa.float64()):
        return _PLAIN[arrow_type.value_type]
    return None


def engine_array(
    values: pa.Array | pa.ChunkedArray, name: str, type: SqlType | None = None
) -> tuple[Array, SqlType]:
    chunks = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
    plain = (
        _PLAIN.get(chunks.type) if pa.types.is_primitive(chunks.type) or _is_text(chunks) else None
    )
    if plain is not None:
        return Array.from_arrow(chunks, plain.engine, name=name), plain
    type = type or sql_type_of(chunks.type, name)
    return _engine.sql_array(chunks, sql_types.native_type(type), name), type


def reader_of(array: Array, type: SqlType) -> ColumnReader:
    return functools.partial(_read, array, type)


def _read(array: Array, type: SqlType, rows: Expr) -> TypedExpr:
    return _engine.lookup(array, rows), type


def _is_text(chunks: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(chunks.type) or pa.types.is_large_string(chunks.type))
