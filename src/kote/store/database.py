"""A database in a folder, as one process sees it."""

import contextlib
import os
import sqlite3
import threading
import weakref
from collections.abc import Mapping
from types import TracebackType
from typing import NamedTuple

from kote.errors import Error, IOException, TransactionException
from kote.store import folder
from kote.store.catalog_file import CatalogFile
from kote.store.loading import load
from kote.store.rows import StoredRows
from kote.store.saving import Difference, appended_rows
from kote.store.segments import SegmentFolder
from kote.store.snapshots import Record, Snapshot
from kote.store.turns import Ticket, Turns

_opening = threading.RLock()
_stores: weakref.WeakValueDictionary[object, "Store"] = weakref.WeakValueDictionary()


def open_store(path: str, *, creates: bool) -> "Store":
    """Connections share one, and so share its mappings, its checked blocks and its indexes."""
    try:
        path = os.path.realpath(os.path.expanduser(path))
        with _opening:
            folder.prepare(path, creates=creates)
            inodes = (os.stat(it).st_ino for it in (path, os.path.join(path, folder.CATALOG)))
            key = path, *inodes
            store = _stores.get(key)
            if store is None or not store.is_usable():
                store = _stores[key] = Store(path)
            return store
    except (OSError, ValueError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise IOException(f'IO Error: cannot open the database "{path}": {reason}') from error


class Store:
    """Transactions are values in memory, so SQLite's own last only while one is being saved."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.home = SegmentFolder(os.path.join(path, folder.SEGMENTS))
        self.mutex = threading.RLock()
        self._file = CatalogFile(path)
        self._sql_errors = _SqlErrors(self._file)
        self._turns = Turns(path)
        self._users: weakref.WeakSet[object] = weakref.WeakSet()
        self._snapshot = Snapshot({})
        self._is_behind = True
        """Whether a load or a save was cut short."""
        self._is_current = False
        """Whether this process has the turn, and has seen all that came before."""
        weakref.finalize(self, _close, self._file, self.mutex)
        with self.mutex, self._sql_errors:
            self._file.check_format()

    def is_usable(self) -> bool:
        try:
            with self.mutex, self._sql_errors:
                self._file.check_format()
        except Error:
            return False
        return True

    def admit(self, user: object) -> "Turn":
        self._users.add(user)
        return Turn(self)

    def dismiss(self, user: object) -> None:
        """After the last, the file and the mappings are let go, whoever still refers to this."""
        with self.mutex, self._sql_errors:
            self._users.discard(user)
            if not self._users and self._turns.claimant is None:
                self._snapshot, self._is_behind = Snapshot({}), True
                self.home.may_hold_strays = True
                self._file.close()

    def records(self) -> Mapping[str, Record]:
        """As last committed. It is the same object for as long as nothing changes."""
        if self._is_current and (snapshot := self._snapshot).version >= 0:
            return snapshot.records
        with self.mutex, self._sql_errors:
            has_turn = self._turns.holder is not None
            was_behind, self._is_behind = self._is_behind, True
            if self._file.has_changed() or was_behind:
                self._snapshot = load(self._file, self.home, self._snapshot)
            self._is_behind, self._is_current = False, has_turn
            return self._snapshot.records

    def take_turn(self, ticket: Ticket) -> None:
        claimant = self._turns.claimant
        if claimant is not None and claimant.thread == ticket.thread:
            if not claimant.is_tentative:
                raise TransactionException(
                    "Transaction Error: this thread is writing through another connection, and "
                    "would wait for itself. Commit or roll back that one first."
                )
            self.end_turn(claimant)
        try:
            self._file.check_in_place()
            self._turns.take(ticket)
        except OSError as error:
            raise IOException(f'IO Error: cannot write to "{self.path}": {error}') from error

    def commit(self, changes: Mapping[str, Record | None]) -> Mapping[str, Record]:
        """For the holder of the turn. Gives the records afterwards."""
        self.records()
        difference = Difference(self._snapshot, changes)
        self.home.make_durable(difference.new_segments)
        with self.mutex, self._sql_errors:
            self._is_current, self._is_behind = False, True
            self.home.may_hold_strays |= bool(difference.removed)
            self._snapshot = difference.write(self._file)
            self._is_current, self._is_behind = True, False
            return self._snapshot.records

    def commit_rows(self, key: str, rows: StoredRows, meaning: object) -> Mapping[str, Record]:
        """The same for other rows in one table. It is quickest if a few were added."""
        old = self.records()[key]
        record = Record(old.definition, rows, meaning)
        added = appended_rows(old.rows, rows)
        if added is None:
            return self.commit({key: record})
        records, version, last_id = self._snapshot
        with self.mutex, self._sql_errors:
            self._is_current, self._is_behind = False, True
            self._file.insert_edit(last_id + 1, rows.parts[-1].identity.id, b"", added)
            self._snapshot = Snapshot(records := {**records, key: record}, version, last_id + 1)
            self._is_current, self._is_behind = True, False
        return records

    def compact(self) -> None:
        """For the holder of the turn. Leaves no file with bytes that the records do not need."""
        for key in list(self.records()):
            record = self.records()[key]
            if record.rows is not None and (rows := record.rows.compacted()) is not record.rows:
                self.commit({key: Record(record.definition, rows)})
                with self.mutex, self._sql_errors:
                    self._sweep()
        with self.mutex, self._sql_errors:
            self._sweep()
            folder.sync(self.home.path)
            self._file.erase_free_space()

    def end_turn(self, ticket: Ticket) -> None:
        if self._turns.claimant is not ticket:
            return
        try:
            if self.home.may_hold_strays and self._turns.holder is ticket:
                # The commit stands whatever happens here, and a later turn tries again.
                with contextlib.suppress(Error), self.mutex, self._sql_errors:
                    self._sweep()
        finally:
            with self.mutex:
                self._is_current = False
                self._turns.give_up()

    def _sweep(self) -> None:
        if self._is_behind:
            self.records()  # A catalog that cannot be read is no ground for removing files.
        listed = {name for (name,) in self._file.execute("SELECT segment FROM parts")}
        if strays := self.home.names() - listed:
            self._file.settle_log()
        self.home.sweep(strays)


class Turn:
    """One user's right to write, which it takes and ends. It also ends when this is freed."""

    __slots__ = ("_store", "ticket")

    def __init__(self, store: Store) -> None:
        self._store, self.ticket = store, Ticket(0)

    @property
    def is_held(self) -> bool:
        """False too in a forked child."""
        return self._store._turns.holder is self.ticket

    def take(self) -> None:
        self.end()
        self.ticket = Ticket(threading.get_ident())
        try:
            self._store.take_turn(self.ticket)
        except BaseException:
            self.end()
            raise

    def end(self) -> None:
        self._store.end_turn(self.ticket)

    __del__ = end


class _SqlErrors(NamedTuple):
    file: CatalogFile

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if isinstance(error, sqlite3.Error):
            raise self.file.failure(error) from error
        if isinstance(error, OSError):
            raise IOException(f"IO Error: {error}") from error


def _close(file: CatalogFile, mutex: threading.RLock) -> None:
    with mutex:
        file.close()


class _Fork:
    """SQLite's locks do not pass to a child, but its belief that it holds them would. So no
    connection is open across a fork, and both processes open theirs again.
    """

    def __init__(self) -> None:
        self._stores: list[Store] = []

    def before(self) -> None:
        _opening.acquire()
        for store in list(_stores.values()):
            store.mutex.acquire()
            self._stores.append(store)
            store._file.close()

    def after_in_child(self) -> None:
        for store in self._stores:
            store._turns.forget()
            store._is_current = False
        self.after()

    def after(self) -> None:
        while self._stores:
            self._stores.pop().mutex.release()
        _opening.release()


_fork = _Fork()
os.register_at_fork(
    before=_fork.before, after_in_parent=_fork.after, after_in_child=_fork.after_in_child
)
