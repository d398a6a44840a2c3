"""Bytes and integers as text, and digests."""

from functools import partial

from kote.sql.scalars.casts import cast
from kote.sql.scalars.kernels import converted, kernel, stored
from kote.sql.scalars.registry import function, native
from kote.sql.value import Value
from kote.sql_types import BIGINT, BLOB, HUGEINT, INTEGER, UBIGINT, UINTEGER, UUID, VARCHAR

for _name in ("md5", "sha1", "sha256"):
    native(_name, VARCHAR, [VARCHAR], [BLOB])
native("hex to_hex", VARCHAR, [VARCHAR], [BLOB])
native("bin to_binary", VARCHAR, [VARCHAR])
native("unhex from_hex", BLOB, [VARCHAR])
native("unbin from_binary", BLOB, [VARCHAR])
native("to_base64 base64", VARCHAR, [BLOB])
native("from_base64", BLOB, [VARCHAR])
native("url_encode", VARCHAR, [VARCHAR])
native("url_decode", VARCHAR, [VARCHAR])
native("decode", VARCHAR, [BLOB])
native("uuid_extract_version", UINTEGER, [UUID])
function("encode", [VARCHAR])(lambda text: Value(text.expr, BLOB))


def _in_twos_complement(base: int, value: Value) -> Value:
    if not value.type.is_wide:
        value = cast(converted(value, UBIGINT), HUGEINT)
    return kernel("twos_complement", VARCHAR, value, stored(base, INTEGER))


function("hex to_hex", [BIGINT], [UBIGINT], [HUGEINT])(partial(_in_twos_complement, 16))
function("bin to_binary", [BIGINT], [UBIGINT], [HUGEINT])(partial(_in_twos_complement, 2))


@function("to_base", [BIGINT, INTEGER], [BIGINT, INTEGER, INTEGER])
def _to_base(value: Value, base: Value, least_digits: Value | None = None) -> Value:
    return kernel("to_base", VARCHAR, value, base, least_digits or stored(0, INTEGER))
