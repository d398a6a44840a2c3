"""NumPy's mathematical functions on NumPy-backed numbers, with its warnings at the call."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise import numbers, numpy_loops, scalars
from kote.pandas.elementwise.logic import folded
from kote.pandas.elementwise.numbers import Operand, describe
from kote.pandas.elementwise.scalars import NUMPY_BOOL
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import FLOAT64, Storage, engine_type

_SILENT = {
    *(np.floor, np.ceil, np.trunc, np.rint, np.sign, np.fabs, np.cbrt, np.arctan, np.tanh),
    *(np.arcsinh, np.deg2rad, np.radians, np.arctan2, np.copysign),
    *(np.maximum, np.minimum, np.fmax, np.fmin),
}
# Where a function warns: a comparison, its bound, and one such value.
_NEGATIVE = ("lt", 0.0, -1.0)
_FAULTS: dict[np.ufunc, Sequence[tuple[str, float, float]]] = {
    np.sqrt: [_NEGATIVE],
    np.log1p: [("eq", -1.0, -1.0), ("lt", -1.0, -2.0)],
    **dict.fromkeys((np.log, np.log2, np.log10), (("eq", 0.0, 0.0), _NEGATIVE)),
    **dict.fromkeys((np.arcsin, np.arccos), (("gt", 1.0, 2.0), ("lt", -1.0, -2.0))),
    **dict.fromkeys(
        (np.sin, np.cos, np.tan), (("eq", math.inf, math.inf), ("eq", -math.inf, -math.inf))
    ),
}
# From the largest float, an argument below which a function cannot overflow.
_GROWING: dict[np.ufunc, Callable[[float], float]] = {
    **dict.fromkeys((np.exp, np.expm1, np.sinh, np.cosh), lambda most: math.log(most) - 1),
    **dict.fromkeys((np.rad2deg, np.degrees, np.hypot), lambda most: most / 64),
    np.exp2: lambda most: math.log2(most) - 1,
    np.square: lambda most: math.sqrt(most) / 2,
}
_GROWS_ONE_WAY = (np.exp, np.expm1, np.exp2)
_TESTS: dict[np.ufunc, Callable[[Expr], Expr]] = {
    np.isnan: lambda x: call("is_missing", x),
    np.isinf: lambda x: call("eq", call("abs", x), literal(math.inf, x.type)),
    np.isfinite: lambda x: call("lt", call("abs", x), literal(math.inf, x.type)),
}
_LOGICAL: dict[np.ufunc, str] = {
    np.logical_and: "and",
    np.logical_or: "or",
    np.logical_xor: "xor",
    np.logical_not: "not",
}


def calculate(ufunc: np.ufunc, operands: Sequence[Operand], rows: Rows) -> tuple[Column, list[Any]]:
    """The result, and arrays on which `ufunc` gives the warnings that it would on the operands."""
    kinds = [_dtype_of(operand) for operand in operands]
    if ufunc in _TESTS:
        return Column(_TESTS[ufunc](cast(operands[0].expr, FLOAT64)), NUMPY_BOOL), []
    if ufunc in _LOGICAL and all(kind == NUMPY_BOOL for kind in kinds):
        truths = (numbers.converted(o, NUMPY_BOOL, engine_type(NUMPY_BOOL)) for o in operands)
        return Column(call(_LOGICAL[ufunc], *truths), NUMPY_BOOL), []
    if not (ufunc in _SILENT or ufunc in _FAULTS or ufunc in _GROWING):
        raise Decline("kote has no lowering for this ufunc")
    try:
        dtype = ufunc.resolve_dtypes((*kinds, None))[-1]
    except TypeError:
        raise Decline(f"{ufunc.__name__} does not take {describe(*operands)}") from None
    if dtype.kind == "b" or dtype == np.float16 or np.geterr()["under"] != "ignore":
        raise Decline(f"the result is {dtype}, or underflow is reported")
    result = Column(numpy_loops.applied(ufunc, operands, dtype), dtype)
    if ufunc in _SILENT or dtype.kind != "f":
        return result, []
    values = [numbers.converted(operand, dtype, engine_type(dtype)) for operand in operands]
    if ufunc in _GROWING:
        _require_no_overflow(ufunc, values, dtype, rows)
        return result, []
    faults = _faulty_values(ufunc, values[0], rows)
    return result, [np.array(faults, dtype)] if faults else []


def _dtype_of(operand: Operand) -> Any:
    """Python's int and float stand for themselves, being weak."""
    if isinstance(operand, Column):
        if operand.storage is Storage.NUMPY and scalars.number_dtype(operand) is not None:
            return operand.dtype
    elif scalars.is_number(operand):
        return type(operand) if type(operand) in (int, float) else np.asarray(operand).dtype
    raise Decline(f"no exact rule for an operand of {describe(operand)}")


def _require_no_overflow(
    ufunc: np.ufunc, values: Sequence[Expr], dtype: np.dtype[Any], rows: Rows
) -> None:
    safe = _GROWING[ufunc](float(np.finfo(dtype).max))
    risks = [call("gt", value, literal(safe, value.type)) for value in values]
    if ufunc not in _GROWS_ONE_WAY:
        risks += [call("lt", value, literal(-safe, value.type)) for value in values]
    if rows.any(folded("or", risks)):
        raise Decline("a result may overflow")


def _faulty_values(ufunc: np.ufunc, value: Expr, rows: Rows) -> list[float]:
    """One for each kind of fault that occurs."""
    faults = [
        (call(relation, value, literal(bound, value.type)), example)
        for relation, bound, example in _FAULTS[ufunc]
    ]
    if len(faults) > 1 and not rows.any(folded("or", [occurs for occurs, _ in faults])):
        return []
    return [example for occurs, example in faults if rows.any(occurs)]
