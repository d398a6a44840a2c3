"""Variance, correlation, regression, and the shape of a distribution."""

from collections.abc import Callable

from kote import _engine
from kote.sql import scalars
from kote.sql.analytics.recipes import Recipe, as_double, combined, counting, defines, of_doubles
from kote.sql.analytics.totals import mean
from kote.sql.scalars.kernels import is_present, only_if
from kote.sql.scalars.registry import apply
from kote.sql.value import Value
from kote.sql_types import UINTEGER


@defines("var_samp variance")
def _sample_variance(value: Value) -> Recipe:
    return of_doubles("var", [as_double(value)], 2, 1)


@defines("var_pop")
def _variance(value: Value) -> Recipe:
    return of_doubles("var", [as_double(value)], 1)


def _root(value: Value) -> Value:
    return Value(_engine.call("sqrt", value.expr), value.type)


@defines("stddev stddev_samp")
def _sample_deviation(value: Value) -> Recipe:
    return combined(_root, _sample_variance(value))


@defines("stddev_pop")
def _deviation(value: Value) -> Recipe:
    return combined(_root, _variance(value))


@defines("sem")
def _standard_error(value: Value) -> Recipe:
    return combined(lambda it, n: _root(apply("/", it, n)), _variance(value), counting(value))


def _central_moments(value: Value, finish: Callable[..., Value]) -> Recipe:
    """`finish` takes the count, and the second, third and fourth moments."""
    x = as_double(value)

    def centred(count: Value, variance: Value, m1: Value, m2: Value, m3: Value, m4: Value) -> Value:
        def times(*factors: Value | float) -> Value:
            first, *rest = factors
            return apply("*", first, times(*rest)) if rest else apply("*", first, 1.0)

        third = apply("+", apply("-", m3, times(3.0, m1, m2)), times(2.0, m1, m1, m1))
        fourth = apply("+", apply("-", m4, times(4.0, m1, m3)), times(6.0, m1, m1, m2))
        fourth = apply("-", fourth, times(3.0, m1, m1, m1, m1))
        return finish(as_double(count), variance, third, fourth)

    square = apply("*", x, x)
    powers = [x, square, apply("*", square, x), apply("*", square, square)]
    return combined(centred, counting(x), _variance(x), *map(mean, powers))


@defines("skewness")
def _skewness(value: Value) -> Recipe:
    def finish(n: Value, variance: Value, third: Value, fourth: Value) -> Value:
        correction = apply("/", _root(apply("*", n, apply("-", n, 1))), apply("-", n, 2))
        skew = apply("/", apply("*", correction, third), apply("*", variance, _root(variance)))
        return only_if(skew, apply(">", n, 2))

    return _central_moments(value, finish)


def _excess(variance: Value, fourth: Value) -> Value:
    ratio = apply("/", fourth, apply("*", variance, variance))
    return only_if(apply("-", ratio, 3), apply(">", variance, 0))


@defines("kurtosis_pop")
def _kurtosis(value: Value) -> Recipe:
    return _central_moments(value, lambda n, variance, third, fourth: _excess(variance, fourth))


@defines("kurtosis")
def _sample_kurtosis(value: Value) -> Recipe:
    def finish(n: Value, variance: Value, third: Value, fourth: Value) -> Value:
        scaled = apply("+", apply("*", apply("+", n, 1), _excess(variance, fourth)), 6)
        factor = apply("/", apply("-", n, 1), apply("*", apply("-", n, 2), apply("-", n, 3)))
        return only_if(apply("*", scaled, factor), apply(">", n, 3))

    return _central_moments(value, finish)


def _of_pairs(name: str, make: Callable[[Value, Value], Recipe]) -> None:
    """Declares an aggregate of the rows that have both values."""

    @defines(name)
    def of_complete_pairs(y: Value, x: Value) -> Recipe:
        y, x = as_double(y), as_double(x)
        return make(only_if(y, is_present(x)), only_if(x, is_present(y)))


def _covariance(y: Value, x: Value) -> Recipe:
    return of_doubles("cov", [y, x], 1)


def _times_count(recipe: Recipe, counted: Value) -> Recipe:
    return combined(lambda *pair: apply("*", *pair), recipe, counting(counted))


def _slope(y: Value, x: Value) -> Recipe:
    return combined(lambda *pair: apply("/", *pair), _covariance(y, x), _variance(x))


def _intercept(y: Value, x: Value) -> Recipe:
    def finish(slope: Value, spread: Value, mean_y: Value, mean_x: Value) -> Value:
        return only_if(apply("-", mean_y, apply("*", slope, mean_x)), apply("<>", spread, 0))

    return combined(finish, _slope(y, x), _variance(x), mean(y), mean(x))


def _determination(y: Value, x: Value) -> Recipe:
    def finish(correlation: Value, spread_y: Value, spread_x: Value) -> Value:
        square = apply("case", apply("=", spread_y, 0), 1.0, apply("*", correlation, correlation))
        return only_if(square, apply("<>", spread_x, 0))

    return combined(finish, of_doubles("corr", [y, x], 1), _variance(y), _variance(x))


_of_pairs("covar_pop", _covariance)
_of_pairs("covar_samp", lambda y, x: of_doubles("cov", [y, x], 2, 1))
_of_pairs("corr", lambda y, x: of_doubles("corr", [y, x], 1))
_of_pairs("regr_count", lambda y, x: combined(lambda n: scalars.cast(n, UINTEGER), counting(y)))
_of_pairs("regr_avgx", lambda y, x: mean(x))
_of_pairs("regr_avgy", lambda y, x: mean(y))
_of_pairs("regr_sxx", lambda y, x: _times_count(_variance(x), x))
_of_pairs("regr_syy", lambda y, x: _times_count(_variance(y), y))
_of_pairs("regr_sxy", lambda y, x: _times_count(_covariance(y, x), y))
_of_pairs("regr_slope", _slope)
_of_pairs("regr_intercept", _intercept)
_of_pairs("regr_r2", _determination)
