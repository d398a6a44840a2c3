"""One aggregate with its options, as asked of a Series, a frame or a group-by."""

import functools
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas

from kote._engine import Expr
from kote.pandas.plans import Column, Decline, FramePlan
from kote.pandas.plans.dtypes import Storage

Aggregate: TypeAlias = tuple[str, Sequence[Expr], float]
"""One of the engine's aggregates: its name, its arguments and its parameter."""

EXACT_IN_FLOAT = 2.0**53
"""pandas adds timedeltas as floats, which is exact while their sizes add up to less than this."""

_MOST_VALUES = 2**62


@dataclass(frozen=True, slots=True)
class Request:
    function: str
    skipna: bool = True
    numeric_only: bool = False
    min_count: int = 0
    ddof: int = 1

    @staticmethod
    def of(function: str, options: Mapping[str, Any]) -> "Request":
        """`options` are keywords that pandas' own method takes."""
        known: dict[str, Any] = {}
        for name, value in options.items():
            if name in ("skipna", "numeric_only") and type(value) is bool:
                known[name] = value
            elif name == "min_count" and type(value) is int:
                known[name] = min(max(value, 0), _MOST_VALUES)
            elif name == "ddof" and type(value) is int and 0 <= value < _MOST_VALUES:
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
        return type(value) in (int, str) and value in (0, "index")
    return name in ("engine", "engine_kwargs") and value is None


def is_numeric(column: Column) -> bool:
    """Whether `numeric_only` keeps the column."""
    return bool(pandas.api.types.is_numeric_dtype(column.dtype))


def is_timedelta(column: Column) -> bool:
    return column.storage is Storage.NUMPY and bool(column.dtype.kind == "m")


def check_number(column: Column, request: Request) -> None:
    """Decline unless the engine adds the column's values as pandas does. Booleans count."""
    storage, dtype = column.storage, column.dtype
    is_number = dtype.kind in "biu" or (dtype.kind == "f" and getattr(dtype, "itemsize", 0) > 2)
    if not is_number or storage is Storage.CARRIED:
        raise Decline(f"the engine has no {request.function} of dtype {dtype}")
    if storage is not Storage.NUMPY and pandas.get_option("future.distinguish_nan_and_na"):
        raise Decline("pandas is set to leave NaN unmasked in nullable results")


def check_ordered(column: Column) -> None:
    if column.storage is Storage.CATEGORY and not column.dtype.ordered:
        raise Decline("the categories have no order")


def named_pair(given: object) -> tuple[object, object]:
    """The column label and the aggregate in one keyword of a named aggregation."""
    if type(given) is tuple and len(given) == 2:
        return given[0], given[1]
    if isinstance(given, pandas.NamedAgg) and not (given.args or given.kwargs):
        return given.column, given.aggfunc
    raise Decline("a keyword is not a pair of a column and an aggregate")
