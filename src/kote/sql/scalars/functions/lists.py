"""Making lists, and moving their elements."""

from functools import partial

from kote.errors import BinderException, NotImplementedException
from kote.sources.float_lists import element_bytes, floats_behind
from kote.sql.scalars.casts import cast, unify
from kote.sql.scalars.functions.comparisons import sort_key
from kote.sql.scalars.functions.conditionals import where_present
from kote.sql.scalars.functions.strings import joined
from kote.sql.scalars.kernels import (
    bigint,
    builtin,
    holds,
    is_present,
    kernel,
    needed_text,
    null,
    stored,
    unless,
    varchar,
)
from kote.sql.scalars.literals import packed_list
from kote.sql.scalars.registry import function
from kote.sql.value import Value
from kote.sql_types import (
    BIGINT,
    BLOB,
    BOOLEAN,
    INTEGER,
    INTERVAL,
    NULL,
    TIMESTAMP,
    TIMESTAMP_TZ,
    UBIGINT,
    VARCHAR,
    array_of,
    list_of,
)


def both(*names: str) -> str:
    """DuckDB spells most of these with either prefix."""
    return " ".join(f"list_{name} array_{name}" for name in names)


def keys_of(values: Value) -> Value:
    return Value(sort_key(values), values.type)


@function("list_value list_pack", [], ["ANY", ...])
def _list(*elements: Value) -> Value:
    return packed_list(elements)


@function("array_value", ["ANY", ...])
def _array(*elements: Value) -> Value:
    values = packed_list(elements)
    return cast(values, array_of(values.type.children[0], len(elements)))


@function("len length array_length char_length character_length", ["LIST"])
def length(values: Value) -> Value:
    if (floats := floats_behind(values.expr)) is not None:
        size = kernel("strlen", BIGINT, Value(floats, BLOB))
        return builtin("floordiv", BIGINT, size, bigint(element_bytes(values.type.children[0])))
    return kernel("list_length", BIGINT, values)


@function("array_length", ["LIST", BIGINT])
def _length_of_dimension(values: Value, dimension: Value) -> Value:
    if not dimension.expr.is_literal or dimension.expr.value != 1:
        raise NotImplementedException("Not implemented Error: array_length beyond dimension 1")
    return length(values)


@function("subscript list_extract list_element array_extract", ["LIST", BIGINT])
def list_element(values: Value, position: Value) -> Value:
    """From 1, or from the end if negative. NULL if there is none."""
    element = values.type.children[0]
    return kernel("list_element", element, cast(values, list_of(element)), cast(position, BIGINT))


@function("slice " + both("slice"), ["ANY", "ANY", "ANY"], ["ANY", "ANY", "ANY", BIGINT])
def _slice(values: Value, first: Value, last: Value, step: Value | None = None) -> Value:
    bounds = cast(first, BIGINT), cast(last, BIGINT)
    if values.type.is_list:
        values = cast(values, list_of(values.type.children[0]))
        return kernel("list_slice", values.type, values, *bounds, step or bigint(1))
    if values.type == NULL:
        return values
    if values.type != VARCHAR:
        raise BinderException(f"Binder Error: only a list or text can be sliced, not {values.type}")
    if step is not None:
        raise NotImplementedException("Not implemented Error: a slice of text with a step")
    return kernel("slice_text", VARCHAR, values, *bounds)


function(both("reverse"), ["LIST"])(
    lambda values: _slice(values, bigint(-1), bigint(1), bigint(-1))
)
function("array_pop_front", ["LIST"])(lambda values: _slice(values, bigint(2), bigint(-1)))
function("array_pop_back", ["LIST"])(lambda values: _slice(values, bigint(1), bigint(-2)))
function("repeat", ["LIST", BIGINT])(
    lambda values, count: kernel("repeat", values.type, values, count)
)


@function(both("concat", "cat"), ["LIST", ...])
@function("+", ["LIST", "LIST"])
def _concatenate(*lists: Value) -> Value:
    """A NULL counts as an empty list."""
    return joined(*map(or_empty, unify(lists, "a concatenation of lists")))


def or_empty(values: Value) -> Value:
    return builtin("coalesce", values.type, values, stored(b"", values.type))


@function(both("append") + " array_push_back", ["LIST", "ANY"])
def _append(values: Value, element: Value) -> Value:
    return _concatenate(values, _list(element))


@function(both("prepend"), ["ANY", "LIST"])
def _prepend(element: Value, values: Value) -> Value:
    return _concatenate(_list(element), values)


function("array_push_front", ["LIST", "ANY"])(lambda values, element: _prepend(element, values))


@function("flatten", ["LIST"])
def _flatten(lists: Value) -> Value:
    inner = lists.type.children[0]
    if inner == NULL:
        return cast(lists, list_of(NULL))
    if not inner.is_list:
        raise BinderException(f"Binder Error: flatten takes a list of lists, not {lists.type}")
    type = list_of(inner.children[0])
    return kernel("list_join", type, without_nulls(cast(lists, list_of(type))), varchar(""))


def without_nulls(values: Value) -> Value:
    return kernel("list_without_nulls", values.type, values)


@function(both("position", "indexof"), ["LIST", "ANY"])
def _position(values: Value, element: Value) -> Value:
    _, element = unify([null(values.type.children[0]), element], "a search of a list")
    wanted = _list(element)
    return kernel("list_position", INTEGER, keys_of(cast(values, wanted.type)), keys_of(wanted))


@function(both("contains", "has") + " contains", ["LIST", "ANY"])
def _contains(values: Value, element: Value) -> Value:
    return where_present(is_present(_position(values, element)), values, element)


def _intersect(left: Value, right: Value) -> Value:
    left, right = unify([left, right], "a comparison of lists")
    return kernel("list_shared", left.type, left, keys_of(left), keys_of(right))


function(both("intersect"), ["LIST", "LIST"])(lambda left, right: _intersect(left, or_empty(right)))


@function(both("distinct"), ["LIST"])
def _distinct(values: Value) -> Value:
    return _intersect(values, values)


function(both("unique"), ["LIST"])(lambda values: cast(length(_distinct(values)), UBIGINT))


@function(both("has_any") + " &&", ["LIST", "LIST"])
def _has_any(left: Value, right: Value) -> Value:
    return holds("gt", length(_intersect(left, right)), bigint(0))


@function(both("has_all") + " @>", ["LIST", "LIST"])
def _has_all(values: Value, wanted: Value) -> Value:
    values, wanted = unify([values, wanted], "a comparison of lists")
    return holds("eq", length(_intersect(wanted, values)), length(_distinct(wanted)))


function("<@", ["LIST", "LIST"])(lambda wanted, values: _has_all(values, wanted))


def _choice(given: Value | None, choices: tuple[str, str]) -> str:
    text = choices[0] if given is None else (needed_text(given, "a list's order") or "").upper()
    if text not in choices:
        raise NotImplementedException(
            f"Not implemented Error: the order must be {' or '.join(choices)}"
        )
    return text


@function(both("sort"), ["LIST"], ["LIST", VARCHAR], ["LIST", VARCHAR, VARCHAR])
def sort(values: Value, order: Value | None = None, nulls: Value | None = None) -> Value:
    options = _choice(order, ("ASC", "DESC")), _choice(nulls, ("NULLS LAST", "NULLS FIRST"))
    return kernel("list_sort", values.type, values, keys_of(values), options=options)


@function(both("reverse_sort"), ["LIST"], ["LIST", VARCHAR])
def _sort_descending(values: Value, nulls: Value | None = None) -> Value:
    return sort(values, varchar("DESC"), nulls)


@function(both("where"), ["LIST", list_of(BOOLEAN)])
def _where(values: Value, flags: Value) -> Value:
    return unless_any_null(flags, kernel("list_where", values.type, values, flags))


def unless_any_null(selection: Value, result: Value) -> Value:
    has_null = where_present(holds("ne", without_nulls(selection), selection), result)
    return unless(has_null, result, "input", "A selection cannot have a NULL: {}", selection)


def _series(has_end: bool, *bounds: Value) -> Value:
    if len(bounds) < 3:
        bounds = (*[bigint(0), *bounds][-2:], bigint(1))
    name = "integer_series" if bounds[0].type == BIGINT else "timestamp_series"
    return kernel(name, list_of(bounds[0].type), *bounds, stored(has_end, BOOLEAN))


for _name in ("range", "generate_series"):
    function(
        _name,
        *([BIGINT] * count for count in (1, 2, 3)),
        *([type, type, INTERVAL] for type in (TIMESTAMP, TIMESTAMP_TZ)),
    )(partial(_series, _name != "range"))
