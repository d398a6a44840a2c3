"""Checks of the arguments of `.str` methods. Whatever fails one is left to pandas."""

import re

import numpy as np

from kote.pandas.elementwise.scalars import is_text
from kote.pandas.plans import Decline

# Arrow's kernels add positions and sizes without checking for overflow.
_MAX_INTEGER = 2**31 - 1
_REGEX_SYNTAX = frozenset("\\^$.|?*+()[]{}")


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


def is_literal(pattern: str) -> bool:
    """Whether a regular expression matches just its own text."""
    return _REGEX_SYNTAX.isdisjoint(pattern)
