"""A column of NumPy or of pandas. NaN and NaT are NULL."""

import sys
from typing import Any

import numpy as np
import pyarrow as pa

from kote import _engine, sql_types
from kote._engine import Array, Expr, Type
from kote.sources.arrow_table import arrow_column, no_type_for
from kote.sources.table import ColumnReader, TypedExpr
from kote.sources.variables.objects import object_column

_INT64 = Type("int64")
_TICKS = {(unit, 1) for unit in ("s", "ms", "us", "ns")}


def array_column(values: Any, name: str, owner: object = None) -> ColumnReader:
    """`values` is a NumPy array, or the `array` of a Series. `owner` lives while it is read."""
    dtype = values.dtype
    if isinstance(values, np.ndarray):
        return _numpy_column(values, name, owner)
    pandas = sys.modules["pandas"]
    if isinstance(dtype, pandas.CategoricalDtype):
        codes = _numpy_column(values.codes, name, owner)
        decode = category_reader(dtype, name)
        return lambda rows: decode(codes(rows)[0])
    if isinstance(dtype, pandas.DatetimeTZDtype):
        instants = np.asarray(values.view(f"M8[{dtype.unit}]"))
        return _numpy_column(instants, name, owner, zone="UTC")
    if isinstance(dtype, pandas.PeriodDtype | pandas.IntervalDtype):
        raise no_type_for(dtype, name)
    if hasattr(values, "__arrow_array__"):
        return arrow_column(_owning(pa.array(values), owner), name)
    return _numpy_column(np.asarray(values), name, owner)


def category_reader(dtype: Any, name: str) -> ColumnReader:
    """Takes a categorical's codes for rows. Text categories make an ENUM, in their order."""
    categories = dtype.categories
    if categories.inferred_type != "string" or categories.empty:
        decode = array_column(categories.array, name)
        return lambda codes: decode(_engine.cast(codes, _INT64))
    type = sql_types.enum_of(tuple(categories.tolist()))

    def read(codes: Expr) -> TypedExpr:
        is_present = _engine.call("ge", codes, _engine.literal(0, codes.type))
        return _engine.call("only_if", _engine.cast(codes, type.engine), is_present), type

    return read


def as_sql(value: Expr) -> TypedExpr:
    """Of any engine type but a duration, under either rule for missing values."""
    held = value.type
    type = sql_types.plain_type_for(held)
    if held.zone:
        value, type = in_microseconds(value), sql_types.TIMESTAMP_TZ
    return value if value.type == type.engine else _engine.cast(value, type.engine), type


def in_microseconds(time: Expr) -> Expr:
    held = time.type
    if held.unit == "us":
        return time
    with_sentinel = _engine.cast(time, Type(held.kind, sentinel=True, unit=held.unit))
    return _engine.rescale_time(with_sentinel, "us")


def _numpy_column(values: Any, name: str, owner: object, zone: str = "") -> ColumnReader:
    mask = None
    if type(values) is not np.ndarray and hasattr(values, "mask"):
        values, mask = values.data, np.ma.getmaskarray(values)
    if not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    kind = values.dtype.kind
    if kind in "OSTU":
        return object_column(values.astype(object, copy=False), name, mask)
    if kind not in "biufmM" or values.dtype.itemsize > 8:
        raise no_type_for(values.dtype, name)
    if kind in "mM" and np.datetime_data(values.dtype) not in _TICKS:
        values = values.astype(f"{kind}8[us]")
    if kind == "m" or mask is not None:
        missing = values != values if mask is None else mask | (values != values)
        return arrow_column(_owning(pa.array(values, mask=missing), owner), name)
    if kind == "M":
        unit: Any = np.datetime_data(values.dtype)[0]
        held, values = Type("timestamp", sentinel=True, unit=unit, zone=zone), values.view("i8")
    else:
        held = Type(values.dtype.name, sentinel=kind == "f")
    array = Array.from_numpy(values, held, name=name, owner=owner)
    return lambda rows: as_sql(_engine.lookup(array, rows))


def _owning(array: pa.Array | pa.ChunkedArray, owner: object) -> pa.Array | pa.ChunkedArray:
    """Arrow borrows NumPy's numbers, but does not hold the reference that pandas counts."""
    if not (isinstance(array, pa.Array) and pa.types.is_primitive(array.type) and len(array)):
        return array
    validity, data = array.buffers()
    held = pa.foreign_buffer(data.address, data.size, base=(data, owner))
    return pa.Array.from_buffers(array.type, len(array), [validity, held], offset=array.offset)
