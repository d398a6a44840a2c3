"""How each pandas dtype is held in the engine, and how values cross in both directions."""

import enum
import functools
from typing import Any, TypeAlias

import numpy as np
import pandas
import pyarrow as pa
from numpy.typing import NDArray

from kote._engine import Array, Result, Type
from kote.pandas import internals
from kote.pandas.internals import Values
from kote.pandas.plans.decline import Decline
from kote.pandas.plans.objects import boxed_texts, boxed_ticks

Dtype: TypeAlias = Any

BOOL = Type("bool")
INT64 = Type("int64")
FLOAT64 = Type("float64", sentinel=True)
STRING = Type("string")

# Shorter chunks of text would slow every later call by more than joining them costs.
_SMALL_CHUNK_ROWS = 4096


class Storage(enum.IntEnum):
    """A family of dtypes that share a layout and a rule for missing values."""

    NUMPY = enum.auto()
    """Booleans, numbers and times, with or without a zone. NaN and NaT are missing."""
    MASKED = enum.auto()
    """`Int64`, `Float64`, `boolean` and their kin."""
    STRING = enum.auto()
    """`str` and `string`, in Arrow memory. They differ in `dtype.na_value`."""
    ARROW = enum.auto()
    """An `ArrowDtype` of a type that the engine has."""
    CATEGORY = enum.auto()
    """Integer codes, with -1 for missing."""
    CARRIED = enum.auto()
    """Anything else: int64 positions in the original array, taken from it at the end.

    An expression of another type holds the values themselves: see `objects`.
    """


def storage_of(dtype: Dtype) -> Storage:
    if isinstance(dtype, np.dtype):
        return _numpy_storage(dtype)
    if isinstance(dtype, pandas.CategoricalDtype):
        return Storage.CATEGORY
    if isinstance(dtype, pandas.StringDtype):
        return Storage.STRING if dtype.storage == "pyarrow" else Storage.CARRIED
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return Storage.NUMPY
    if isinstance(dtype, internals.MaskedDtype):
        return Storage.MASKED
    if isinstance(dtype, pandas.ArrowDtype) and _arrow_type(dtype.pyarrow_dtype) is not None:
        return Storage.ARROW
    return Storage.CARRIED


@functools.lru_cache(maxsize=256)
def _numpy_storage(dtype: np.dtype[Any]) -> Storage:
    fits = dtype.kind in "biufmM" and dtype.isnative and dtype.itemsize <= 8
    return Storage.NUMPY if fits else Storage.CARRIED


def infers_arrow_text() -> bool:
    """Whether pandas gives new text the dtype `str` in Arrow's memory, as it does by default."""
    return internals.infers_strings() and pandas.get_option("mode.string_storage") != "python"


def require_arrow_text() -> None:
    if not infers_arrow_text():
        raise Decline("pandas is set to keep text as Python objects")


def engine_type(dtype: Dtype) -> Type:
    """The type of the expression behind a column of this dtype."""
    match storage_of(dtype):
        case Storage.NUMPY if isinstance(dtype, np.dtype):
            return _numpy_type(dtype, True)
        case Storage.NUMPY:
            return Type("timestamp", sentinel=True, unit=dtype.unit, zone=str(dtype.tz))
        case Storage.MASKED:
            return _numpy_type(dtype.numpy_dtype, False)
        case Storage.STRING:
            return STRING
        case Storage.ARROW:
            return _arrow_type(dtype.pyarrow_dtype) or INT64
        case Storage.CATEGORY:
            count = len(dtype.categories)
            codes = next(t for t in ("i1", "i2", "i4", "i8") if count < np.iinfo(t).max)
            return _numpy_type(np.dtype(codes), False)
        case Storage.CARRIED:
            return INT64


@functools.cache
def _numpy_type(dtype: np.dtype[Any], sentinel: bool) -> Type:
    if dtype.kind in "mM":
        unit: Any = np.datetime_data(dtype)[0]
        return Type("duration" if dtype.kind == "m" else "timestamp", sentinel=True, unit=unit)
    kind: Any = dtype.name
    return Type(kind, sentinel=sentinel and dtype.kind == "f")


@functools.cache
def _arrow_type(arrow: Any) -> Type | None:
    if pa.types.is_boolean(arrow) or pa.types.is_integer(arrow) or pa.types.is_floating(arrow):
        return _numpy_type(np.dtype(arrow.to_pandas_dtype()), False)
    if pa.types.is_string(arrow) or pa.types.is_large_string(arrow):
        return STRING
    if pa.types.is_timestamp(arrow):
        return Type("timestamp", unit=arrow.unit, zone=arrow.tz or "")
    if pa.types.is_duration(arrow):
        return Type("duration", unit=arrow.unit)
    return Type("date") if pa.types.is_date32(arrow) else None


def engine_array(
    values: Values, name: str = "", owner: object = None
) -> tuple[Array, tuple[NDArray[Any], ...]]:
    """`values`, which must not be carried, read in place; and the views that the engine holds."""
    type_ = engine_type(values.dtype)
    buffers = internals.buffers_of(values)
    if not buffers:
        return Array.from_arrow(internals.arrow_chunks(values), type_, name=name), ()
    views = tuple(b.view(np.int64) if b.dtype.kind in "mM" else b.view() for b in buffers)
    mask: Any = views[1] if len(views) > 1 else None
    return Array.from_numpy(views[0], type_, mask=mask, name=name, owner=owner), views


def _take_strings(result: Result, column: int) -> Any:
    chunks = [pa.array(chunk) for chunk in result.take_strings(column)]
    if len(chunks) > 1 and result.rows < len(chunks) * _SMALL_CHUNK_ROWS:
        chunks = [pa.concat_arrays(chunks)]
    return pa.chunked_array(chunks or [[]], pa.large_string())


def take_result(result: Result, column: int, dtype: Dtype, carried: Values = None) -> Values:
    """Wrap a computed column as the array that pandas keeps for `dtype`, without a copy."""
    storage = storage_of(dtype)
    if storage is Storage.STRING:
        return pandas.arrays.ArrowStringArray(_take_strings(result, column), dtype=dtype)
    if storage is Storage.ARROW and engine_type(dtype) == STRING:
        strings = _take_strings(result, column)
        return pandas.arrays.ArrowExtensionArray(_as_strings(strings, dtype.pyarrow_dtype))
    if storage is Storage.CARRIED and (held := result.type_of(column)) != INT64:
        if held == STRING:
            return boxed_texts(_take_strings(result, column))
        return boxed_ticks(result.take_numpy(column)[0], dtype)
    data, mask = result.take_numpy(column)
    match storage:
        case Storage.NUMPY:
            assert mask is None, f"a column of {dtype} cannot hold masked values"
            return internals.time_array(data, dtype) if dtype.kind in "mM" else data
        case Storage.MASKED:
            mask = np.zeros(len(data), bool) if mask is None else mask
            return dtype.construct_array_type()(data, mask)
        case Storage.ARROW:
            arrow = pa.array(data, mask=mask, from_pandas=False).view(dtype.pyarrow_dtype)
            return pandas.arrays.ArrowExtensionArray(arrow)
    if mask is not None:
        data[mask] = -1
    if storage is Storage.CATEGORY:
        return internals.categorical_array(data, dtype)
    return internals.take_values(carried, data, fill=mask is not None)


def _as_strings(large: Any, arrow_type: Any) -> Any:
    """Cast `large_string`, in pieces if there is more text than 32-bit offsets can reach."""
    if large.type == arrow_type or large.nbytes < 2**31 or len(large) < 2:
        return large.cast(arrow_type)
    halves = large[: len(large) // 2], large[len(large) // 2 :]
    pieces = (
        _as_strings(pa.chunked_array([pa.concat_arrays(h.chunks)]), arrow_type) for h in halves
    )
    return pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks])
