"""Constants: from Python objects and from numbers as written, and back to Python."""

import datetime as dt
import sys
import uuid
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from kote import _engine
from kote.errors import (
    BinderException,
    ConversionException,
    InvalidInputException,
    NotImplementedException,
)
from kote.sql.scalars.casts import cast, unify
from kote.sql.scalars.coercion import RANGES
from kote.sql.scalars.kernels import double, kernel, null, stored, varchar
from kote.sql.scalars.number_lists import number_list
from kote.sql.value import Value
from kote.sql_types import (
    BIGINT,
    BLOB,
    BOOLEAN,
    DATE,
    FLOAT,
    HUGEINT,
    INTEGER,
    INTERVAL,
    MAX_DIGITS,
    NULL,
    TIME,
    TIMESTAMP,
    TIMESTAMP_NS,
    TIMESTAMP_TZ,
    UBIGINT,
    UUID,
    VARCHAR,
    SqlType,
    decimal,
    list_of,
    native_type,
    struct_of,
)

_EPOCH = dt.datetime(1970, 1, 1)
_MICROSECOND = dt.timedelta(microseconds=1)
_MAX_NESTING = 100


def exact(unscaled: int, type: SqlType) -> Value:
    """A constant of an integer or a decimal type, which holds it."""
    if not type.is_wide:
        return stored(unscaled, type)
    return Value(cast(varchar(str(unscaled)), HUGEINT).expr, type)


def number(text: str) -> Value:
    """A numeric literal: an integer, a decimal if it has a point, or else a double."""
    text = text.replace("_", "")
    whole, point, fraction = text.partition(".")
    digits = (whole + fraction).lstrip("+-")
    if not digits.isdigit() or len(digits.lstrip("0") if not point else digits) > MAX_DIGITS + 1:
        return double(float(text))
    if not point:
        magnitude = int(digits.lstrip("0") or "0")
        value = -magnitude if text[0] == "-" else magnitude
        return _integer(
            value, (INTEGER, BIGINT, HUGEINT) if magnitude < 2**31 else (BIGINT, HUGEINT)
        )
    if len(digits) > MAX_DIGITS:
        return double(float(text))
    return exact(int(whole + fraction), decimal(len(digits), len(fraction)))


def _integer(value: int, types: Sequence[SqlType]) -> Value:
    for type in types:
        if value in RANGES[type.id]:
            return Value(exact(value, type).expr, type, True)
    try:
        return double(float(value))
    except OverflowError:
        raise InvalidInputException(
            "Invalid Input Error: an integer is too large even for DOUBLE"
        ) from None


def constant(given: object, _depth: int = 0) -> Value:
    """A Python value, such as a parameter."""
    if given is None:
        return null(NULL)
    if isinstance(given, str):
        try:
            return Value(stored(given.encode(), VARCHAR).expr, VARCHAR, True)
        except UnicodeEncodeError as error:
            raise InvalidInputException(f"Invalid Input Error: {error}") from None
    if isinstance(given, bool):
        return stored(given, BOOLEAN)
    if isinstance(given, int):
        return _integer(int(given), (INTEGER, BIGINT, UBIGINT, HUGEINT))
    if isinstance(given, float):
        return double(float(given))
    if isinstance(given, bytes | bytearray | memoryview):
        return stored(bytes(given), BLOB)
    if isinstance(given, Decimal):
        return _decimal(given)
    if isinstance(given, uuid.UUID):
        return stored(given.bytes, UUID)
    pandas = sys.modules.get("pandas")
    if pandas is not None and (given is pandas.NA or given is pandas.NaT):
        return null(NULL)
    if isinstance(given, dt.date | dt.time | dt.timedelta):
        return _time(given)
    if _depth >= _MAX_NESTING:
        raise InvalidInputException(
            f"Invalid Input Error: a value is nested more than {_MAX_NESTING} deep"
        )
    if isinstance(given, list | tuple):
        return number_list(given) or packed_list([constant(each, _depth + 1) for each in given])
    if isinstance(given, Mapping) and given:
        fields = [constant(each, _depth + 1) for each in given.values()]
        return packed_struct(tuple(map(str, given)), fields)
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(given, numpy.generic | numpy.ndarray):
        return _from_numpy(given, _depth + 1)
    raise NotImplementedException(
        f"Not implemented Error: no SQL type holds this {type(given).__name__}"
    )


def _decimal(given: Decimal) -> Value:
    sign, digits, exponent = given.as_tuple()
    if not isinstance(exponent, int):
        return stored(float("nan") if given.is_nan() else float(given), FLOAT)
    scale = max(-exponent, 0)
    width = max(len(digits) + max(exponent, 0), scale)
    if width > MAX_DIGITS:
        return double(float(given))
    unscaled = int("".join(map(str, digits)) + "0" * max(exponent, 0))
    return exact(-unscaled if sign else unscaled, decimal(width, scale))


def _time(given: dt.date | dt.time | dt.timedelta) -> Value:
    if isinstance(given, dt.timedelta):
        micros = given.seconds * 1_000_000 + given.microseconds
        return cast(varchar(f"{given.days} days {micros} us"), INTERVAL)
    if isinstance(given, dt.time):
        if given.tzinfo is not None:
            raise NotImplementedException("Not implemented Error: TIME WITH TIME ZONE")
        return stored((dt.datetime.combine(_EPOCH, given) - _EPOCH) // _MICROSECOND, TIME)
    if not isinstance(given, dt.datetime):
        return stored(given.toordinal() - _EPOCH.toordinal(), DATE)
    offset = given.utcoffset()
    micros = (dt.datetime.combine(given.date(), given.time()) - _EPOCH) // _MICROSECOND
    if offset is None:
        return stored(micros, TIMESTAMP)
    return stored(micros - offset // _MICROSECOND, TIMESTAMP_TZ)


def _from_numpy(given: Any, depth: int) -> Value:
    if given.ndim > 0:
        return number_list(given) or packed_list([constant(each, depth) for each in given])
    if given is getattr(sys.modules.get("numpy.ma"), "masked", None):
        return null(NULL)
    held = given.item()
    if given.dtype.kind == "M" and isinstance(held, int):
        return stored(int(given.astype("M8[ns]").astype("int64")), TIMESTAMP_NS)
    if given.dtype.kind == "m" and isinstance(held, int):
        held = given.astype("m8[us]").item()
    if given.dtype.kind == "f":
        return stored(held, FLOAT) if given.dtype.itemsize <= 4 else double(float(given))
    return constant(held, depth)


def packed_list(elements: Sequence[Value]) -> Value:
    """The list of these values, as their common type."""
    elements = unify(elements, "a list")
    return _packed(list_of(elements[0].type if elements else NULL), elements)


def packed_struct(names: tuple[str, ...], fields: Sequence[Value]) -> Value:
    return _packed(struct_of(names, tuple(field.type for field in fields)), fields)


def _packed(type: SqlType, members: Sequence[Value]) -> Value:
    if all(member.expr.is_literal for member in members):
        return Value(_engine.pack_literals([member.expr for member in members]), type)
    return kernel("pack", type, *members)


def members_of(packed: Value) -> list[Value]:
    """The elements or fields of a constant."""
    type = packed.type
    exprs = _engine.unpack_literal(packed.expr, native_type(type))
    return [Value(expr, type.children[0 if type.is_list else i]) for i, expr in enumerate(exprs)]


def python_value(value: Value) -> object:
    if not value.expr.is_literal:
        if value.expr.can_fail:
            _raise_failure(value)
        raise BinderException("Binder Error: this expression must be a constant")
    held: Any = value.expr.value
    type = value.type
    if held is None or type.id == "BLOB":
        return held
    if type.is_list:
        return [python_value(member) for member in members_of(value)]
    if type.id == "STRUCT":
        fields = [python_value(member) for member in members_of(value)]
        return dict(zip(type.names, fields, strict=True)) if type.names[0] else tuple(fields)
    if type.id in ("HUGEINT", "DECIMAL", "ENUM", "VARCHAR"):
        held = cast(value, VARCHAR).expr.value
        text = held.decode()
        return int(text) if type.is_integer else Decimal(text) if type.is_number else text
    if type.id == "UUID":
        return uuid.UUID(bytes=held)
    try:
        return held if type.is_number or type.id == "BOOLEAN" else _python_time(value)
    except OverflowError:
        shown = python_value(cast(value, VARCHAR))
        raise ConversionException(f"Conversion Error: Python has no {type} {shown}") from None


def _raise_failure(value: Value) -> None:
    """A call of constants stays a call if it fails, so run it for its error."""
    one_row = _engine.Plan.scan(_engine.Table.of_length(1))
    try:
        _engine.run(one_row, [value.expr], _engine.Settings(threads=1))
    except _engine.PlanError:
        return  # It refers to a column.


def _python_time(value: Value) -> object:
    ticks: Any
    if value.type.id == "INTERVAL":
        ticks = python_value(kernel("sort_key", HUGEINT, value))
        return ticks * _MICROSECOND
    ticks = (cast(value, TIMESTAMP) if value.type.id != "TIME" else value).expr.value
    moment: dt.datetime = _EPOCH + ticks * _MICROSECOND
    if value.type == TIMESTAMP_TZ:
        return moment.replace(tzinfo=dt.UTC)
    return (
        moment
        if value.type.is_timestamp
        else moment.date()
        if value.type == DATE
        else moment.time()
    )
