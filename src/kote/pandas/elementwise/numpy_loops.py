"""NumPy's own inner loops as engine functions, since its results vary from libm's by processor."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from kote._engine import Expr, Function
from kote.pandas.elementwise import numbers
from kote.pandas.elementwise.numbers import Operand
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import engine_type


def applied(ufunc: np.ufunc, operands: Sequence[Operand], dtype: np.dtype[Any]) -> Expr:
    """`ufunc` of operands converted to `dtype`, which is also its result's. It gives no warning."""
    strides = tuple(dtype.itemsize if isinstance(operand, Column) else 0 for operand in operands)
    loop = _loop(ufunc, dtype, (*strides, dtype.itemsize))
    if loop is None:
        raise Decline(f"NumPy does not lend its loop for {ufunc.__name__}")
    type_ = engine_type(dtype)
    return loop.apply([numbers.converted(operand, dtype, type_) for operand in operands])


@functools.cache
def _loop(ufunc: Any, dtype: np.dtype[Any], strides: tuple[int, ...]) -> Function | None:
    # NumPy documents these two methods, but as unstable.
    try:
        dtypes, call_info = ufunc._resolve_dtypes_and_context((*[dtype] * ufunc.nin, None))
        ufunc._get_strided_loop(call_info, fixed_strides=strides)
    except (AttributeError, TypeError):
        return None
    if any(resolved != dtype for resolved in dtypes):
        return None
    return Function.numpy_loop(ufunc.__name__, call_info, engine_type(dtype), strides)
