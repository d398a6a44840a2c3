"""Arithmetic on numbers, under the names of Python's operators: add, sub, truediv and so on."""

import sys
from typing import Any

import numpy as np

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise import numbers, numpy_loops, scalars, text
from kote.pandas.elementwise.numbers import Operand, describe
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.elementwise.times import arithmetic as time_arithmetic
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import FLOAT64, INT64, Storage, engine_type

_ON_BOOLEANS = {"add": "or", "mul": "and"}
_FUNCTIONS = {"add": "add", "sub": "sub", "mul": "mul", "truediv": "div"}


def calculate(name: str, left: Operand, right: Operand, rows: Rows | None) -> Column:
    """`rows` is needed where the dtype depends on the data. Without it those cases decline."""
    if name == "add" and (text.holds_any_text(left) or text.holds_any_text(right)):
        return text.concatenated(left, right)
    if rows is not None and time_arithmetic.involves_times(left, right):
        return time_arithmetic.calculate(name, left, right, rows)
    left, right = _weakened(left), _weakened(right)
    storage = numbers.result_storage(left, right)
    common = numbers.common_dtype(left, right)
    if storage is Storage.ARROW:
        return _calculate_arrow(name, left, right)
    if common.kind == "b":
        if name not in _ON_BOOLEANS or storage is not Storage.NUMPY:
            raise Decline(f"{name} of booleans")
        operands = (numbers.converted(o, common, engine_type(common)) for o in (left, right))
        return Column(call(_ON_BOOLEANS[name], *operands), common)
    if name == "truediv" and common.kind != "f":
        common = NUMPY_FLOAT64
    if storage is Storage.MASKED and common.kind == "f" and not numbers.nan_is_missing():
        raise Decline("NaN is distinct from NA")

    # Masked floats are computed with NaN for NA, so that a NaN in the result is NA too.
    x, y = (numbers.converted(o, common, engine_type(common)) for o in (left, right))
    if name in _FUNCTIONS:
        result = call(_FUNCTIONS[name], x, y)
    elif name == "pow":
        result = _power(x, y, left, right, common, storage)
    elif common == NUMPY_FLOAT64 or not (isinstance(right, Column) or common.type(right) == 0):
        result = call(name, x, y)
    elif isinstance(right, bool) or (isinstance(right, Column) and right.dtype.kind == "b"):
        raise Decline("the divisor is boolean, and may be zero")
    elif storage is Storage.NUMPY and common.kind != "f" and rows is not None:
        return _dividing_by_any_integer(name, x, y, common, rows)
    elif name == "mod" and common.kind == "f":
        result = call(name, x, y)
    else:
        raise Decline(f"a zero divisor would change the dtype of {describe(left, right)}")
    dtype = numbers.dtype_in(storage, common)
    return Column(cast(result, engine_type(dtype)), dtype)


def _weakened(operand: Operand) -> Operand:
    """pandas turns NumPy's scalars into Python's before arithmetic."""
    is_numpy_number = isinstance(operand, np.generic) and scalars.is_number(operand)
    return operand.item() if is_numpy_number else operand


def _dividing_by_any_integer(
    name: str, x: Expr, y: Expr, dtype: np.dtype[Any], rows: Rows
) -> Column:
    """One zero divisor makes the whole result float64, with infinity or NaN in that row."""
    result, by_zero = call(name, x, y), call("eq", y, literal(0, y.type))

    def resolve() -> Column:
        if not rows.any(by_zero):
            return Column(result, dtype)
        undefined = literal(None, FLOAT64)
        if name == "floordiv":
            undefined = call("div", cast(x, FLOAT64), literal(0.0, FLOAT64))
        return Column(call("if_else", by_zero, undefined, cast(result, FLOAT64)), NUMPY_FLOAT64)

    return Column.deferred(resolve)


def _power(
    x: Expr, y: Expr, base: Operand, exponent: Operand, dtype: np.dtype[Any], storage: Storage
) -> Expr:
    if isinstance(exponent, Column):
        if storage is Storage.NUMPY and dtype.kind == "u":
            return call("pow", x, y)
        raise Decline("the exponent is a column")
    if dtype.kind != "f":
        # NumPy squares booleans as int8, and anything to the power of 0 is 1, even NA.
        if exponent < (0 if storage is Storage.NUMPY else 1) or base.dtype.kind == "b":
            raise Decline("the exponent is not positive, or the base is boolean")
        return call("pow", x, y)
    # NumPy takes these short cuts too. Its general power varies in the last bit by processor.
    if base.dtype.kind == "f":
        if exponent == 2:
            return call("mul", x, x)
        if exponent == 0.5:
            return call("sqrt", x)
        if exponent == -1:
            return call("div", literal(1.0, x.type), x)
    if storage is not Storage.NUMPY or "numexpr" in sys.modules:
        raise Decline("this power of floats cannot be matched to the last bit")
    return numpy_loops.applied(np.power, [base, exponent], dtype)


def _calculate_arrow(name: str, left: Operand, right: Operand) -> Column:
    """Doubles only: Arrow's integer arithmetic raises on overflow, and so cannot be deferred."""
    dtype = numbers.dtype_in(Storage.ARROW, NUMPY_FLOAT64)

    def is_double(operand: Operand) -> bool:
        if isinstance(operand, Column):
            return bool(operand.dtype == dtype)
        return (
            operand == operand
            if type(operand) is float
            else (type(operand) is int and abs(operand) <= 2**53)
        )

    if name not in ("add", "sub", "mul") or not (is_double(left) and is_double(right)):
        raise Decline(f"Arrow checks {name} of {describe(left, right)} as it goes")
    if not numbers.nan_is_missing():
        raise Decline("NaN is distinct from NA")
    x, y = (numbers.converted(o, NUMPY_FLOAT64, FLOAT64) for o in (left, right))
    return Column(cast(call(name, x, y), engine_type(dtype)), dtype)


def negated(column: Column) -> Column:
    if column.is_numpy("m"):
        return _on_ticks("neg", column)
    if _unary_kind(column) == "b":
        if column.storage is not Storage.NUMPY:
            raise Decline("the negative of nullable booleans")
        return column.with_expr(call("not", column.expr))
    return column.with_expr(call("neg", column.expr))


def absolute(column: Column) -> Column:
    if column.is_numpy("m"):
        return _on_ticks("abs", column)
    unsigned = _unary_kind(column) in "bu"
    return column.with_expr(column.expr if unsigned else call("abs", column.expr))


def _on_ticks(function: str, column: Column) -> Column:
    return column.with_expr(cast(call(function, cast(column.expr, INT64)), column.expr.type))


def _unary_kind(column: Column) -> str:
    dtype = scalars.number_dtype(column)
    if dtype is None or (column.storage is Storage.ARROW and dtype.kind != "f"):
        raise Decline(f"no exact rule for {column.dtype}")
    return dtype.kind
