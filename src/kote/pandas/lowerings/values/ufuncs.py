"""NumPy's ufuncs on a frame or a Series."""

from typing import Any

import numpy as np
import pandas

from kote.pandas.elementwise import ufuncs
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import is_own, plan_of
from kote.pandas.lowerings.operands import row_operand
from kote.pandas.plans import Decline, ObjectPlan, SeriesPlan

# pandas hands these to its operators: the method of the left operand, and that of the right.
_OPERATORS = {
    np.add: ("add", "radd"),
    np.subtract: ("sub", "rsub"),
    np.multiply: ("mul", "rmul"),
    np.divide: ("truediv", "rtruediv"),
    np.floor_divide: ("floordiv", "rfloordiv"),
    np.remainder: ("mod", "rmod"),
    np.power: ("pow", "rpow"),
    np.bitwise_and: ("and", "rand"),
    np.bitwise_or: ("or", "ror"),
    np.bitwise_xor: ("xor", "rxor"),
    np.equal: ("eq", "eq"),
    np.not_equal: ("ne", "ne"),
    np.less: ("lt", "gt"),
    np.less_equal: ("le", "ge"),
    np.greater: ("gt", "lt"),
    np.greater_equal: ("ge", "le"),
}
_UNARY_OPERATORS = {np.negative: "neg", np.absolute: "abs"}


@lowers("Series.__array_ufunc__", "DataFrame.__array_ufunc__", takes_object=True)
def call_ufunc(obj: Any, ufunc: Any, method: object, *inputs: Any) -> Any:
    if method != "__call__":
        return Decline("the ufunc is not simply called")
    # A comparison wraps a scalar on its left in an array.
    inputs = tuple(x[()] if type(x) is np.ndarray and x.ndim == 0 else x for x in inputs)
    if ufunc in _UNARY_OPERATORS:
        return getattr(obj, f"__{_UNARY_OPERATORS[ufunc]}__")()
    if ufunc in _OPERATORS:
        return _as_operator(obj, ufunc, *inputs)
    plan, faults = _on_series(obj, ufunc, inputs) if obj.ndim == 1 else _on_frame(obj, ufunc)
    for values in faults:
        ufunc(values)
    return plan


def _as_operator(obj: Any, ufunc: Any, left: Any, right: Any) -> Any:
    """An operator with one of NumPy's scalars on its left, as in `s.max() - s`, comes this way."""
    forward, reflected = _OPERATORS[ufunc]
    if left is obj and (pandas.api.types.is_scalar(right) or type(right) is type(obj)):
        return getattr(obj, f"__{forward}__")(right)
    # A nullable array refuses NumPy's boolean on its left.
    if right is obj and pandas.api.types.is_scalar(left) and type(left) is not np.bool_:
        return getattr(obj, f"__{reflected}__")(left)
    return Decline("the other operand is not a scalar or of the same class")


def _on_series(obj: Any, ufunc: Any, inputs: tuple[Any, ...]) -> tuple[ObjectPlan, list[Any]]:
    serieses = [item for item in inputs if isinstance(item, pandas.Series)]
    if not all(map(is_own, serieses)) or (len(serieses) > 1 and obj.attrs):
        raise Decline("an operand is of another class, or several have attrs")
    series = plan_of(serieses[0])
    operands = [series.column if x is serieses[0] else row_operand(series, x) for x in inputs]
    column, faults = ufuncs.calculate(ufunc, operands, series.rows)
    names = {item.name for item in serieses}
    return SeriesPlan(series.index, column, names.pop() if len(names) == 1 else None), faults


def _on_frame(obj: Any, ufunc: Any) -> tuple[ObjectPlan, list[Any]]:
    frame = plan_of(obj)
    if ufunc.nin != 1 or not frame.columns:
        raise Decline("pandas makes one array of a frame for a ufunc of several operands")
    results = [ufuncs.calculate(ufunc, [column], frame.rows) for column in frame.columns]
    faults = [values for _, found in results for values in found]
    return frame.with_columns([column for column, _ in results]), faults
