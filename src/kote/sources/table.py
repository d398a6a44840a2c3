"""What any source gives to SQL."""

from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from kote._engine import Expr, Plan
from kote.sql_types import SqlType

TypedExpr = tuple[Expr, SqlType]
ColumnReader = Callable[[Expr], TypedExpr]
"""Gives a column's values at some int64 positions."""
Mentions = Container[str] | None
"""The only names of columns that a query can need, in lower case, if those are known."""


class SourceTable(NamedTuple):
    plan: Plan
    names: Sequence[str]
    column: Callable[[int], TypedExpr]
    """A column's values over `plan`. It is called only for columns that a query may need, since
    it may have to convert them, or find that SQL has no type for them."""
    required: Container[str] = ()
    """The columns that a file's schema declares never to be NULL."""


def unique_names(names: Iterable[str]) -> list[str]:
    """A repeated name gets a number, as it must in a table."""
    counts: dict[str, int] = {}
    unique = []
    for name in names:
        chosen = name
        while chosen.lower() in counts:
            counts[name.lower()] += 1
            chosen = f"{name}_{counts[name.lower()]}"
        counts[chosen.lower()] = 0
        unique.append(chosen)
    return unique
