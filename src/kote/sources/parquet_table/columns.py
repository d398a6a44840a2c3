"""The columns of Parquet files of one schema, as SQL's types."""

import contextlib
import functools
from collections.abc import Iterator

import pyarrow as pa

from kote import _engine, capacity, sql_types
from kote._engine import Expr, Plan, Type
from kote.errors import NotImplementedException
from kote.sources.arrow_table import ArrowReading
from kote.sources.parquet import Constants, ParquetSource
from kote.sources.parquet_column import StreamedColumn
from kote.sources.table import TypedExpr
from kote.sql_types import SqlType

_INT64 = Type("int64")
_NESTED_VALUE_BYTES = 128
_BY_EXTENSION = {"arrow.uuid": sql_types.UUID, "arrow.json": sql_types.VARCHAR}


class ScannedFiles:
    """One scan of `source`. A column that the engine does not decode has None for its value.

    If such columns are too large to read whole, Arrow decodes them for the scan instead, a batch at
    a time.
    """

    def __init__(
        self, source: ParquetSource, binary_as_string: bool, constants: Constants, all_rows: int
    ) -> None:
        self.source = source
        self.names = [field.name for field in source.fields]
        held_types = source.held_types
        declared = [
            (name, type, True)
            for name, (type, _) in zip(self.names, held_types, strict=True)
            if type is not None
        ]
        is_large = capacity.strains_budget(all_rows * _NESTED_VALUE_BYTES)
        readings: dict[int, ArrowReading] = {}
        for place, (type, _) in enumerate(held_types if is_large else ()):
            if type is None and not pa.types.is_null(source.types[place]):
                with contextlib.suppress(NotImplementedException):
                    readings[place] = ArrowReading(source.types[place], self.names[place])
        supplied = [
            (it.name, it.engine_type, functools.partial(_batches, source.streamed(it.name), it))
            for it in readings.values()
        ]
        self.plan = Plan.scan(source.table(declared, constants, supplied))
        *scanned, self.row_number = self.plan.columns
        first_supplied = len(declared) + len(constants)
        self.constants = scanned[len(declared) : first_supplied]
        by_arrow = scanned[first_supplied:]
        self.values: list[TypedExpr | None] = []
        for arrow_type, (type, form) in zip(source.types, held_types, strict=True):
            value = None if type is None else _typed(scanned.pop(0), arrow_type, form)
            if binary_as_string and value and value[1] == sql_types.BLOB:
                value = _as_text(value[0]), sql_types.VARCHAR
            self.values.append(value)
        for (place, reading), column in zip(readings.items(), by_arrow, strict=True):
            self.values[place] = reading.value(column)


def _batches(
    column: StreamedColumn, reading: ArrowReading, file: int, group: int
) -> Iterator[_engine.Array]:
    return map(reading.array, column.batches_of(file, group))


def _typed(value: Expr, arrow_type: pa.DataType, form: str) -> TypedExpr:
    if pa.types.is_dictionary(arrow_type):
        return _typed(value, arrow_type.value_type, form)
    if isinstance(arrow_type, pa.BaseExtensionType):
        known = _BY_EXTENSION.get(arrow_type.extension_name)
        return (value, known) if known else _typed(value, arrow_type.storage_type, form)
    if form == "interval":
        return value, sql_types.INTERVAL
    if pa.types.is_decimal(arrow_type):
        return value, sql_types.decimal(arrow_type.precision, arrow_type.scale)
    if pa.types.is_time(arrow_type):
        return _in_microseconds(value, arrow_type.unit, sql_types.TIME)
    if pa.types.is_timestamp(arrow_type):
        if arrow_type.tz is None and arrow_type.unit == "ns" and form != "int96":
            return _engine.cast(value, sql_types.TIMESTAMP_NS.engine), sql_types.TIMESTAMP_NS
        type = sql_types.TIMESTAMP if arrow_type.tz is None else sql_types.TIMESTAMP_TZ
        return _in_microseconds(value, arrow_type.unit, type)
    if pa.types.is_duration(arrow_type):
        # Parquet has no such type: only Arrow's own notes in the footer tell of it.
        return _engine.cast(value, _INT64), sql_types.BIGINT
    if value.type.kind != "string":
        return value, sql_types.plain_type_for(value.type)
    is_text = arrow_type in (pa.string(), pa.large_string(), pa.string_view())
    return value, sql_types.VARCHAR if is_text else sql_types.BLOB


def _in_microseconds(value: Expr, unit: str, type: SqlType) -> TypedExpr:
    if unit != "us":
        ticks, per_second = _engine.cast(value, _INT64), sql_types.TICKS_PER_SECOND[unit]
        function, factor = ("floordiv", 1000) if unit == "ns" else ("mul", 10**6 // per_second)
        value = _engine.call(function, ticks, _engine.literal(factor, _INT64))
    return _engine.cast(value, type.engine), type


def _as_text(value: Expr) -> Expr:
    """Fails on bytes that are not UTF-8."""
    blob, text = map(sql_types.native_type, (sql_types.BLOB, sql_types.VARCHAR))
    return _engine.SqlFunction("decode", [blob], text, [])(value)
