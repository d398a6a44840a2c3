"""The operators on numbers. Integers and decimals are exact, and their overflow is an error."""

from functools import partial

from kote import _engine
from kote.errors import OutOfRangeException
from kote.sql.scalars.casts import cast
from kote.sql.scalars.coercion import INTEGERS, as_decimal
from kote.sql.scalars.kernels import (
    builtin,
    converted,
    holds,
    kernel,
    known_integer,
    only_if,
    stored,
)
from kote.sql.scalars.literals import exact
from kote.sql.scalars.registry import Parameters, function
from kote.sql.value import Value
from kote.sql_types import (
    BIGINT,
    DOUBLE,
    FLOAT,
    HUGEINT,
    MAX_DIGITS,
    MAX_NARROW_DIGITS,
    SqlType,
    decimal,
)

ONE_INTEGER: list[Parameters] = [[type] for type in INTEGERS]
ONE_FLOAT: list[Parameters] = [[FLOAT], [DOUBLE]]
ONE_NUMBER: list[Parameters] = [*ONE_INTEGER, *ONE_FLOAT, ["DECIMAL"]]
_TWO_INTEGERS: list[Parameters] = [[type, type] for type in INTEGERS]
_TWO_FLOATS: list[Parameters] = [[FLOAT, FLOAT], [DOUBLE, DOUBLE]]
_TWO_DECIMALS: Parameters = ["DECIMAL", "DECIMAL"]
_SMALL = frozenset({"TINYINT", "SMALLINT", "UTINYINT", "USMALLINT", "UINTEGER"})


def checked(operation: str, left: Value, right: Value) -> Value:
    """On integers of one type."""
    type = left.type
    if type.id in _SMALL:
        result = checked(operation, converted(left, BIGINT), converted(right, BIGINT))
        return kernel("fit", type, result, options=(type.id,))
    is_safe = operation in ("div", "mod") and known_integer(right) not in (None, -1)
    return kernel(("exact_" if is_safe else "checked_") + operation, type, left, right)


def _on_floats(operation: str, left: Value, right: Value) -> Value:
    return Value(_engine.call(operation, left.expr, right.expr), left.type)


def _sum_of_decimals(operation: str, left: Value, right: Value) -> Value:
    a, b = as_decimal(left.type), as_decimal(right.type)
    scale = max(a.scale, b.scale)
    needed = max(a.width - a.scale, b.width - b.scale) + scale + 1
    limit = MAX_DIGITS if a.is_wide or b.is_wide else MAX_NARROW_DIGITS
    type = decimal(min(needed, limit), scale)
    return _on_decimals(operation, type, needed > limit, _scaled(left, type), _scaled(right, type))


def _product_of_decimals(left: Value, right: Value) -> Value:
    a, b = as_decimal(left.type), as_decimal(right.type)
    needed, scale = a.width + b.width, a.scale + b.scale
    if scale > MAX_DIGITS:
        raise OutOfRangeException(
            f"Out of Range Error: the product of {a} and {b} would have {scale} digits after the"
            f" point, and a DECIMAL has at most {MAX_DIGITS}. Cast a side to DOUBLE."
        )
    is_wide = a.is_wide or b.is_wide or scale >= MAX_NARROW_DIGITS
    type = decimal(min(needed, MAX_DIGITS if is_wide else MAX_NARROW_DIGITS), scale)
    if not type.is_wide:
        left, right = cast(left, a), cast(right, b)
    return _on_decimals("mul", type, needed > type.width, left, right)


def _remainder_of_decimals(left: Value, right: Value) -> Value:
    a, b = as_decimal(left.type), as_decimal(right.type)
    scale = max(a.scale, b.scale)
    width = max(a.width - a.scale, b.width - b.scale) + scale
    if width > MAX_DIGITS:
        left, right = cast(left, DOUBLE), cast(right, DOUBLE)
        return only_if(_remainder_of_floats(left, right), holds("ne", right, stored(0, DOUBLE)))
    type = decimal(width, scale)
    return kernel("exact_mod", type, _scaled(left, type), _scaled(right, type))


def _scaled(value: Value, type: SqlType) -> Value:
    """With the scale of `type`. A kernel for wide numbers takes narrow ones too."""
    return value if type.is_wide and value.type.scale == type.scale else cast(value, type)


def _on_decimals(
    operation: str, type: SqlType, may_overflow: bool, left: Value, right: Value
) -> Value:
    if may_overflow or type.is_wide:
        return kernel(("checked_" if may_overflow else "exact_") + operation, type, left, right)
    return builtin(operation, type, left, right)


for _names, _operation in (("+ add", "add"), ("- subtract", "sub"), ("* multiply", "mul")):
    function(_names, *_TWO_INTEGERS)(partial(checked, _operation))
    function(_names, *_TWO_FLOATS)(partial(_on_floats, _operation))
function("+ add", _TWO_DECIMALS)(partial(_sum_of_decimals, "add"))
function("- subtract", _TWO_DECIMALS)(partial(_sum_of_decimals, "sub"))
function("* multiply", _TWO_DECIMALS)(_product_of_decimals)
function("/", *_TWO_FLOATS)(partial(_on_floats, "div"))
function("// divide", *_TWO_INTEGERS)(partial(checked, "div"))
function("% mod", *_TWO_INTEGERS)(partial(checked, "mod"))
function("% mod", _TWO_DECIMALS)(_remainder_of_decimals)
function("+ add", *ONE_NUMBER)(lambda value: value)


@function("// divide", *_TWO_FLOATS)
def _divide_floats(left: Value, right: Value) -> Value:
    return only_if(_on_floats("div", left, right), holds("ne", right, stored(0, right.type)))


@function("% mod", *_TWO_FLOATS)
def _remainder_of_floats(left: Value, right: Value) -> Value:
    remainder = kernel("float_mod", DOUBLE, converted(left, DOUBLE), converted(right, DOUBLE))
    return converted(remainder, left.type)


@function("- subtract", *ONE_NUMBER)
def negate(value: Value) -> Value:
    type = value.type
    if type.is_signed_integer:
        return checked("sub", exact(0, type), value)
    if type.is_wide:
        return kernel("exact_sub", type, exact(0, type), value)
    return builtin("neg", type, value)


def _bitwise(operation: str, left: Value, right: Value) -> Value:
    if left.type.is_wide:
        return kernel("wide_" + operation, HUGEINT, left, right)
    return builtin(operation, left.type, left, right)


def _shift(direction: str, value: Value, places: Value) -> Value:
    return kernel(direction, value.type, cast(value, HUGEINT), cast(places, HUGEINT))


function("&", *_TWO_INTEGERS)(partial(_bitwise, "bit_and"))
function("|", *_TWO_INTEGERS)(partial(_bitwise, "bit_or"))
function("xor", *_TWO_INTEGERS)(partial(_bitwise, "bit_xor"))
function("<<", *_TWO_INTEGERS)(partial(_shift, "shift_left"))
function(">>", *_TWO_INTEGERS)(partial(_shift, "shift_right"))


@function("~", *ONE_INTEGER)
def _invert(value: Value) -> Value:
    if value.type.is_wide:
        return _bitwise("bit_xor", value, exact(-1, HUGEINT))
    return builtin("bit_not", value.type, value)
