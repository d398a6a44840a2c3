"""LIKE, GLOB and regular expressions."""

from functools import partial

from kote.errors import BinderException, InvalidInputException
from kote.sql.scalars.casts import cast
from kote.sql.scalars.functions.conditionals import where_present
from kote.sql.scalars.functions.strings import EMPTY, has_part
from kote.sql.scalars.kernels import (
    builtin,
    holds,
    kernel,
    known_text,
    needed_integer,
    needed_text,
    stored,
    varchar,
)
from kote.sql.scalars.literals import members_of, packed_struct
from kote.sql.scalars.registry import apply, function, native
from kote.sql.value import Value
from kote.sql_types import BOOLEAN, INTEGER, VARCHAR, SqlType, list_of

_TWO = [VARCHAR, VARCHAR]
_THREE = [VARCHAR, VARCHAR, VARCHAR]
_TEXTS = list_of(VARCHAR)
_GROUPS = range(10)

native("glob ~~~", BOOLEAN, _TWO)
native("regexp_escape", VARCHAR, [VARCHAR])


@function("like ~~", _TWO, _THREE)
@function("like_escape", _THREE)
def _like(text: Value, pattern: Value, escape: Value | None = None) -> Value:
    if escape is not None:
        return kernel("like_escape", BOOLEAN, text, pattern, escape)
    known = known_text(pattern)
    if known is None or "_" in known:
        return kernel("like", BOOLEAN, text, pattern)
    if "%" not in known:
        return holds("eq", text, pattern)
    prefix, *middle, suffix = known.split("%")
    middle = [piece for piece in middle if piece]
    if not middle and not (prefix and suffix):
        return has_part("ends_with" if suffix else "starts_with", text, varchar(prefix + suffix))
    if not middle:
        return kernel("like", BOOLEAN, text, pattern)
    if len(middle) == 1 and not prefix and not suffix:
        return has_part("contains", text, varchar(middle[0]))
    return kernel("like_pieces", BOOLEAN, text, options=(prefix, *middle, suffix))


@function("ilike ~~*", _TWO, _THREE)
@function("ilike_escape", _THREE)
def _like_in_any_case(text: Value, pattern: Value, escape: Value | None = None) -> Value:
    return _like(apply("lower", text), apply("lower", pattern), escape)


def _regexp(
    task: str,
    result: SqlType,
    text: Value,
    pattern: Value,
    flags: Value = EMPTY,
    detail: Value = EMPTY,
) -> Value:
    """`detail` is a replacement, or the number of a group."""
    letters = known_text(flags)
    if letters is None:
        raise InvalidInputException(
            "Invalid Input Error: a regular expression's options must be a constant, and not NULL"
        )
    known_pattern, known_detail = known_text(pattern), known_text(detail)
    if known_pattern is None or known_detail is None:
        return kernel("regexp_by_row", result, text, pattern, detail, options=(task, letters))
    return kernel("regexp", result, text, options=(task, letters, known_pattern, known_detail))


function("regexp_matches", _TWO, _THREE)(partial(_regexp, "matches", BOOLEAN))
function("regexp_full_match", _TWO, _THREE)(partial(_regexp, "full_match", BOOLEAN))


@function("regexp_replace", _THREE, [*_THREE, VARCHAR])
def _replace(text: Value, pattern: Value, replacement: Value, flags: Value = EMPTY) -> Value:
    return _regexp("replace", VARCHAR, text, pattern, flags, replacement)


@function("regexp_extract", _TWO, [*_TWO, INTEGER], [*_TWO, INTEGER, VARCHAR])
def _extract(
    text: Value, pattern: Value, group: Value | None = None, flags: Value = EMPTY
) -> Value:
    number = 0 if group is None else needed_integer(group, "regexp_extract's group") or 0
    if number not in _GROUPS:
        raise InvalidInputException("Invalid Input Error: regexp_extract's group must be 0 to 9")
    found = _regexp("extract", VARCHAR, text, pattern, flags, varchar(str(number)))
    return where_present(builtin("coalesce", VARCHAR, found, EMPTY), text, pattern, group or text)


@function("regexp_extract", [*_TWO, _TEXTS], [*_TWO, _TEXTS, VARCHAR])
def _extract_named(text: Value, pattern: Value, names: Value, flags: Value = EMPTY) -> Value:
    given = members_of(names) if names.expr.is_literal else []
    spelled = tuple(needed_text(name, "a group's name") or "" for name in given)
    if not spelled or not all(spelled) or len(set(map(str.lower, spelled))) < len(spelled):
        raise BinderException(
            "Binder Error: regexp_extract needs a constant list of distinct names"
        )
    fields = [_extract(text, pattern, stored(i + 1, INTEGER), flags) for i in range(len(spelled))]
    return where_present(packed_struct(spelled, fields), text, pattern)


@function("regexp_extract_all", _TWO, [*_TWO, INTEGER], [*_TWO, INTEGER, VARCHAR])
def _extract_all(
    text: Value, pattern: Value, group: Value | None = None, flags: Value = EMPTY
) -> Value:
    number = varchar("0") if group is None else cast(group, VARCHAR)
    return _regexp("extract_all", _TEXTS, text, pattern, flags, number)


@function("regexp_split_to_array string_split_regex str_split_regex", _TWO, _THREE)
def _split(text: Value, pattern: Value, flags: Value = EMPTY) -> Value:
    if known_text(pattern) == "":
        return apply("string_split", text, pattern)
    pieces = _regexp("split", _TEXTS, text, pattern, flags)
    if known_text(pattern) is not None:
        return pieces
    return builtin("coalesce", _TEXTS, pieces, apply("string_split", text, pattern))
