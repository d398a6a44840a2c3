"""A result's columns as NumPy arrays, of the dtypes that DuckDB gives."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kote import _engine
from kote._engine import Array, Plan, Result, Stream, Table
from kote.running import run
from kote.settings import engine_settings
from kote.sql import analytics, scalars
from kote.sql.scalars.kernels import kernel
from kote.sql.value import Value
from kote.sql_types import BIGINT, DOUBLE, HUGEINT, TIMESTAMP, VARCHAR, SqlType, native_type

_OBJECT_TYPES = ("BLOB", "UUID", "TIME", "STRUCT", "ENUM")


class Masked(NamedTuple):
    data: NDArray[Any]
    mask: NDArray[np.bool_] | None
    """None if no value is NULL."""


def for_numpy(value: Value) -> Value:
    """NumPy has neither exact decimals nor 128 bits, and pandas has no dates."""
    if value.type.id in ("DECIMAL", "HUGEINT"):
        return scalars.cast(value, DOUBLE)
    return scalars.cast(value, TIMESTAMP) if value.type.id == "DATE" else value


def no_rows(types: Sequence[SqlType]) -> Result:
    nulls = [scalars.null(type).expr for type in types]
    return _engine.run(Plan.scan(Table.of_length(0)), nulls, engine_settings())


def masked_array(result: Result, column: int, type: SqlType) -> NDArray[Any]:
    """A plain array if no value is NULL."""
    data, mask = take_column(result, column, type)
    return data if mask is None else np.ma.MaskedArray(data, mask)


def take_text(result: Result, column: int) -> pa.ChunkedArray:
    return pa.chunked_array(map(pa.array, result.take_strings(column)), pa.large_string())


def take_column(result: Result, column: int, type: SqlType) -> Masked:
    if type.is_timestamp:
        ticks, mask = result.take_numpy(column)
        return Masked(ticks.view(f"M8[{type.engine.unit}]"), mask)
    if type.engine.kind != "string" and type.id not in ("DECIMAL", "DATE", *_OBJECT_TYPES):
        return Masked(*result.take_numpy(column))
    if type == VARCHAR:
        text = take_text(result, column)
        return Masked(text.to_numpy(), text.is_null().to_numpy() if text.null_count else None)
    if type.id in _OBJECT_TYPES:
        return take_objects(result, column, type)
    if type.id == "ARRAY" and type.children[0].is_float:
        return _vectors(take_text(result, column), type)
    plan, value = _scanned_again(result, column, type)
    if type.is_list:
        return _lists(plan, value)
    if type.id == "INTERVAL":
        micros = scalars.cast(kernel("sort_key", HUGEINT, value), BIGINT)
        ticks, mask = _computed(plan, micros)
        return Masked(ticks.view("m8[us]"), mask)
    return _computed(plan, for_numpy(value))


def take_objects(result: Result, column: int, type: SqlType) -> Masked:
    """As a tuple would hold them, but that a BLOB is a bytearray."""
    plan, value = _scanned_again(result, column, type)
    stream = Stream(plan, [value.expr], engine_settings())
    tuples = _engine.next_tuples(stream, result.rows, [native_type(type)])
    data = np.fromiter(itertools.chain.from_iterable(tuples), object, result.rows)
    mask = _mask_of(plan, value)
    if type.id == "BLOB":
        present = slice(None) if mask is None else ~mask
        data[present] = np.fromiter(map(bytearray, data[present]), object)
    return Masked(data, mask)


def _scanned_again(result: Result, column: int, type: SqlType) -> tuple[Plan, Value]:
    if type.engine.kind == "string":
        return _scan(Array.from_arrow(take_text(result, column), type.engine), type)
    data, mask = result.take_numpy(column)
    return _scan(Array.from_numpy(data, type.engine, mask=mask), type)


def _scan(array: Array, type: SqlType) -> tuple[Plan, Value]:
    plan = Plan.scan(Table.of_length(len(array)))
    return plan, Value(_engine.lookup(array, plan.columns[0]), type)


def _computed(plan: Plan, value: Value) -> Masked:
    return take_column(run(plan, [value.expr]), 0, value.type)


def _mask_of(plan: Plan, value: Value) -> NDArray[np.bool_] | None:
    flags = _computed(plan, scalars.call("is_null", [value])).data
    return flags if flags.any() else None


def _vectors(arrays: pa.ChunkedArray, type: SqlType) -> Masked:
    """The bytes of an array of floats are its elements, unless a NaN among them stands for NULL."""
    present = arrays.drop_null() if arrays.null_count else arrays
    dtype = np.dtype(type.children[0].engine.kind)
    parts = [
        np.frombuffer(it.buffers()[2], dtype, len(it) * type.width) for it in present.chunks if it
    ]
    matrix = np.concatenate([np.empty(0, dtype), *parts]).reshape(-1, type.width)
    if not matrix.size or np.isnan(matrix.min()):
        return _lists(*_scan(Array.from_arrow(arrays, type.engine), type))
    rows = np.fromiter(matrix, object, len(matrix))
    if not arrays.null_count:
        return Masked(rows, None)
    mask = arrays.is_null().to_numpy()
    return Masked(rows[np.maximum((~mask).cumsum() - 1, 0)], mask)


def _lists(plan: Plan, lists: Value) -> Masked:
    """An array for each row, which is a masked one only if it holds a NULL."""
    lengths = scalars.call("coalesce", [scalars.call("len", [lists]), scalars.constant(0)])
    ends = _computed(plan, lengths).data.cumsum()
    spread, (element,), _ = analytics.unnest(plan, [lists])
    data, mask = _computed(spread, element)
    spans = list(map(slice, [0, *ends[:-1].tolist()], ends.tolist()))
    rows = np.fromiter(map(data.__getitem__, spans), object, len(ends))
    if mask is not None:
        for row in np.unique(ends.searchsorted(np.flatnonzero(mask), "right")):
            rows[row] = np.ma.MaskedArray(rows[row], mask[spans[row]])
    return Masked(rows, _mask_of(plan, lists))
