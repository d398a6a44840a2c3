"""What names in a query can refer to, besides the columns of its own FROM clause."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from kote.errors import BinderException
from kote.sources.table import Mentions, SourceTable
from kote.sql.binder.correlation import Correlation
from kote.sql.binder.rows import Rows
from kote.sql.catalog.entries import Catalog, StoredTable
from kote.sql.syntax.nesting import MAX_NESTING, too_deep
from kote.sql.syntax.nodes import Query, TableName
from kote.sql.value import Value


class View(NamedTuple):
    query: Query
    columns: tuple[str, ...] = ()
    environment: "Environment | None" = None
    """Where its names are found, if not where it is used."""


class Environment(Protocol):
    """The world outside one statement."""

    @property
    def catalog(self) -> Catalog: ...

    @property
    def divides_integers(self) -> bool:
        """Whether `/` means `//`."""

    def table_names(self) -> list[str]:
        """Those of the catalog, and those that are registered."""

    def stored_table(self, name: TableName) -> StoredTable | None:
        """None if the name stands for anything else."""

    def find_table(self, name: TableName, mentions: Mentions) -> SourceTable | View: ...

    def read(
        self, function: str, arguments: Sequence[object], options: Mapping[str, object]
    ) -> SourceTable | View:
        """A table function that reads data, with Python values for its arguments."""

    def parameter(self, key: str) -> Value: ...

    def vector(self, name: str) -> Value | None:
        """The caller's variable of this name, if it is a list or an array of numbers."""


@dataclass(slots=True)
class Findings:
    """What binding a statement has learnt so far."""

    is_repeatable: bool = True
    """Whether binding it again in the same environment would give the same plan."""
    outer_names: dict[object, list[tuple[str, ...]]] = field(default_factory=dict)
    """For each subquery that needs a domain, so that it is found out only once."""
    _now: datetime.datetime | None = None

    @property
    def now(self) -> datetime.datetime:
        self.is_repeatable = False
        self._now = self._now or datetime.datetime.now(datetime.UTC)
        return self._now


@dataclass(frozen=True, slots=True)
class Context:
    environment: Environment
    bind_query: Callable[[Query, "Context"], Rows]
    """Expressions and sources hold queries, which hold them in turn."""
    findings: Findings = field(default_factory=Findings)
    common_tables: Mapping[str, Callable[["Context"], Rows]] = field(default_factory=dict)
    correlation: Correlation | None = None
    views: tuple[Query, ...] = ()
    """Those being bound, from the outermost."""
    shows_row_ids: bool = False

    def within(self, correlation: Correlation | None) -> "Context":
        return replace(self, correlation=correlation)

    def defining(self, name: str, opener: Callable[["Context"], Rows]) -> "Context":
        """With one more common table."""
        return replace(self, common_tables={**self.common_tables, name.lower(): opener})

    def for_view(self, view: View) -> "Context":
        if len(self.views) >= MAX_NESTING:
            raise too_deep()
        if view.environment is None and view.query in self.views:
            raise BinderException("Binder Error: a view refers to itself")
        environment = view.environment or self.environment
        return Context(environment, self.bind_query, self.findings, views=(*self.views, view.query))
