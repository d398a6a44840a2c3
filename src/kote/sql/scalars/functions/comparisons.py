"""Comparisons and IN. NaN equals itself and is the greatest float."""

import functools
import math
from collections.abc import Sequence
from functools import partial

from kote import _engine
from kote._engine import Expr
from kote.errors import BinderException
from kote.sql.scalars.casts import always_fits, cast, unify
from kote.sql.scalars.coercion import RANGES, Source, as_decimal, combine, source_of, type_of
from kote.sql.scalars.functions.conditionals import connect, is_not_true
from kote.sql.scalars.kernels import (
    builtin,
    holds,
    if_else,
    is_null_constant,
    kernel,
    known_integer,
    known_text,
    only_if,
    stored,
)
from kote.sql.scalars.registry import function
from kote.sql.value import Value
from kote.sql_types import BLOB, BOOLEAN, MAX_DIGITS, UBIGINT, VARCHAR, SqlType, decimal

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_FEW_CANDIDATES = 3


def sort_key(value: Value) -> Expr:
    """What to sort, group or join by: the value itself, unless equal values can differ in bytes."""
    return key_of(value).expr


def key_of(value: Value) -> Value:
    type = value.type
    if type.id == "INTERVAL" or (type.children and has_inexact_bytes(type)):
        return kernel("sort_key", BLOB, value)
    return value


def has_inexact_bytes(type: SqlType) -> bool:
    return type.is_float or type.id == "INTERVAL" or any(map(has_inexact_bytes, type.children))


@functools.lru_cache(maxsize=4096)
def _compared_as(left: Source, right: Source, is_equality: bool) -> SqlType:
    common = combine(left, right, is_equality)
    if common is None:
        raise BinderException(
            f"Binder Error: Cannot compare values of type {left} and type {right}:"
            " an explicit cast is required"
        )
    type, sides = type_of(common), (type_of(left), type_of(right))
    if type.id in ("VARCHAR", "ENUM"):
        return next((side for side in sides if side.is_number or side.id == "BOOLEAN"), type)
    if type.id == "DECIMAL" and all(side.is_number for side in sides):
        scale = max(side.scale for side in sides)
        whole = max(as_decimal(side).width - side.scale for side in sides)
        return decimal(min(whole + scale, MAX_DIGITS), scale)
    return type


def compare(relation: str, left: Value, right: Value) -> Value:
    """`relation` is the engine's name for it."""
    type = left.type
    if type is not right.type:
        type = _compared_as(source_of(left), source_of(right), relation in ("eq", "ne"))
    if left.expr.is_literal and not right.expr.is_literal:
        relation, left, right = _MIRRORED[relation], right, left
    right = cast(right, type)
    if (
        left.type.id == "ENUM"
        and type == VARCHAR
        and relation in ("eq", "ne")
        and (code := _code_of(right, left.type))
    ):
        return holds(relation, left, code)
    if left.type is not type:
        if right.expr.is_literal and (direct := _with_constant_converted(relation, left, right)):
            return direct
        left = cast(left, type)
    if type.is_float:
        return _compare_floats(relation, left, right)
    return Value(_engine.call(relation, sort_key(left), sort_key(right)), BOOLEAN)


def _code_of(text: Value, enum: SqlType) -> Value | None:
    """Of constant text. What is not among the enum's values gets a code that no row has."""
    name = known_text(text)
    return None if name is None else stored(_codes(enum).get(name, -1), enum)


@functools.lru_cache(maxsize=64)
def _codes(enum: SqlType) -> dict[str, int]:
    return {name: code for code, name in enumerate(enum.names)}


def _with_constant_converted(relation: str, column: Value, constant: Value) -> Value | None:
    """Compares in the column's own type, by way of a neighbour if that lacks the constant."""
    if not _keeps_order(column.type, constant.type):
        return None
    neighbour = cast(constant, column.type, tries=True)
    returned = cast(neighbour, constant.type, tries=True)
    if is_null_constant(returned):
        return None
    if not holds("eq", returned, constant).expr.value:
        if relation in ("eq", "ne"):
            return None
        is_below = holds("lt", returned, constant).expr.value
        if relation in ("lt", "le"):
            relation = "le" if is_below else "lt"
        else:
            relation = "gt" if is_below else "ge"
    return holds(relation, column, neighbour)


@functools.lru_cache(maxsize=1024)
def _keeps_order(narrow: SqlType, wide: SqlType) -> bool:
    """Whether distinct values of `narrow` stay distinct, and in order, as `wide`."""
    if narrow.id == "DATE" or narrow.is_timestamp:
        return wide.is_timestamp and narrow.id != "TIMESTAMP_NS"
    if wide.is_float:
        return narrow.is_integer and RANGES[narrow.id].stop <= 2 ** (
            24 if wide.id == "FLOAT" else 53
        )
    return narrow.is_number and wide.is_number and always_fits(narrow, wide)


def _compare_floats(relation: str, left: Value, right: Value) -> Value:
    bound = right.expr.value if right.expr.is_literal else None
    if isinstance(bound, float) and not math.isnan(bound):
        if relation in ("gt", "ge"):
            return holds("not", holds("le" if relation == "gt" else "lt", left, right))
        return holds(relation, left, right)
    if relation in ("gt", "le"):
        left, right = right, left
    if relation in ("eq", "ne"):
        result = holds("total_eq", left, right)
    else:
        result = kernel("total_lt", BOOLEAN, left, right)
    return result if relation in ("eq", "lt", "gt") else holds("not", result)


for _names, _relation in zip(("= ==", "<> !=", "<", "<=", ">", ">="), _MIRRORED, strict=True):
    function(_names, ["ANY", "ANY"])(partial(compare, _relation))


@function("is_same", ["ANY", "ANY"])
def _is_same(left: Value, right: Value) -> Value:
    type = _compared_as(source_of(left), source_of(right), False)
    return holds("is_same", key_of(cast(left, type)), key_of(cast(right, type)))


@function("between", ["ANY", "ANY", "ANY"])
def _between(value: Value, low: Value, high: Value) -> Value:
    type = _compared_as(source_of(value), source_of(low), False)
    type = _compared_as(type, source_of(high), False)
    if value.adapts or not _keeps_order(value.type, type):
        value = cast(value, type)
    low, high = cast(low, type), cast(high, type)
    return holds("and", compare("ge", value, low), compare("le", value, high))


@function("in", ["ANY", "ANY", ...])
def _is_in(value: Value, *candidates: Value) -> Value:
    common = source_of(value)
    for source in dict.fromkeys(map(source_of, candidates)):
        common = _compared_as(common, source, True)
    type = type_of(common)
    if value.type.id == "ENUM" and type == VARCHAR:
        codes = [code for each in candidates if (code := _code_of(cast(each, type), value.type))]
        if len(codes) == len(candidates):
            return _is_in(value, *codes)
    constants, others = [], []
    if len(candidates) > _FEW_CANDIDATES:
        for candidate in candidates:
            held = _stored_as(candidate, type)
            if held is None:
                others.append(candidate)
            else:
                constants.append(held)
    if not constants:
        if value.adapts or not _keeps_order(value.type, type):
            value = cast(value, type)
        return connect("or", *(compare("eq", value, cast(each, type)) for each in candidates))
    value = cast(value, type)
    key = key_of(value)
    found = _engine.is_in(key.expr, _engine.array_of(constants, key.type.engine))
    # That is false of NULL, so one plain comparison goes with it, which is NULL there.
    first = _engine.call("eq", key.expr, _engine.literal(constants[0], key.type.engine))
    rest = (compare("eq", value, cast(each, type)) for each in others)
    return connect("or", Value(found, BOOLEAN), Value(first, BOOLEAN), *rest)


def _stored_as(candidate: Value, type: SqlType) -> bool | int | float | bytes | None:
    """None unless it is a constant other than NULL."""
    if (
        candidate.type.is_integer
        and type.is_integer
        and not (type.is_wide or candidate.type.is_wide)
    ):
        return known_integer(candidate)
    key = sort_key(cast(candidate, type))
    return key.value if key.is_literal else None


@function("nullif", ["ANY", "ANY"])
def _null_if(value: Value, unwanted: Value) -> Value:
    return only_if(value, is_not_true(compare("eq", value, unwanted)))


def _extreme(relation: str, values: Sequence[Value]) -> Value:
    """NULLs are skipped."""
    if len(values) == 1:
        return values[0]
    middle = len(values) // 2
    left, right = _extreme(relation, values[:middle]), _extreme(relation, values[middle:])
    either = builtin("coalesce", left.type, left, right)
    return if_else(compare(relation, right, left), right, either)


function("greatest", ["ANY", ...])(lambda *values: _extreme("gt", unify(values, "greatest")))
function("least", ["ANY", ...])(lambda *values: _extreme("lt", unify(values, "least")))
function("hash", ["ANY", ...])(lambda *values: kernel("hash", UBIGINT, *map(key_of, values)))
