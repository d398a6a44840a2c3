"""Counts, sums, means and extremes."""

import functools

from kote import _engine
from kote._engine import Expr
from kote.sql import scalars
from kote.sql.analytics.recipes import (
    Mismatch,
    Recipe,
    as_double,
    combined,
    counting,
    defines,
    of_doubles,
    single,
)
from kote.sql.scalars.kernels import is_present, only_if
from kote.sql.scalars.registry import apply
from kote.sql.value import Value
from kote.sql_types import BIGINT, BOOLEAN, DOUBLE, HUGEINT, MAX_DIGITS, NULL, TIMESTAMP, decimal

_HOUR = 3_600_000_000


@defines("count_star")
def _count_rows() -> Recipe:
    return single("count_rows", [], BIGINT)


defines("count")(counting)


@defines("approx_count_distinct")
def count_distinct(value: Value) -> Recipe:
    return single("count_distinct", [scalars.sort_key(value)], BIGINT)


def _exact(value: Value) -> Expr:
    """An int64 or a packed wide number."""
    if value.type.id == "UBIGINT":
        return scalars.cast(value, HUGEINT).expr
    return value.expr if value.type.is_wide else _engine.cast(value.expr, BIGINT.engine)


def _is_exact(value: Value) -> bool:
    return value.type.is_integer or value.type.id in ("DECIMAL", "BOOLEAN", "NULL")


@defines("sum")
def _sum(value: Value) -> Recipe:
    if not _is_exact(value):
        return _sum_of_doubles(value)
    if value.type.id != "DECIMAL":
        return single("exact_sum", [_exact(value)], HUGEINT)
    return single("exact_sum", [_exact(value)], decimal(MAX_DIGITS, value.type.scale))


@defines("fsum kahan_sum sumkahan")
def _sum_of_doubles(value: Value) -> Recipe:
    return of_doubles("sum", [as_double(value)], 1)


@defines("count_if countif")
def _count_if(condition: Value) -> Recipe:
    return _sum(scalars.cast(condition, BOOLEAN))


@defines("avg mean")
def mean(value: Value) -> Recipe:
    if _is_exact(value) and value.type != BOOLEAN:
        parts = [("exact_mean", [_exact(value)], float(value.type.scale))]
        return Recipe(parts, lambda result: Value(result, DOUBLE))
    if value.type.id == "INTERVAL":
        return _mean_interval(value)
    if value.type.is_timestamp or value.type.id in ("DATE", "TIME"):
        return _mean_time(scalars.cast(value, TIMESTAMP) if value.type.id == "DATE" else value)
    return _mean_of_doubles(value)


@defines("favg")
def _mean_of_doubles(value: Value) -> Recipe:
    double = as_double(value)
    return combined(lambda *pair: apply("/", *pair), _sum_of_doubles(double), counting(double))


@defines("weighted_avg wavg")
def _weighted_mean(value: Value, weight: Value) -> Recipe:
    value, weight = as_double(value), as_double(weight)
    sums = map(_sum_of_doubles, (apply("*", value, weight), only_if(weight, is_present(value))))
    return combined(lambda *pair: apply("/", *pair), *sums)


def _mean_interval(value: Value) -> Recipe:
    """What does not divide evenly is carried from months to days, and from days to the time."""

    def in_units(**sizes: int) -> Recipe:
        terms = (apply("*", apply(part, value), size) for part, size in sizes.items())
        return _sum(functools.reduce(lambda a, b: apply("+", a, b), terms))

    def finish(months: Value, days: Value, micros: Value, count: Value) -> Value:
        days = apply("+", days, apply("*", apply("%", months, count), 30))
        micros = apply("+", micros, apply("*", apply("%", days, count), 24 * _HOUR))
        totals = {"months": months, "days": days, "microseconds": micros}
        parts = (
            apply(f"to_{unit}", scalars.cast(apply("//", total, count), BIGINT))
            for unit, total in totals.items()
        )
        return functools.reduce(lambda a, b: apply("+", a, b), parts)

    time = in_units(hour=_HOUR, minute=_HOUR // 60, microsecond=1)
    return combined(finish, in_units(year=12, month=1), in_units(day=1), time, counting(value))


def _mean_time(value: Value) -> Recipe:
    def finish(total: Value, count: Value) -> Value:
        half = apply("*", apply("//", count, 2), apply("sign", total))
        ticks = scalars.cast(apply("//", apply("+", total, half), count), BIGINT)
        return Value(_engine.cast(ticks.expr, value.type.engine), value.type)

    return combined(finish, single("exact_sum", [_exact(value)], HUGEINT), counting(value))


@defines("product")
def _product(value: Value) -> Recipe:
    return of_doubles("prod", [as_double(value)], 1)


@defines("geomean geometric_mean")
def _geometric_mean(value: Value) -> Recipe:
    return combined(lambda it: apply("exp", it), mean(apply("ln", as_double(value))))


def extreme(function: str, value: Value) -> Recipe:
    return single(function, [value.expr], value.type)


@defines("bool_and")
def _all(condition: Value) -> Recipe:
    return extreme("min", _truth(condition))


@defines("bool_or")
def _any(condition: Value) -> Recipe:
    return extreme("max", _truth(condition))


def _truth(condition: Value) -> Value:
    if condition.type not in (BOOLEAN, NULL):
        raise Mismatch
    return scalars.cast(condition, BOOLEAN)


def _define_bitwise(function: str) -> None:
    @defines(function)
    def combine_bits(value: Value) -> Recipe:
        if not value.type.is_integer or value.type.is_wide:
            raise Mismatch

        def finish(bits: Value, count: Value) -> Value:
            narrow = Value(_engine.cast(bits.expr, value.type.engine), value.type)
            return only_if(narrow, apply(">", count, 0))

        words = _engine.cast(value.expr, BIGINT.engine)
        return combined(finish, single(function, [words], BIGINT), counting(value))


for _function in ("bit_and", "bit_or", "bit_xor"):
    _define_bitwise(_function)
