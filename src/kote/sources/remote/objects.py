"""What every store's objects can do: give one version of themselves, by ranges or whole."""

import abc
import contextlib
import functools
import weakref
from collections.abc import Container, Iterator, Sequence
from typing import Protocol

from kote import _engine
from kote.sources.copies import Copies
from kote.sources.remote import workers

TAIL_BYTES = 64 << 10
"""Holds most Parquet footers, and the directory of most zip archives."""
HEAD_BYTES = 1 << 20

_PIECE_BYTES = 4 << 20
_PIECES_AHEAD = 16


class Request(Protocol):
    """The bytes from `start` to `stop` are still to be appended."""

    @property
    def start(self) -> int: ...
    @property
    def stop(self) -> int: ...
    @property
    def is_wanted(self) -> bool: ...
    def append(self, data: bytes) -> None: ...


class RemoteObject(abc.ABC):
    """The first request pins the version. `name` has no secrets, and neither has any error."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.size = 0
        self._is_open = False
        self._sample = b""
        """The first or the last bytes."""
        self._copy: _engine.File | None = None
        """All the bytes, where ranges of one version are not to be had."""

    @abc.abstractmethod
    def _pin(self, from_end: bool) -> None:
        """Set `size`, and `_sample` or `_copy`."""

    @abc.abstractmethod
    def _fill(self, request: Request) -> None:
        """Raises `OSError`."""

    def open(self, from_end: bool) -> None:
        """`from_end` prepares for `ranged`, and otherwise for `downloaded`."""
        if not self._is_open:
            self._pin(from_end)
            self._is_open = True

    def extend_tail(self, size: int) -> bytes:
        """The last bytes, of which there are `size` or more unless the object has been copied."""
        stop = self.size - len(self._sample)
        if self._copy is None and len(self._sample) < size <= self.size:
            self._sample = self._read(range(self.size - size, stop)) + self._sample
        return self._sample

    def ranged(self) -> _engine.File | _engine.RemoteFile:
        self.open(from_end=True)
        tail, self._sample = self._sample, b""
        _read_by_ranges[id(self)] = self
        return self._copy or _engine.RemoteFile(self.name, self.size, self._start, tail)

    def downloaded(self, copies: Copies) -> _engine.File:
        self.open(from_end=False)
        return self._copy or copies.add(self.name, self._pieces())

    def keep(self) -> None:
        """From now on, ranges come from a copy."""
        self._copy = self.downloaded(Copies())

    def changed(self) -> _engine.SourceError:
        return _engine.SourceError(f"{self.name} has changed since it was opened; read it again")

    def _pieces(self) -> Iterator[bytes]:
        head, self._sample = self._sample, b""
        starts = range(len(head), self.size, _PIECE_BYTES)
        spans = (range(start, min(start + _PIECE_BYTES, self.size)) for start in starts)
        yield head
        yield from workers.in_order(self._read, spans, _PIECES_AHEAD)

    def _read(self, span: range) -> bytes:
        collected = _Collected(span)
        self._fill(collected)
        return b"".join(collected.pieces)

    @staticmethod
    def _fill_from(copy: _engine.File, request: Request) -> None:
        request.append(copy.read(request.start, request.stop - request.start))

    def _start(self, requests: Sequence[_engine.RangeRequest]) -> None:
        for request in requests:
            workers.submit(functools.partial(self._serve, request))

    def _serve(self, request: _engine.RangeRequest) -> None:
        try:
            if request.is_wanted and self._copy is not None:
                self._fill_from(self._copy, request)
            elif request.is_wanted:
                self._fill(request)
        except OSError as error:
            request.fail(str(error))
        except BaseException as error:
            request.fail(f"cannot read {self.name}: {type(error).__name__}")


_read_by_ranges: weakref.WeakValueDictionary[int, RemoteObject] = weakref.WeakValueDictionary()


def keep_for_readers(names: Container[str]) -> None:
    """Before these objects are replaced, copy those that a lazy frame or a relation still reads."""
    for reference in _read_by_ranges.valuerefs():
        if (remote := reference()) is not None and remote.name in names:
            # That is no reason not to write. The reader will say what has become of its object.
            with contextlib.suppress(OSError):
                remote.keep()


class _Collected:
    def __init__(self, span: range) -> None:
        self.start, self.stop = span.start, span.stop
        self.pieces: list[bytes] = []

    @property
    def is_wanted(self) -> bool:
        return self.start < self.stop and not workers.is_abandoned()

    def append(self, data: bytes) -> None:
        self.pieces.append(data)
        self.start += len(data)


class Store(Protocol):
    """Objects under keys, in which a slash separates folders."""

    def name_of(self, key: str) -> str: ...
    def object_at(self, key: str) -> RemoteObject:
        """Makes no request yet."""

    def keys(self, prefix: str, *, is_deep: bool) -> list[str]:
        """All that start with `prefix`, and unless `is_deep` have no slash after it."""

    def put(self, files: Sequence[tuple[str, str]]) -> None:
        """Upload each local file to its key."""
