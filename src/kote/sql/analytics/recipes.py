"""An aggregate as the engine's own, and the arithmetic that finishes it."""

import inspect
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from kote import _engine
from kote._engine import Expr
from kote.errors import BinderException
from kote.sql import scalars
from kote.sql.value import Value
from kote.sql_types import BIGINT, DOUBLE, SqlType

Part = tuple[str, list[Expr], float]
"""One of the engine's aggregates: its name, its arguments and its parameter."""


class Recipe(NamedTuple):
    parts: list[Part]
    finish: Callable[..., Value]
    """Takes the result of each part."""


class Members(NamedTuple):
    """Which rows an aggregate that keeps NULLs takes, and in what order."""

    is_taken: Value | None
    rank: Expr | None
    """An int64. Without one, rows come as they are."""


class Definition(NamedTuple):
    make: Callable[..., Recipe]
    arities: range
    takes_members: bool
    """If not, it skips the rows whose first argument is NULL, and their order means nothing."""


_Make = TypeVar("_Make", bound=Callable[..., Recipe])
DEFINITIONS: dict[str, Definition] = {}


def defines(names: str) -> Callable[[_Make], _Make]:
    """Declares an aggregate under each of the space-separated `names`."""

    def declare(make: _Make) -> _Make:
        parameters = list(inspect.signature(make).parameters.values())
        takes_members = bool(parameters) and parameters[0].annotation is Members
        arguments = parameters[takes_members:]
        required = sum(parameter.default is parameter.empty for parameter in arguments)
        definition = Definition(make, range(required, len(arguments) + 1), takes_members)
        DEFINITIONS.update(dict.fromkeys(names.split(), definition))
        return make

    return declare


class Mismatch(Exception):
    """An aggregate does not take arguments of these types."""


def single(function: str, arguments: Sequence[Expr], type: SqlType) -> Recipe:
    return Recipe([(function, list(arguments), 0)], lambda result: Value(result, type))


def combined(finish: Callable[..., Value], *recipes: Recipe) -> Recipe:
    """`finish` takes the value of each recipe."""

    def finish_all(*results: Expr) -> Value:
        rest = iter(results)
        return finish(*[it.finish(*[next(rest) for _ in it.parts]) for it in recipes])

    return Recipe([part for recipe in recipes for part in recipe.parts], finish_all)


def counting(value: Value) -> Recipe:
    return single("count", [value.expr], BIGINT)


def of_doubles(function: str, values: Sequence[Value], least: int, parameter: float = 0) -> Recipe:
    """NULL with fewer than `least` rows, which are those where the first value is not NULL."""

    def finish(result: Expr, count: Expr) -> Value:
        # The engine gives NaN for no answer too, so the count tells the two apart.
        nan = _engine.literal(float("nan"), DOUBLE.engine)
        number = _engine.call("coalesce", _engine.cast(result, DOUBLE.engine), nan)
        is_enough = _engine.call("ge", count, _engine.literal(least, BIGINT.engine))
        return Value(_engine.call("only_if", number, is_enough), DOUBLE)

    exprs = [value.expr for value in values]
    return Recipe([(function, exprs, parameter), ("count", exprs[:1], 0)], finish)


def as_double(value: Value) -> Value:
    if not value.type.is_number and value.type.id != "NULL":
        raise Mismatch
    return scalars.cast(value, DOUBLE)


def option(value: Value, what: str) -> object:
    if not value.expr.is_literal:
        raise BinderException(f"Binder Error: {what} must be a constant")
    return scalars.python_value(value)
