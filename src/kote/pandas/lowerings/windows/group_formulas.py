"""Formulas on each group, such as `lambda s: (s - s.mean()) / s.std()`, for all groups at once.

The function is called once, on a stand-in that records windows. That is done only if the function
can have no effect, so whatever goes wrong in it is a reason to let pandas call it after all.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from kote._engine import Expr, call, cast, literal
from kote.pandas import internals
from kote.pandas.elementwise import arithmetic
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.lowerings.callbacks.formulas import is_formula
from kote.pandas.lowerings.groupby.functions import AS_NUMPY, FUNCTIONS
from kote.pandas.lowerings.groupby.groups import Keys
from kote.pandas.lowerings.groupby.keys import Grouping
from kote.pandas.lowerings.reductions.request import Request, is_fraction
from kote.pandas.lowerings.windows import cumulative, frames, moving, neighbours, smoothing
from kote.pandas.lowerings.windows.partitions import EVERY_ROW, Partitions, as_rows
from kote.pandas.lowerings.windows.ranks import Ranking
from kote.pandas.plans import Column, Decline, SeriesPlan
from kote.pandas.plans.dtypes import BOOL, FLOAT64, INT64

_INT64 = np.dtype(np.int64)
_REDUCTIONS = ("sum", "mean", "min", "max", "count", "median", "var", "std")
# Sums and squares of smaller values do not overflow, of which NumPy would warn.
_LARGEST = {"f": 1e100, "i": 2.0**31}
# A variance below this share of the squared mean may be nothing but the rounding of that mean.
_NOISE = 1e-24


class _Groups:
    """What the values in one formula share."""

    def __init__(self, series: SeriesPlan, keys: Keys) -> None:
        self.series, self.keys = series, keys
        self.over = Partitions(series.rows, keys).as_series()
        self.doubts: list[Expr] = []
        """True in a row if pandas would warn, or could give more than other last bits."""
        self.reduced: dict[tuple[Column, Request], Column] = {}


class _Value:
    """A Series for each group, or with `is_scalar` a number."""

    __array_ufunc__ = None
    # These would change a Series under its other names too.
    __iadd__ = __isub__ = __imul__ = __itruediv__ = None

    def __init__(self, groups: _Groups, column: Column, is_scalar: bool = False) -> None:
        self._groups, self._column, self._is_scalar = groups, column, is_scalar

    def __bool__(self) -> bool:
        raise Decline("the truth of a value differs between groups")

    def __neg__(self) -> "_Value":
        return self._calculate(-1, name="mul")

    def _calculate(self, other: Any, *, name: str, is_reflected: bool = False) -> "_Value":
        groups, is_value = self._groups, type(other) is _Value
        if not is_value:
            _number(other)
        pair = (self._column, other._column if is_value else other)
        result = arithmetic.calculate(name, *pair[:: -1 if is_reflected else 1], groups.over.rows)
        is_scalar = self._is_scalar and (not is_value or other._is_scalar)
        if is_scalar:
            # Unlike a Series, NumPy's scalars warn of an overflow or a division by zero.
            if result.dtype.kind != "f" and name == "mul":
                raise Decline("a product of integers may overflow")
            given = (call("is_missing", c.expr) for c in pair if type(c) is Column)
            is_fine = functools.reduce(functools.partial(call, "or"), given, _is_modest(result))
            groups.doubts.append(call("not", is_fine))
        return _Value(groups, result, is_scalar)

    def _apply(self, function: Callable[..., Column], *arguments: Any, **options: Any) -> "_Value":
        if self._is_scalar:
            raise Decline("a number has no such method")
        return _Value(
            self._groups, function(self._groups.over, self._column, *arguments, **options)
        )

    def _reduce(self, request: Request) -> "_Value":
        groups, column, name = self._groups, self._column, request.function
        if self._is_scalar:
            raise Decline("a number has no such method")
        if (result := groups.reduced.get((column, request))) is None:
            recipe = FUNCTIONS[name](groups.keys, column, request)
            value = cast(column.expr, FLOAT64)
            more = ("count", "mean", "var") if name in ("var", "std") else ("count",)
            totals = groups.over.compute_all([*recipe.aggregates, *((f, [value], 1) for f in more)])
            own = len(recipe.aggregates)
            result = groups.reduced[column, request] = recipe.finish(groups.over, totals[:own])
            groups.doubts.append(
                call("not", call("or", _is_modest(column), call("is_missing", value)))
            )
            if name in ("median", "quantile"):
                groups.doubts.append(call("eq", totals[own], literal(0, INT64)))
            elif name in ("var", "std"):
                groups.doubts.append(_is_noise(*totals[own:]))
        return _Value(groups, result, is_scalar=True)

    def quantile(self, q: Any = 0.5) -> "_Value":
        if not is_fraction(q):
            raise Decline("q is not a fraction")
        return self._reduce(Request("quantile", q=float(q), interpolation=AS_NUMPY))

    def shift(self, periods: object = 1, *, fill_value: Any = internals.NO_DEFAULT) -> "_Value":
        if fill_value is not internals.NO_DEFAULT:
            _number(fill_value)
        return self._apply(neighbours.shifted, as_rows(periods), fill_value, widens_empty=True)

    def diff(self, periods: object = 1) -> "_Value":
        return self._apply(neighbours.difference, _some_rows(periods))

    def pct_change(self, periods: object = 1) -> "_Value":
        return self._apply(neighbours.relative_change, _some_rows(periods))

    def ffill(self) -> "_Value":
        return self._apply(neighbours.filled, EVERY_ROW, False)

    def bfill(self) -> "_Value":
        return self._apply(neighbours.filled, EVERY_ROW, True)

    def interpolate(self, *arguments: object, **options: object) -> "_Value":
        return self._apply(smoothing.interpolated, *arguments, **options)

    def rank(
        self, *, method: object = "average", ascending: object = True, pct: object = False
    ) -> "_Value":
        return self._apply(Ranking(method, ascending, "keep", pct).of)

    def abs(self) -> "_Value":
        return self._apply(lambda _, column: column.with_expr(call("abs", column.expr)))

    def fillna(self, value: object) -> "_Value":
        filler = self._as_bound(value)
        return self._apply(lambda _, c: c.with_expr(call("coalesce", c.expr, filler)))

    def clip(self, lower: object = None, upper: object = None) -> "_Value":
        given = (("lt", lower), ("gt", upper))
        bounds = {test: self._as_bound(bound) for test, bound in given if bound is not None}
        if len(bounds) == 2:
            self._groups.doubts.append(call("gt", *bounds.values()))
        value = self._column.expr
        for test, bound in bounds.items():
            value = call("if_else", call(test, value, bound), bound, value)
        return self._apply(lambda _, column: column.with_expr(value))

    def _as_bound(self, given: Any) -> Expr:
        """A number for each group, to take the place of some of these values."""
        if self._column.dtype != NUMPY_FLOAT64:
            raise Decline("the dtype could differ between groups")
        if type(given) is _Value and given._is_scalar:
            return cast(given._column.expr, FLOAT64)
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
        times = frames.times_of(self._groups.series.index)
        frame = frames.frame_of_time(times, window, min_periods, center, closed)
        backwards = frames.runs_backwards(self._groups.over, times)
        return self._moving(frame, [frames.axis_of(times, backwards)])

    def expanding(self, min_periods: object = 1) -> "_Window":
        return self._moving(frames.expanding_frame(min_periods), [])

    def _moving(self, frame: frames.Frame, axis: list[Expr]) -> "_Window":
        def aggregate(request: Request, over: Partitions, column: Column) -> Column:
            series = self._groups.series.with_column(column)
            return moving.aggregated(over, frame, axis, series, request).columns[0]

        return _Window(lambda request: self._apply(functools.partial(aggregate, request)))

    def ewm(self, *arguments: Any, **options: Any) -> "_Window":
        decay = smoothing.Decay.of(*arguments, **options)

        def aggregate(request: Request) -> _Value:
            name = request.function
            if name not in smoothing.DECAYING_STATISTICS or request != Request(name):
                raise Decline("the engine has no such decaying statistic")
            return self._apply(functools.partial(decay.statistic, name))

        return _Window(aggregate)


class _Window:
    def __init__(self, reduce: Callable[[Request], _Value]) -> None:
        self._reduce = reduce


def _reduction(name: str, subject: _Value | _Window, /, **options: Any) -> _Value:
    if options and not (name in ("var", "std") and options == {"ddof": 0}):
        raise Decline("the aggregate has options")
    return subject._reduce(Request.of(name, options))


def _cumulative(name: str, value: _Value, /) -> _Value:
    return value._apply(functools.partial(cumulative.cumulative, name), True)


def _method(function: Callable[..., _Value], name: str) -> Callable[..., _Value]:
    return lambda self, /, **options: function(name, self, **options)


for _name in _REDUCTIONS:
    setattr(_Value, _name, _method(_reduction, _name))
    setattr(_Window, _name, _method(_reduction, _name))
for _name in "cumsum", "cummin", "cummax":
    setattr(_Value, _name, _method(_cumulative, _name))
for _name in "add", "sub", "mul", "truediv":
    for _prefix in "", "r":
        _operator = functools.partialmethod(
            _Value._calculate, name=_name, is_reflected=bool(_prefix)
        )
        setattr(_Value, f"__{_prefix}{_name}__", _operator)

_METHODS = frozenset(name for name in vars(_Value) if not name.startswith("_"))


def _number(given: Any) -> float:
    if type(given) not in (int, float, np.int64, np.float64) or not math.isfinite(given):
        raise Decline("an operand is not a finite number")
    return float(given)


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


def transformed(series: SeriesPlan, grouping: Grouping, function: Any) -> Column:
    """What `transform(function)` gives for each row."""
    if grouping.snapshot is not None or not is_formula(function, _METHODS):
        raise Decline("a Python function runs on each group")
    keys = Keys(grouping, series.rows)
    over = Partitions(series.rows, keys)
    if series.column.dtype not in (NUMPY_FLOAT64, _INT64) or keys.has_unobserved:
        raise Decline("a Python function runs on each group")
    if not over.any(literal(True, BOOL)):
        raise Decline("there is no group to call the function on")
    groups = _Groups(series, keys)
    try:
        with np.errstate(all="raise"):
            result = function(_Value(groups, series.column))
    except (ArithmeticError, AttributeError, NameError, TypeError, ValueError):
        raise Decline("a Python function runs on each group") from None
    if type(result) is not _Value:
        raise Decline("the function gives no value of the group")
    if groups.doubts and over.any(functools.reduce(functools.partial(call, "or"), groups.doubts)):
        raise Decline("some group is empty, constant or extreme, and pandas has its own rules")
    return over.finished(result._column)
