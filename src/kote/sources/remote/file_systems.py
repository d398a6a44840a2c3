"""Any of fsspec's file systems. They have no conditional reads, so each is checked afterwards."""

import contextlib
import errno
import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import unquote

from kote.locks import new_lock
from kote.sources.redaction import redacted, shown
from kote.sources.remote.objects import HEAD_BYTES, TAIL_BYTES, RemoteObject, Request

_Result = TypeVar("_Result")

# The names under which file systems give what changes with a file's contents.
_VERSION_KEYS = (
    "size",
    "ETag",
    "etag",
    "generation",
    "sha",
    "mtime",
    "modify",
    "created",
    "updated",
    "last_modified",
    "LastModified",
    "modificationTime",
)
_SECRET_NAME = re.compile(r"key|secret|token|pass|credential|auth|sig|connection", re.IGNORECASE)
_SECRET_IN_URL = re.compile(r"://[^/:@]*:([^@]*)@|[?&][\w-]+=([^&]{8,})")

_turn = new_lock()
"""Only the asynchronous file systems are known to be safe for several threads."""


def file_system_store(
    url: str, given: Mapping[str, Any], file_system: Any = None
) -> "tuple[FileSystemStore, str]":
    """The store, and the path in it."""
    in_url = [text for pair in _SECRET_IN_URL.findall(url) for text in pair]
    settings = given if file_system is None else file_system.storage_options
    secrets = [*in_url, *map(unquote, in_url), *_secrets_in(settings)]
    if file_system is None:
        import fsspec

        file_system, path = _reporting(shown(url), secrets, lambda: fsspec.url_to_fs(url, **given))
    else:
        path = file_system._strip_protocol(url)
    return FileSystemStore(file_system, secrets), path


def _secrets_in(settings: Mapping[str, Any], are_secret: bool = False) -> Iterator[str]:
    for name, value in settings.items():
        is_secret = are_secret or _SECRET_NAME.search(str(name)) is not None
        if isinstance(value, Mapping):
            yield from _secrets_in(value, is_secret)
        elif is_secret and isinstance(value, str):
            yield value


def _reporting(name: str, secrets: Sequence[str], action: Callable[[], _Result]) -> _Result:
    error: Exception
    try:
        return action()
    except FileNotFoundError:
        error = FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
    except MemoryError:
        raise
    # Each file system has exceptions of its own.
    except Exception as failure:
        kinds = (ImportError, PermissionError, ValueError, TypeError)
        kind = next((kind for kind in kinds if isinstance(failure, kind)), OSError)
        error = kind(f"{name}: {redacted(str(failure), secrets) or type(failure).__name__}")
    raise error


class FileSystemStore:
    def __init__(self, file_system: Any, secrets: Sequence[str]) -> None:
        self._file_system, self._secrets = file_system, secrets

    def name_of(self, key: str) -> str:
        return shown(self._file_system.unstrip_protocol(key))

    def object_at(self, key: str) -> RemoteObject:
        return _File(self, key)

    def keys(self, prefix: str, *, is_deep: bool) -> list[str]:
        folder, depth = posixpath.dirname(prefix), None if is_deep else 1
        try:
            found = self.asking(prefix, lambda system: system.find(folder, maxdepth=depth))
        except FileNotFoundError:
            return []
        return [key for key in found if key.startswith(prefix) and not key.endswith("/")]

    def put(self, files: Sequence[tuple[str, str]]) -> None:
        for path, key in files:
            self._put(path, key)

    def _put(self, path: str, key: str) -> None:
        self.asking(key, lambda system: system.put_file(path, key))

    def asking(self, key: str, question: Callable[[Any], _Result]) -> _Result:
        """Never answered from the file system's cache of listings."""

        def ask() -> _Result:
            self._file_system.invalidate_cache(key)
            self._file_system.invalidate_cache(posixpath.dirname(key))
            return question(self._file_system)

        with contextlib.nullcontext() if self._file_system.async_impl else _turn:
            return _reporting(self.name_of(key), self._secrets, ask)


class _File(RemoteObject):
    def __init__(self, store: FileSystemStore, key: str) -> None:
        super().__init__(store.name_of(key))
        self._store, self._key = store, key
        self._version: list[Any] = []

    def _version_now(self) -> list[Any]:
        info = self._store.asking(self._key, lambda system: system.info(self._key))
        if info["type"] == "directory":
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.EISDIR), self.name)
        return [info.get(name) for name in _VERSION_KEYS]

    def _pin(self, from_end: bool) -> None:
        self._version = self._version_now()
        if self._version[0] is None:
            self._sample = self._store.asking(self._key, lambda system: system.cat_file(self._key))
            self.size = len(self._sample)
            return
        self.size = self._version[0]
        span = range(self.size)[-TAIL_BYTES:] if from_end else range(self.size)[:HEAD_BYTES]
        self._sample = self._read(span) if span else b""

    def _fill(self, request: Request) -> None:
        start, stop = request.start, request.stop
        with contextlib.suppress(FileNotFoundError):
            data = self._store.asking(
                self._key, lambda it: it.cat_file(self._key, start=start, end=stop)
            )
            if self._version_now() == self._version and len(data) == stop - start:
                request.append(bytes(data))
                return
        raise self.changed()
