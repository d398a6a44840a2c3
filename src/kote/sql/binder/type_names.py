"""Types as they are written."""

from kote import sql_types
from kote.errors import BinderException
from kote.sql import scalars
from kote.sql.syntax.nodes import TypeName
from kote.sql_types import SqlType

MAX_ARRAY_LENGTH = 100_000


def bind_type(named: TypeName) -> SqlType:
    members = tuple(bind_type(member) for member in named.members)
    if named.name == "list" and members:
        return sql_types.list_of(members[0])
    if named.name == "array" and members:
        if not 0 < named.numbers[0] <= MAX_ARRAY_LENGTH:
            raise BinderException(f"Binder Error: an array has 1 to {MAX_ARRAY_LENGTH} elements")
        return sql_types.array_of(members[0], named.numbers[0])
    if not named.names:
        return scalars.type_named(named.name, named.numbers)
    is_struct = named.name == "struct"
    if len({name.lower() if is_struct else name for name in named.names}) < len(named.names):
        raise BinderException(f"Binder Error: a name is repeated in this {named.name.upper()}")
    return (
        sql_types.struct_of(named.names, members) if is_struct else sql_types.enum_of(named.names)
    )
