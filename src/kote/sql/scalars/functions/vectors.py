"""Distances, products and norms of vectors, and what a table takes for one."""

from functools import partial

from kote import _engine
from kote.errors import BinderException, InvalidInputException
from kote.sources.float_lists import element_bytes, plain_floats
from kote.sql.scalars.casts import cast
from kote.sql.scalars.functions.lists import both
from kote.sql.scalars.kernels import builtin, kernel
from kote.sql.scalars.literals import python_value
from kote.sql.scalars.registry import function
from kote.sql.value import Value
from kote.sql_types import DOUBLE, FLOAT, NULL, VARCHAR, SqlType, list_of

# DuckDB's names, then ClickHouse's.
_OF_TWO = {
    f"{both('distance')} <-> l2distance": "l2",
    f"{both('cosine_distance')} <=> cosinedistance": "cosine_distance",
    both("cosine_similarity"): "cosine_similarity",
    f"{both('inner_product', 'dot_product')} dotproduct": "product",
    both("negative_inner_product", "negative_dot_product"): "negative_product",
    "l1distance": "l1",
    "l2squareddistance": "l2_squared",
    "linfdistance": "linf",
}
_OF_ONE = {"l1norm": "l1", "l2norm": "l2", "l2squarednorm": "l2_squared", "linfnorm": "linf"}
VECTOR_FUNCTIONS = frozenset(name for names in _OF_TWO | _OF_ONE for name in names.split())


def assigned(value: Value, type: SqlType, column: str) -> Value:
    """`value` as a table's column of this type holds it. A vector must be finite."""
    value = cast(value, type)
    if type.id != "ARRAY" or not type.children[0].is_float:
        return value
    return kernel("require_finite", type, value, options=(f'A vector for "{column}"',))


def unbounded_cosine(value: Value) -> Value | None:
    """If `value` is a cosine, the same but that a zero vector is farther than an opposite one."""
    if not value.type.is_float:
        return None
    form, name, arguments, _, _ = _engine.view_of_expr(value.expr)
    return Value(arguments[0], value.type) if (form, name) == ("call", "bound_cosine") else None


def _measure(measure: str, *given: Value) -> Value:
    if measure == "negative_product":
        product = _measure("product", *given)
        return builtin("neg", product.type, product)
    elements = [_element_of(value) for value in given]
    result = FLOAT if FLOAT in elements and DOUBLE not in elements else DOUBLE
    vectors = [
        _as_floats(value, element if element.is_float else result)
        for value, element in zip(given, elements, strict=True)
    ]
    if len(vectors) == 2:
        _check_pair(*vectors)
    measured = kernel("vector_measure", result, *vectors, options=(measure,))
    return kernel("bound_cosine", result, measured) if "cosine" in measure else measured


for _names, _name in _OF_TWO.items():
    function(_names, ["ANY", "ANY"])(partial(_measure, _name))
for _names, _name in _OF_ONE.items():
    function(_names, ["ANY"])(partial(_measure, _name))


def _element_of(vector: Value) -> SqlType:
    type = vector.type
    if type == NULL or (type == VARCHAR and vector.adapts):
        return NULL
    if type.is_list and (type.children[0].is_number or type.children[0] == NULL):
        return type.children[0]
    raise BinderException(f"Binder Error: a vector is a list or an array of numbers, not {type}")


def _as_floats(vector: Value, element: SqlType) -> Value:
    if vector.type.id == "ARRAY" and vector.type.children[0] == element:
        return vector
    return cast(
        vector if vector.type.is_list else cast(vector, list_of(element)), plain_floats(element)
    )


def _check_pair(left: Value, right: Value) -> None:
    """What is wrong whatever the rows hold is an error even if there are none."""
    lengths = _known_length(left), _known_length(right)
    widths = left.type.width, right.type.width
    if any(widths) and None not in lengths and lengths[0] != lengths[1]:
        problem = "The vectors have {} and {} elements".format(*lengths)
        if all(widths):
            raise BinderException(f"Binder Error: {problem}")
        raise InvalidInputException(f"Invalid Input Error: {problem}")
    if left.expr.is_literal != right.expr.is_literal:
        query = left if left.expr.is_literal else right
        checked = kernel("require_finite", query.type, query, options=("The query vector",))
        if not checked.expr.is_literal:
            python_value(checked)  # A call of constants that fails stays a call, and this runs it.


def _known_length(vector: Value) -> int | None:
    held = vector.expr.value if vector.expr.is_literal else None
    if isinstance(held, bytes):
        return len(held) // element_bytes(vector.type.children[0])
    return vector.type.width or None
