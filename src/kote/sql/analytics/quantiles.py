"""Medians and quantiles. All are exact."""

from collections.abc import Callable
from decimal import Decimal

from kote import _engine
from kote._engine import Expr
from kote.errors import BinderException
from kote.sql import scalars
from kote.sql.analytics.picks import present_values
from kote.sql.analytics.recipes import (
    Mismatch,
    Recipe,
    as_double,
    combined,
    counting,
    defines,
    option,
)
from kote.sql.scalars.kernels import is_present, only_if
from kote.sql.scalars.registry import apply
from kote.sql.value import Value
from kote.sql_types import BIGINT, DOUBLE, HUGEINT, TIMESTAMP

Share = int | float | Decimal
"""A negative one counts from the greatest value."""


@defines("median")
def _median(value: Value) -> Recipe:
    return (_continuous if _can_interpolate(value) else _discrete)(value, 0.5)


@defines("quantile_cont")
def _interpolated(value: Value, shares: Value) -> Recipe:
    if not _can_interpolate(value):
        raise Mismatch
    return _for_each(shares, lambda share: _continuous(value, share))


@defines("quantile_disc quantile approx_quantile reservoir_quantile")
def _chosen(value: Value, shares: Value | None = None) -> Recipe:
    return _for_each(shares or scalars.constant(0.5), lambda share: _discrete(value, share))


def _can_interpolate(value: Value) -> bool:
    return value.type.is_number or value.type.is_timestamp or value.type.id in ("DATE", "TIME")


def _for_each(shares: Value, make: Callable[[Share], Recipe]) -> Recipe:
    def checked(share: object) -> Share:
        if not isinstance(share, Share) or not -1 <= share <= 1:
            raise BinderException("Binder Error: a quantile must be a number from -1 to 1")
        return share

    given = option(shares, "a quantile")
    if not isinstance(given, list):
        return make(checked(given))

    def listed(*values: Value) -> Value:
        return only_if(apply("list_value", *values), is_present(values[0]))

    if not given:
        raise BinderException("Binder Error: the list of quantiles is empty")
    return combined(listed, *[make(checked(share)) for share in given])


def _from_least(share: Share) -> float:
    return float(1 + share if share < 0 else share)


def _position(count: Value, share: Share) -> Value:
    """From 0, and perhaps between two values."""
    return apply("*", scalars.cast(apply("-", count, 1), DOUBLE), _from_least(share))


def _neighbours(
    value: Value, share: Share, finish: Callable[[Value, Value, Value], Value]
) -> Recipe:
    """`finish` takes the values on either side of the position, and the count."""
    if value.expr.type.kind == "string":

        def from_list(values: Value, count: Value) -> Value:
            ordered, position = apply("list_sort", values), _position(count, share)
            places = [scalars.cast(apply(way, position), BIGINT) for way in ("floor", "ceil")]
            low, high = (apply("subscript", ordered, apply("+", it, 1)) for it in places)
            return finish(low, high, count)

        return combined(from_list, present_values(value), counting(value))

    kind = value.expr.type.kind
    is_number = kind.startswith(("int", "uint", "float"))
    number = value.expr if is_number else _engine.cast(value.expr, BIGINT.engine)

    def from_numbers(low: Expr, high: Expr, count: Expr) -> Value:
        def restored(found: Expr) -> Value:
            typed = _engine.cast(found, value.type.engine)
            if value.type.is_float:
                typed = _engine.call("coalesce", typed, _engine.literal(float("nan"), typed.type))
            return only_if(Value(typed, value.type), apply(">", Value(count, BIGINT), 0))

        return finish(restored(low), restored(high), Value(count, BIGINT))

    parts = [(f"quantile_{side}", [number], _from_least(share)) for side in ("low", "high")]
    return Recipe([*parts, ("count", [number], 0)], from_numbers)


def _discrete(value: Value, share: Share) -> Recipe:
    """The first value that at least this share of all do not exceed."""

    def finish(low: Value, high: Value, count: Value) -> Value:
        reached = apply("ceil", apply("*", count, scalars.constant(abs(share))))
        place = apply("greatest", scalars.cast(reached, BIGINT), 1)
        index = apply("-", count, place) if share < 0 else apply("-", place, 1)
        return apply("case", apply("<=", index, _position(count, share)), low, high)

    return _neighbours(value, share, finish)


def _continuous(value: Value, share: Share) -> Recipe:
    if value.type.is_integer:
        value = as_double(value)
    elif value.type.id == "DATE":
        value = scalars.cast(value, TIMESTAMP)
    type = value.type

    def finish(low: Value, high: Value, count: Value) -> Value:
        position = _position(count, share)
        weight = apply("-", position, apply("floor", position))
        if type.is_float:
            step = apply("*", apply("-", high, low), weight)
            between = scalars.cast(apply("+", low, step), type)
            return apply("case", apply("=", low, high), low, between)
        whole = HUGEINT if type.is_wide else BIGINT
        low, high = (Value(_engine.cast(it.expr, whole.engine), whole) for it in (low, high))
        step = apply("*", apply("-", as_double(high), as_double(low)), weight)
        if type.id == "DECIMAL" and type.is_wide:
            # The whole result, not the step, is cut towards zero.
            is_negative = apply("<", apply("+", low, step), 0)
            step = apply("case", is_negative, apply("ceil", step), apply("floor", step))
        elif type.id == "DECIMAL":
            step = apply("ceil" if share < 0 else "floor", step)
        between = apply("+", low, scalars.cast(step, whole))
        return Value(_engine.cast(between.expr, type.engine), type)

    return _neighbours(value, share, finish)
