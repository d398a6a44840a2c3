"""Checks of the arguments of `.str` methods. Whatever fails one is left to pandas."""

import re

import numpy as np

from kote.pandas.elementwise.scalars import is_text
from kote.pandas.plans import Decline

# Arrow's kernels add positions and sizes without checking for overflow.
_MAX_INTEGER = 2**31 - 1
# Python and RE2 both take an escaped space or ASCII punctuation mark for itself.
_ESCAPE = re.compile(r"\\([ -/:-@\[-`{-~])")
_LITERAL = re.compile(rf"(?:[^\\^$.|?*+()\[\]{{}}]|{_ESCAPE.pattern})*")


def text_argument(value: object) -> str:
    if not is_text(value):
        raise Decline(f"an argument of type {type(value).__name__} is not plain text")
    return str(value)


def integer_argument(value: object) -> int:
    if not (type(value) is int or isinstance(value, np.integer | re.RegexFlag)):
        raise Decline(f"an argument of type {type(value).__name__} is not an integer")
    if abs(int(value)) > _MAX_INTEGER:
        raise Decline("an integer argument is very large")
    return int(value)


def boolean_argument(value: object) -> bool:
    if type(value) is not bool:
        raise Decline(f"an argument of type {type(value).__name__} is not a boolean")
    return value


def literal_in(pattern: str) -> str | None:
    """The one text that a regular expression matches, if it is plain characters and escapes."""
    return _ESCAPE.sub(r"\1", pattern) if _LITERAL.fullmatch(pattern) else None
