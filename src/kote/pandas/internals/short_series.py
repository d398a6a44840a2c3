"""pandas' answers, to the bit, to the commonest calls on a Series of plain numbers.

A loop or a function of groups makes them on short Series, where pandas' checks are most of the
work. Each gives `None` to leave an unusual case to pandas.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas
from pandas._config import using_python_scalars
from pandas.core import nanops

from kote.pandas.internals.names import Values, common_name
from kote.pandas.internals.shortcuts import series_over

__all__ = ["QUICK_METHODS"]

_FLOAT64 = np.dtype(np.float64)
_NUMBERS = frozenset({np.dtype(np.int64), _FLOAT64})
_SUMMED = _NUMBERS | {np.dtype(bool)}
_FLOATS = (float, np.float64)
_NAT = np.iinfo(np.int64).min
# Sums and squares of smaller values cannot overflow, which NumPy would warn of.
_LARGEST = 1e100


def _values(series: Any, dtypes: frozenset[Any]) -> Values:
    values = series._mgr.blocks[0].values
    return values if type(values) is np.ndarray and values.dtype in dtypes else None


def _reduced(reduce: Callable[[Values, Values], Any], series: Any) -> Any:
    """`reduce` gets the values, and which of them are missing if any is."""
    values = _values(series, _SUMMED)
    if values is None or not len(values) or nanops._USE_BOTTLENECK or using_python_scalars():
        return None
    if values.dtype != _FLOAT64:
        return reduce(values, None)
    sizes = np.abs(values)
    if np.maximum.reduce(sizes) < _LARGEST:
        return reduce(values, None)
    return reduce(values, np.isnan(values)) if np.fmax.reduce(sizes) < _LARGEST else None


def _filled(values: Values, missing: Values, filler: float = 0.0) -> Values:
    return values if missing is None else np.where(missing, filler, values)


def _count(values: Values, missing: Values) -> int:
    return len(values) - (0 if missing is None else int(np.count_nonzero(missing)))


def _sum(values: Values, missing: Values) -> Any:
    return np.add.reduce(_filled(values, missing))


def _mean(values: Values, missing: Values) -> Any:
    return np.add.reduce(_filled(values, missing), dtype=_FLOAT64) / _count(values, missing)


def _std(values: Values, missing: Values) -> Any:
    if (count := _count(values, missing)) < 2:
        return None
    values = values.astype(_FLOAT64, copy=False)
    squares = (_mean(values, missing) - values) ** 2
    return np.sqrt(_sum(squares, missing) / (count - 1))


def _extreme(ufunc: np.ufunc, loser: float) -> Callable[[Any], Any]:
    def of_numbers(values: Values, missing: Values) -> Any:
        return ufunc.reduce(_filled(values, missing, loser))

    def extreme(series: Any) -> Any:
        values = series._mgr.blocks[0].values
        if type(values) is pandas.arrays.DatetimeArray and len(values._ndarray):
            ticks = int(ufunc.reduce(values._ndarray.view(np.int64)))
            box = pandas.Timestamp._from_value_and_reso
            return None if ticks == _NAT else box(ticks, values._creso, values.tz)
        return _reduced(of_numbers, series)

    return extreme


def _bare_numbers(series: Any) -> Values:
    """The values, unless a result would have attrs or flags to take over."""
    state = series.__dict__
    is_bare = not state["_attrs"] and state["_flags"]._allows_duplicate_labels
    return _values(series, _NUMBERS) if is_bare else None


def _operated(operate: Callable[[Any, Any], Any], series: Any, other: Any) -> Any:
    if (values := _bare_numbers(series)) is None:
        return None
    index, name = series._mgr.axes[0], series._name
    if type(other) is type(series):
        is_aligned = "_mgr" in other.__dict__ and index.is_(other._mgr.axes[0])
        if not is_aligned or (operand := _bare_numbers(other)) is None:
            return None
        name = common_name(series, other)
    elif type(other) in _FLOATS or (type(other) in (int, np.int64) and _NAT < other < -_NAT):
        operand = other
    else:
        return None
    with np.errstate(all="ignore"):
        return series_over(type(series), operate(values, operand), index, name)


def _reflected(operate: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda values, other: operate(other, values)


_ARITHMETIC = ("add", "sub", "mul", "truediv")
_FORWARD = (*_ARITHMETIC, "eq", "ne", "lt", "le", "gt", "ge")

QUICK_METHODS: dict[str, tuple[int, Callable[..., Any]]] = {
    "sum": (0, partial(_reduced, _sum)),
    "mean": (0, partial(_reduced, _mean)),
    "std": (0, partial(_reduced, _std)),
    "min": (0, _extreme(np.minimum, np.inf)),
    "max": (0, _extreme(np.maximum, -np.inf)),
    **{f"__{name}__": (1, partial(_operated, getattr(operator, name))) for name in _FORWARD},
    **{
        f"__r{name}__": (1, partial(_operated, _reflected(getattr(operator, name))))
        for name in _ARITHMETIC
    },
}
"""For each method, how many positional arguments it must be given, and its short way."""
