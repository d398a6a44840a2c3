"""A value from all the elements of a list."""

from collections.abc import Callable
from functools import partial

from kote.errors import BinderException, NotImplementedException
from kote.sql.scalars.casts import cast
from kote.sql.scalars.functions.lists import (
    both,
    keys_of,
    length,
    list_element,
    sort,
    without_nulls,
)
from kote.sql.scalars.kernels import bigint, holds, kernel, needed_text, only_if, stored, varchar
from kote.sql.scalars.registry import apply, function
from kote.sql.value import Value
from kote.sql_types import (
    BOOLEAN,
    DOUBLE,
    HUGEINT,
    MAX_DIGITS,
    NULL,
    VARCHAR,
    decimal,
    list_of,
)

_COMMA = varchar(",")


def _sum(values: Value) -> Value:
    element = values.type.children[0]
    if element.is_float:
        return kernel("list_sum", DOUBLE, cast(values, list_of(DOUBLE)))
    if not element.is_number and element not in (BOOLEAN, NULL):
        raise BinderException(f"Binder Error: a list of {element} cannot be summed")
    type = decimal(MAX_DIGITS, element.scale) if element.id == "DECIMAL" else HUGEINT
    return kernel("list_sum", type, values)


def _count(values: Value) -> Value:
    return length(without_nulls(values))


def _first(values: Value) -> Value:
    return list_element(values, bigint(1))


def _extreme(which: str, values: Value) -> Value:
    return kernel(
        "list_extreme", values.type.children[0], values, keys_of(values), options=(which,)
    )


def _median(values: Value) -> Value:
    element = values.type.children[0]
    if not element.is_integer and element != DOUBLE:
        raise NotImplementedException(f"Not implemented Error: the median of a list of {element}")
    ordered, count = sort(cast(values, list_of(DOUBLE))), _count(values)
    low, high = (
        list_element(ordered, apply("//", apply("+", count, bigint(extra)), bigint(2)))
        for extra in (1, 2)
    )
    half = stored(0.5, DOUBLE)
    return apply("+", apply("*", low, half), apply("*", high, half))


def _product(values: Value) -> Value:
    return kernel("list_product", DOUBLE, cast(values, list_of(DOUBLE)))


def _join(values: Value, separator: Value = _COMMA) -> Value:
    texts = without_nulls(cast(values, list_of(VARCHAR)))
    has_any = holds("ne", texts, stored(b"", texts.type))
    return only_if(kernel("list_join", VARCHAR, texts, separator), has_any)


_REDUCTIONS: dict[str, Callable[[Value], Value]] = {
    "sum": _sum,
    "count": _count,
    "product": _product,
    "avg": lambda values: apply("/", _sum(values), _count(values)),
    "min": partial(_extreme, "min"),
    "max": partial(_extreme, "max"),
    "median": _median,
    "first": _first,
    "last": lambda values: list_element(values, bigint(-1)),
    "any_value": lambda values: _first(without_nulls(values)),
    "bool_and": lambda values: _extreme("min", cast(values, list_of(BOOLEAN))),
    "bool_or": lambda values: _extreme("max", cast(values, list_of(BOOLEAN))),
    "string_agg": _join,
}
for _name, _reduction in _REDUCTIONS.items():
    function(f"list_{_name}", ["LIST"])(_reduction)


@function(both("aggregate", "aggr") + " aggregate", ["LIST", VARCHAR], ["LIST", VARCHAR, VARCHAR])
def _aggregate(values: Value, name: Value, separator: Value | None = None) -> Value:
    known = (needed_text(name, "the name of an aggregate") or "").lower()
    if known == "string_agg" and separator is not None:
        return _join(values, separator)
    if known not in _REDUCTIONS or separator is not None:
        raise NotImplementedException(f"Not implemented Error: this form of {known} over a list")
    return _REDUCTIONS[known](values)


@function("array_to_string", ["ANY", VARCHAR])
def _to_string(values: Value, separator: Value) -> Value:
    texts = cast(values, list_of(VARCHAR))
    return apply(
        "if", holds("eq", texts, stored(b"", texts.type)), varchar(""), _join(texts, separator)
    )
