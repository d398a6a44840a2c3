"""Functions that apply an expression to each element of a list."""

from collections.abc import Callable

from kote import _engine
from kote.errors import BinderException
from kote.sql.scalars.casts import cast
from kote.sql.scalars.functions.conditionals import where_present
from kote.sql.scalars.functions.lists import both, length, list_element, unless_any_null
from kote.sql.scalars.kernels import bigint, holds, if_else, kernel, null, only_if
from kote.sql.scalars.registry import apply, function
from kote.sql.value import Value
from kote.sql_types import BIGINT, BOOLEAN, NULL, UBIGINT, SqlType, list_of, native_type

_FILTERS = frozenset(["filter", *both("filter").split()])
LAMBDA_FUNCTIONS = _FILTERS | {"apply", *both("transform", "apply").split()}


def _element_type(values: Value) -> SqlType:
    if not values.type.is_list and values.type != NULL:
        raise BinderException(f"Binder Error: a lambda needs a list, not {values.type}")
    return values.type.children[0] if values.type.is_list else NULL


def lambda_parameters(values: Value) -> tuple[Value, Value]:
    """What stand in a lambda's body for an element of `values`, and for its position from 1."""
    types = _element_type(values), BIGINT
    no_rows = _engine.Plan.scan(_engine.Table.of_length(0))
    columns = no_rows.project([null(type).expr for type in types], ["element", "position"]).columns
    return Value(columns[0], types[0]), Value(columns[1], types[1])


def call_lambda(name: str, values: Value, parameters: tuple[Value, Value], body: Value) -> Value:
    """One of LAMBDA_FUNCTIONS."""
    values = cast(values, list_of(_element_type(values)))
    if name in _FILTERS:
        body = cast(body, BOOLEAN)
    element, position = parameters
    expr = _engine.transform_list(
        values.expr, native_type(values.type), element.expr, position.expr, body.expr
    )
    results = Value(expr, list_of(body.type))
    return kernel("list_where", values.type, values, results) if name in _FILTERS else results


@function(both("select"), ["LIST", list_of(BIGINT)])
def _select(values: Value, positions: Value) -> Value:
    parameters = position, _ = lambda_parameters(positions)
    is_forward = holds("gt", position, bigint(0))
    chosen = call_lambda(
        "apply", positions, parameters, list_element(values, only_if(position, is_forward))
    )
    return unless_any_null(positions, where_present(chosen, values))


def _for_positions(count: Value, element_at: Callable[[Value], Value]) -> Value:
    positions = apply("generate_series", bigint(1), count)
    parameters = lambda_parameters(positions)
    return call_lambda("apply", positions, parameters, element_at(parameters[0]))


@function(both("zip"), ["LIST", ...])
def _zip(*lists: Value) -> Value:
    longest = apply("greatest", bigint(0), *map(length, lists))
    return _for_positions(
        longest, lambda at: apply("row", *(list_element(each, at) for each in lists))
    )


@function(both("resize"), ["LIST", BIGINT], ["LIST", BIGINT, "ANY"])
def _resize(values: Value, size: Value, filler: Value | None = None) -> Value:
    added = cast(filler or null(NULL), _element_type(values))
    size = apply("coalesce", cast(cast(size, UBIGINT), BIGINT), bigint(0))
    resized = _for_positions(
        size, lambda at: if_else(holds("le", at, length(values)), list_element(values, at), added)
    )
    return where_present(resized, values)
