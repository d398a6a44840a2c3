"""Hear that this process is about to change a file, while its bytes can still be saved.

Python's own file functions raise audit events. pyarrow opens files in C++, which raises none, so
the two entry points that write Parquet over a path are wrapped. Other native code and other
programs go unheard: a scan then finds the file changed, and raises.
"""

import functools
import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

import pyarrow as pa

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC
_EVENTS = frozenset({"open", "os.truncate", "os.utime"})
_WRITER_MODULE = "pyarrow.parquet.core"


class WriteWatch:
    """Tells a listener of coming writes. An error that the listener raises stops the write.

    `is_needed` says cheaply whether anyone cares at the moment. `on_write` gets the file's status,
    if it exists, and its base name when that is all that is known for sure.
    """

    def __init__(
        self,
        is_needed: Callable[[], object],
        on_write: Callable[[os.stat_result | None, str | None], None],
    ) -> None:
        self._is_needed = is_needed
        self._on_write = on_write
        self._is_listening = False
        self._wraps_parquet_writer = False

    def start(self) -> None:
        """Begin to listen, if not yet. An audit hook cannot be removed, so call this late."""
        if not self._is_listening:
            self._is_listening = True
            sys.addaudithook(self._audit)
            pa.OSFile = _announcing_file_class(pa.OSFile, self._announce)
            # Importing it takes 13 MB, which a program that never writes should not pay.
            if _WRITER_MODULE in sys.modules:
                self._wrap_parquet_writer()

    def _wrap_parquet_writer(self) -> None:
        if not self._wraps_parquet_writer:
            self._wraps_parquet_writer = True
            writer = importlib.import_module(_WRITER_MODULE).ParquetWriter
            writer.__init__ = _announcing_initializer(writer.__init__, self._announce)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        # The event comes before the import, which then finds the module loaded and wrapped.
        if event == "import" and arguments[0] == _WRITER_MODULE:
            self._wrap_parquet_writer()
        if event not in _EVENTS or not self._is_needed():
            return
        if event == "open":
            path, mode, flags = arguments
            if isinstance(flags, int) and flags & _WRITING:
                # Only os.open gives no mode. Its event leaves out `dir_fd`.
                self._announce(path, folder_is_known=mode is not None)
        elif event == "os.utime":
            # The bytes stay, but a scan would take the new time for a rewrite.
            self._announce(arguments[0], folder_is_known=arguments[3] == -1)
        else:
            self._announce(arguments[0])

    def _announce(self, target: object, *, folder_is_known: bool = True) -> None:
        if not isinstance(target, int | str | bytes | os.PathLike) or not self._is_needed():
            return
        try:
            status = os.stat(target)
        except (OSError, ValueError, OverflowError):
            status = None
        name = None
        if not (folder_is_known or isinstance(target, int) or os.path.isabs(target)):
            name = os.path.basename(os.fsdecode(target))
        self._on_write(status, name)


def _announcing_file_class(original: Any, announce: Callable[[object], None]) -> type:
    """A stand-in for `pyarrow.OSFile`, with which `DataFrame.to_parquet` opens its target."""

    class StandsIn(type):
        def __instancecheck__(cls, instance: object) -> bool:
            return type.__instancecheck__(original if cls is OSFile else cls, instance)

    class OSFile(original, metaclass=StandsIn):  # type: ignore[misc]
        __doc__ = original.__doc__

        def __new__(cls, path: object, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
            if mode not in ("r", "rb"):
                announce(path)
            return original.__new__(original if cls is OSFile else cls, path, mode, *args, **kwargs)

    return OSFile


def _announcing_initializer(
    original: Callable[..., None], announce: Callable[[object], None]
) -> Callable[..., None]:
    @functools.wraps(original)
    def initialize(self: object, where: object, *args: Any, **kwargs: Any) -> None:
        announce(os.path.expanduser(where) if isinstance(where, str | os.PathLike) else where)
        original(self, where, *args, **kwargs)

    return initialize
