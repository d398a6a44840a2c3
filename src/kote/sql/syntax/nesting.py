"""How deeply SQL may nest, and room on Python's stack for that much."""

import sys

from kote.errors import ParserException
from kote.locks import new_lock_that_forks_wait_for

MAX_NESTING = 500
"""Parentheses, subqueries, views and joins each add a level."""
MAX_OPERATORS = 1000
"""So many in a row, other than AND and OR, add as many levels as there may be."""

_FRAMES_PER_LEVEL = 24


def too_deep() -> ParserException:
    return ParserException(
        f"Parser Error: the statement nests more than {MAX_NESTING} levels deep, "
        f"or has more than {MAX_OPERATORS} operators in a row"
    )


class _DeepStack:
    """Raises the recursion limit, which all threads share, while any of them is inside."""

    def __init__(self) -> None:
        self._lock = new_lock_that_forks_wait_for()
        self._users = 0
        self._usual = 0

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._usual = sys.getrecursionlimit()
                sys.setrecursionlimit(self._usual + MAX_NESTING * _FRAMES_PER_LEVEL)

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                sys.setrecursionlimit(self._usual)


deep_stack = _DeepStack()
