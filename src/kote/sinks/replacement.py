"""Writing a file so that a failure leaves it as it was.

New contents for a file that has some are finished beside it, and then take its place in one rename.
Where that would cut the file off from its hard links, its owner, or a handle such as that of a
`NamedTemporaryFile`, they are copied over the old bytes instead.
"""

import contextlib
import errno
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from typing import BinaryIO

from kote.settings import options
from kote.sources.snapshot import descriptors_of, held_descriptors

_COPY_BYTES = 1 << 20
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextlib.contextmanager
def replacing(path: str, mode: str = "w", *, rewrites_end: bool = False) -> Iterator[str]:
    """Gives a path, with the same base name, for the block to open in `mode`, write and close.

    `mode` starts with "w", "x" or "a". A pipe or a device is written as it is. With `rewrites_end`,
    appending changes old bytes too, as it does in an archive.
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
    elif ("a" in mode and not rewrites_end) or before.st_size == 0:
        with _cut_back_on_failure(path, before):
            yield path
    else:
        with contextlib.ExitStack() as cleanup:
            folder = _staging_folder(path)
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            staged = os.path.join(folder, os.path.basename(path))
            if "a" in mode:
                shutil.copyfile(path, staged)
            yield staged
            if not _renamed_over(staged, os.path.realpath(path), before):
                _copy_over(staged, path, before, keep_staged=cleanup.pop_all)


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


def _staging_folder(path: str) -> str:
    """Beside the file if it can be: a rename needs that, and the user has room there."""
    try:
        return tempfile.mkdtemp(prefix=".kote-", dir=os.path.dirname(os.path.realpath(path)))
    except OSError:
        return tempfile.mkdtemp(prefix="kote-", dir=options.temp_directory)


def _renamed_over(staged: str, path: str, before: os.stat_result) -> bool:
    if before.st_nlink > 1 or _is_held_open(before):
        return False
    try:
        os.chown(staged, before.st_uid, before.st_gid)
        # This is for the permissions and the extended attributes, but it brings the times too.
        shutil.copystat(path, staged)
        os.utime(staged)
        os.replace(staged, path)
    except OSError:
        # The file is another user's, is a mount point, or is in a folder that cannot be changed.
        os.chmod(staged, stat.S_IRUSR)
        return False
    return True


def _is_held_open(status: os.stat_result) -> bool:
    """Whether the program has a handle through which it would expect the new contents."""
    try:
        return bool(descriptors_of(status) - held_descriptors())
    except OSError:
        return True


def _copy_over(
    staged: str, path: str, before: os.stat_result, keep_staged: Callable[[], object]
) -> None:
    # Opening it first lets a frame that was read from the file save the old bytes.
    with open(staged, "rb") as source, open(os.open(path, os.O_WRONLY), "wb") as target:
        with _cut_back_on_failure(path, before):
            _reserve(target.fileno(), before.st_size, os.path.getsize(staged))
        try:
            _copy(source, target)
        except BaseException:
            # The old contents are gone, so the way to a whole file is forward, even after Ctrl-C.
            try:
                _copy(source, target)
            except BaseException as error:
                keep_staged()
                error.add_note(f"{path} is part old and part new. All of the new is in {staged}")
                raise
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
