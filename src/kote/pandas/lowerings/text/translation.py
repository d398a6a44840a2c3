"""Python's regular expressions, rewritten for RE2 with exactly their meaning, or declined."""

import functools
import importlib
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from kote.pandas.plans import Decline

# Python has no public parser for its patterns. pandas relies on this one too.
_parser: Any = importlib.import_module("re._parser")

_Ranges = Sequence[tuple[int, int]]

_CATEGORIES = {
    "CATEGORY_DIGIT": r"\d",
    "CATEGORY_NOT_DIGIT": r"\D",
    "CATEGORY_SPACE": r"\s",
    "CATEGORY_NOT_SPACE": r"\S",
    "CATEGORY_WORD": r"\w",
    "CATEGORY_NOT_WORD": r"\W",
}
# Python warns about these within a set, and would do so once more for each parse.
_AMBIGUOUS_SET = re.compile(r"\[\[|\[.*(--|&&|~~|\|\|)", re.DOTALL)
_LAST_ASCII = 0x7F
_LAST_WITH_CASE = 0x1FFFF
_MAX_LENGTH = 4096


def parse(pattern: str, flags: int = 0) -> Any:
    """Python's tree for a pattern, or None if it rejects it."""
    if len(pattern) > _MAX_LENGTH or _AMBIGUOUS_SET.search(pattern):
        raise Decline("the pattern is very long, or Python may warn about it")
    try:
        re.compile(pattern, flags)
        return _parser.parse(pattern, flags)
    except re.error:
        return None
    except (OverflowError, RecursionError, ValueError) as error:
        raise Decline(str(error)) from None


def constructs(node: Any) -> Iterator[str]:
    """The names of everything in a tree, such as "BRANCH", "AT_END" and "CATEGORY_WORD"."""
    if isinstance(node, _parser.SubPattern | list | tuple):
        for child in node:
            yield from constructs(child)
    elif name := getattr(node, "name", None):
        yield name


class Translator:
    """Writes a tree in RE2's syntax, and notes what the text must be like for that to be exact.

    captures: the groups that stay groups. They are named g1, g2 and so on.
    final_dollar: what stands for a `$` that ends the pattern, if anything does so exactly.
    on_ascii: whether the result is only for ASCII text, which makes its sets far smaller.
    """

    def __init__(
        self, flags: int, captures: Sequence[int], final_dollar: str | None, *, on_ascii: bool
    ) -> None:
        self._flags, self._captures, self._final_dollar = flags, captures, final_dollar
        self._last_code = _LAST_ASCII if on_ascii else sys.maxunicode
        self.needs_ascii = False
        self.needs_no_final_newline = False

    def write(self, tree: Any, *, is_last: bool = True, repeats: bool = False) -> str:
        return "".join(
            self._node(kind.name, value, is_last and n == len(tree), repeats)
            for n, (kind, value) in enumerate(tree, 1)
        )

    def _node(self, kind: str, value: Any, is_last: bool, repeats: bool) -> str:
        match kind:
            case "LITERAL" | "NOT_LITERAL" | "IN":
                return self._character(kind, value)
            case "ANY":
                return "(?s:.)" if self._flags & re.DOTALL else "."
            case "AT":
                return self._anchor(value.name, is_last)
            case "BRANCH":
                options = (self.write(tree, is_last=is_last, repeats=repeats) for tree in value[1])
                return f"(?:{'|'.join(options)})"
            case "SUBPATTERN" if not (value[1] or value[2]):
                return self._group(value[0], value[3], is_last, repeats)
            case "MAX_REPEAT" | "MIN_REPEAT":
                return self._repeat(value, repeats) + ("?" if kind == "MIN_REPEAT" else "")
        raise Decline(f"RE2 has nothing that is exactly Python's {kind.lower()}")

    def _group(self, number: int | None, tree: Any, is_last: bool, repeats: bool) -> str:
        if number not in self._captures:
            return f"(?:{self.write(tree, is_last=is_last, repeats=repeats)})"
        if repeats:
            raise Decline("Python and RE2 may keep different matches of a group that repeats")
        return f"(?P<g{number}>{self.write(tree, is_last=False)})"

    def _repeat(self, repetition: Any, repeats: bool) -> str:
        least, most, tree = repetition
        if tree.getwidth()[0] == 0:
            raise Decline("Python and RE2 repeat an empty match differently")
        body = self.write(tree, is_last=False, repeats=repeats or most > 1)
        return f"(?:{body}){{{least},{'' if most == _parser.MAXREPEAT else most}}}"

    def _anchor(self, name: str, is_last: bool) -> str:
        by_line = self._flags & re.MULTILINE
        match name:
            case "AT_BEGINNING":
                return "(?m:^)" if by_line else r"\A"
            case "AT_BEGINNING_STRING":
                return r"\A"
            case "AT_END_STRING":
                return r"\z"
            case "AT_END" if by_line:
                return "(?m:$)"
            case "AT_END":
                # Python's `$` also matches before a newline that ends the text.
                if is_last and self._final_dollar is not None:
                    return self._final_dollar
                self.needs_no_final_newline = True
                return r"\z"
            case "AT_BOUNDARY":
                self.needs_ascii |= not self._flags & re.ASCII
                return r"\b"
        raise Decline(r"Python's \B differs from RE2's on empty text")

    def _character(self, kind: str, value: Any) -> str:
        flags = self._flags & (re.IGNORECASE | re.ASCII)
        if kind == "LITERAL":
            if not flags & re.IGNORECASE or value > _LAST_WITH_CASE:
                return _escaped(value)
            return _set_of(
                _members(_python_escaped(value), flags, min(self._last_code, _LAST_WITH_CASE))
            )
        items = (
            [("NEGATE", None), ("LITERAL", value)]
            if kind == "NOT_LITERAL"
            else [(item.name, detail) for item, detail in value]
        )
        source = "".join(_python_item(item, detail) for item, detail in items)
        return _set_of(_members(f"[{source}]", flags, self._last_code))


def _python_item(kind: str, value: Any) -> str:
    match kind:
        case "NEGATE":
            return "^"
        case "LITERAL":
            return _python_escaped(value)
        case "RANGE":
            return "-".join(map(_python_escaped, value))
    return _CATEGORIES[value.name]


@functools.lru_cache(maxsize=1024)
def _members(character: str, flags: int, last_code: int) -> _Ranges:
    """The code points that a pattern of one character matches, by asking Python about them all."""
    count = last_code + 1
    alphabet: str = np.arange(count, dtype=np.uint32).view(f"U{count}").item()
    runs = re.finditer(f"{character}+", alphabet, flags)
    return [(run.start(), run.end() - 1) for run in runs]


def _set_of(ranges: _Ranges) -> str:
    if not ranges:
        return f"[^{_escaped(0)}-{_escaped(sys.maxunicode)}]"
    return f"[{''.join(f'{_escaped(low)}-{_escaped(high)}' for low, high in ranges)}]"


def _escaped(code: int) -> str:
    return f"\\x{{{code:x}}}"


def _python_escaped(code: int) -> str:
    return f"\\U{code:08x}"
