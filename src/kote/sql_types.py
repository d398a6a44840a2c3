"""SQL's types, and the engine type that holds each.

The engine's operators know only numbers and byte strings. A type that is neither, such as a
128-bit integer or a list, is packed into bytes whose order is the order of its values, so that
sorting, grouping and joining need nothing new.
"""

import functools
import re
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from kote._engine import NativeType, Type

TypeId: TypeAlias = Literal[
    "NULL",
    "BOOLEAN",
    "TINYINT",
    "SMALLINT",
    "INTEGER",
    "BIGINT",
    "HUGEINT",
    "UTINYINT",
    "USMALLINT",
    "UINTEGER",
    "UBIGINT",
    "FLOAT",
    "DOUBLE",
    "DECIMAL",
    "VARCHAR",
    "BLOB",
    "UUID",
    "ENUM",
    "DATE",
    "TIME",
    "TIMESTAMP_S",
    "TIMESTAMP_MS",
    "TIMESTAMP",
    "TIMESTAMP_NS",
    "TIMESTAMP WITH TIME ZONE",
    "INTERVAL",
    "LIST",
    "ARRAY",
    "STRUCT",
]

MAX_NARROW_DIGITS = 18
"""A decimal of up to this many digits is an int64. A wider one is packed."""
MAX_DIGITS = 38
TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}

_BYTES = Type("string")
_ENGINE_TYPES: dict[TypeId, Type] = {
    "NULL": Type("int32"),
    "BOOLEAN": Type("bool"),
    "TINYINT": Type("int8"),
    "SMALLINT": Type("int16"),
    "INTEGER": Type("int32"),
    "BIGINT": Type("int64"),
    "UTINYINT": Type("uint8"),
    "USMALLINT": Type("uint16"),
    "UINTEGER": Type("uint32"),
    "UBIGINT": Type("uint64"),
    "FLOAT": Type("float32"),
    "DOUBLE": Type("float64"),
    "ENUM": Type("int32"),
    "DATE": Type("date"),
    "TIME": Type("duration", unit="us"),
    "TIMESTAMP_S": Type("timestamp", unit="s"),
    "TIMESTAMP_MS": Type("timestamp", unit="ms"),
    "TIMESTAMP": Type("timestamp", unit="us"),
    "TIMESTAMP_NS": Type("timestamp", unit="ns"),
    "TIMESTAMP WITH TIME ZONE": Type("timestamp", unit="us", zone="UTC"),
}
_SIGNED = frozenset({"TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT"})
_INTEGERS = _SIGNED | {"UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT"}


@dataclass(frozen=True, slots=True)
class SqlType:
    id: TypeId
    width: int = 0
    """A decimal's digits, or an array's length."""
    scale: int = 0
    children: tuple["SqlType", ...] = ()
    """The element of a list or an array, or a struct's fields."""
    names: tuple[str, ...] = ()
    """Of a struct's fields, empty text where they have none, or an enum's values in order."""
    engine: Type = field(init=False, compare=False, repr=False)
    """NULL is always a mask, never a sentinel."""
    _hash: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        is_narrow = self.id == "DECIMAL" and self.width <= MAX_NARROW_DIGITS
        held_as = _ENGINE_TYPES.get("BIGINT" if is_narrow else self.id, _BYTES)
        object.__setattr__(self, "engine", held_as)
        parts = (self.id, self.width, self.scale, self.children, self.names)
        object.__setattr__(self, "_hash", hash(parts))

    def __hash__(self) -> int:
        return self._hash

    @property
    def is_integer(self) -> bool:
        return self.id in _INTEGERS

    @property
    def is_signed_integer(self) -> bool:
        return self.id in _SIGNED

    @property
    def is_float(self) -> bool:
        return self.id in ("FLOAT", "DOUBLE")

    @property
    def is_number(self) -> bool:
        return self.is_integer or self.is_float or self.id == "DECIMAL"

    @property
    def is_wide(self) -> bool:
        """Whether this is a packed 128-bit number."""
        return self.id == "HUGEINT" or (self.id == "DECIMAL" and self.width > MAX_NARROW_DIGITS)

    @property
    def is_timestamp(self) -> bool:
        return self.id.startswith("TIMESTAMP")

    @property
    def is_list(self) -> bool:
        return self.id in ("LIST", "ARRAY")

    def __str__(self) -> str:
        if self.id == "DECIMAL":
            return f"DECIMAL({self.width},{self.scale})"
        if self.is_list:
            return f"{self.children[0]}[{self.width or ''}]"
        if self.id == "STRUCT":
            fields = zip(self.names, self.children, strict=True)
            return f"STRUCT({', '.join(f'{_spelled(name)}{child}' for name, child in fields)})"
        if self.id == "ENUM":
            quoted = (name.replace("'", "''") for name in self.names)
            return "ENUM(" + ", ".join(f"'{name}'" for name in quoted) + ")"
        return '"NULL"' if self.id == "NULL" else self.id


def _spelled(field_name: str) -> str:
    if not field_name:
        return ""
    is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", field_name)
    return f"{field_name if is_plain else quoted(field_name)} "


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


NULL = SqlType("NULL")
BOOLEAN = SqlType("BOOLEAN")
TINYINT = SqlType("TINYINT")
SMALLINT = SqlType("SMALLINT")
INTEGER = SqlType("INTEGER")
BIGINT = SqlType("BIGINT")
HUGEINT = SqlType("HUGEINT")
UTINYINT = SqlType("UTINYINT")
USMALLINT = SqlType("USMALLINT")
UINTEGER = SqlType("UINTEGER")
UBIGINT = SqlType("UBIGINT")
FLOAT = SqlType("FLOAT")
DOUBLE = SqlType("DOUBLE")
VARCHAR = SqlType("VARCHAR")
BLOB = SqlType("BLOB")
UUID = SqlType("UUID")
DATE = SqlType("DATE")
TIME = SqlType("TIME")
TIMESTAMP_S = SqlType("TIMESTAMP_S")
TIMESTAMP_MS = SqlType("TIMESTAMP_MS")
TIMESTAMP = SqlType("TIMESTAMP")
TIMESTAMP_NS = SqlType("TIMESTAMP_NS")
TIMESTAMP_TZ = SqlType("TIMESTAMP WITH TIME ZONE")
INTERVAL = SqlType("INTERVAL")


_BY_KIND_AND_UNIT = {
    (type.engine.kind, type.engine.unit): type
    for type in (
        *(BOOLEAN, FLOAT, DOUBLE, VARCHAR, DATE),
        *(TINYINT, SMALLINT, INTEGER, BIGINT, UTINYINT, USMALLINT, UINTEGER, UBIGINT),
        *(TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP, TIMESTAMP_NS),
    )
} | {("float16", None): FLOAT}


def plain_type_for(held: Type) -> SqlType:
    """For any engine type but a duration. A zone is ignored."""
    return _BY_KIND_AND_UNIT[held.kind, held.unit]


@functools.cache
def decimal(width: int, scale: int) -> SqlType:
    return SqlType("DECIMAL", width, scale)


def list_of(element: SqlType) -> SqlType:
    return SqlType("LIST", children=(element,))


def array_of(element: SqlType, length: int) -> SqlType:
    return SqlType("ARRAY", length, children=(element,))


def struct_of(names: tuple[str, ...], children: tuple[SqlType, ...]) -> SqlType:
    return SqlType("STRUCT", children=children, names=names)


def enum_of(values: tuple[str, ...]) -> SqlType:
    return SqlType("ENUM", names=values)


@functools.lru_cache(maxsize=1024)
def native_type(type: SqlType) -> NativeType:
    """The same type for the engine's SQL kernels."""
    if type.is_integer or type.is_float or type.is_timestamp:
        family = "integer" if type.is_integer else "float" if type.is_float else "timestamp"
    else:
        family = "text" if type.id == "VARCHAR" else type.id.lower()
    children = [native_type(child) for child in type.children]
    return NativeType(family, type.engine, type.width, type.scale, children, type.names, str(type))
