"""Small facts about a column on some rows, kept while both are in use."""

import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from kote.pandas.plans.column import Column
from kote.pandas.plans.rows import Rows

_Fact = TypeVar("_Fact")
_facts: weakref.WeakKeyDictionary[Rows, weakref.WeakKeyDictionary[Column, dict[Hashable, Any]]]
_facts = weakref.WeakKeyDictionary()


def remembered(
    rows: Rows,
    topic: Hashable,
    columns: Sequence[Column],
    find: Callable[[list[Column]], Sequence[_Fact]],
) -> list[_Fact]:
    """A fact for each column. `find` gets those that have none yet, if there are any.

    A fact must refer to neither the rows nor the column, which it would keep alive.
    """
    by_column = _facts.setdefault(rows, weakref.WeakKeyDictionary())
    known = [by_column.setdefault(column, {}) for column in columns]
    pairs = zip(columns, known, strict=True)
    if lacking := {column: facts for column, facts in pairs if topic not in facts}:
        for facts, fact in zip(lacking.values(), find(list(lacking)), strict=True):
            facts[topic] = fact
    return [facts[topic] for facts in known]
