"""A column of Python objects. Its type follows from all its values, and not from a sample."""

import datetime
import decimal
import uuid
from typing import Any

import numpy as np
import pyarrow as pa

from kote import _engine, sql_types
from kote.errors import InvalidInputException
from kote.sources.arrow_table import arrow_column
from kote.sources.float_lists import list_reader
from kote.sources.table import ColumnReader

_INTEGER_TYPES = (pa.int32(), pa.int64(), pa.uint64())
_HUGE = pa.decimal128(sql_types.MAX_DIGITS, 0)


def object_column(values: Any, name: str, mask: Any = None) -> ColumnReader:
    """None, NaN, NaT and NA are NULL. Values that share no type are read as their text."""
    import pandas

    try:
        if mask is None and pandas.api.types.infer_dtype(values) == "string":
            return arrow_column(pa.array(values, pa.large_string(), from_pandas=True), name)
        return _by_classes(values, name, mask)
    except (pa.ArrowInvalid, pa.ArrowTypeError, ValueError, OverflowError) as error:
        raise InvalidInputException(
            f'Invalid Input Error: cannot read the column "{name}": {error}'
        ) from error


def _by_classes(values: Any, name: str, mask: Any) -> ColumnReader:
    import pandas

    missing = pandas.isna(values) if mask is None else mask | pandas.isna(values)
    present = values
    if missing.any():
        present, values = values[~missing], np.where(missing, None, values)
    classes = set(map(type, present))

    def all_are(*kinds: Any) -> bool:
        return all(issubclass(each, kinds) for each in classes)

    has_truths = not classes.isdisjoint((bool, np.bool_))
    if all_are(bool, np.bool_):
        return arrow_column(pa.array(values, pa.bool_() if classes else pa.int32()), name)
    if all_are(str):
        return arrow_column(pa.array(values, pa.large_string()), name)
    if all_are(bytes, bytearray, memoryview):
        return arrow_column(pa.array(values, pa.large_binary()), name)
    if all_are(datetime.timedelta, np.timedelta64):
        return arrow_column(pa.array(pandas.to_timedelta(values)), name)
    if all_are(int, np.integer) and not has_truths:
        return _integers(values, present, name)
    if all_are(int, np.integer, decimal.Decimal) and not has_truths:
        return _decimals(values, missing, name)
    if all_are(int, float, np.integer, np.floating, decimal.Decimal) and not has_truths:
        return arrow_column(pa.array(values.astype(np.float64), mask=missing), name)
    if classes == {datetime.date}:
        return arrow_column(pa.array(values, pa.date32()), name)
    if all_are(datetime.date, np.datetime64):
        has_zone = _have_zones(present, name)
        moments = pandas.to_datetime(values, utc=has_zone).as_unit("us")
        return arrow_column(pa.array(moments), name)
    if all_are(datetime.time) and not _have_zones(present, name):
        return arrow_column(pa.array(values, pa.time64("us")), name)
    if all_are(uuid.UUID):
        return arrow_column(pa.array(values, pa.uuid()), name)
    if all_are(np.ndarray) and (cells := _engine.view_vector_cells(tuple(values), name)):
        element = sql_types.FLOAT if cells[1] == 4 else sql_types.DOUBLE
        return list_reader(cells[0], element, nan_is_null=True)
    if (all_are(list, tuple, np.ndarray) or all_are(dict)) and (nested := _nested(values)):
        return arrow_column(nested, name)
    texts = np.fromiter(map(str, values), object, len(values))
    return arrow_column(pa.array(texts, pa.large_string(), mask=missing), name)


def _integers(values: Any, present: Any, name: str) -> ColumnReader:
    least, greatest = int(present.min()), int(present.max())
    for type in _INTEGER_TYPES:
        low = -(2 ** (type.bit_width - 1)) if pa.types.is_signed_integer(type) else 0
        if low <= least and greatest < low + 2**type.bit_width:
            return arrow_column(pa.array(values, type), name)
    return arrow_column(pa.array(values, _HUGE), name, sql_types.HUGEINT)


def _decimals(values: Any, missing: Any, name: str) -> ColumnReader:
    """DOUBLE if they are infinite, or have too many digits."""
    try:
        exact = pa.array(values)
    except (pa.ArrowInvalid, TypeError):
        exact = None
    if exact is not None and pa.types.is_decimal128(exact.type):
        return arrow_column(exact, name)
    return arrow_column(pa.array(values.astype("float64"), mask=missing), name)


def _have_zones(present: Any, name: str) -> bool:
    found = {getattr(each, "tzinfo", None) is not None for each in present}
    if len(found) > 1:
        raise InvalidInputException(
            f'Invalid Input Error: the column "{name}" has times both with and without a zone'
        )
    return found.pop()


def _nested(values: Any) -> pa.Array | None:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError):
        if np.ndarray not in set(map(type, values)):
            return None
    # Arrow takes arrays of one dtype only, but widens the numbers in lists.
    return _nested([it.tolist() if type(it) is np.ndarray else it for it in values])
