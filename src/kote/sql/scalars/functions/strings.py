"""Functions of text. With constant arguments most become the engine's prepared functions."""

import functools
from functools import partial
from typing import Any

from kote._engine import TextFunction
from kote.sql.scalars.casts import cast
from kote.sql.scalars.kernels import (
    bigint,
    builtin,
    if_else,
    kernel,
    known_integer,
    known_text,
    stored,
    varchar,
)
from kote.sql.scalars.registry import apply, function, native
from kote.sql.value import Value
from kote.sql_types import (
    BIGINT,
    BLOB,
    BOOLEAN,
    DOUBLE,
    HUGEINT,
    INTEGER,
    VARCHAR,
    SqlType,
    list_of,
)

EMPTY = varchar("")
_TWO_TEXTS = [VARCHAR, VARCHAR]
_LONGEST = 2**32 - 1
_SPACES = " \xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


@functools.lru_cache(maxsize=1024)
def _text_function(name: str, *constants: Any) -> TextFunction:
    prepared: TextFunction = getattr(TextFunction, name)(*constants)
    return prepared


def prepared_from(name: str, result: SqlType, text: Value, *constants: object) -> Value:
    return Value(_text_function(name, *constants)(text.expr), result)


def joined(*parts: Value) -> Value:
    """Their bytes, as the type of the first."""
    return Value(_text_function("concatenate")(*(part.expr for part in parts)), parts[0].type)


def _change_case(case: str, text: Value) -> Value:
    kernels = ((f"{encoding}_{case}", "", b"") for encoding in ("utf8", "ascii"))
    return prepared_from("from_arrow", VARCHAR, text, case, *kernels)


function("lower lcase", [VARCHAR])(partial(_change_case, "lower"))
function("upper ucase", [VARCHAR])(partial(_change_case, "upper"))
function("length len char_length character_length", [VARCHAR])(
    partial(prepared_from, "length", BIGINT)
)
native("strlen", BIGINT, [VARCHAR])
function("octet_length", [BLOB])(partial(kernel, "strlen", BIGINT))
function("bit_length", [VARCHAR])(
    lambda text: builtin("mul", BIGINT, apply("strlen", text), bigint(8))
)
native("unicode ord", INTEGER, [VARCHAR])
native("chr", VARCHAR, [INTEGER])
native("reverse", VARCHAR, [VARCHAR])
native("translate", VARCHAR, [VARCHAR, VARCHAR, VARCHAR])
native("lpad", VARCHAR, [VARCHAR, INTEGER, VARCHAR])
native("rpad", VARCHAR, [VARCHAR, INTEGER, VARCHAR])
native("repeat", VARCHAR, [VARCHAR, BIGINT])
native("repeat", BLOB, [BLOB, BIGINT])
native("split_part", VARCHAR, [VARCHAR, VARCHAR, BIGINT])
native("levenshtein editdist3", BIGINT, _TWO_TEXTS)
native("damerau_levenshtein", BIGINT, _TWO_TEXTS)
native("hamming mismatches", BIGINT, _TWO_TEXTS)
for _name in ("jaccard", "jaro_similarity", "jaro_winkler_similarity"):
    native(_name, DOUBLE, _TWO_TEXTS)
function("nfc_normalize", [VARCHAR])(partial(kernel, "normalize", VARCHAR, options=("NFC",)))


@function("strip_accents", [VARCHAR])
def _strip_accents(text: Value) -> Value:
    apart = kernel("normalize", VARCHAR, text, options=("NFD",))
    bare = apply("regexp_replace", apart, varchar(r"\pM"), EMPTY, varchar("g"))
    return apply("nfc_normalize", bare)


@function("ascii", [VARCHAR])
def _ascii(text: Value) -> Value:
    return if_else(apply("=", text, EMPTY), stored(0, INTEGER), apply("unicode", text))


def has_part(where: str, text: Value, part: Value) -> Value:
    if known := known_text(part):
        return prepared_from(where, BOOLEAN, text, known)
    return kernel(where, BOOLEAN, text, part)


for _names in ("contains", "starts_with prefix ^@", "ends_with suffix"):
    function(_names, _TWO_TEXTS)(partial(has_part, _names.split()[0]))


@function("instr strpos", _TWO_TEXTS)
def _find(text: Value, part: Value) -> Value:
    if known := known_text(part):
        return builtin("add", BIGINT, prepared_from("find", BIGINT, text, known), bigint(1))
    return kernel("instr", BIGINT, text, part)


function("position", _TWO_TEXTS)(lambda part, text: _find(text, part))


@function("substring substr", [VARCHAR, BIGINT], [VARCHAR, BIGINT, BIGINT])
def _substring(text: Value, position: Value, count: Value | None = None) -> Value:
    count = count or bigint(_LONGEST)
    first, size = known_integer(position), known_integer(count)
    if first is not None and size is not None and 0 < first <= _LONGEST and 0 <= size <= _LONGEST:
        return prepared_from("slice", VARCHAR, text, first - 1, first - 1 + size)
    return kernel("substring", VARCHAR, text, position, count)


@function("left", [VARCHAR, BIGINT])
def _left(text: Value, count: Value) -> Value:
    if size := known_integer(count):
        return prepared_from("slice", VARCHAR, text, 0, size)
    return kernel("left", VARCHAR, text, count)


@function("right", [VARCHAR, BIGINT])
def _right(text: Value, count: Value) -> Value:
    if (size := known_integer(count)) and abs(size) <= _LONGEST:
        return prepared_from("slice", VARCHAR, text, -size, None)
    return kernel("right", VARCHAR, text, count)


@function("subscript array_extract list_extract list_element", [VARCHAR, BIGINT])
def _character(text: Value, position: Value) -> Value:
    return _substring(text, position, bigint(1))


def _trim(left: bool, right: bool, text: Value, characters: Value | None = None) -> Value:
    known = _SPACES if characters is None else known_text(characters)
    if characters is None or known:
        return prepared_from("trim", VARCHAR, text, known, left, right)
    text = kernel("ltrim", VARCHAR, text, characters) if left else text
    return kernel("rtrim", VARCHAR, text, characters) if right else text


for _name in ("trim", "ltrim", "rtrim"):
    function(_name, [VARCHAR], _TWO_TEXTS)(partial(_trim, _name != "rtrim", _name != "ltrim"))


@function("replace", [VARCHAR, VARCHAR, VARCHAR])
def _replace(text: Value, old: Value, new: Value) -> Value:
    needle, replacement = known_text(old), known_text(new)
    if needle and replacement is not None:
        return prepared_from("replace", VARCHAR, text, needle, replacement, None)
    return kernel("replace", VARCHAR, text, old, new)


@function("string_split str_split string_to_array split", _TWO_TEXTS)
def _split(text: Value, separator: Value) -> Value:
    # A NULL separator is found nowhere, like a byte that no UTF-8 has.
    separator = builtin("coalesce", VARCHAR, separator, stored(b"\xff", VARCHAR))
    return kernel("string_split", list_of(VARCHAR), text, separator)


@function("||", ["ANY", "ANY"])
def _concatenate(left: Value, right: Value) -> Value:
    if left.type.is_list or right.type.is_list:
        return apply("constant_or_null", apply("list_concat", left, right), left, right)
    type = BLOB if left.type == right.type == BLOB else VARCHAR
    return joined(cast(left, type), cast(right, type))


@function("concat", ["ANY", ...])
def _concatenate_present(*parts: Value) -> Value:
    if any(part.type.is_list for part in parts):
        return apply("list_concat", *parts)
    return joined(*(builtin("coalesce", VARCHAR, cast(part, VARCHAR), EMPTY) for part in parts))


@function("concat_ws", [VARCHAR, "ANY", ...])
def _concatenate_with(*parts: Value) -> Value:
    return kernel("concat_ws", VARCHAR, *(cast(part, VARCHAR) for part in parts))


def _format(style: str, template: Value, *values: Value) -> Value:
    return kernel(
        style, VARCHAR, template, *(cast(each, _formatted_as(each.type)) for each in values)
    )


def _formatted_as(type: SqlType) -> SqlType:
    if type.is_integer:
        return HUGEINT if type.id in ("UBIGINT", "HUGEINT") else BIGINT
    return DOUBLE if type.is_number else BOOLEAN if type == BOOLEAN else VARCHAR


for _name in ("format", "printf"):
    function(_name, [VARCHAR], [VARCHAR, "ANY", ...])(partial(_format, _name))


@function("bar", [DOUBLE] * 3, [DOUBLE] * 4)
def _bar(value: Value, least: Value, most: Value, width: Value | None = None) -> Value:
    return kernel("bar", VARCHAR, value, least, most, width or stored(80, DOUBLE))


@function("format_bytes formatreadablesize", [BIGINT])
def _format_bytes(size: Value, step: int = 1024) -> Value:
    return kernel("format_bytes", VARCHAR, size, bigint(step))


function("formatreadabledecimalsize", [BIGINT])(partial(_format_bytes, step=1000))
