"""Functions of numbers."""

import math
from functools import partial

from kote._engine import Expr
from kote.sql.scalars.casts import cast
from kote.sql.scalars.coercion import INTEGERS
from kote.sql.scalars.functions.arithmetic import ONE_FLOAT, ONE_INTEGER, ONE_NUMBER, negate
from kote.sql.scalars.functions.conditionals import FALSE, either, where_present
from kote.sql.scalars.kernels import (
    builtin,
    converted,
    double,
    holds,
    if_else,
    kernel,
    needed_integer,
    stored,
    unless,
)
from kote.sql.scalars.literals import exact
from kote.sql.scalars.registry import apply, function, native
from kote.sql.value import Value
from kote.sql_types import (
    BIGINT,
    BOOLEAN,
    DATE,
    DOUBLE,
    FLOAT,
    HUGEINT,
    INTEGER,
    TIMESTAMP,
    TIMESTAMP_TZ,
    TINYINT,
    UUID,
    decimal,
)

RANDOM_FUNCTIONS = frozenset({"random", "uuid", "uuidv4", "gen_random_uuid"})
_ZERO, _ONE, _INFINITY = double(0), double(1), double(math.inf)


def random_value(name: str, row_number: Expr, seed: int) -> Value:
    """One of RANDOM_FUNCTIONS, as a pure function of a row's number and the seed."""
    arguments = Value(row_number, BIGINT), stored(seed % 2**63, BIGINT)
    return (
        kernel("random", DOUBLE, *arguments)
        if name == "random"
        else kernel("uuid", UUID, *arguments)
    )


@function("abs @", *ONE_NUMBER)
def _absolute(value: Value) -> Value:
    if value.type.is_signed_integer or value.type.is_wide:
        return if_else(holds("lt", value, exact(0, value.type)), negate(value), value)
    return builtin("abs", value.type, value)


@function("sign", *ONE_INTEGER, *ONE_FLOAT)
def _sign(value: Value) -> Value:
    above, below = (
        converted(holds(each, value, exact(0, value.type)), TINYINT) for each in ("gt", "lt")
    )
    return builtin("sub", TINYINT, above, below)


def _round(direction: str, value: Value, digits: Value | None = None) -> Value:
    type = value.type
    if type.is_float:
        given = () if digits is None else (digits,)
        return converted(kernel(direction, DOUBLE, converted(value, DOUBLE), *given), type)
    if digits is None:
        digits = stored(0, INTEGER)
    if type.id == "DECIMAL":
        kept = needed_integer(digits, "the number of digits to round a DECIMAL to") or 0
        if kept >= type.scale and digits.expr.value is not None:
            return value
        type = decimal(type.width, max(kept, 0))
    return kernel("exact_" + direction, type, value, digits)


_SIGNED = [type for type in INTEGERS if type.is_signed_integer]
for _name, _types in (("round", _SIGNED), ("trunc", INTEGERS)):
    for _type in (*_types, FLOAT, DOUBLE):
        function(_name, [_type], [_type, INTEGER])(partial(_round, _name))
    function(_name, ["DECIMAL"], ["DECIMAL", INTEGER])(partial(_round, _name))
function("floor", *ONE_FLOAT, ["DECIMAL"])(partial(_round, "floor"))
function("ceil ceiling", *ONE_FLOAT, ["DECIMAL"])(partial(_round, "ceil"))


@function("round_even roundbankers", ["ANY", INTEGER])
def _round_even(value: Value, digits: Value) -> Value:
    two = stored(2, INTEGER)._replace(adapts=True)
    shift = apply("pow", double(10), apply("+", digits, stored(1, INTEGER)))
    is_half = apply("=", apply("%", apply("*", apply("abs", value), shift), double(10)), double(5))
    even = apply("*", apply("round", apply("/", value, two), digits), two)
    return apply("case", is_half, even, apply("round", value, digits))


@function("even", [DOUBLE])
def _even(value: Value) -> Value:
    size = apply("*", _round("ceil", apply("/", _absolute(value), double(2))), double(2))
    return if_else(apply("signbit", value), negate(size), size)


for _name in ("exp", "cbrt", "atan", "sinh", "cosh", "tanh", "asinh", "acosh"):
    native(_name, DOUBLE, [DOUBLE])
native("atan2", DOUBLE, [DOUBLE, DOUBLE])
native("nextafter", DOUBLE, [DOUBLE, DOUBLE])
native("factorial", HUGEINT, [INTEGER])
function("pi", [])(partial(double, math.pi))
function("pow power ** ^", [DOUBLE, DOUBLE])(partial(builtin, "pow", DOUBLE))
function("degrees", [DOUBLE])(lambda value: builtin("mul", DOUBLE, value, double(180 / math.pi)))
function("radians", [DOUBLE])(lambda value: builtin("mul", DOUBLE, value, double(math.pi / 180)))
function("signbit", *ONE_FLOAT)(lambda value: kernel("signbit", BOOLEAN, converted(value, DOUBLE)))
function("isnan", *ONE_FLOAT)(lambda value: holds("ne", value, value))


@function("isinf", *ONE_FLOAT, [DATE], [TIMESTAMP], [TIMESTAMP_TZ])
def _is_infinite(value: Value) -> Value:
    if not value.type.is_float:
        return where_present(FALSE, value)
    return holds("eq", _absolute(converted(value, DOUBLE)), _INFINITY)


@function("isfinite", *ONE_FLOAT, [DATE], [TIMESTAMP], [TIMESTAMP_TZ])
def _is_finite(value: Value) -> Value:
    return holds("and", holds("eq", value, value), holds("not", _is_infinite(value)))


@function("sqrt", [DOUBLE])
def _square_root(value: Value) -> Value:
    root = builtin("sqrt", DOUBLE, value)
    return unless(holds("lt", value, _ZERO), root, "range", "There is no square root of {}", value)


def _logarithm(name: str, value: Value) -> Value:
    result = kernel(name, DOUBLE, value)
    return unless(holds("le", value, _ZERO), result, "range", "There is no logarithm of {}", value)


function("ln", [DOUBLE])(partial(_logarithm, "ln"))
function("log2", [DOUBLE])(partial(_logarithm, "log2"))
function("log10 log", [DOUBLE])(partial(_logarithm, "log10"))


@function("log", [DOUBLE, DOUBLE])
def _logarithm_to_base(base: Value, value: Value) -> Value:
    base, value = where_present(base, value), where_present(value, base)
    result = builtin("div", DOUBLE, _logarithm("log10", value), _logarithm("log10", base))
    return unless(
        holds("eq", base, _ONE), result, "range", "There is no logarithm to base {}", base
    )


def _periodic(name: str, value: Value) -> Value:
    result = kernel(name, DOUBLE, value)
    return unless(_is_infinite(value), result, "range", name + " is undefined at {}", value)


def _within_one(name: str, value: Value) -> Value:
    is_outside = holds("gt", _absolute(value), _ONE)
    result = kernel(name, DOUBLE, value) if name == "atanh" else _periodic(name, value)
    return unless(is_outside, result, "input", name + " takes -1 to 1, not {}", value)


def _except_at_zero(name: str, value: Value) -> Value:
    if name == "cot":
        result = builtin("div", DOUBLE, _ONE, _periodic("tan", value))
    else:
        result = kernel(name, DOUBLE, value)
    return unless(holds("eq", value, _ZERO), result, "range", name + " is undefined at {}", value)


for _names, _implementation in (
    ("sin cos tan", _periodic),
    ("asin acos atanh", _within_one),
    ("cot gamma lgamma", _except_at_zero),
):
    for _name in _names.split():
        function(_name, [DOUBLE])(partial(_implementation, _name))


@function("gcd greatest_common_divisor", [BIGINT, BIGINT], [HUGEINT, HUGEINT])
def _divisor(left: Value, right: Value) -> Value:
    return kernel("gcd", left.type, cast(left, HUGEINT), cast(right, HUGEINT))


@function("lcm least_common_multiple", [BIGINT, BIGINT], [HUGEINT, HUGEINT])
def _multiple(left: Value, right: Value) -> Value:
    zero = exact(0, left.type)
    multiple = _absolute(apply("*", left, apply("//", right, _divisor(left, right))))
    has_zero = holds("or", holds("eq", left, zero), holds("eq", right, zero))
    return where_present(either(has_zero, zero, multiple), left, right)


@function("bit_count", *([type] for type in _SIGNED))
def _bit_count(value: Value) -> Value:
    if not value.type.is_wide:
        value = cast(converted(value, INTEGERS[INTEGERS.index(value.type) + 1]), HUGEINT)
    return kernel("bit_count", TINYINT, value)


@function("fdiv", ["ANY", "ANY"])
def _floored_quotient(left: Value, right: Value) -> Value:
    return apply("floor", apply("/", left, right))


@function("fmod", ["ANY", "ANY"])
def _floored_remainder(left: Value, right: Value) -> Value:
    return apply("-", left, apply("*", right, _floored_quotient(left, right)))
