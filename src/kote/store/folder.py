"""The folder that is a database."""

import contextlib
import fcntl
import os
import secrets
import sqlite3

from kote.errors import IOException

APPLICATION_ID = int.from_bytes(b"kote")
FORMAT_VERSION = 1
CATALOG, SEGMENTS = "catalog.sqlite", "segments"

_DRAFT = "catalog.kote-draft"
_SCHEMA = """
CREATE TABLE state (identity TEXT NOT NULL, version INTEGER NOT NULL);
CREATE TABLE entries (
    key TEXT PRIMARY KEY, definition TEXT NOT NULL, storage TEXT NOT NULL, crc INTEGER NOT NULL
);
CREATE TABLE parts (
    id INTEGER PRIMARY KEY, segment TEXT NOT NULL, layout TEXT NOT NULL,
    checksums BLOB NOT NULL, crc INTEGER NOT NULL
);
CREATE TABLE edits (
    id INTEGER PRIMARY KEY, part INTEGER NOT NULL, rows BLOB NOT NULL,
    data BLOB NOT NULL, crc INTEGER NOT NULL
);
"""


def not_a_database(path: str, reason: str) -> IOException:
    return IOException(f'IO Error: "{path}" is not a kote database: {reason}')


def sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        # On macOS, fsync leaves the bytes in the drive's cache.
        if hasattr(fcntl, "F_FULLFSYNC"):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        else:
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def prepare(path: str, *, creates: bool) -> None:
    """Sees to it that the folder has a catalog file. Only a new or an empty one is given one."""
    if os.path.isfile(os.path.join(path, CATALOG)):
        return
    if not os.path.exists(path):
        if not creates:
            raise IOException(f'IO Error: there is no database at "{path}"')
        with contextlib.suppress(FileExistsError):
            os.mkdir(path)
    if not os.path.isdir(path):
        raise not_a_database(path, "it is a file, and a database is a folder")
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        if os.path.isfile(os.path.join(path, CATALOG)):
            return
        if not (creates and _is_vacant(path)):
            raise not_a_database(
                path, f"the folder has no {CATALOG}" + ", and is not empty" * creates
            )
        _create(path)
    finally:
        # A child that was forked meanwhile shares the lock, which closing alone would leave to it.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def _is_vacant(path: str) -> bool:
    """Whether it holds at most what a creation that was cut short leaves."""
    return all(
        name.startswith(_DRAFT) or (name == SEGMENTS and not os.listdir(os.path.join(path, name)))
        for name in os.listdir(path)
    )


def _create(path: str) -> None:
    for name in os.listdir(path):
        if name.startswith(_DRAFT):
            os.unlink(os.path.join(path, name))
    os.makedirs(os.path.join(path, SEGMENTS), exist_ok=True)
    draft = os.path.join(path, _DRAFT)
    with contextlib.closing(sqlite3.connect(draft, isolation_level=None)) as connection:
        connection.executescript(
            "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; BEGIN;"
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
            f"{_SCHEMA} INSERT INTO state VALUES ('{secrets.token_hex(16)}', 0);"
            "COMMIT; PRAGMA journal_mode = WAL;"
        )
    sync(draft)
    sync(path)
    os.rename(draft, os.path.join(path, CATALOG))
    sync(path)
    with contextlib.suppress(PermissionError):
        sync(os.path.dirname(path))
