"""Wildcards for objects' keys and archives' members, with the meaning that `glob` gives them."""

import fnmatch
import re
from collections.abc import Sequence

_WILDCARD = re.compile(r"[*?\[]")


def has_wildcards(pattern: str) -> bool:
    return _WILDCARD.search(pattern) is not None


def fixed_prefix(pattern: str) -> str:
    return _WILDCARD.split(pattern, maxsplit=1)[0]


def matches(path: str, pattern: str) -> bool:
    """`**` stands for any number of folders. No wildcard takes a slash, or a leading dot."""
    return _parts_match(path.split("/"), pattern.split("/"))


def _parts_match(names: Sequence[str], patterns: Sequence[str]) -> bool:
    matched = {0}
    for pattern in patterns:
        if pattern == "**":
            for count, name in enumerate(names):
                if count in matched and not name.startswith("."):
                    matched.add(count + 1)
        else:
            matched = {n + 1 for n in matched if n < len(names) and _fits(names[n], pattern)}
    return len(names) in matched


def _fits(name: str, pattern: str) -> bool:
    is_hidden = name.startswith(".") and not pattern.startswith(".")
    return not is_hidden and fnmatch.fnmatchcase(name, pattern)
