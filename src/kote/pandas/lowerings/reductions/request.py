"""One aggregate with its options, as asked of a Series, a frame or a group-by."""

import functools
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas.lowerings.sorting.order import comparable, is_nullable_float
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, Rows
from kote.pandas.plans.dtypes import FLOAT64, INT64, Storage

Aggregate: TypeAlias = tuple[str, Sequence[Expr], float]
"""One of the engine's aggregates: its name, its arguments and its parameter."""

EXACT_IN_FLOAT = 2.0**53
"""pandas adds timedeltas as floats, which is exact while their sizes add up to less than this."""

LARGEST_PRODUCT = 1e300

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
        return type(value) in (int, str) and value in (0, "index")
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


def truth_test(column: Column, request: Request) -> Expr:
    """True in the rows that settle `any` or `all`: those that are true, or false."""
    check_number(column, request)
    if not request.skipna and column.storage is not Storage.NUMPY:
        raise Decline("missing values would make the answer unknown")
    value = column.expr
    zero = literal(False if value.type.kind == "bool" else 0, value.type)
    if request.function == "all":
        return call("eq", value, zero)
    is_true = call("ne", value, zero)
    if request.skipna and value.type.sentinel:
        return call("and", is_true, call("not", call("is_missing", value)))
    return is_true


def product_bounds(column: Column, request: Request) -> list[Expr]:
    """Values whose products exceed `LARGEST_PRODUCT` if the column's could overflow or underflow.

    Whether it does would depend on the order of the factors. Integers wrap alike in any order.
    """
    check_number(column, request)
    if column.dtype.kind != "f":
        return []
    if column.dtype.itemsize < 8:
        raise Decline("pandas rounds a product of float32 at every step")
    size, one = call("abs", cast(column.expr, FLOAT64)), literal(1.0, FLOAT64)
    size = call("if_else", call("gt", size, literal(0.0, FLOAT64)), size, one)
    return [call("if_else", call("gt", x, one), x, one) for x in (size, call("div", one, size))]


def distinct_value(column: Column, rows: Rows) -> Expr:
    """The column as a value that is equal in the engine exactly where pandas finds it so."""
    if is_nullable_float(column) and column.storage is Storage.ARROW:
        raise Decline("Arrow tells -0.0 from 0.0")
    return comparable(column, rows)


def ranked_number(column: Column, rows: Rows) -> Expr:
    """The column as the key of `arg_min` and `arg_max`."""
    check_ordered(column)
    value = comparable(column, rows)
    if value.type.kind in ("string", "date") or column.dtype == object:
        raise Decline(f"the engine does not find the place of an extreme {value.type.kind}")
    return cast(value, INT64) if value.type.kind == "bool" else value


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
