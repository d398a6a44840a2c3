"""The database that a name stands for. SQLite is loaded only for a stored one."""

import weakref

from kote.locks import new_lock
from kote.sql.catalog.database import Database

IN_MEMORY = ":memory:"

_named_databases: weakref.WeakValueDictionary[str, Database] = weakref.WeakValueDictionary()
_naming = new_lock()


def database_named(name: str, read_only: bool) -> Database:
    if not name.startswith(IN_MEMORY):
        from kote.sql.catalog.stored_database import StoredDatabase
        from kote.store.database import open_store

        return StoredDatabase(open_store(name, creates=not read_only))
    with _naming:
        return Database() if name == IN_MEMORY else _named_databases.setdefault(name, Database())
