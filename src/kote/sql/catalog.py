"""A database's tables and views. All are immutable, so a statement that fails changes nothing."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from kote.errors import CatalogException, TransactionException
from kote.locks import new_lock
from kote.sql.stored_rows import StoredRows
from kote.sql.syntax.nodes import Expression, Query, TableName
from kote.sql_types import SqlType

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

    @property
    def keys(self) -> list[Index]:
        return [index for index in self.indexes if index.is_unique]


@dataclass(frozen=True, eq=False)
class StoredView:
    name: str
    query: Query
    columns: tuple[str, ...]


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


@dataclass(eq=False)
class Database:
    """What the cursors of a connection share. Writers take turns; readers need no lock."""

    catalog: Catalog = field(default_factory=dict)
    writing: threading.RLock = field(default_factory=new_lock)

    def commit(self, start: Catalog, end: Catalog) -> None:
        """Applies what a transaction changed, unless another has changed the same tables."""
        with self.writing:
            merged = dict(self.catalog)
            for key in start.keys() | end.keys():
                if start.get(key) is end.get(key):
                    continue
                if merged.get(key) is not start.get(key):
                    raise TransactionException(
                        f'Transaction Error: another transaction changed "{key}" first. '
                        "This one was rolled back."
                    )
                if key in end:
                    merged[key] = end[key]
                else:
                    del merged[key]
            self.catalog = merged
