"""`==`, `!=`, `<`, `<=`, `>` and `>=`, under the engine's names: eq, ne, lt, le, gt and ge."""

import contextlib
import datetime
import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas

from kote._engine import Array, Expr, call, cast, literal, lookup, rescale_time
from kote.pandas.elementwise import boxes, few_objects, numbers, scalars
from kote.pandas.elementwise.numbers import Operand, describe
from kote.pandas.elementwise.scalars import FALSE, NUMPY_BOOL, NUMPY_FLOAT64, TRUE
from kote.pandas.elementwise.times.ticks import PER_SECOND
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import BOOL, INT64, STRING, Dtype, Storage, engine_type

BOUNDS = {
    "both": ("ge", "le"),
    "left": ("ge", "lt"),
    "right": ("gt", "le"),
    "neither": ("gt", "lt"),
}
"""For each value of `inclusive`, the comparisons with the lower and the upper end."""

# A time that falls between two ticks is compared by way of the earlier tick.
_BETWEEN_TICKS = {"lt": "le", "le": "le", "gt": "gt", "ge": "gt"}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


def compare(name: str, left: Column, right: Operand) -> Column:
    is_equality = name in ("eq", "ne") and type(right) in (bool, int, float, str)
    if is_equality and (table := left.few_objects) is not None:
        answers = few_objects.answered(left, table, lambda each: getattr(each, name)(right))
        return Column(answers, NUMPY_BOOL)
    if boxes.is_boxed(left) or (isinstance(right, Column) and boxes.is_boxed(right)):
        left, right = _unboxed_pair(left, right)
    storage = left.storage
    if storage is Storage.CARRIED:
        raise Decline(f"the engine does not compute on {left.dtype}")
    if storage is Storage.CATEGORY:
        if isinstance(right, Column) or not pandas.api.types.is_scalar(right):
            raise Decline("a categorical is compared with more than a scalar")
        return by_category(left, lambda values: getattr(operator, name)(values, right))
    type_ = left.expr.type
    if type_ == STRING:
        return _compare_text(name, left, right)
    if type_.kind in ("timestamp", "duration", "date"):
        return _compare_times(name, left, right)
    if storage is Storage.NUMPY and (right is None or scalars.is_nan(right)):
        return _never_equal(name)
    return _compare_numbers(name, left, right)


def _unboxed_pair(left: Column, right: Operand) -> tuple[Column, Operand]:
    """Plain operands that compare as these do."""
    plain = boxes.unboxed(left)
    if isinstance(right, Column):
        other = boxes.unboxed(right)
        is_alike = left.dtype == right.dtype and plain.dtype == other.dtype
        if is_alike or plain.dtype == other.dtype == boxes.STR:
            return plain, other
    elif boxes.has_text_objects(left):
        return plain, right
    elif boxes.has_date_objects(left):
        if type(right) is datetime.date:
            return plain, pandas.Timestamp(right)
    elif type(right) is str or (type(right) is pandas.Period and right.freq == left.dtype.freq):
        with contextlib.suppress(ValueError):
            return plain, np.timedelta64(pandas.array([right], left.dtype).asi8[0], "s")
    raise Decline(f"no exact rule for {describe(left, right)}")


def by_category(column: Column, test: Callable[[Any], Any]) -> Column:
    """Have pandas `test` each category, and the missing value, once; then look the codes up."""
    codes = np.arange(-1, len(column.dtype.categories))
    try:
        answers = test(pandas.Categorical.from_codes(codes, dtype=column.dtype))
    except (TypeError, ValueError) as error:
        raise Decline(str(error)) from None
    table = Array.from_numpy(answers, BOOL, name="by category", owner=answers)
    places = call("add", cast(column.expr, INT64), literal(1, INT64))
    return Column(lookup(table, places), NUMPY_BOOL)


def _never_equal(name: str) -> Column:
    return Column(TRUE if name == "ne" else FALSE, NUMPY_BOOL)


def _compare_numbers(name: str, left: Column, right: Operand) -> Column:
    storage = numbers.result_storage(left, right)
    common = numbers.common_dtype(left, right)
    own = scalars.number_dtype(left)
    assert own is not None
    theirs = scalars.number_dtype(right) if isinstance(right, Column) else np.asarray(right).dtype
    assert theirs is not None
    if common.kind == "f" and own.kind in "iu" and theirs.kind in "iu":
        raise Decline("signed integers are compared with unsigned 64-bit ones")
    if type(right) is int and common.kind in "iu" and not scalars.fits(right, common):
        common = np.dtype(np.int64 if own != np.uint64 else np.uint64)
    if storage is not Storage.NUMPY and scalars.is_nan(right):
        raise Decline("a nullable column is compared with NaN")
    if storage is Storage.ARROW:
        common = _arrow_common(left, right, own, theirs, common)
    elif storage is Storage.MASKED and common.kind == "f" and not numbers.nan_is_missing():
        raise Decline("NaN is distinct from NA")
    type_ = engine_type(numbers.dtype_in(storage, common))
    operands = (numbers.converted(operand, common, type_) for operand in (left, right))
    return Column(call(name, *operands), numbers.dtype_in(storage, NUMPY_BOOL))


def _arrow_common(
    left: Column, right: Operand, own: np.dtype[Any], theirs: np.dtype[Any], common: np.dtype[Any]
) -> np.dtype[Any]:
    """Arrow has no weak scalars, and its casts between kinds can fail on the data."""
    if isinstance(right, Column):
        if own.kind == theirs.kind and left.storage is right.storage:
            return common
    elif type(right) is int and right >= 2**63:
        raise Decline("Arrow takes a Python integer for a signed one")
    elif own.kind == theirs.kind or (own.kind, theirs.kind) == ("u", "i"):
        return NUMPY_FLOAT64 if own.kind == "f" else common
    elif own.kind + theirs.kind in ("fi", "if") and abs(float(right)) <= 2**24:
        return NUMPY_FLOAT64
    raise Decline(f"no exact rule for {describe(left, right)}")


def _compare_text(name: str, left: Column, right: Operand) -> Column:
    if isinstance(right, Column) and right.dtype == left.dtype:
        other = right.expr
    elif scalars.is_text(right):
        other = literal(str(right), STRING)
    elif name in ("eq", "ne") and type(right) in (int, float) and left.dtype == boxes.STR:
        if type(right) is int and not scalars.fits(right, np.dtype(np.int64)):
            raise Decline("Arrow has no such integer")
        return _never_equal(name)
    else:
        raise Decline(f"no exact rule for {describe(left, right)}")
    result, dtype = call(name, left.expr, other), _text_comparison_dtype(left.dtype)
    if dtype == NUMPY_BOOL:
        result = call("coalesce", result, _never_equal(name).expr)
    return Column(result, dtype)


@functools.cache
def _text_comparison_dtype(dtype: Dtype) -> Dtype:
    return (pandas.array([""], dtype=dtype) == "").dtype


def _compare_across_units(name: str, left: Expr, right: Expr) -> Expr:
    """Exact even where the coarser time is beyond the range of the finer unit."""
    fine, coarse = left.type, right.type
    if PER_SECOND[fine.unit] < PER_SECOND[coarse.unit]:
        return _compare_across_units(_MIRRORED.get(name, name), right, left)
    assert fine.unit is not None and coarse.unit is not None
    floored = cast(rescale_time(left, coarse.unit), coarse)
    refined = cast(rescale_time(right, fine.unit), fine)
    if name == "le":
        return call("or", call("lt", floored, right), call("eq", left, refined))
    if name == "gt":
        return call("and", call("ge", floored, right), call("ne", left, refined))
    return call(name, floored, right) if name in ("lt", "ge") else call(name, left, refined)


def _compare_times(name: str, left: Column, right: Operand) -> Column:
    type_, storage = left.expr.type, left.storage
    other: Expr | None = None
    if isinstance(right, Column):
        theirs = right.expr.type
        if (theirs.kind, not theirs.zone, right.storage) == (type_.kind, not type_.zone, storage):
            if theirs.unit == type_.unit:
                other = cast(right.expr, type_)
            elif storage is Storage.NUMPY:
                return Column(_compare_across_units(name, left.expr, right.expr), NUMPY_BOOL)
    elif type_.kind == "date":
        if type(right) is datetime.date:
            other = literal((right - datetime.date(1970, 1, 1)).days, type_)
    elif (time := scalars.as_time(left, right)) is pandas.NaT:
        if storage is Storage.NUMPY:
            return _never_equal(name)
    elif time is not None:
        ticks, exact = scalars.ticks_of(time, type_)
        if exact:
            other = literal(ticks, type_)
        elif storage is Storage.NUMPY:
            if name not in _BETWEEN_TICKS:
                return _never_equal(name)
            name, other = _BETWEEN_TICKS[name], literal(ticks, type_)
    if other is None:
        raise Decline(f"no exact rule for {describe(left, right)}")
    return Column(call(name, left.expr, other), numbers.dtype_in(storage, NUMPY_BOOL))
