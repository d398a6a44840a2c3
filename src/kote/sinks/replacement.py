"""Writing a file so that a failure leaves it as it was.

New contents for a file that has some are finished elsewhere, and then copied over the old. Renaming
would save that copy, but would cut the file off from its hard links, its owner and permissions, and
whoever holds it open, such as a `NamedTemporaryFile`.
"""

import contextlib
import errno
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from typing import BinaryIO

from kote.settings import options

_COPY_BYTES = 1 << 20
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextlib.contextmanager
def replacing(path: str, mode: str = "w") -> Iterator[str]:
    """Gives a path, with the same base name, for the block to open in `mode`, write and close.

    `mode` starts with "w", "x" or "a". A pipe or a device is written as it is.
    """
    try:
        before = os.stat(path)
    except FileNotFoundError:
        with _removed_on_failure(os.path.realpath(path), mode):
            yield path
        return
    except (OSError, ValueError):
        before = None
    # The block's own `open` gives the best error for a path that cannot be written.
    if before is None or not stat.S_ISREG(before.st_mode) or "x" in mode or not _may_write(path):
        yield path
    elif "a" in mode or before.st_size == 0:
        with _cut_back_on_failure(path, before):
            yield path
    else:
        with _staging_folder(path) as folder:
            staged = os.path.join(folder, os.path.basename(path))
            yield staged
            _copy_over(staged, path, before)


def _may_write(path: str) -> bool:
    return os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)


@contextlib.contextmanager
def _removed_on_failure(path: str, mode: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        was_made_by_another = "x" in mode and isinstance(error, FileExistsError)
        if not was_made_by_another:
            with contextlib.suppress(OSError):
                os.unlink(path)
        raise


@contextlib.contextmanager
def _cut_back_on_failure(path: str, before: os.stat_result) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with contextlib.suppress(OSError):
            os.truncate(path, before.st_size)
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        raise


def _staging_folder(path: str) -> tempfile.TemporaryDirectory[str]:
    """Beside the file if it can be, since that is where the user has room for such data."""
    try:
        beside = os.path.dirname(os.path.realpath(path))
        return tempfile.TemporaryDirectory(prefix=".kote-", dir=beside)
    except OSError:
        return tempfile.TemporaryDirectory(prefix="kote-", dir=options.temp_directory)


def _copy_over(staged: str, path: str, before: os.stat_result) -> None:
    # Opening it first lets a frame that was read from the file save the old bytes.
    with open(staged, "rb") as source, open(os.open(path, os.O_WRONLY), "wb") as target:
        with _cut_back_on_failure(path, before):
            _reserve(target.fileno(), before.st_size, os.path.getsize(staged))
        try:
            _copy(source, target)
        except BaseException:
            # The old contents are gone, so the way to a whole file is forward, even after Ctrl-C.
            _copy(source, target)
            raise


def _reserve(descriptor: int, old_size: int, new_size: int) -> None:
    """Find out that the disk is full before any old byte is lost."""
    if new_size > old_size and hasattr(os, "posix_fallocate"):
        try:
            os.posix_fallocate(descriptor, old_size, new_size - old_size)
        except OSError as error:
            if error.errno in _NO_ROOM:
                raise


def _copy(source: BinaryIO, target: BinaryIO) -> None:
    source.seek(0)
    target.seek(0)
    shutil.copyfileobj(source, target, _COPY_BYTES)
    target.truncate()
