"""The SQLite file of a database. One thread at a time may use it."""

import contextlib
import os
import sqlite3
import urllib.parse
import zlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from kote.errors import IOException
from kote.store.folder import APPLICATION_ID, CATALOG, FORMAT_VERSION, not_a_database

# Writers have taken turns already, so SQLite itself only ever waits for a checkpoint or a recovery.
_BUSY_SECONDS = 60
_T = TypeVar("_T")


class CatalogFile:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._path = os.path.join(folder, CATALOG)
        self._inode = os.stat(self._path).st_ino
        self._connection: sqlite3.Connection | None = None
        self._identity: str | None = None
        self._data_version: int | None = None
        self._is_frozen = False

    def close(self) -> None:
        """The next use opens it again."""
        connection, self._connection, self._data_version = self._connection, None, None
        if connection is not None:
            connection.close()

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        return (self._connection or self._open()).execute(sql, parameters).fetchall()

    def has_changed(self) -> bool:
        """Whether another process may have written since the last call."""
        if self._is_frozen:
            self.close()
        ((version,),) = self.execute("PRAGMA data_version")
        known, self._data_version = self._data_version, version
        return bool(version != known)

    def insert(self, table: str, *fields: int | str | bytes) -> None:
        marks = "?, " * len(fields)
        self.execute(f"INSERT INTO {table} VALUES ({marks}?)", (*fields, _crc_of(fields)))

    def insert_edit(self, id: int, part: int, rows: bytes, data: bytes) -> None:
        """As `insert`, but quicker."""
        crc = zlib.crc32(b"%d\0%d\0%b\0%b" % (id, part, rows, data))
        self.execute("INSERT INTO edits VALUES (?, ?, ?, ?, ?)", (id, part, rows, data, crc))

    def checked_rows(self, sql: str, *parameters: object) -> list[Any]:
        """Whole rows, without their last column. SQLite itself would not notice a changed value."""
        rows = self.execute(sql, parameters)
        if any(_crc_of(row[:-1]) != row[-1] for row in rows):
            raise self.damaged("a row fails its checksum")
        return [row[:-1] for row in rows]

    def atomically(self, work: Callable[[], _T]) -> _T:
        with self._connection or self._open():
            self.execute("BEGIN")
            result = work()
            self.execute("COMMIT")
            return result

    def erase_free_space(self) -> None:
        """Afterwards the file holds only its rows, and its log is empty."""
        self.execute("VACUUM")
        if self.execute("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise IOException(f"IO Error: another program keeps {self._path} from being cleared")

    def settle_log(self) -> None:
        """Afterwards a recovery would find just what can be read now.

        A commit that was killed or failed at its last step stays in the log, where nobody sees it
        until a recovery does. The next commit overwrites it, so this makes an empty one.
        """
        try:
            self.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        except sqlite3.OperationalError as error:
            # If the log has to grow, it holds no such commit.
            if error.sqlite_errorname not in ("SQLITE_FULL", "SQLITE_IOERR_WRITE"):
                raise

    def check_in_place(self) -> None:
        """SQLite would go on writing to a file that has lost its name."""
        with contextlib.suppress(FileNotFoundError):
            if os.stat(self._path).st_ino == self._inode:
                return
        raise self._gone()

    def check_pages(self) -> None:
        """Checksums cannot tell of a row that a damaged page has lost."""
        ((verdict,),) = self.execute("PRAGMA quick_check(1)")
        if verdict != "ok":
            raise self.damaged(verdict.rpartition("\n")[2])

    def check_format(self) -> None:
        if self.execute("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise not_a_database(self.folder, f"its {CATALOG} is another program's")
        ((version,),) = self.execute("PRAGMA user_version")
        if version != FORMAT_VERSION:
            raise IOException(
                f'IO Error: "{self.folder}" has format version {version}, and this kote reads '
                f"version {FORMAT_VERSION}." + " Upgrade kote." * (version > FORMAT_VERSION)
            )

    def damaged(self, how: str) -> IOException:
        return IOException(f"IO Error: the catalog {self._path} is damaged: {how}")

    def failure(self, error: sqlite3.Error) -> IOException:
        match getattr(error, "sqlite_errorname", ""):
            case "SQLITE_NOTADB":
                return not_a_database(self.folder, f"its {CATALOG} is damaged, or not SQLite's")
            case "SQLITE_CORRUPT" | "SQLITE_ERROR" | "":
                return self.damaged(str(error))
        return IOException(f"IO Error: cannot use {self._path}: {error}")

    def _gone(self) -> IOException:
        return IOException(f'IO Error: the database "{self.folder}" was removed or replaced')

    def _open(self) -> sqlite3.Connection:
        # Where SQLite cannot make its log's index, it reads only a file that it takes to be frozen.
        is_idle = not os.path.exists(f"{self._path}-wal")
        self._is_frozen = is_idle and not os.access(self.folder, os.W_OK)
        mode = "immutable=1" if self._is_frozen else "mode=rw"
        self._connection = connection = sqlite3.connect(
            f"file:{urllib.parse.quote(os.fsencode(self._path))}?{mode}",
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            self.check_format()
            connection.executescript(
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = OFF;"
                "PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF;"
            )
            identity = repr(self.execute("SELECT identity FROM state"))
            if identity != (self._identity or identity):
                raise self._gone()
            self._identity = identity
        except BaseException:
            self.close()
            raise
        return connection


def _crc_of(fields: Sequence[object]) -> int:
    return zlib.crc32(b"\0".join([it if type(it) is bytes else str(it).encode() for it in fields]))
