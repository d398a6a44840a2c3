"""ClickHouse's functions whose meaning depends on the types of their arguments."""

import functools
import string

from kote.messages import refuse
from kote.sql import scalars
from kote.sql.clickhouse import spelling
from kote.sql.scalars.kernels import bigint, builtin, holds, only_if, stored, unless, varchar
from kote.sql.scalars.literals import exact, packed_list
from kote.sql.scalars.registry import Parameters, apply, function
from kote.sql.value import Value
from kote.sql_types import (
    BIGINT,
    BOOLEAN,
    DATE,
    DOUBLE,
    TIMESTAMP,
    TIMESTAMP_S,
    TIMESTAMP_TZ,
    VARCHAR,
)

_ONE: Parameters = ["ANY"]
_TWO: Parameters = ["ANY", "ANY"]

function("_clickhouse_text", _ONE)(spelling.plain)


@function("_clickhouse_or_default", _ONE)
def or_default(value: Value) -> Value:
    """What a column that cannot be NULL has in its place."""
    type = value.type
    if type.is_number and not type.is_float:
        default = exact(0, type)
    elif type.id in ("VARCHAR", "LIST"):
        default = varchar("") if type == VARCHAR else scalars.cast(packed_list([]), type)
    elif type.engine.kind != "string":
        default = stored(False if type == BOOLEAN else 0.0 if type.is_float else 0, type)
    else:
        refuse(f"the default value of {type}")
    return builtin("coalesce", type, value, default)


@function("_clickhouse_narrow", _ONE)
def _narrow(value: Value) -> Value:
    return scalars.cast(value, BIGINT) if value.type.id == "HUGEINT" else value


def _widened(value: Value) -> Value:
    is_small = value.type == BOOLEAN or (value.type.is_integer and value.type.id != "UBIGINT")
    if value.type.id == "FLOAT":
        return scalars.cast(value, DOUBLE)
    return scalars.cast(value, BIGINT) if is_small and not value.type.is_wide else value


def _arithmetic(operator: str, *operands: Value) -> Value:
    first, last = operands[0], operands[-1]
    if first.type == DATE and last.type.id == "INTERVAL":
        moved = apply(operator, first, last)
        clock = apply("+", stored(0, TIMESTAMP), last).expr
        has_whole_days = (
            clock.is_literal and isinstance(clock.value, int) and clock.value % 86_400_000_000 == 0
        )
        if not clock.is_literal:
            refuse("adding an interval that is not constant to a date")
        return scalars.cast(moved, DATE if has_whole_days else TIMESTAMP_S)
    if first.type.is_timestamp and last.type.is_timestamp and operator == "-":
        seconds = apply("epoch", apply("-", first, last))
        return scalars.cast(seconds, BIGINT) if first.type == last.type == TIMESTAMP_S else seconds
    if first.type.is_timestamp and len(operands) == 2:
        step = apply("to_seconds", last) if last.type.is_number else last
        return scalars.cast(apply(operator, first, step), first.type)
    if DATE in (first.type, last.type):
        return apply(operator, *operands)
    return _narrow(apply(operator, *map(_widened, operands)))


for _name, _operator in (("plus", "+"), ("minus", "-"), ("multiply", "*")):
    function(f"_clickhouse_{_name}", _TWO)(functools.partial(_arithmetic, _operator))
function("_clickhouse_negate", _ONE)(functools.partial(_arithmetic, "-"))


@function("_clickhouse_divide", _TWO)
def _divide(left: Value, right: Value) -> Value:
    if "DECIMAL" in (left.type.id, right.type.id) and not (
        left.type.is_float or right.type.is_float
    ):
        refuse("the division of decimals, which ClickHouse cuts short (use toFloat64),")
    return apply("/", _widened(left), _widened(right))


def _whole_division(operator: str, left: Value, right: Value) -> Value:
    if left.type.is_integer and right.type.is_integer:
        result = _narrow(apply(operator, _widened(left), _widened(right)))
    elif operator == "%":
        return apply("%", left, right)
    else:
        result = scalars.cast(apply("trunc", apply("/", left, right)), BIGINT)
    return unless(apply("=", right, scalars.constant(0)), result, "input", "division by zero")


function("_clickhouse_modulo", _TWO)(functools.partial(_whole_division, "%"))
function("_clickhouse_int_div", _TWO)(functools.partial(_whole_division, "//"))


def _compare(operator: str, name: str, left: Value, right: Value) -> Value:
    """NaN is neither less nor greater than anything. A time without a zone is in UTC."""
    if (
        TIMESTAMP_TZ in (left.type, right.type)
        and left.type.is_timestamp == right.type.is_timestamp
    ):
        left, right = scalars.cast(left, TIMESTAMP_TZ), scalars.cast(right, TIMESTAMP_TZ)
    if not (left.type.is_float or right.type.is_float):
        return apply(operator, left, right)
    return holds(name, scalars.cast(left, DOUBLE), scalars.cast(right, DOUBLE))


for _name, _operator in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")):
    function(f"_clickhouse_{_name}", _TWO)(functools.partial(_compare, _operator, _name))


@function("_clickhouse_without_nan", _ONE)
def _without_nan(value: Value) -> Value:
    may_be_nan = value.type.is_float and not scalars.unbounded_cosine(value)
    return only_if(value, holds("eq", value, value)) if may_be_nan else value


@function("_clickhouse_whole", _ONE)
def _whole(value: Value) -> Value:
    """What a conversion to an integer starts from."""
    if value.type == DATE:
        return apply("-", value, stored(0, DATE))
    if value.type.is_timestamp:
        return apply("floor", apply("epoch", value))
    if value.type == VARCHAR:
        return only_if(value, apply("regexp_full_match", value, varchar("[-+]?[0-9]+")))
    return apply("trunc", value) if value.type.is_number else value


@function("_clickhouse_checked_whole", _ONE)
def _checked_whole(value: Value) -> Value:
    whole = _whole(value)
    if value.type != VARCHAR:
        return whole
    is_bad = apply("and", apply("is_null", whole), apply("not", apply("is_null", value)))
    return scalars.call(
        "case", [is_bad, apply("error", apply("concat", varchar("not an integer: "), value)), value]
    )


@function("_clickhouse_moment", _ONE)
def _moment(value: Value) -> Value:
    """A number counts seconds."""
    moment = apply("to_timestamp", value) if value.type.is_number else value
    return scalars.cast(moment, TIMESTAMP)


@function("_clickhouse_date", _ONE)
def _date(value: Value) -> Value:
    if value.type.is_number:
        refuse("toDate of a number")
    return scalars.cast(value, DATE)


@function("_clickhouse_round", _ONE, _TWO)
def _round(value: Value, digits: Value | None = None) -> Value:
    digits = digits or scalars.constant(0)
    if not value.type.is_float:
        return apply("round", value, digits)
    scale = apply("pow", bigint(10), digits)
    return apply("/", apply("round_even", apply("*", value, scale), scalars.constant(0)), scale)


@function("_clickhouse_length", _ONE)
def _length(value: Value) -> Value:
    if value.type.is_list:
        return or_default(apply("len", value))
    return apply("octet_length" if value.type.id == "BLOB" else "strlen", value)


@function("_clickhouse_ascii", [VARCHAR])
def _ascii(text: Value) -> Value:
    """For functions that count bytes, and so may cut a character in two."""
    is_wider = apply("<>", apply("strlen", text), apply("length", text))
    message = "'{}' is not ASCII, and this function counts bytes: use its UTF8 form"
    return unless(is_wider, text, "input", message, text)


@function("_clickhouse_upper", [VARCHAR])
def _upper(text: Value) -> Value:
    return apply(
        "translate", text, varchar(string.ascii_lowercase), varchar(string.ascii_uppercase)
    )


@function("_clickhouse_lower", [VARCHAR])
def _lower(text: Value) -> Value:
    return apply(
        "translate", text, varchar(string.ascii_uppercase), varchar(string.ascii_lowercase)
    )
