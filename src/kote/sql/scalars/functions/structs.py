"""Making structs, and taking their fields."""

from collections.abc import Sequence

from kote.errors import BinderException, InvalidInputException
from kote.sql.scalars.kernels import kernel, known_integer, known_text
from kote.sql.scalars.literals import packed_struct
from kote.sql.scalars.registry import function, with_named_arguments
from kote.sql.value import Value
from kote.sql_types import BIGINT, VARCHAR


def _field(struct: Value, position: int) -> Value:
    """From 1."""
    return kernel("field", struct.type.children[position - 1], struct, options=(str(position),))


def fields_of(struct: Value) -> list[Value]:
    return [_field(struct, i + 1) for i in range(len(struct.type.children))]


@function("row", ["ANY", ...])
def _row(*fields: Value) -> Value:
    return packed_struct(("",) * len(fields), fields)


def _pack(fields: Sequence[Value], names: Sequence[str | None]) -> Value:
    if not fields:
        raise InvalidInputException("Invalid Input Error: a struct needs at least one field")
    given = tuple(name for name in names if name)
    if len(given) < len(fields):
        raise BinderException("Binder Error: each field of a struct needs a name, as in a := 1")
    seen = set()
    for name in given:
        if name.lower() in seen:
            raise BinderException(f'Binder Error: Duplicate struct entry name "{name}"')
        seen.add(name.lower())
    return packed_struct(given, fields)


def _insert(arguments: Sequence[Value], names: Sequence[str | None]) -> Value:
    if len(arguments) < 2 or arguments[0].type.id != "STRUCT":
        raise InvalidInputException("Invalid Input Error: struct_insert takes a struct and fields")
    struct, *added = arguments
    return _pack([*fields_of(struct), *added], [*struct.type.names, *names[1:]])


def _update(arguments: Sequence[Value], names: Sequence[str | None]) -> Value:
    if len(arguments) < 2 or arguments[0].type.id != "STRUCT":
        raise InvalidInputException("Invalid Input Error: struct_update takes a struct and fields")
    struct, *given = arguments
    spelled = (*struct.type.names, *_pack(given, names[1:]).type.names)
    pairs = zip(spelled, [*fields_of(struct), *given], strict=True)
    latest = {name.lower(): (name, field) for name, field in pairs}.values()
    return _pack([field for _, field in latest], [name for name, _ in latest])


with_named_arguments("struct_update", _update)
with_named_arguments("struct_pack", _pack)
with_named_arguments("struct_insert", _insert)


@function("struct_concat", ["STRUCT", ...])
def _concatenate(*structs: Value) -> Value:
    fields = [field for struct in structs for field in fields_of(struct)]
    names = [name for struct in structs for name in struct.type.names]
    return _pack(fields, names) if any(names) else _row(*fields)


@function("struct_extract subscript array_extract", ["STRUCT", VARCHAR])
def _field_named(struct: Value, key: Value) -> Value:
    wanted = known_text(key)
    names = [name.lower() for name in struct.type.names]
    if not wanted:
        raise BinderException("Binder Error: a struct's key must be a constant, and not empty")
    if wanted.lower() not in names:
        raise BinderException(f'Binder Error: Could not find key "{wanted}" in {struct.type}')
    return _field(struct, names.index(wanted.lower()) + 1)


@function("struct_extract_at", ["STRUCT", BIGINT])
def _field_at(struct: Value, key: Value) -> Value:
    position = known_integer(key)
    if position is None or not 1 <= position <= len(struct.type.children):
        raise BinderException(f"Binder Error: the position must be a constant within {struct.type}")
    return _field(struct, position)


@function("struct_extract subscript array_extract", ["STRUCT", BIGINT])
def _unnamed_field(struct: Value, key: Value) -> Value:
    if struct.type.names[0]:
        raise BinderException(f"Binder Error: take a field of {struct.type} by its name")
    return _field_at(struct, key)
