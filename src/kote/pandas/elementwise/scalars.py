"""Python values as literals of a column's type."""

import datetime
import math
from typing import Any, TypeGuard

import numpy as np
import pandas

from kote._engine import Expr, Type, literal
from kote.pandas import internals
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import BOOL, INT64, STRING, Storage, engine_type, storage_of

NUMPY_BOOL = np.dtype(bool)
NUMPY_INT64 = np.dtype(np.int64)
NUMPY_FLOAT64 = np.dtype(np.float64)
TRUE, FALSE = literal(True, BOOL), literal(False, BOOL)

NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_NUMBER_TYPES = {bool, int, float, *(np.dtype(code).type for code in "?bhilqBHILQfd")}


def is_number(value: object) -> TypeGuard[Any]:
    """A boolean, integer or float of Python's or NumPy's own, of a width that the engine has."""
    return type(value) in _NUMBER_TYPES


def is_text(value: object) -> TypeGuard[str]:
    """A string that UTF-8 can encode."""
    if type(value) is not str and type(value) is not np.str_:
        return False
    return value.isascii() or not any("\ud800" <= character <= "\udfff" for character in value)


def is_nan(value: object) -> bool:
    return isinstance(value, float | np.floating) and math.isnan(value)


def number_dtype(column: Column) -> np.dtype[Any] | None:
    """The NumPy dtype of a column's values, if they are booleans or numbers fit to compute on."""
    dtype = column.dtype
    if not isinstance(dtype, np.dtype):
        if column.storage not in (Storage.MASKED, Storage.ARROW):
            return None
        dtype = dtype.numpy_dtype
    usable = dtype.kind in "biuf" and dtype.char not in "eg" and dtype.isnative
    return dtype if usable else None


def number_literal(value: Any, dtype: np.dtype[Any], type_: Type) -> Expr:
    """`value` converted to `dtype` as NumPy converts an operand."""
    if dtype.kind == "b":
        return literal(bool(value), type_)
    if dtype.kind == "f":
        value = value.item() if isinstance(value, np.generic) else value
        if math.inf > abs(value) > float(np.finfo(dtype).max):
            raise Decline(f"the scalar overflows {dtype}")
        return literal(float(dtype.type(value)), type_)
    if not fits(int(value), dtype):
        raise Decline(f"the scalar does not fit {dtype}")
    return literal(int(value), type_)


def fits(value: int, dtype: np.dtype[Any]) -> bool:
    bits = dtype.itemsize * 8
    return 0 <= value < 1 << bits if dtype.kind == "u" else -1 << bits - 1 <= value < 1 << bits - 1


def as_time(column: Column, value: object) -> Any:
    """`value` as a Timestamp or Timedelta that can meet this column's, as NaT, or else `None`."""
    type_ = column.expr.type
    parses = type(value) is str and column.storage is Storage.NUMPY
    time = None
    try:
        if type_.kind == "duration":
            if parses or isinstance(value, datetime.timedelta | np.timedelta64):
                time = pandas.Timedelta(value)
        elif parses:
            time = pandas.Timestamp(value, tz=getattr(column.dtype, "tz", None))
        elif isinstance(value, datetime.datetime | np.datetime64):
            time = pandas.Timestamp(value)
    except (ValueError, OverflowError):
        return None
    if isinstance(time, pandas.Timestamp) and (time.tz is not None) != bool(type_.zone):
        return None
    return pandas.NaT if value is pandas.NaT else time


def ticks_of(time: Any, type_: Type) -> tuple[int, bool]:
    """A Timestamp or Timedelta in the type's unit, rounded down, and whether that is exact."""
    assert type_.unit is not None
    nanoseconds = int(time.asm8.view(np.int64)) * NANOSECONDS[time.unit]
    ticks, rest = divmod(nanoseconds, NANOSECONDS[type_.unit])
    if abs(ticks) >= 2**63:
        raise Decline("the time is beyond the range of the column's unit")
    return ticks, rest == 0


def missing_literal(column: Column) -> Expr | None:
    """The column's missing value, if its dtype has one."""
    storage, type_ = column.storage, column.expr.type
    if storage is Storage.CATEGORY:
        return literal(-1, type_)
    if storage is Storage.CARRIED and type_ != STRING:
        return None
    if storage is Storage.NUMPY and not type_.sentinel:
        return None
    return literal(None, type_)


def held_literal(column: Column, value: Any) -> Expr | None:
    """`value` in the column's type, if it is not missing and pandas stores it there unchanged."""
    storage, type_ = column.storage, column.expr.type
    if storage is Storage.CARRIED:
        is_held = type_ == STRING and type(value) is str and is_text(value)
        return literal(value, type_) if is_held else None
    if storage is Storage.CATEGORY:
        categories = column.dtype.categories
        same_kind = is_text(value) or (type(value) is int and categories.dtype.kind == "i")
        known = same_kind and categories.dtype.kind in "iOU" and value in categories
        code = categories.get_loc(value) if known else None
        return literal(int(code), type_) if isinstance(code, int | np.integer) else None
    if type_ == STRING:
        return literal(str(value), type_) if is_text(value) else None
    if type_.kind in ("timestamp", "duration"):
        time = as_time(column, value) if storage is Storage.NUMPY else None
        if time is None or time is pandas.NaT:
            return None
        if getattr(time, "tz", None) != getattr(column.dtype, "tz", None):
            return None
        ticks, exact = ticks_of(time, type_)
        return literal(ticks, type_) if exact else None
    dtype = number_dtype(column)
    if dtype is None or not is_number(value) or not _holds_number(dtype, value):
        return None
    if storage is Storage.ARROW and dtype.kind != "f" and isinstance(value, float | np.floating):
        return None
    return number_literal(value, dtype, type_)


def _holds_number(dtype: np.dtype[Any], value: Any) -> bool:
    value = value.item() if isinstance(value, np.generic) else value
    if dtype.kind == "b" or type(value) is bool:
        return dtype.kind == "b" and type(value) is bool
    if dtype.kind != "f":
        return (type(value) is int or value.is_integer()) and fits(int(value), dtype)
    if type(value) is int:
        return abs(value) <= 2 ** (24 if dtype.itemsize == 4 else 53)
    if dtype.itemsize == 8 or math.isinf(value):
        return not math.isnan(value)
    return bool(abs(value) <= float(np.finfo(dtype).max) and float(dtype.type(value)) == value)


def constant_column(value: object) -> Column:
    """The column that pandas makes by repeating a scalar."""
    values = internals.column_values_from(value, length=1)
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and is_number(values[0]) and dtype.kind != "O":
        return Column(literal(values[0].item(), engine_type(dtype)), dtype)
    if storage_of(dtype) is Storage.STRING:
        return Column(literal(values[0], STRING), dtype)
    return Column.looked_up(values, literal(0, INT64), "constant")
