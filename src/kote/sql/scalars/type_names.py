"""The names of types, as SQL may spell them."""

from collections.abc import Sequence

from kote import sql_types as types
from kote.errors import BinderException, CatalogException, NotImplementedException
from kote.messages import suggestion
from kote.sql_types import MAX_DIGITS, SqlType

_SPELLINGS = {
    types.BOOLEAN: "boolean, bool, logical",
    types.TINYINT: "tinyint, int1",
    types.SMALLINT: "smallint, int2, int16, short",
    types.INTEGER: "integer, int, int4, int32, integral, signed",
    types.BIGINT: "bigint, int8, int64, long, oid",
    types.HUGEINT: "hugeint, int128",
    types.UTINYINT: "utinyint, uint8",
    types.USMALLINT: "usmallint, uint16",
    types.UINTEGER: "uinteger, uint32",
    types.UBIGINT: "ubigint, uint64",
    types.FLOAT: "float, float4, real",
    types.DOUBLE: "double, float8, double precision",
    types.decimal(18, 3): "decimal, dec, numeric",
    types.VARCHAR: "varchar, text, string, char, bpchar, nvarchar, character, character varying",
    types.BLOB: "blob, bytea, binary, varbinary",
    types.UUID: "uuid, guid",
    types.DATE: "date",
    types.TIME: "time, time without time zone",
    types.TIMESTAMP_S: "timestamp_s",
    types.TIMESTAMP_MS: "timestamp_ms",
    types.TIMESTAMP: "timestamp, datetime, timestamp_us, timestamp without time zone",
    types.TIMESTAMP_NS: "timestamp_ns",
    types.TIMESTAMP_TZ: "timestamptz, timestamp with time zone",
    types.INTERVAL: "interval",
    types.NULL: "null",
}
_TYPES = {name: type for type, names in _SPELLINGS.items() for name in names.split(", ")}
_UNSUPPORTED = frozenset(
    {"uhugeint", "uint128", "bit", "bitstring", "bignum", "varint", "json", "map", "union"}
    | {"timetz", "time with time zone", "time_ns", "variant", "geometry"}
)
_FLOAT_BITS = 24
_DOUBLE_BITS = 53


def type_named(name: str, arguments: Sequence[int] = ()) -> SqlType:
    name = name.lower()
    if name in _UNSUPPORTED:
        raise NotImplementedException(f"Not implemented Error: the type {name.upper()}")
    type = _TYPES.get(name)
    if type is None:
        raise CatalogException(
            f"Catalog Error: Type with name {name} does not exist!" + suggestion(name, _TYPES)
        )
    match arguments:
        case []:
            return type
        case [width, *rest] if type.id == "DECIMAL" and len(rest) <= 1:
            scale = rest[0] if rest else 0
            if 1 <= width <= MAX_DIGITS and 0 <= scale <= width:
                return types.decimal(width, scale)
            raise BinderException(
                f"Binder Error: a DECIMAL has 1 to {MAX_DIGITS} digits, and a scale of no more"
            )
        case [_] if type.id == "VARCHAR":
            return type
        case [bits] if name == "float" and 1 <= bits <= _DOUBLE_BITS:
            return types.FLOAT if bits <= _FLOAT_BITS else types.DOUBLE
        case [digits] if type.id == "TIMESTAMP" and 0 <= digits <= 9:
            by_digits = (types.TIMESTAMP_S, types.TIMESTAMP_MS, type, types.TIMESTAMP_NS)
            return by_digits[(digits + 2) // 3]
    raise BinderException(f"Binder Error: {type} does not take the modifiers {list(arguments)}")
