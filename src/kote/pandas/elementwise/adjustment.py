"""`round`, `clip` and `replace` on one column."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise import comparison, numbers, numpy_loops, replacement, scalars
from kote.pandas.elementwise.logic import is_outside, unless
from kote.pandas.elementwise.numbers import Operand, describe
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.elementwise.times import ticks
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import Storage, engine_type

_PLAIN = (Storage.NUMPY, Storage.MASKED)
# Larger powers of ten are not exact, so they depend on how they are computed.
_MOST_DECIMALS = 22
# Each adds a level to the expression, and a pass over the rows.
_MOST_REPLACEMENTS = 128


def rounded(column: Column, decimals: int, rows: Rows) -> Column:
    """As NumPy does: scale, round halves to even, and scale back."""
    if column.storage in (Storage.STRING, Storage.CATEGORY):
        return column
    dtype = scalars.number_dtype(column) if column.storage in _PLAIN else None
    if dtype is None or abs(decimals) > _MOST_DECIMALS:
        raise Decline(f"no exact rule for rounding {column.dtype} to {decimals} decimals")
    if dtype.kind == "b" or (dtype.kind != "f" and decimals >= 0):
        return column
    if dtype.kind != "f":
        # The result is at most twice the value.
        limits = np.iinfo(dtype)
        if rows.any(is_outside(column.expr, limits.min // 2, limits.max // 2)):
            raise Decline("a rounded integer may overflow")
        dtype = NUMPY_FLOAT64
    elif column.storage is Storage.MASKED and not numbers.nan_is_missing():
        raise Decline("NaN is distinct from NA")
    value = cast(column.expr, engine_type(dtype))
    scale = literal(float(10 ** abs(decimals)), value.type)
    there, back = ("mul", "div") if decimals > 0 else ("div", "mul")
    value = call(there, value, scale) if decimals else value
    value = numpy_loops.applied(np.rint, [Column(value, dtype)], dtype)
    value = call(back, value, scale) if decimals else value
    return column.with_expr(cast(value, column.expr.type))


def clipped(column: Column, lower: Operand, upper: Operand, rows: Rows) -> Column:
    """A bound of `None`, or a missing one, is no bound."""
    is_number = column.storage in _PLAIN and column.dtype.kind in "iuf"
    if not (is_number or ticks.is_time(column)):
        raise Decline(f"no exact rule for clipping {column.dtype}")
    result = column
    for relation, bound in (("lt", lower), ("gt", upper)):
        if isinstance(bound, Column) and not (is_number and bound.storage is Storage.NUMPY):
            raise Decline(f"no exact rule for {describe(column, bound)}")
        if bound is not None:
            is_beyond = comparison.compare(relation, column, bound).expr
            result = replacement.kept_where(unless(is_beyond), result, bound, rows)
    return result


def replaced(column: Column, pairs: Sequence[tuple[Any, Any]], rows: Rows) -> Column:
    """Each old value is looked for in the original column, so replacements do not chain."""
    if column.storage not in (*_PLAIN, Storage.STRING) or len(pairs) > _MOST_REPLACEMENTS:
        raise Decline(f"no exact rule for so many replacements in {column.dtype}")
    result = column
    for old, new in pairs:
        is_old = _matching(column, old)
        if is_old is None:
            continue
        try:
            result = _with_replacement(result, is_old, new, rows)
        except Decline:
            # A value that the dtype cannot hold matters only if it is used.
            if rows.any(is_old):
                raise
    return result


def _with_replacement(column: Column, is_old: Expr, new: Any, rows: Rows) -> Column:
    is_missing = replacement.stands_for_missing(column, new)
    if is_missing and not scalars.is_nan(new) and new is not getattr(column.dtype, "na_value", ""):
        raise Decline("the column may become one of objects")
    return replacement.kept_where(unless(is_old), column, new, rows)


def _matching(column: Column, value: Any) -> Expr | None:
    """Where the column has this value, or `None` if it cannot."""
    is_text, dtype = column.storage is Storage.STRING, scalars.number_dtype(column)
    if scalars.is_nan(value):
        is_numpy_number = dtype is not None and column.storage is Storage.NUMPY
        if is_numpy_number or (is_text and scalars.is_nan(column.dtype.na_value)):
            return replacement.is_missing(column)
    elif type(value) is str and ticks.is_time(column) and not _reads_as_time(value, column):
        return None
    elif (held := scalars.held_literal(column, value)) is not None:
        if not (ticks.is_time(column) and type(value) is str):
            return call("eq", column.expr, held)
    elif scalars.is_number(value):
        is_bool = isinstance(value, bool | np.bool_)
        if dtype is None:
            if is_text or ticks.is_time(column):
                return None
        elif (
            is_bool or dtype.kind == "b" or (dtype.kind != "f" and not 2**53 <= abs(value) < np.inf)
        ):
            return None
    elif scalars.is_text(value) and dtype is not None:
        return None
    raise Decline(f"no exact rule for finding {describe(value)} in {column.dtype}")


def _reads_as_time(text: str, column: Column) -> bool:
    try:
        (pandas.Timestamp if column.dtype.kind == "M" else pandas.Timedelta)(text)
    except ValueError:
        return False
    except OverflowError:
        raise Decline("the text is a time that is out of range") from None
    return True
