"""Functions of a value's type, and `error`."""

from kote.sql.scalars.functions.conditionals import where_present
from kote.sql.scalars.kernels import converted, is_present, null, unless, varchar
from kote.sql.scalars.literals import packed_list
from kote.sql.scalars.registry import function
from kote.sql.value import Value
from kote.sql_types import NULL, UINTEGER, USMALLINT, UTINYINT, VARCHAR

function("typeof", ["ANY"])(lambda value: varchar(str(value.type)))
function("enum_first", ["ENUM"])(lambda value: varchar(value.type.names[0]))
function("enum_last", ["ENUM"])(lambda value: varchar(value.type.names[-1]))
function("enum_range", ["ENUM"])(lambda value: packed_list(list(map(varchar, value.type.names))))


@function("struct_keys", ["STRUCT"])
def _keys(struct: Value) -> Value:
    return where_present(packed_list(list(map(varchar, struct.type.names))), struct)


@function("enum_code", ["ENUM"])
def _code(value: Value) -> Value:
    count = len(value.type.names)
    return converted(value, UTINYINT if count < 2**8 else USMALLINT if count < 2**16 else UINTEGER)


@function("error", [VARCHAR])
def _error(message: Value) -> Value:
    return unless(is_present(message), null(NULL), "input", "{}", message)
