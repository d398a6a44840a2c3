"""One aggregate with its options, as asked of a Series, a frame or a group-by."""

import functools
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas

from kote.pandas.lowerings.arguments import is_down
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan

_MOST_VALUES = 2**62
_INTERPOLATIONS = ("linear", "lower", "higher", "midpoint", "nearest")


@dataclass(frozen=True, slots=True)
class Request:
    function: str
    skipna: bool = True
    numeric_only: bool = False
    min_count: int = 0
    ddof: int = 1
    dropna: bool = True
    q: float = 0.5
    interpolation: str = "linear"
    labels: Column | None = None
    """The row labels, for `idxmin` and `idxmax`. `on` fills them in."""

    @staticmethod
    def of(function: str, options: Mapping[str, Any]) -> "Request":
        """`options` are keywords that pandas' own method takes."""
        known: dict[str, Any] = {}
        for name, value in options.items():
            if name in ("skipna", "numeric_only", "dropna") and type(value) is bool:
                known[name] = value
            elif name == "min_count" and type(value) is int:
                known[name] = min(max(value, 0), _MOST_VALUES)
            elif name == "ddof" and type(value) is int and 0 <= value < _MOST_VALUES:
                known[name] = value
            elif name == "q" and is_fraction(value):
                known[name] = float(value)
            elif name == "interpolation" and type(value) is str and value in _INTERPOLATIONS:
                known[name] = value
            elif not _is_default(name, value):
                raise Decline(f"the engine does not take this {name}")
        return Request(function, **known)

    @staticmethod
    def of_call(
        cls: type, function: str, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> "Request":
        """The request in a call of pandas' method `cls.function`."""
        if not args and not kwargs:
            return Request(function)
        # Positional arguments are deprecated on most of these methods, and pandas must warn.
        if args or not kwargs.keys() <= _keywords_of(cls, function):
            raise Decline("the arguments are positional or unknown")
        return Request.of(function, kwargs)

    def on(self, plan: ObjectPlan) -> "Request":
        """This request with what it needs of the object besides the values."""
        if self.function not in ("idxmin", "idxmax"):
            return self
        if plan.index.has_levels():
            raise Decline("the labels would be tuples")
        return replace(self, labels=plan.index.levels()[0])

    def select(self, frame: FramePlan) -> FramePlan:
        """The columns that this applies to."""
        if self.numeric_only:
            frame = frame.select(
                [n for n, column in enumerate(frame.columns) if is_numeric(column)]
            )
        if not frame.columns:
            raise Decline("there are no columns to aggregate")
        return frame


@functools.cache
def _keywords_of(cls: Any, function: str) -> frozenset[str]:
    return frozenset(inspect.signature(getattr(cls, function)).parameters)


def _is_default(name: str, value: object) -> bool:
    if name == "axis":
        return is_down(value)
    if name == "bool_only":
        return value is False
    return name in ("engine", "engine_kwargs") and value is None


def is_fraction(value: Any) -> bool:
    return type(value) in (int, float, np.float64) and bool(0 <= value <= 1)


def fractions(given: Any) -> list[float]:
    is_sequence = type(given) in (list, tuple) or (type(given) is np.ndarray and given.ndim == 1)
    if not (is_sequence and len(given) and all(map(is_fraction, given))):
        raise Decline("the quantiles are not a list of fractions")
    return [float(one) for one in given]


def is_numeric(column: Column) -> bool:
    """Whether `numeric_only` keeps the column."""
    return bool(pandas.api.types.is_numeric_dtype(column.dtype))


def named_pair(given: object) -> tuple[object, object]:
    """The column label and the aggregate in one keyword of a named aggregation."""
    if type(given) is tuple and len(given) == 2:
        return given[0], given[1]
    if isinstance(given, pandas.NamedAgg) and not (given.args or given.kwargs):
        return given.column, given.aggfunc
    raise Decline("a keyword is not a pair of a column and an aggregate")
