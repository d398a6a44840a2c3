"""A query's parameters as literals, of the types that psycopg or psycopg2 would give them.

ADBC would bind every string as `text`, which does not compare with a date, and COPY takes no
parameters at all.
"""

import datetime
import decimal
import math
import re
from collections.abc import Callable, Mapping

from kote.sources.databases.columns import Unsupported, quoted_text

BOUND_NAME = "case"
"""What a column is called if it is nothing but one of psycopg's parameters."""

_MARK = re.compile(r"%(?:\(([^)]+)\))?(.?)", re.DOTALL)
_STAND_IN = "kote_parameter"


def with_parameters(query: str, parameters: object, driver: str) -> str:
    """`parameters` is None, a tuple for `%s`, or a mapping for `%(name)s`."""
    pieces, names = [""], []
    end = 0
    for mark in _MARK.finditer(query):
        pieces[-1] += query[end : mark.start()]
        end = mark.end()
        if mark[0] == "%%":
            pieces[-1] += "%"
        elif mark[2] == "s":
            names.append(mark[1])
            pieces.append("")
        else:
            raise Unsupported("a percent sign is neither doubled nor a parameter")
    pieces[-1] += query[end:]

    if isinstance(parameters, Mapping) and all(name in parameters for name in names):
        values = [parameters[name] for name in names]
    elif isinstance(parameters, tuple | None) and names == [None] * len(parameters or ()):
        values = list(parameters or ())
    else:
        raise Unsupported("the parameters do not match the query")
    if values:
        _require_own_tokens(pieces)
    spell = _as_psycopg2 if driver == "psycopg2" else _as_psycopg
    literals = (f" {spell(value)} " for value in values)
    return pieces[0] + "".join(map(str.__add__, literals, pieces[1:]))


def _require_own_tokens(pieces: list[str]) -> None:
    """Inside quotes or a comment, a literal's own quotes or line breaks would let its text out."""
    from sqlglot import TokenType, errors, tokenize

    text = f" {_STAND_IN} ".join(pieces)
    # Where a string ends after a backslash depends on a setting of the session.
    if "\\'" in text or text.count(_STAND_IN) != len(pieces) - 1:
        raise Unsupported("it is not certain where the query's strings end")
    try:
        tokens = tokenize(text, "postgres")
    except errors.TokenError:
        raise Unsupported("the query has an unclosed quote") from None
    found = sum(it.token_type is TokenType.VAR and it.text == _STAND_IN for it in tokens)
    if found != len(pieces) - 1:
        raise Unsupported("a parameter is inside quotes or a comment")


def _as_psycopg(value: object) -> str:
    if value is None or type(value) is str:
        return _typed(value, _as_psycopg)
    if type(value) is list and all(type(item) is str for item in value):
        # Like a lone string, it takes the type of what it is compared with.
        items = (re.sub(r'["\\]', r"\\\g<0>", item) for item in value)
        return quoted_text("{" + ",".join(f'"{item}"' for item in items) + "}")
    if type(value) is int:
        size = next((size for size in (2, 4, 8) if -(256**size) <= 2 * value < 256**size), None)
        literal = f"CAST({value} AS {f'int{size}' if size else 'numeric'})"
    else:
        literal = _typed(value, _as_psycopg)
    # A column that is only a cast would take the name of the type.
    return f"(CASE WHEN true THEN {literal} END)"


def _as_psycopg2(value: object) -> str:
    if type(value) is tuple and value:
        return f"({', '.join(map(_as_psycopg2, value))})"
    is_number = isinstance(value, float | decimal.Decimal) and math.isfinite(value)
    if type(value) is int or (is_number and type(value) in (float, decimal.Decimal)):
        return str(value)
    return _typed(value, _as_psycopg2)


def _typed(value: object, spell: Callable[[object], str]) -> str:
    match value:
        case None:
            return "NULL"
        case str() if type(value) is str:
            return quoted_text(value)
        case bool():
            return str(value)
        case float() if type(value) is float:
            return f"CAST('{value}' AS float8)"
        case decimal.Decimal() if value.is_finite():
            return f"CAST('{value}' AS numeric)"
        case datetime.datetime() if value == value and not getattr(value, "nanosecond", 0):
            return f"CAST('{value.isoformat()}' AS timestamp{'tz' * bool(value.tzinfo)})"
        case datetime.date() if type(value) is datetime.date:
            return f"CAST('{value}' AS date)"
        case list() if len({type(item) for item in value}) == 1:
            return f"ARRAY[{', '.join(map(spell, value))}]"
    raise Unsupported(f"a parameter is of type {type(value).__name__}")
