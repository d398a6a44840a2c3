"""Functions of text. Their constants are in their names, as `explain` shows them."""

import functools
import re
import sys

import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from kote.sql_writing.conversions import text
from kote.sql_writing.phrases import refuse
from kote.sql_writing.relation import Relation

_QUOTED = r"'((?:[^'\\]|\\.)*)'"
_WITH_TEXTS = re.compile(rf"(\w+)\[{_QUOTED}(?:, {_QUOTED})?\]", re.DOTALL)
_SLICE = re.compile(r"slice\[(\d+):(\d*)\]")
_MAX_LENGTH = 2**30
_SURROGATES = range(0xD800, 0xE000)


def of_text(rows: Relation, name: str, values: list[exp.Expr]) -> exp.Expr:
    value, say = values[0], rows.say
    if name == "concatenate":
        return functools.reduce(functools.partial(say, "_a || _b"), values)
    if name in ("utf8_lower", "utf8_upper"):
        # Beyond ASCII, a database's own function depends on its locale and its version.
        value = rows.column(value)
        mapped = say("translate", value, *(text(rows, it) for it in _changed_by(name)))
        if_ascii = say(name.replace("utf8", "ascii"), value)
        return say("CASE WHEN _a THEN _b ELSE _c END", say("is_ascii", value), if_ascii, mapped)
    if found := _SLICE.fullmatch(name):
        start, stop = (min(int(end or _MAX_LENGTH), _MAX_LENGTH) for end in found.groups())
        return say("substring", value, start + 1, max(stop - start, 0))
    if (found := _WITH_TEXTS.fullmatch(name)) and not {"\0", "\ufffd"} & set(name):
        function, *quoted = (part for part in found.groups() if part is not None)
        constants = [re.sub(r"\\(.)", r"\1", it, flags=re.DOTALL) for it in quoted]
        if function in ("starts_with", "ends_with", "find", "replace"):
            return say(function, value, *(text(rows, it) for it in constants))
        if function == "contains":
            return say("_a >= 0", say("find", value, text(rows, constants[0])))
        if function in ("trim", "trim_left", "trim_right"):
            return _trimmed(rows, function, value, constants[0])
    return refuse(f"the function {name}, of text")


def _trimmed(rows: Relation, function: str, value: exp.Expr, characters: str) -> exp.Expr:
    if not characters:
        return value
    if rows.statement.dialect == "clickhouse":
        # Its own functions would trim bytes, so a pattern does it.
        characters = "".join(rf"\x{{{ord(character):x}}}" for character in characters)
    for side in ("trim_left", "trim_right") if function == "trim" else (function,):
        value = rows.say(side, value, text(rows, characters))
    return value


@functools.cache
def _changed_by(kernel: str) -> tuple[str, str]:
    """The characters that one of Arrow's kernels changes, and the one that each becomes."""
    points = (*range(_SURROGATES.start), *range(_SURROGATES.stop, sys.maxunicode + 1))
    every = "".join(map(chr, points))
    changed = pc.call_function(kernel, [pa.scalar(every)]).as_py()
    old, new = zip(*((a, b) for a, b in zip(every, changed, strict=True) if a != b), strict=True)
    return "".join(old), "".join(new)
