"""Private copies of downloads and of archives' members. They have no name on the disk."""

import os
from collections.abc import Iterable, Iterator
from typing import Protocol

from kote import _engine
from kote.settings import options
from kote.sources.snapshot import is_cheap_to_copy
from kote.sources.spool import unnamed_file

_PIECE_BYTES = 1 << 20


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Copies:
    """Any number of them behind one descriptor. For one thread."""

    def __init__(self) -> None:
        self._descriptor: _engine.Descriptor | None = None
        self._size = 0

    def add(self, name: str, pieces: Iterable[bytes]) -> _engine.File:
        if self._descriptor is None:
            self._descriptor = unnamed_file(options.temp_directory)
        size = 0
        for piece in pieces:
            rest = memoryview(piece)
            while rest:
                written = os.pwrite(self._descriptor.fileno(), rest, self._size + size)
                rest, size = rest[written:], size + written
        file = _engine.File.within(name, self._descriptor, self._size, size)
        if not (is_cheap_to_copy(file) and file.move_to_memory()):
            self._size += size
        return file


def pieces_of(stream: Readable) -> Iterator[bytes]:
    while piece := stream.read(_PIECE_BYTES):
        yield piece
