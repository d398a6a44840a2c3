"""Python's values as Arrow columns of a few types, none of which changes a value.

Arrow's own inference would: it takes True for 1.0 among floats, and a time for its date.
"""

import datetime
import functools
import itertools
import uuid
from typing import Any

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.compute as pc

from kote.memory.refusal import InvalidArgument

TIME = pa.timestamp("us", "UTC")
TEXT = pa.large_string()

# The first that a class derives from counts.
_BY_CLASS: tuple[tuple[Any, pa.DataType], ...] = (
    (bool | np.bool_, pa.bool_()),
    (datetime.timedelta | np.timedelta64, pa.null()),
    (int | np.integer, pa.int64()),
    (float | np.floating, pa.float64()),
    (str, TEXT),
    (bytes, pa.large_binary()),
    (datetime.datetime | np.datetime64, TIME),
    (datetime.date, pa.date32()),
    (uuid.UUID, pa.uuid()),
    (list | tuple, pa.list_(TEXT)),
)
_BY_ARROW_TYPE = (
    (pa.types.is_boolean, pa.bool_()),
    (pa.types.is_integer, pa.int64()),
    (pa.types.is_floating, pa.float64()),
    (pa.types.is_string, TEXT),
    (pa.types.is_large_string, TEXT),
    (pa.types.is_string_view, TEXT),
)


def is_many(given: object) -> bool:
    """Whether it is a collection of values, and not one value."""
    if isinstance(given, np.ndarray):
        return given.ndim > 0
    return isinstance(
        given, list | tuple | range | pandas.Series | pandas.Index | pa.Array | pa.ChunkedArray
    ) or hasattr(type(given), "__arrow_c_stream__")


def as_column(values: Any, key: str) -> pa.Array | pa.ChunkedArray:
    """None, NaN, NaT and NA are missing. With nothing else, the column's type is null."""
    if not is_many(values):
        raise InvalidArgument(
            f"{key!r} needs a value for each text, not one {type(values).__name__}"
        )
    try:
        column = _typed(values, key)
    except InvalidArgument:
        raise
    except (pa.ArrowException, OverflowError, ValueError) as error:
        raise InvalidArgument(f"The values of {key!r} cannot be kept exactly: {error}") from None
    return pa.nulls(len(column)) if column.null_count == len(column) else column


def repeated(value: object, count: int, key: str) -> pa.Array | pa.ChunkedArray:
    column = as_column([value], key)
    return column if count == 1 else column.take(np.zeros(count, np.int32))


def _typed(values: Any, key: str) -> pa.Array | pa.ChunkedArray:
    if isinstance(values, list | tuple | range) or getattr(values, "dtype", None) == np.dtype("O"):
        return _from_objects(values, key)
    if isinstance(values, np.ndarray | pandas.Series | pandas.Index):
        values = pa.array(values, from_pandas=True)
    elif not isinstance(values, pa.Array | pa.ChunkedArray):
        values = pa.chunked_array(values)
    if pa.types.is_timestamp(values.type) and values.type.tz:
        return values.cast(TIME, safe=values.type.unit != "ns")
    type = next((type for matches, type in _BY_ARROW_TYPE if matches(values.type)), None)
    if type is None:
        return _from_objects(values.to_pylist(), key)
    values = values.cast(type)
    return pc.if_else(pc.is_nan(values), None, values) if type == pa.float64() else values


def _from_objects(values: Any, key: str) -> pa.Array:
    objects = np.fromiter(values, object, len(values))
    is_missing = pandas.isna(objects)
    present = objects[~is_missing]
    classes = set(map(type, present))
    types = set(map(_type_for, classes))
    if types == {pa.int64(), pa.float64()}:
        types = {pa.float64()}
    if len(types) > 1 or pa.null() in types:
        names = " and ".join(sorted(it.__name__ for it in classes))
        raise InvalidArgument(f"No column can hold the values of {key!r}, which are {names}")
    chosen = types.pop() if types else pa.null()
    if chosen == TIME:
        objects[~is_missing] = np.fromiter(map(_in_utc, present), object)
    if pa.types.is_list(chosen):
        members = set(map(type, itertools.chain.from_iterable(present)))
        if not all(issubclass(it, str) for it in members):
            raise InvalidArgument(f"A list in {key!r} must hold only strings")
    objects[is_missing] = None
    return pa.array(objects, chosen)


@functools.cache
def _type_for(cls: type) -> pa.DataType:
    """Null if there is none."""
    return next((type for classes, type in _BY_CLASS if issubclass(cls, classes)), pa.null())


def _in_utc(moment: datetime.datetime | np.datetime64) -> datetime.datetime:
    """A time without a zone is local, as Python takes it to be."""
    if isinstance(moment, pandas.Timestamp | np.datetime64):
        return _in_utc(pandas.Timestamp(moment).to_pydatetime(warn=False))
    return moment.astimezone(datetime.UTC)
