"""A file's bytes as they were when it was named, whatever happens to it afterwards.

A small file is copied into memory. A large one is cloned where the file system can do that.
Otherwise it is held open, which is proof against deletion and replacement, and copied to a spool
just before this process writes to it. Once too many files are open, new ones go to the spool.
"""

import contextlib
import errno
import os
import resource
import stat
import weakref

from kote import _engine
from kote.locks import new_lock_that_forks_wait_for
from kote.settings import options
from kote.sources.spool import Spool, clone, open_spool
from kote.sources.write_watch import WriteWatch

SMALL_FILE_BYTES = 8 << 20
MAX_DESCRIPTORS = 1024
# Copies of files must leave the queries room to work, and the program room to open files.
_MEMORY_SHARE = 0.25
_DESCRIPTOR_SHARE = 0.25


class Snapshot:
    """Keep this alive for as long as `file` is in use: only then is it protected."""

    __slots__ = ("__weakref__", "_number", "_spool", "_status", "_unprotected", "file", "name")

    def __init__(self, path: str, *, is_protected: bool = True) -> None:
        """A reader that may be done with the file at once can leave `protect` for later."""
        self.name = path
        self._spool: Spool | None = None
        # Without O_NONBLOCK, opening a pipe waits for a writer.
        descriptor = _engine.Descriptor(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
        self._number = descriptor.fileno()
        self._status = os.fstat(self._number)
        if not stat.S_ISREG(self._status.st_mode):
            raise OSError(errno.EINVAL, "Not a regular file", path)
        self.file = _engine.File(path, descriptor)
        self._unprotected: _engine.Descriptor | None = descriptor
        if is_protected:
            self.protect()

    def protect(self) -> None:
        descriptor, self._unprotected = self._unprotected, None
        if descriptor is None:
            return
        if is_cheap_to_copy(self.file) and self.file.move_to_memory():
            return
        with _lock:
            if len(_held) + len(_cloned) >= _descriptor_bound():
                _save([self])
            elif (copy := clone(descriptor, self.name, self._status.st_dev)) is not None:
                self.file.move_to(copy, 0)
                _cloned.add(self)
            else:
                _watch.start()
                _held.add(self)


_held: weakref.WeakSet[Snapshot] = weakref.WeakSet()
_cloned: weakref.WeakSet[Snapshot] = weakref.WeakSet()
# Reentrant, because saving a file opens one, which the watch hears.
_lock = new_lock_that_forks_wait_for()


def descriptors_of(status: os.stat_result) -> set[int]:
    """Those by which this process has the file open."""
    found = set()
    for number in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            if os.path.samestat(os.fstat(number), status):
                found.add(number)
    return found


def held_descriptors() -> set[int]:
    """Those by which snapshots keep their files' old contents."""
    with _lock:
        return {snapshot._number for snapshot in _held}


def is_cheap_to_copy(file: _engine.File) -> bool:
    room = options.memory_limit * _MEMORY_SHARE - _engine.memory_in_use()
    return file.size <= min(SMALL_FILE_BYTES, room)


def _descriptor_bound() -> int:
    allowed, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed == resource.RLIM_INFINITY:
        return MAX_DESCRIPTORS
    return min(MAX_DESCRIPTORS, int(allowed * _DESCRIPTOR_SHARE))


def _save_before_write(status: os.stat_result | None, name: str | None) -> None:
    """Stop depending on the file with this status, and on any file with this base name."""
    with _lock:
        versions: dict[tuple[int, ...], list[Snapshot]] = {}
        for snapshot in _held:
            held = snapshot._status
            if (status and os.path.samestat(status, held)) or (
                name and name == os.path.basename(snapshot.name)
            ):
                version = held.st_dev, held.st_ino, held.st_size, held.st_mtime_ns
                versions.setdefault(version, []).append(snapshot)
        for snapshots in versions.values():
            # If another program changed the file first, the next scan says so.
            with contextlib.suppress(_engine.SourceError):
                _save(snapshots)
            _held.difference_update(snapshots)


def _save(snapshots: list[Snapshot]) -> None:
    """Move snapshots of one version of a file to one copy in the spool, or else to memory."""
    first = snapshots[0]
    first.file.verify()
    try:
        spool = open_spool()
        offset = spool.append(first.file)
    except _engine.SourceError:
        raise
    except OSError as error:
        if all(snapshot.file.move_to_memory() for snapshot in snapshots):
            return
        raise OSError(
            error.errno,
            f"Data read from {first.name} is still in use, and there is no room to keep it in "
            f"memory or in {options.temp_directory} ({error.strerror})",
        ) from error
    for snapshot in snapshots:
        snapshot.file.move_to(spool.descriptor, offset)
        snapshot._spool = spool


_watch = WriteWatch(is_needed=_held.__len__, on_write=_save_before_write)
