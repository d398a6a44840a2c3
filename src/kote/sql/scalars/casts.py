"""CAST and TRY_CAST. One that cannot fail is the engine's plain cast, which statistics follow."""

import functools
from collections.abc import Callable, Sequence

from kote import _engine
from kote._engine import Expr
from kote.errors import BinderException, TypeMismatchException
from kote.sources.float_lists import floats_behind, packer, plain_floats
from kote.sql.scalars.coercion import as_decimal, common_type, field_types, includes
from kote.sql.scalars.kernels import prepared
from kote.sql.value import Value
from kote.sql_types import BIGINT, VARCHAR, SqlType


def cast(value: Value, type: SqlType, *, tries: bool = False) -> Value:
    if value.type is type:
        return Value(value.expr, type) if value.adapts else value
    if type.id == "ARRAY" and (floats := floats_behind(value.expr)) is not None:
        value = Value(floats, plain_floats(value.type.children[0]))
    return Value(_caster(value.type, type, tries)(value.expr), type)


def unify(values: Sequence[Value], where: str, *, forces: bool = False) -> list[Value]:
    """All as their common type. `where` names the construct in an error."""
    type = common_type(values, where, forces=forces)
    return [cast(value, type) for value in values]


@functools.lru_cache(maxsize=2048)
def _caster(source: SqlType, target: SqlType, tries: bool) -> Callable[[Expr], Expr]:
    held_as = target.engine
    if _has_same_bytes(source, target):
        return lambda expr: expr
    if source.id == "NULL":
        return functools.partial(_null_after, _engine.literal(None, held_as))
    if source.id == "ENUM" and target == VARCHAR:
        names = _engine.array_of([name.encode() for name in source.names], held_as)
        return lambda expr: _engine.lookup(names, _engine.cast(expr, BIGINT.engine))
    if source.id == "ARRAY" and target.id == "LIST" and _hold_floats(source, target):
        (element,) = target.children
        convert, pack = _caster(source, plain_floats(element), tries), packer(element)
        return lambda expr: pack(convert(expr))
    is_total = always_fits(source, target)
    if is_total and _is_plain(source, target):
        return lambda expr: _engine.cast(expr, held_as)
    if is_total and target.id == "DECIMAL" and not target.is_wide:
        factor = _engine.literal(10 ** (target.scale - source.scale), held_as)
        return lambda expr: _engine.call("mul", _engine.cast(expr, held_as), factor)
    _check_shapes(source, target)
    return prepared("try_cast" if tries or is_total else "cast", target, (str(target),), source)


def _hold_floats(*lists: SqlType) -> bool:
    return all(each.children[0].is_float for each in lists)


def _null_after(null: Expr, expr: Expr) -> Expr:
    """`error()` has the type NULL, and must still run."""
    return (
        _engine.call("only_if", null, _engine.call("is_missing", expr)) if expr.can_fail else null
    )


def always_fits(source: SqlType, target: SqlType) -> bool:
    if target.id == "VARCHAR" or source.id == "NULL" or source == target:
        return True
    if source.is_list and target.is_list and not target.width:
        return always_fits(source.children[0], target.children[0])
    if source.is_timestamp:
        has_same_unit = target.is_timestamp and source.engine.unit == target.engine.unit
        is_date = target.id == "DATE" and source.engine.unit in ("us", "ns")
        return has_same_unit or is_date or target.id == "TIME"
    if source.id == "BOOLEAN":
        return target.is_integer or target.is_float
    if not source.is_number:
        return False
    if target.is_float or target.id == "BOOLEAN":
        return (source.id, target.id) != ("DOUBLE", "FLOAT")
    if source.is_integer and target.is_integer:
        return includes(target, source)
    if source.is_float or source.id == "HUGEINT" or target.id != "DECIMAL":
        return False
    digits = as_decimal(source)
    return (
        digits.scale <= target.scale and digits.width - digits.scale <= target.width - target.scale
    )


def _has_same_bytes(source: SqlType, target: SqlType) -> bool:
    if source.id == target.id == "DECIMAL":
        is_as_wide = source.width <= target.width and source.is_wide == target.is_wide
        return is_as_wide and source.scale == target.scale
    if source.is_list and target.id == "LIST":
        element = source.children[0]
        if element.id == "NULL":
            return True
        is_raw = source.id == "ARRAY" and element.is_float
        return not is_raw and _has_same_bytes(element, target.children[0])
    if source.id == target.id == "ARRAY" and not target.width:
        return source.children == target.children
    return source == target


def _is_plain(source: SqlType, target: SqlType) -> bool:
    """Whether C's conversion is right, given that every value fits."""
    if source.is_timestamp:
        return target.is_timestamp
    has_strings = "string" in (source.engine.kind, target.engine.kind)
    return not has_strings and source.scale == target.scale


def _check_shapes(source: SqlType, target: SqlType) -> None:
    if source.is_list and target.is_list:
        _check_shapes(source.children[0], target.children[0])
    if not source.id == target.id == "STRUCT":
        return
    if source.names[0] and target.names[0]:
        given, wanted = field_types(source), field_types(target)
        pairs = [(given[name], wanted[name]) for name in wanted if name in given]
        if not pairs:
            raise BinderException(f"Binder Error: {source} and {target} have no field in common")
    elif len(source.children) == len(target.children):
        pairs = list(zip(source.children, target.children, strict=True))
    else:
        raise TypeMismatchException(
            f"Mismatch Type Error: {source} cannot be cast to {target}: they differ in size"
        )
    for pair in pairs:
        _check_shapes(*pair)
