"""Stand-ins for the Series of each group, and for numbers made from it. They record windows."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from kote._engine import Expr, call, cast, literal
from kote.pandas import internals
from kote.pandas.elementwise import arithmetic, boxes, comparison
from kote.pandas.elementwise.logic import folded
from kote.pandas.elementwise.scalars import NUMPY_BOOL, NUMPY_FLOAT64, NUMPY_INT64
from kote.pandas.lowerings.groupby.functions import AS_NUMPY, FUNCTIONS
from kote.pandas.lowerings.groupby.groups import Keys
from kote.pandas.lowerings.reductions.request import Request, is_fraction
from kote.pandas.lowerings.windows import cumulative, frames, moving, neighbours, smoothing
from kote.pandas.lowerings.windows.interpolation import interpolated
from kote.pandas.lowerings.windows.partitions import EVERY_ROW, Partitions, as_rows
from kote.pandas.lowerings.windows.ranks import Ranking
from kote.pandas.plans import Column, Decline, LazyIndex, SeriesPlan
from kote.pandas.plans.dtypes import FLOAT64, INT64

_REDUCTIONS = ("sum", "mean", "min", "max", "count", "median", "var", "std")
_NUMBERS = (NUMPY_FLOAT64, NUMPY_INT64)
_OF_OTHERS = {NUMPY_BOOL: ("sum", "mean", "count"), boxes.STR: ("count", "nunique")}
# Sums and squares of smaller values do not overflow, of which NumPy would warn.
_LARGEST = {"f": 1e100, "i": 2.0**31}
# A variance below this share of the squared mean may be nothing but the rounding of that mean.
_NOISE = 1e-24


class Recording:
    """What the values in one formula share."""

    def __init__(self, index: LazyIndex, keys: Keys) -> None:
        self.index, self.keys = index, keys
        self.over = Partitions(index.rows, keys).as_series()
        self.has_sums = False
        """Whether some number so far may differ from pandas' in its last bits."""
        self.has_rounded = False
        """Whether some Series so far may."""
        self.doubts: list[Expr] = []
        """True in a row if pandas would warn, or could give more than other last bits."""
        self.reduced: dict[tuple[Column, Request], Column] = {}

    def reduce(self, column: Column, request: Request) -> Column:
        name = request.function
        recipe = FUNCTIONS[name](self.keys, column, request)
        totals = self.over.compute_all(recipe.aggregates)
        if column.dtype in _NUMBERS and name not in ("count", "nunique", "min", "max"):
            value = cast(column.expr, FLOAT64)
            is_fine = call("or", _is_modest(column), call("is_missing", value))
            self.doubts.append(call("not", is_fine))
            if name in ("median", "quantile"):
                self.doubts.append(call("eq", totals[-1], literal(0, INT64)))
            elif name in ("var", "std"):
                count, mean = self.over.compute_all([(f, [value], 0) for f in ("count", "mean")])
                self.doubts.append(_is_noise(count, mean, totals[0]))
            is_float_sum = name == "sum" and column.dtype.kind == "f"
            self.has_sums |= is_float_sum or name in ("mean", "var", "std")
        return recipe.finish(self.over, totals)


class Value:
    """A Series for each group, or with `is_scalar` a number."""

    __array_ufunc__ = None
    # These would change a Series under its other names too.
    __iadd__ = __isub__ = __imul__ = __itruediv__ = __iand__ = __ior__ = None

    def __init__(self, groups: Recording, column: Column, is_scalar: bool = False) -> None:
        self._groups, self.column, self.is_scalar = groups, column, is_scalar

    def __bool__(self) -> bool:
        raise Decline("the truth of a value differs between groups")

    def __neg__(self) -> "Value":
        return self._calculate(-1, name="mul")

    def _calculate(self, other: Any, *, name: str, is_reflected: bool = False) -> "Value":
        groups, is_value = self._groups, type(other) is Value
        if not is_value:
            _number(other)
        pair = (self.column, other.column if is_value else other)
        _check_numbers(*(c for c in pair if type(c) is Column))
        left, right = reversed(pair) if is_reflected else pair
        result = arithmetic.calculate(name, left, right, groups.over.rows)
        is_scalar = self.is_scalar and (not is_value or other.is_scalar)
        if is_scalar:
            # Unlike a Series, NumPy's scalars warn of an overflow or a division by zero.
            if result.dtype.kind != "f" and name == "mul":
                raise Decline("a product of integers may overflow")
            given = (call("is_missing", c.expr) for c in pair if type(c) is Column)
            is_fine = folded("or", [_is_modest(result), *given])
            groups.doubts.append(call("not", is_fine))
        elif self.is_scalar or (is_value and other.is_scalar):
            groups.has_rounded |= groups.has_sums
        return Value(groups, result, is_scalar)

    def _compare(self, other: Any, *, name: str) -> "Value":
        """Only of values that have pandas' own bits, as a tie could otherwise fall either way."""
        is_value = type(other) is Value
        if not (is_value or type(other) is str):
            _number(other)
        groups = self._groups
        has_scalar = self.is_scalar or (is_value and other.is_scalar)
        if groups.has_rounded or (has_scalar and groups.has_sums):
            raise Decline("a comparison follows a sum")
        column = comparison.compare(name, self.column, other.column if is_value else other)
        return self._as_test(column, of_numbers=not is_value or other.is_scalar)

    def _connect(self, other: Any, *, name: str) -> "Value":
        if type(other) is not Value or not self.column.dtype == other.column.dtype == NUMPY_BOOL:
            raise Decline("the operands are not conditions")
        column = Column(call(name, self.column.expr, other.column.expr), NUMPY_BOOL)
        return self._as_test(column, of_numbers=other.is_scalar)

    def _as_test(self, column: Column, *, of_numbers: bool = False) -> "Value":
        """`of_numbers` allows a number on the left, and the result is then one for each group."""
        if self.is_scalar and not of_numbers:
            raise Decline("a number has no such method")
        return Value(self._groups, column, self.is_scalar)

    def isna(self) -> "Value":
        return self._as_test(Column(call("is_missing", self.column.expr), NUMPY_BOOL))

    def notna(self) -> "Value":
        return self._as_test(Column(call("not", self.isna().column.expr), NUMPY_BOOL))

    def nunique(self) -> "Value":
        if self._groups.has_rounded:
            raise Decline("values that pandas finds equal could differ")
        return self._reduce(Request("nunique"))

    def _apply(self, function: Callable[..., Column], *arguments: Any, **options: Any) -> "Value":
        if self.is_scalar:
            raise Decline("a number has no such method")
        _check_numbers(self.column)
        return Value(self._groups, function(self._groups.over, self.column, *arguments, **options))

    def _reduce(self, request: Request) -> "Value":
        groups, column, name = self._groups, self.column, request.function
        if self.is_scalar:
            raise Decline("a number has no such method")
        if name not in _OF_OTHERS.get(column.dtype, ()):
            _check_numbers(column)
        if (result := groups.reduced.get((column, request))) is None:
            result = groups.reduced[column, request] = groups.reduce(column, request)
        return Value(groups, result, is_scalar=True)

    def quantile(self, q: Any = 0.5) -> "Value":
        if not is_fraction(q):
            raise Decline("q is not a fraction")
        return self._reduce(Request("quantile", q=float(q), interpolation=AS_NUMPY))

    def shift(self, periods: object = 1, *, fill_value: Any = internals.NO_DEFAULT) -> "Value":
        if fill_value is not internals.NO_DEFAULT:
            _number(fill_value)
        return self._apply(neighbours.shifted, as_rows(periods), fill_value, widens_empty=True)

    def diff(self, periods: object = 1) -> "Value":
        return self._apply(neighbours.difference, _some_rows(periods))

    def pct_change(self, periods: object = 1) -> "Value":
        return self._apply(neighbours.relative_change, _some_rows(periods))

    def ffill(self) -> "Value":
        return self._apply(neighbours.filled, EVERY_ROW, False)

    def bfill(self) -> "Value":
        return self._apply(neighbours.filled, EVERY_ROW, True)

    def interpolate(self, *arguments: object, **options: object) -> "Value":
        return self._apply(interpolated, *arguments, **options)

    def rank(
        self, *, method: object = "average", ascending: object = True, pct: object = False
    ) -> "Value":
        return self._apply(Ranking(method, ascending, "keep", pct).of)

    def abs(self) -> "Value":
        return self._apply(lambda _, column: column.with_expr(call("abs", column.expr)))

    def fillna(self, value: object) -> "Value":
        filler = self._as_bound(value)
        return self._apply(lambda _, c: c.with_expr(call("coalesce", c.expr, filler)))

    def clip(self, lower: object = None, upper: object = None) -> "Value":
        given = (("lt", lower), ("gt", upper))
        bounds = {test: self._as_bound(bound) for test, bound in given if bound is not None}
        if len(bounds) == 2:
            self._groups.doubts.append(call("gt", *bounds.values()))
        value = self.column.expr
        for test, bound in bounds.items():
            value = call("if_else", call(test, value, bound), bound, value)
        return self._apply(lambda _, column: column.with_expr(value))

    def _as_bound(self, given: Any) -> Expr:
        """A number for each group, to take the place of some of these values."""
        if self.column.dtype != NUMPY_FLOAT64 or self.is_scalar:
            raise Decline("the dtype could differ between groups")
        if type(given) is Value and given.is_scalar:
            _check_numbers(given.column)
            self._groups.has_rounded |= self._groups.has_sums
            return cast(given.column.expr, FLOAT64)
        return literal(_number(given), FLOAT64)

    def rolling(
        self,
        window: object,
        min_periods: object = None,
        center: object = False,
        *,
        closed: object = None,
    ) -> "_Window":
        if not frames.is_time_span(window):
            return self._moving(frames.frame_of_rows(window, min_periods, center, closed), [])
        times = frames.times_of(self._groups.index)
        frame = frames.frame_of_time(times, window, min_periods, center, closed)
        backwards = frames.runs_backwards(self._groups.over, times)
        return self._moving(frame, [frames.axis_of(times, backwards)])

    def expanding(self, min_periods: object = 1) -> "_Window":
        return self._moving(frames.expanding_frame(min_periods), [])

    def _moving(self, frame: frames.Frame, axis: list[Expr]) -> "_Window":
        def aggregate(request: Request, over: Partitions, column: Column) -> Column:
            self._groups.has_rounded |= request.function in ("var", "std")
            series = SeriesPlan(self._groups.index, column)
            return moving.aggregated(over, frame, axis, series, request).columns[0]

        return _Window(lambda request: self._apply(functools.partial(aggregate, request)))

    def ewm(self, *arguments: Any, **options: Any) -> "_Window":
        decay = smoothing.Decay.of(*arguments, **options)

        def aggregate(request: Request) -> Value:
            name = request.function
            if name not in smoothing.DECAYING_STATISTICS or request != Request(name):
                raise Decline("the engine has no such decaying statistic")
            return self._apply(functools.partial(decay.statistic, name))

        return _Window(aggregate)


class _Window:
    def __init__(self, reduce: Callable[[Request], Value]) -> None:
        self._reduce = reduce


def _reduction(name: str, subject: Value | _Window, /, **options: Any) -> Value:
    if options and not (name in ("var", "std") and options == {"ddof": 0}):
        raise Decline("the aggregate has options")
    return subject._reduce(Request.of(name, options))


def _cumulative(name: str, value: Value, /) -> Value:
    return value._apply(functools.partial(cumulative.cumulative, name), True)


def _method(function: Callable[..., Value], name: str) -> Callable[..., Value]:
    return lambda self, /, **options: function(name, self, **options)


for _name in _REDUCTIONS:
    setattr(Value, _name, _method(_reduction, _name))
    setattr(_Window, _name, _method(_reduction, _name))
for _name in "cumsum", "cummin", "cummax":
    setattr(Value, _name, _method(_cumulative, _name))
for _name in "add", "sub", "mul", "truediv":
    for _prefix in "", "r":
        _operator = functools.partialmethod(
            Value._calculate, name=_name, is_reflected=bool(_prefix)
        )
        setattr(Value, f"__{_prefix}{_name}__", _operator)
for _name in "eq", "ne", "lt", "le", "gt", "ge":
    setattr(Value, f"__{_name}__", functools.partialmethod(Value._compare, name=_name))
for _name in "and", "or":
    setattr(Value, f"__{_name}__", functools.partialmethod(Value._connect, name=_name))

METHODS = frozenset(name for name in vars(Value) if not name.startswith("_"))


def _number(given: Any) -> float:
    if type(given) not in (int, float, np.int64, np.float64) or not math.isfinite(given):
        raise Decline("an operand is not a finite number")
    return float(given)


def _check_numbers(*columns: Column) -> None:
    if not all(column.dtype in _NUMBERS for column in columns):
        raise Decline("the values are not float64 or int64")


def _some_rows(periods: object) -> int:
    if as_rows(periods) == 0:
        raise Decline("no rows are compared")
    return as_rows(periods)


def _is_modest(column: Column) -> Expr:
    size = call("abs", cast(column.expr, FLOAT64))
    return call("lt", size, literal(_LARGEST[column.dtype.kind], FLOAT64))


def _is_noise(count: Expr, mean: Expr, variance: Expr) -> Expr:
    """Whether pandas could find a spread among equal values. Whole numbers add up exactly."""
    one, zero = literal(1.0, FLOAT64), literal(0.0, FLOAT64)
    is_tiny = call("le", variance, call("mul", call("mul", mean, mean), literal(_NOISE, FLOAT64)))
    is_small = call("lt", call("abs", mean), literal(_LARGEST["i"], FLOAT64))
    is_whole = call("and", call("eq", call("mod", mean, one), zero), is_small)
    is_exact = call(
        "and",
        call("eq", variance, zero),
        call("or", is_whole, call("le", count, literal(2, INT64))),
    )
    return call("and", is_tiny, call("not", is_exact))
