"""A database's tables and views. All are immutable, so a statement that fails changes nothing."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from kote.errors import CatalogException, TransactionException
from kote.locks import new_lock
from kote.sql.syntax.nodes import Expression, Query, TableName
from kote.sql_types import SqlType
from kote.store.memory import MEMORY, Home
from kote.store.rows import StoredRows

if TYPE_CHECKING:
    from kote.store.database import Turn

DATABASE, SCHEMA = "memory", "main"
_QUALIFIERS = {(), (SCHEMA,), (DATABASE,), ("temp",), (DATABASE, SCHEMA), ("temp", SCHEMA)}


class TableColumn(NamedTuple):
    name: str
    type: SqlType
    not_null: bool = False
    default: Expression | None = None


class Index(NamedTuple):
    """Only a unique one does anything: scans are not indexed."""

    columns: tuple[int, ...]
    is_unique: bool
    is_primary: bool = False
    name: str = ""


@dataclass(frozen=True, eq=False)
class StoredTable:
    name: str
    columns: tuple[TableColumn, ...]
    rows: StoredRows
    indexes: tuple[Index, ...] = ()
    checks: tuple[Expression, ...] = ()
    is_temporary: bool = False
    """Only in a stored database, where it then stays in memory."""

    def with_rows(self, rows: StoredRows) -> "StoredTable":
        return StoredTable(
            self.name, self.columns, rows, self.indexes, self.checks, self.is_temporary
        )

    def is_like(self, other: "StoredTable") -> bool:
        """True if it came of `other` by changes to rows alone."""
        has_same_rules = self.indexes is other.indexes and self.checks is other.checks
        return has_same_rules and self.columns is other.columns and self.name == other.name

    @property
    def keys(self) -> list[Index]:
        return [index for index in self.indexes if index.is_unique]


@dataclass(frozen=True, eq=False)
class StoredView:
    name: str
    query: Query
    columns: tuple[str, ...]
    is_temporary: bool = False


Entry: TypeAlias = StoredTable | StoredView
Catalog: TypeAlias = Mapping[str, Entry]
"""By `key_of` their names."""


def key_of(name: TableName) -> str | None:
    """None if the name is in a schema that does not exist."""
    *qualifiers, last = (part.lower() for part in name.parts)
    return last if tuple(qualifiers) in _QUALIFIERS else None


def new_key(name: TableName) -> str:
    if (key := key_of(name)) is None:
        raise CatalogException(f'Catalog Error: there is no schema "{".".join(name.parts[:-1])}"')
    return key


class Database:
    """What the cursors of a connection share. Writers take turns; readers need no lock."""

    is_stored = False
    home: Home = MEMORY

    def __init__(self) -> None:
        self._catalog: Catalog = {}
        self._writing = new_lock()

    @property
    def catalog(self) -> Catalog:
        return self._catalog

    def admit(self, session: object) -> tuple[threading.RLock, "Turn | None"]:
        """The lock that the session holds while it writes, and the turn if it needs one too."""
        return self._writing, None

    def dismiss(self, session: object) -> None:
        """Memory needs no count of its users."""

    def commit(self, start: Catalog, end: Catalog) -> None:
        """Applies what a transaction changed. From here on, the caller is the one writer."""
        if start is not self._catalog:
            merged = {**self._catalog, **changes_to(self._catalog, start, end)}
            end = {key: entry for key, entry in merged.items() if entry is not None}
        self._catalog = end

    def commit_rows(self, key: str, table: StoredTable) -> None:
        """Replaces a table of the latest catalog by one that `is_like` it."""
        self._catalog = {**self._catalog, key: table}

    def compact(self) -> None:
        """Rows in memory are compacted as they change."""


def changes_to(latest: Catalog, start: Catalog, end: Catalog) -> dict[str, Entry | None]:
    """What a transaction changed or dropped, unless another has changed the same tables."""
    changes: dict[str, Entry | None] = {
        key: it for key, it in end.items() if start.get(key) is not it
    }
    changes |= dict.fromkeys(start.keys() - end.keys())
    for key in changes:
        if latest.get(key) is not start.get(key):
            raise conflict(key)
    return changes


def conflict(key: str) -> TransactionException:
    return TransactionException(
        f'Transaction Error: another transaction changed "{key}" first. This one was rolled back.'
    )
