"""Queries that are bound already."""

from collections.abc import Mapping
from typing import NamedTuple

from kote.sql.binder.rows import Rows
from kote.sql.catalog.entries import Catalog
from kote.sql.environment import Reads, Registered
from kote.sql.syntax.statements import Statement

MOST_REMEMBERED = 256


class Bound(NamedTuple):
    """A query's plan, and what it was made from."""

    rows: Rows
    catalog: Catalog
    registered: Mapping[str, Registered]
    reads: Reads
    is_repeatable: bool
    divides_integers: bool


class BoundQueries:
    """The latest that read nothing but the catalog."""

    def __init__(self) -> None:
        self._catalog: Catalog = {}
        self._by_query: dict[Statement, Bound] = {}

    def get(self, query: Statement) -> Bound | None:
        return self._by_query.get(query)

    def add(self, query: Statement, bound: Bound) -> None:
        # A plan of an older catalog would keep its tables in memory.
        if len(self._by_query) >= MOST_REMEMBERED or self._catalog is not bound.catalog:
            self._by_query, self._catalog = {}, bound.catalog
        self._by_query[query] = bound

    def forget(self) -> None:
        self._by_query, self._catalog = {}, {}
