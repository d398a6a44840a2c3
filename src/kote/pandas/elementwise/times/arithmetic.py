"""Arithmetic in which an operand is a column of datetimes or timedeltas, or a timedelta."""

import datetime

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise import scalars
from kote.pandas.elementwise.numbers import Operand, describe
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64, NUMPY_INT64
from kote.pandas.elementwise.times import months, ticks
from kote.pandas.elementwise.times.ticks import PER_SECOND, Unit, column_of, time_dtype, zone_of
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import FLOAT64, INT64, Storage, engine_type

_INSTANTS = (pandas.Timestamp, datetime.datetime, np.datetime64)
_LENGTHS = (pandas.Timedelta, datetime.timedelta, np.timedelta64)
_NUMPY_UNITS = ("W", "D", "h", "m", *PER_SECOND)
_EXACT_IN_FLOAT = 2**53


def involves_times(left: Operand, right: Operand) -> bool:
    return any(ticks.is_time(operand) or type(operand) in _LENGTHS for operand in (left, right))


def calculate(name: str, left: Operand, right: Operand, rows: Rows) -> Column:
    times, offset = (
        (right, left) if name == "add" and type(left) in months.OFFSETS else (left, right)
    )
    if name in ("add", "sub") and type(offset) in months.OFFSETS and isinstance(times, Column):
        return months.moved(times, offset, 1 if name == "add" else -1, rows)
    x, y = _as_time(left, right), _as_time(right, left)
    kinds = "".join("#" if operand is None else operand.dtype.kind for operand in (x, y))
    if x is not None and y is not None:
        if name == "add" and kinds != "MM":
            return _sum("time_add", *((y, x) if kinds == "mM" else (x, y)), rows)
        is_alike = (zone_of(x) is None) == (zone_of(y) is None)
        if name == "sub" and (kinds[1] == "m" or (kinds == "MM" and is_alike)):
            return _sum("time_sub", x, y, rows)
        if name == "truediv" and kinds == "mm":
            floats = (cast(length, FLOAT64) for length in _in_one_unit(x, y, rows))
            return Column(call("div", *floats), NUMPY_FLOAT64)
        if name == "floordiv" and kinds == "mm":
            return _whole_quotient(x, y, rows)
    elif (lengths := x or y) is not None and lengths.dtype.kind == "m":
        if name == "mul":
            return _product(lengths, right if y is None else left, rows)
        if name == "truediv" and y is None:
            return _share(lengths, right, rows)
    raise Decline(f"no exact rule for {name} of {describe(left, right)}")


def _as_time(operand: Operand, other: Operand) -> Column | None:
    """A column of times, or a scalar as a constant one."""
    if isinstance(operand, Column):
        return operand if ticks.is_time(operand) else None
    is_numpy = isinstance(operand, np.datetime64 | np.timedelta64)
    if is_numpy and np.datetime_data(operand.dtype)[0] not in _NUMPY_UNITS:
        return None
    try:
        if type(operand) in _INSTANTS:
            time = pandas.Timestamp(operand)
        elif type(operand) in _LENGTHS or isinstance(operand, pandas.offsets.Tick):
            time = pandas.Timedelta(operand)
        elif type(operand) is pandas.offsets.Day and other.dtype.kind == "M" and not zone_of(other):
            time = pandas.Timedelta(days=operand.n).as_unit("s")
        else:
            return None
    except (ValueError, OverflowError):
        return None
    if time is pandas.NaT:
        return None
    dtype = time_dtype(time.asm8.dtype.kind, time.unit, getattr(time, "tz", None))
    return Column(literal(int(time.asm8.view(np.int64)), engine_type(dtype)), dtype)


def _in_one_unit(left: Column, right: Column, rows: Rows) -> tuple[Expr, Expr]:
    unit: Unit | None = max(left.expr.type.unit, right.expr.type.unit, key=PER_SECOND.__getitem__)
    assert unit is not None
    return ticks.in_unit(left.expr, unit, rows), ticks.in_unit(right.expr, unit, rows)


def _sum(function: str, left: Column, right: Column, rows: Rows) -> Column:
    operands = _in_one_unit(left, right, rows)
    result = call(function, *operands)
    ticks.require_no_overflow(result, operands, ticks.MOST // 2, rows)
    if result.type.kind == "duration":
        return Column(result, time_dtype("m", result.type.unit))
    return Column(result, time_dtype("M", result.type.unit, zone_of(left)))


def _whole_quotient(left: Column, right: Column, rows: Rows) -> Column:
    x, y = _in_one_unit(left, right, rows)
    if rows.any(call("eq", y, literal(0, y.type))):
        raise Decline("a divisor is zero")
    is_missing = call("or", call("is_missing", x), call("is_missing", y))
    quotient = call("floordiv", cast(x, INT64), cast(y, INT64))
    return Column.float_if_missing(quotient, NUMPY_INT64, rows, is_missing)


def _as_number(operand: Operand) -> Expr:
    """As an int64 or a float64."""
    if isinstance(operand, Column):
        dtype = scalars.number_dtype(operand) if operand.storage is Storage.NUMPY else None
        if dtype is not None and dtype.kind != "b" and dtype != np.uint64:
            return cast(operand.expr, FLOAT64 if dtype.kind == "f" else INT64)
    elif scalars.is_number(operand):
        value = operand.item() if isinstance(operand, np.generic) else operand
        if type(value) is not bool and abs(value) <= _EXACT_IN_FLOAT:
            return literal(value, INT64 if type(value) is int else FLOAT64)
    raise Decline(f"no exact rule for a timedelta and {describe(operand)}")


def _product(lengths: Column, factor: Operand, rows: Rows) -> Column:
    number = _as_number(factor)
    rough = call("mul", cast(lengths.expr, FLOAT64), cast(number, FLOAT64))
    if number.type == FLOAT64:
        return _truncated(rough, lengths, factor, rows)
    ticks.require_within(rough, 2.0**62, rows)
    return column_of(call("mul", cast(lengths.expr, INT64), number), lengths.dtype)


def _share(lengths: Column, divisor: Operand, rows: Rows) -> Column:
    number = _as_number(divisor)
    if isinstance(divisor, Column) or divisor == 0:
        raise Decline("the divisor may be zero")
    if number.type == FLOAT64:
        return _truncated(call("div", cast(lengths.expr, FLOAT64), number), lengths, divisor, rows)
    # NumPy rounds towards zero.
    count = cast(lengths.expr, INT64)
    size = call("floordiv", call("abs", count), literal(abs(int(divisor)), INT64))
    is_negative = call("lt" if divisor > 0 else "gt", count, literal(0, INT64))
    return column_of(call("if_else", is_negative, call("neg", size), size), lengths.dtype)


def _truncated(result: Expr, lengths: Column, number: Operand, rows: Rows) -> Column:
    """pandas 3.1 takes a whole float for an integer. The two agree while floats are exact."""
    is_whole = not isinstance(number, Column) and float(number).is_integer()
    if is_whole:
        ticks.require_within(lengths.expr, _EXACT_IN_FLOAT // 2, rows)
    ticks.require_within(result, float(_EXACT_IN_FLOAT // 2 if is_whole else 2**62), rows)
    return column_of(result, lengths.dtype)
