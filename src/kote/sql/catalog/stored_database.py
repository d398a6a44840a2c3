"""A catalog that is kept in a folder."""

import collections
import threading
from collections.abc import Mapping
from typing import NamedTuple, cast

from kote.locks import new_lock
from kote.sql.catalog.database import Database, changes_to, conflict
from kote.sql.catalog.entries import Catalog, Entry, StoredTable
from kote.sql.catalog.stored_definitions import definition_of, entry_of
from kote.store.database import Store, Turn, open_store
from kote.store.snapshots import Record

_recent: collections.deque["StoredDatabase"] = collections.deque(maxlen=4)


def recently_opened(path: str) -> "StoredDatabase":
    """For calls without a connection. The last few stay open, so that nothing is checked twice."""
    store = open_store(path, creates=False)
    for database in tuple(_recent):
        if database.store is store:
            return database
    _recent.append(database := StoredDatabase(store))
    return database


class _Seen(NamedTuple):
    records: Mapping[str, Record] | None
    catalog: Catalog


class StoredDatabase(Database):
    """Its temporary entries are its own, and hide any of their names that are stored later."""

    is_stored = True

    def __init__(self, store: Store) -> None:
        self.store, self.home = store, store.home
        self._temporary: dict[str, Entry] = {}
        self._seen = _Seen(None, {})

    @property
    def catalog(self) -> Catalog:
        seen = self._seen
        if self.store.records() is seen.records:
            return seen.catalog
        with self.store.mutex:
            return self._see(self.store.records())

    def admit(self, session: object) -> tuple[threading.RLock, Turn]:
        return new_lock(), self.store.admit(session)

    def dismiss(self, session: object) -> None:
        self.store.dismiss(session)

    def commit(self, start: Catalog, end: Catalog) -> None:
        changes = changes_to(self.catalog, start, end)
        records, temporary = self.store.records(), dict(self._temporary)
        stored: dict[str, Record | None] = {}
        for key, entry in changes.items():
            was_temporary = temporary.pop(key, None) is not None
            if entry is not None and entry.is_temporary:
                temporary[key] = entry
                if key in records and not was_temporary:
                    stored[key] = None
            elif not was_temporary:
                stored[key] = None if entry is None else _record_of(entry, records.get(key))
            elif entry is not None:
                if key in records:
                    raise conflict(key)
                stored[key] = _record_of(entry, None)
        records = self.store.commit(stored)
        with self.store.mutex:
            self._temporary = temporary
            self._see(records)

    def commit_rows(self, key: str, table: StoredTable) -> None:
        catalog = self.catalog
        if table.is_temporary:
            self.commit(catalog, {**catalog, key: table})
        else:
            self._seen = _Seen(
                self.store.commit_rows(key, table.rows, table), {**catalog, key: table}
            )

    def compact(self) -> None:
        self.store.compact()

    def _see(self, records: Mapping[str, Record]) -> Catalog:
        catalog = {key: it.meaning or _interpreted(it) for key, it in records.items()}
        self._seen = _Seen(records, cast(Catalog, catalog | self._temporary))
        return self._seen.catalog


def _interpreted(record: Record) -> object:
    record.meaning = entry_of(record.definition, record.rows)
    return record.meaning


def _record_of(entry: Entry, earlier: Record | None) -> Record:
    if not isinstance(entry, StoredTable):
        return Record(definition_of(entry), None, entry)
    if earlier and isinstance(earlier.meaning, StoredTable) and entry.is_like(earlier.meaning):
        return Record(earlier.definition, entry.rows, entry)
    return Record(definition_of(entry), entry.rows, entry)
