"""Calls into the engine, for arguments that have the right types already."""

import functools
from typing import Literal

from kote import _engine
from kote._engine import SqlFunction
from kote.errors import InvalidInputException, NotImplementedException
from kote.sql.value import Value
from kote.sql_types import BIGINT, BOOLEAN, DOUBLE, VARCHAR, SqlType, native_type


def kernel(name: str, result: SqlType, *arguments: Value, options: tuple[str, ...] = ()) -> Value:
    """One of the kernels in engine/expr/sql."""
    function = prepared(name, result, options, *[argument.type for argument in arguments])
    return Value(function(*[argument.expr for argument in arguments]), result)


@functools.lru_cache(maxsize=2048)
def prepared(name: str, result: SqlType, options: tuple[str, ...], *types: SqlType) -> SqlFunction:
    """The same object each time, by which the optimizer knows equal expressions."""
    try:
        return SqlFunction(name, list(map(native_type, types)), native_type(result), options)
    except ValueError as error:
        raise InvalidInputException(f"Invalid Input Error: {error}") from None


def builtin(name: str, result: SqlType, *arguments: Value) -> Value:
    """One of the engine's own functions."""
    return Value(_engine.call(name, *[argument.expr for argument in arguments]), result)


def holds(name: str, *arguments: Value) -> Value:
    return builtin(name, BOOLEAN, *arguments)


def converted(value: Value, type: SqlType) -> Value:
    """As C converts: nothing is checked or rescaled."""
    return Value(_engine.cast(value.expr, type.engine), type)


def stored(value: bool | int | float | str | bytes | None, type: SqlType) -> Value:
    """A constant, given as the engine holds it."""
    return Value(_engine.literal(value, type.engine), type)


def null(type: SqlType) -> Value:
    return stored(None, type)


def bigint(value: int) -> Value:
    return stored(value, BIGINT)


def double(value: float) -> Value:
    return stored(value, DOUBLE)


def varchar(value: str) -> Value:
    return stored(value, VARCHAR)


def known_text(value: Value) -> str | None:
    """The text of a VARCHAR constant that is not NULL."""
    held = value.expr.value if value.expr.is_literal else None
    return held.decode() if isinstance(held, bytes) else None


def known_integer(value: Value) -> int | None:
    held = value.expr.value if value.expr.is_literal else None
    return held if isinstance(held, int) else None


def needed_text(value: Value, what: str) -> str | None:
    """Of an argument that kote takes only as a constant. None for NULL."""
    return known_text(_needed(value, what))


def needed_integer(value: Value, what: str) -> int | None:
    return known_integer(_needed(value, what))


def _needed(value: Value, what: str) -> Value:
    if not value.expr.is_literal:
        raise NotImplementedException(f"Not implemented Error: {what} must be a constant")
    return value


def is_null_constant(value: Value) -> bool:
    return value.expr.is_literal and value.expr.value is None


def guarded(value: Value, condition: Value) -> Value:
    return Value(_engine.guarded(value.expr, condition.expr), value.type)


def if_else(condition: Value, yes: Value, no: Value) -> Value:
    return builtin("if_else", yes.type, condition, yes, no)


def only_if(value: Value, condition: Value) -> Value:
    return builtin("only_if", value.type, value, condition)


def is_present(value: Value) -> Value:
    return holds("not", holds("is_missing", value))


def unless(
    is_bad: Value,
    result: Value,
    error: Literal["conversion", "range", "input"],
    message: str,
    *culprits: Value,
) -> Value:
    """`result`, but an error in a row that `is_bad`. The message has {} for each culprit."""
    options = (error, *message.split("{}"))
    return kernel("unless", result.type, result, is_bad, *culprits, options=options)
