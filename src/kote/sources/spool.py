"""Private copies of files on disk. They have no name, so they vanish however the process ends."""

import errno
import fcntl
import os
import sys
import tempfile
import weakref

from kote import _engine
from kote.settings import options

_COPY_BYTES = 1 << 20
# A spool's space is returned only when its last reader goes, so one is not extended for ever.
_FULL_BYTES = 4 << 30

_FICLONE = 0x40049409
_CLONING_UNSUPPORTED = {errno.EOPNOTSUPP, errno.ENOTTY, errno.EINVAL, errno.EXDEV, errno.ENOSYS}
_devices_without_clones: set[int] = set()


class Spool:
    """Many copies, one after another, behind one descriptor. Callers take turns to append."""

    def __init__(self) -> None:
        self.descriptor = unnamed_file(options.temp_directory)
        self._process = os.getpid()
        self._size = 0

    @property
    def is_open(self) -> bool:
        """Whether copies may be added. A forked child would write over its parent's."""
        return self._size < _FULL_BYTES and self._process == os.getpid()

    def append(self, file: _engine.File) -> int:
        """Copy `file` to the end, and return where the copy starts."""
        start, copied = self._size, 0
        try:
            while copied < file.size:
                chunk = file.read(copied, min(_COPY_BYTES, file.size - copied))
                copied += os.pwrite(self.descriptor.fileno(), chunk, start + copied)
        except BaseException:
            os.ftruncate(self.descriptor.fileno(), start)
            raise
        self._size += copied
        return start


_newest: weakref.ref[Spool] | None = None


def open_spool() -> Spool:
    """The spool to append to. It lasts for as long as a caller refers to it."""
    global _newest
    spool = _newest() if _newest else None
    if spool is None or not spool.is_open:
        spool = Spool()
        _newest = weakref.ref(spool)
    return spool


def clone(source: _engine.Descriptor, path: str, device: int) -> _engine.Descriptor | None:
    """A reflink: a copy that shares the file's blocks. None where one cannot be made."""
    if sys.platform != "linux" or device in _devices_without_clones:
        return None
    try:
        folder = options.temp_directory
        if os.stat(folder).st_dev != device:
            folder = os.path.dirname(os.path.realpath(path))
        # With O_TMPFILE nothing ever shows in the user's folder.
        copy = _engine.Descriptor(os.open(folder, os.O_TMPFILE | os.O_RDWR | os.O_EXCL, 0o600))
        fcntl.ioctl(copy.fileno(), _FICLONE, source.fileno())
    except OSError as error:
        if error.errno in _CLONING_UNSUPPORTED:
            _devices_without_clones.add(device)
        return None
    return copy


def unnamed_file(folder: str) -> _engine.Descriptor:
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        return _engine.Descriptor(os.dup(file.fileno()))
