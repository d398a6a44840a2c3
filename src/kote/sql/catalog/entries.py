"""A database's tables and views. All are immutable, so a statement that fails changes nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from kote.errors import CatalogException
from kote.sql.syntax.nodes import Expression, Query, TableName
from kote.sql_types import SqlType
from kote.store.rows import StoredRows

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
