"""Aggregates that choose among values, or list them."""

from kote import _engine
from kote._engine import Expr
from kote.errors import InvalidInputException
from kote.sql import scalars
from kote.sql.analytics.recipes import Members, Mismatch, Recipe, combined, defines, option, single
from kote.sql.analytics.totals import extreme
from kote.sql.scalars.kernels import holds, is_present, only_if
from kote.sql.scalars.registry import apply
from kote.sql.value import Value
from kote.sql_types import BIGINT, VARCHAR, list_of

EVERY_ROW = Members(None, None)
_NO_RANK = _engine.literal(0, BIGINT.engine)


def _also(members: Members, condition: Value) -> Members:
    both = holds("and", members.is_taken, condition) if members.is_taken else condition
    return members._replace(is_taken=both)


def _rank(members: Members) -> Expr:
    """Missing in the rows that are not taken."""
    rank = members.rank or _NO_RANK
    return _engine.call("only_if", rank, members.is_taken.expr) if members.is_taken else rank


@defines("first arbitrary")
def _first(members: Members, value: Value) -> Recipe:
    if members == EVERY_ROW:
        return single("first_row", [value.expr], value.type)
    return single("arg_min", [_rank(members), value.expr], value.type)


@defines("last")
def _last(members: Members, value: Value) -> Recipe:
    if members.rank is not None:
        return single("arg_max", [_rank(members), value.expr], value.type)
    if members.is_taken is None:
        return single("last_row", [value.expr], value.type)
    # In a list, a NULL is told from a row that is not taken.
    wrapped = only_if(apply("list_value", value), members.is_taken)
    return combined(lambda it: apply("subscript", it, 1), extreme("last", wrapped))


@defines("any_value")
def _first_present(members: Members, value: Value) -> Recipe:
    return _first(_also(members, is_present(value)), value)


@defines("list array_agg")
def listing(members: Members, value: Value) -> Recipe:
    return single("list", [_rank(members), value.expr], list_of(value.type))


def present_values(value: Value) -> Recipe:
    return listing(Members(is_present(value), None), value)


@defines("string_agg group_concat listagg")
def _joined(members: Members, value: Value, separator: Value | None = None) -> Recipe:
    between = "," if separator is None else option(separator, "the separator")
    if not isinstance(between, str | None):
        raise Mismatch
    texts = listing(_also(members, is_present(value)), scalars.cast(value, VARCHAR))
    return combined(lambda it: apply("array_to_string", it, between), texts)


def _leading(values: Recipe, count: Value, is_least: bool) -> Recipe:
    most = option(count, "the number of values")
    if not isinstance(most, int) or most <= 0:
        raise InvalidInputException("Invalid Input Error: the number of values must be at least 1")
    direction = "ASC" if is_least else "DESC"
    return combined(lambda it: apply("slice", apply("list_sort", it, direction), 1, most), values)


def _define_extremes(function: str) -> None:
    is_least = function == "min"

    @defines(function)
    def extreme_value(value: Value, count: Value | None = None) -> Recipe:
        if count is not None:
            return _leading(present_values(value), count, is_least)
        key = scalars.sort_key(value)
        return extreme(function, value) if key is value.expr else by_key(value, value)

    def by_key(value: Value, key: Value) -> Recipe:
        order = scalars.sort_key(key)
        if order.type.kind != "string":
            return single(f"arg_{function}", [order, value.expr], value.type)
        return combined(_second, extreme(function, _pair(key, value)))

    @defines(f"arg_{function} arg{function} {function}_by")
    def value_at_extreme(
        members: Members, value: Value, key: Value, count: Value | None = None
    ) -> Recipe:
        if count is None:
            return nullable_at_extreme(_also(members, is_present(value)), value, key)
        pairs = _pair(only_if(key, members.is_taken) if members.is_taken else key, value)
        return combined(_seconds, _leading(present_values(pairs), count, is_least))

    @defines(f"arg_{function}_null")
    def nullable_at_extreme(members: Members, value: Value, key: Value) -> Recipe:
        return by_key(value, only_if(key, members.is_taken) if members.is_taken else key)


def _pair(key: Value, value: Value) -> Value:
    """Ordered by `key`, and NULL where that is."""
    order = scalars.sort_key(key)
    first = key if order is key.expr else Value(order, VARCHAR)
    return only_if(scalars.call("struct_pack", [first, value], ["key", "value"]), is_present(key))


def _second(pair: Value) -> Value:
    return apply("struct_extract", pair, "value")


def _seconds(pairs: Value) -> Value:
    parameters = scalars.lambda_parameters(pairs)
    return scalars.call_lambda("list_transform", pairs, parameters, _second(parameters[0]))


_define_extremes("min")
_define_extremes("max")
