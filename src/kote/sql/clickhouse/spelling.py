"""Values and types as ClickHouse writes them."""

from kote.sql import scalars
from kote.sql.results.lines import (
    JSON_ESCAPES,
    as_text,
    escaped,
    joined,
    json_object,
    listed,
    or_else,
)
from kote.sql.scalars.functions.structs import fields_of
from kote.sql.scalars.kernels import is_present, kernel, only_if, varchar
from kote.sql.value import Value
from kote.sql_types import VARCHAR, SqlType

_ESCAPES = {
    "\\": "\\\\",
    "'": "\\'",
    **{it: f"\\{letter}" for it, letter in zip("\b\f\n\r\t\0", "bfnrt0", strict=True)},
}
_FRACTIONS = {"s": "", "ms": ".%g", "us": ".%f", "ns": ".%n"}
_TYPE_NAMES = {
    "BOOLEAN": "Bool",
    "HUGEINT": "Int128",
    "DATE": "Date32",
    "NULL": "Nothing",
    "UUID": "UUID",
}


def is_bare(type: SqlType) -> bool:
    """Whether its values need no quotes."""
    return type.is_number or type.id == "BOOLEAN"


def plain(value: Value) -> Value:
    """NULL stays NULL."""
    type = value.type
    if type.is_float:
        return kernel("javascript_number", VARCHAR, as_text(value))
    if type.id == "DECIMAL" and type.scale:
        trimmed = scalars.call("rtrim", [as_text(value), varchar("0")])
        return scalars.call("rtrim", [trimmed, varchar(".")])
    if type.is_timestamp:
        format = f"%Y-%m-%d %H:%M:%S{_FRACTIONS[type.engine.unit or 's']}"
        return scalars.call("strftime", [value, varchar(format)])
    if type.is_list:
        return or_else(listed(value, _quoted), "[]")
    if type.id == "STRUCT":
        return only_if(_enclosed("(", list(map(_quoted, fields_of(value))), ")"), is_present(value))
    return scalars.call("decode", [value]) if type.id == "BLOB" else as_text(value)


def for_csv(value: Value) -> Value:
    if value.type.id == "STRUCT":
        return _enclosed("", list(map(for_csv, fields_of(value))), "")
    text = plain(value)
    return or_else(text if is_bare(value.type) else escaped(text, {'"': '""'}, '"'), "\\N")


def for_tsv(value: Value) -> Value:
    text = plain(value)
    return or_else(text if value.type.children else escaped(text, _ESCAPES), "\\N")


def for_json(value: Value) -> Value:
    type = value.type
    if type.is_list:
        return or_else(listed(value, for_json), "[]")
    if type.id == "STRUCT":
        fields = list(map(for_json, fields_of(value)))
        text = json_object(type.names, fields) if type.names[0] else _enclosed("[", fields, "]")
        text = only_if(text, is_present(value))
    elif type.is_float:
        text = only_if(plain(value), scalars.call("isfinite", [value]))
    else:
        text = (
            plain(value)
            if is_bare(type)
            else escaped(plain(value), JSON_ESCAPES | {"/": "\\/"}, '"')
        )
    return or_else(text, "null")


def type_name(type: SqlType, is_nullable: bool) -> str:
    if type.is_list:
        return f"Array({type_name(type.children[0], is_nullable)})"
    if type.id == "STRUCT":
        fields = zip(type.names, type.children, strict=True)
        spelled = (f"{name} {type_name(it, is_nullable)}".strip() for name, it in fields)
        return f"Tuple({', '.join(spelled)})"
    if type.id == "DECIMAL":
        name = f"Decimal({type.width}, {type.scale})"
    elif type.is_timestamp:
        digits = 3 * list(_FRACTIONS).index(type.engine.unit or "s")
        name = f"DateTime64({digits}, 'UTC')" if digits else "DateTime"
    elif type.is_number and not type.is_wide:
        name = type.engine.kind.title().replace("Ui", "UI")
    else:
        name = _TYPE_NAMES.get(type.id, "String")
    return f"Nullable({name})" if is_nullable else name


def _quoted(value: Value) -> Value:
    text = plain(value)
    is_plain = is_bare(value.type) or value.type.children
    return or_else(text if is_plain else escaped(text, _ESCAPES, "'"), "NULL")


def _enclosed(opening: str, members: list[Value], closing: str) -> Value:
    return joined(opening, *[part for it in members for part in (",", it)][1:], closing)
