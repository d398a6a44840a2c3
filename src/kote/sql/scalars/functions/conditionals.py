"""Logic and choice. An operand does not fail in a row that those before it have settled."""

from collections.abc import Sequence
from functools import partial

from kote.errors import BinderException
from kote.sql.scalars.casts import cast, unify
from kote.sql.scalars.kernels import builtin, guarded, holds, if_else, is_present, stored
from kote.sql.scalars.registry import function
from kote.sql.value import Value
from kote.sql_types import BOOLEAN

TRUE = stored(True, BOOLEAN)
FALSE = stored(False, BOOLEAN)
_LONGEST_CHAIN = 16
"""Longer ones are split in halves, to keep expressions shallow."""


def connect(connective: str, *terms: Value) -> Value:
    """`connective` is "and" or "or"."""
    if len(terms) == 1:
        return cast(terms[0], BOOLEAN)
    middle = len(terms) - 1 if len(terms) <= _LONGEST_CHAIN else len(terms) // 2
    left, right = connect(connective, *terms[:middle]), connect(connective, *terms[middle:])
    if right.expr.can_fail:
        is_open = holds("coalesce", left, TRUE) if connective == "and" else is_not_true(left)
        right = guarded(right, is_open)
    return holds(connective, left, right)


function("and", ["ANY", ...])(partial(connect, "and"))
function("or", ["ANY", ...])(partial(connect, "or"))
function("not", ["ANY"])(lambda value: holds("not", cast(value, BOOLEAN)))
function("is_null", ["ANY"])(partial(holds, "is_missing"))


def is_not_true(condition: Value) -> Value:
    return holds("not", holds("coalesce", condition, FALSE))


@function("case", ["ANY", "ANY", "ANY", ...])
@function("if", ["ANY", "ANY", "ANY"])
def _case(*parts: Value) -> Value:
    if len(parts) % 2 == 0:
        raise BinderException("Binder Error: CASE needs a result for each condition, and one more")
    otherwise, *results = unify([parts[-1], *parts[1::2]], "a CASE expression")
    return _choose([cast(each, BOOLEAN) for each in parts[:-1:2]], results, otherwise)


def _choose(conditions: Sequence[Value], results: Sequence[Value], otherwise: Value) -> Value:
    if len(conditions) > _LONGEST_CHAIN:
        middle = len(conditions) // 2
        early = _choose(conditions[: middle - 1], results[: middle - 1], results[middle - 1])
        late = _choose(conditions[middle:], results[middle:], otherwise)
        return either(connect("or", *conditions[:middle]), early, late)
    for condition, result in zip(reversed(conditions), reversed(results), strict=True):
        otherwise = either(condition, result, otherwise)
    return otherwise


def either(condition: Value, yes: Value, no: Value) -> Value:
    if condition.expr.is_literal and (yes if condition.expr.value else no).expr.is_literal:
        return yes if condition.expr.value else no
    if yes.expr.can_fail:
        yes = guarded(yes, condition)
    if no.expr.can_fail:
        no = guarded(no, is_not_true(condition))
    return if_else(condition, yes, no)


@function("coalesce", ["ANY", ...])
@function("ifnull", ["ANY", "ANY"])
def coalesce(*values: Value) -> Value:
    return _first_present(unify(values, "COALESCE"))


def _first_present(values: Sequence[Value]) -> Value:
    if len(values) == 1:
        return values[0]
    middle = len(values) // 2
    left, right = _first_present(values[:middle]), _first_present(values[middle:])
    if right.expr.can_fail:
        right = guarded(right, holds("is_missing", left))
    return builtin("coalesce", left.type, left, right)


@function("constant_or_null", ["ANY", "ANY", ...])
def where_present(result: Value, *values: Value) -> Value:
    """NULL where any of `values` is."""
    return builtin("only_if", result.type, result, connect("and", *map(is_present, values)))
