"""Which types become which without being asked to, and what two types have in common."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from kote.errors import BinderException
from kote.sql.value import Value
from kote.sql_types import (
    BIGINT,
    DOUBLE,
    HUGEINT,
    INTEGER,
    MAX_DIGITS,
    NULL,
    SMALLINT,
    TINYINT,
    UBIGINT,
    UINTEGER,
    USMALLINT,
    UTINYINT,
    VARCHAR,
    SqlType,
    TypeId,
    decimal,
    list_of,
    struct_of,
)

INTEGERS = (TINYINT, UTINYINT, SMALLINT, USMALLINT, INTEGER, UINTEGER, BIGINT, UBIGINT, HUGEINT)
RANGES: dict[TypeId, range] = {
    type.id: range(-(2 ** (bits - 1)), 2 ** (bits - 1))
    if type.is_signed_integer
    else range(2**bits)
    for type, bits in zip(INTEGERS, (8, 8, 16, 16, 32, 32, 64, 64, 128), strict=True)
}

_ZONED: TypeId = "TIMESTAMP WITH TIME ZONE"
_WIDER: dict[TypeId, tuple[TypeId, ...]] = {
    "FLOAT": ("DOUBLE",),
    "DECIMAL": ("FLOAT", "DOUBLE"),
    "ENUM": ("VARCHAR",),
    "DATE": ("TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP", "TIMESTAMP_NS", _ZONED),
    "TIMESTAMP_S": ("TIMESTAMP_MS", "TIMESTAMP", "TIMESTAMP_NS"),
    "TIMESTAMP_MS": ("TIMESTAMP", "TIMESTAMP_NS"),
    "TIMESTAMP": ("TIMESTAMP_NS", _ZONED),
    "TIMESTAMP_NS": ("TIMESTAMP",),
}
_COSTS: dict[TypeId, int] = {
    "BIGINT": 101,
    "INTEGER": 102,
    "HUGEINT": 103,
    "DOUBLE": 104,
    "DECIMAL": 105,
    "TIMESTAMP_NS": 119,
    "TIMESTAMP": 120,
    _ZONED: 123,
    "VARCHAR": 149,
    "LIST": 160,
}
_BY_STRENGTH: tuple[TypeId, ...] = (
    *("NULL", "BOOLEAN", *RANGES, "DECIMAL", "FLOAT", "DOUBLE", "TIME", "DATE", "TIMESTAMP_S"),
    *("TIMESTAMP_MS", "TIMESTAMP", _ZONED, "TIMESTAMP_NS", "INTERVAL", "ENUM", "VARCHAR", "BLOB"),
    *("UUID", "STRUCT", "LIST", "ARRAY"),
)


class Written(NamedTuple):
    """A literal that adapts. An integer is stood for by the extreme of as many bits."""

    type: SqlType
    extreme: int = 0

    def __str__(self) -> str:
        return "STRING_LITERAL" if self.type.id == "VARCHAR" else "INTEGER_LITERAL"


Source = SqlType | Written
"""All that coercion needs to know of a value."""

WRITTEN_TEXT = Written(VARCHAR)


def source_of(value: Value) -> Source:
    if not value.adapts or not value.expr.is_literal:
        return value.type
    if value.type.id == "VARCHAR":
        return WRITTEN_TEXT
    held = value.expr.value
    if not isinstance(held, int):
        return value.type
    return _written_integer(value.type, (held if held >= 0 else ~held).bit_length(), held < 0)


@functools.cache
def _written_integer(type: SqlType, bits: int, is_negative: bool) -> Written:
    return Written(type, -(2**bits) if is_negative else 2**bits - 1)


def type_of(source: Source) -> SqlType:
    return source.type if isinstance(source, Written) else source


def as_decimal(type: SqlType) -> SqlType:
    """The decimal type that an integer type counts as."""
    if not type.is_integer:
        return type
    return decimal(min(len(str(RANGES[type.id].stop - 1)), MAX_DIGITS), 0)


def includes(outer: SqlType, inner: SqlType) -> bool:
    """Of two integer types."""
    return RANGES[inner.id][0] in RANGES[outer.id] and RANGES[inner.id][-1] in RANGES[outer.id]


def cast_cost(source: Source, target: SqlType) -> int | None:
    """How far `source` is from `target`, by which overloads compete. None if it needs a CAST."""
    if source is WRITTEN_TEXT:
        return 1 if target.id == "VARCHAR" else 20
    type = type_of(source)
    if type == target or type.id == target.id == "DECIMAL":
        return 0
    cost = _COSTS.get(target.id, 110)
    if isinstance(source, Written) and source.extreme in RANGES.get(target.id, ()):
        return cost - 90
    if type.is_list and target.is_list:
        return cast_cost(type.children[0], target.children[0])
    if type.is_integer and target.is_number:
        return cost if not target.is_integer or includes(target, type) else None
    return cost if type.id == "NULL" or target.id in _WIDER.get(type.id, ()) else None


def common_type(values: Sequence[Value], where: str, *, forces: bool = False) -> SqlType:
    """With `forces`, as in UNION, types that have nothing in common become the stronger one."""
    common: Source = NULL
    for value in values:
        source = source_of(value)
        combined = combine(common, source, forces)
        if combined is None:
            raise BinderException(
                f"Binder Error: Cannot mix values of type {common} and {source} in {where}:"
                " an explicit cast is required"
            )
        common = combined
    return type_of(common)


@functools.lru_cache(maxsize=4096)
def combine(left: Source, right: Source, forces: bool = False) -> Source | None:
    for one, other in ((left, right), (right, left)):
        if one == NULL:
            return other
    for one, other in ((left, right), (right, left)):
        if one is WRITTEN_TEXT:
            type = type_of(other)
            return other if other is one else VARCHAR if type.id == "ENUM" else type
    for one, other in ((left, right), (right, left)):
        is_against_type = isinstance(one, Written) and isinstance(other, SqlType)
        if is_against_type and (cast_cost(one, type_of(other)) or 100) < 100:
            return other
    a, b = type_of(left), type_of(right)
    common = _combine_types(a, b, forces)
    return max(a, b, key=_strength) if common is None and forces else common


def _strength(type: SqlType) -> int:
    return _BY_STRENGTH.index(type.id)


def _combine_types(a: SqlType, b: SqlType, forces: bool) -> SqlType | None:
    if a == b:
        return a
    if _strength(a) > _strength(b):
        a, b = b, a
    if a.is_list and b.is_list:
        element = combine(a.children[0], b.children[0], forces)
        if element is None:
            return None
        if a.id == "LIST":
            return list_of(type_of(element))
        return SqlType("ARRAY", max(a.width, b.width), children=(type_of(element),))
    if a.id == b.id == "STRUCT":
        return _combine_structs(a, b, forces)
    if a.id == b.id == "ENUM":
        return VARCHAR
    if a.is_integer and b.is_integer:
        return next((each for each in INTEGERS if includes(each, a) and includes(each, b)), DOUBLE)
    if a.is_number and b.id == "DECIMAL":
        whole = max(each.width - each.scale for each in (as_decimal(a), b))
        scale = b.scale if a.is_integer else min(max(a.scale, b.scale), MAX_DIGITS - whole)
        return decimal(min(whole + scale, MAX_DIGITS), scale)
    return b if cast_cost(a, b) is not None or (a.id == "BOOLEAN" and b.is_integer) else None


def _combine_structs(a: SqlType, b: SqlType, forces: bool) -> SqlType | None:
    pairs: list[tuple[SqlType, SqlType]]
    if a.names[0] and b.names[0]:
        lefts, rights = field_types(a), field_types(b)
        names = (*a.names, *(name for name in b.names if name.lower() not in lefts))
        pairs = [(lefts.get(name.lower(), NULL), rights.get(name.lower(), NULL)) for name in names]
    elif len(a.children) == len(b.children):
        names = a.names if a.names[0] else b.names
        pairs = list(zip(a.children, b.children, strict=True))
    else:
        return None
    children = [combine(left, right, forces) for left, right in pairs]
    found = tuple(type_of(child) for child in children if child is not None)
    return struct_of(names, found) if len(found) == len(children) else None


def field_types(struct: SqlType) -> dict[str, SqlType]:
    """By their names in lower case."""
    return dict(zip(map(str.lower, struct.names), struct.children, strict=True))
