"""A catalog that connections share, in memory."""

import threading
from typing import TYPE_CHECKING

from kote.errors import TransactionException
from kote.locks import new_lock
from kote.sql.catalog.entries import Catalog, Entry, StoredTable
from kote.store.memory import MEMORY, Home

if TYPE_CHECKING:
    from kote.store.database import Turn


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
