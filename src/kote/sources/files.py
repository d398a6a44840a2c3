"""A file that has been found, wherever it is, and opening it."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from kote import _engine
from kote.sources.copies import Copies, pieces_of
from kote.sources.expansion import CountedStream, Expansion
from kote.sources.reader import FileReader
from kote.sources.snapshot import Snapshot

if TYPE_CHECKING:
    from kote.sources.remote.objects import RemoteObject


class Found(NamedTuple):
    """A file that may not have been opened yet. With neither `remote` nor `copy` it is local."""

    name: str
    """Free of secrets."""
    path: str
    """What its suffix and its partition folders are read from."""
    remote: "RemoteObject | None" = None
    copy: _engine.File | None = None

    @property
    def is_local(self) -> bool:
        return self.remote is None and self.copy is None


class Held(NamedTuple):
    name: str
    file: _engine.File | _engine.RemoteFile


OpenFile = Held | Snapshot


def open_by_ranges(
    files: Sequence[Found],
    *,
    is_protected: bool = True,
    tail_size: Callable[[bytes], int] = lambda tail: 0,
) -> Iterator[OpenFile]:
    """`tail_size` tells from a remote file's last bytes how many of them will be read first."""

    def begin(remote: "RemoteObject") -> None:
        remote.open(from_end=True)
        remote.extend_tail(tail_size(remote.extend_tail(0)))

    for found in _begun(files, begin):
        if found.remote is not None:
            yield Held(found.name, found.remote.ranged())
        elif found.copy is not None:
            yield Held(found.name, found.copy)
        else:
            yield Snapshot(found.path, is_protected=is_protected)


def downloaded(files: Sequence[Found]) -> Iterator[Found]:
    """The same files, with a copy in place of each remote one."""
    copies = Copies()
    for found in _begun(files, lambda remote: remote.open(from_end=False)):
        copy = found.copy if found.remote is None else found.remote.downloaded(copies)
        yield found._replace(remote=None, copy=copy)


def decompressed(found: Found, codec: str) -> Found:
    """Of a file that is not remote. `codec` is one of Arrow's names."""
    (source,) = open_by_ranges([found], is_protected=False)
    return found._replace(copy=decompressed_file(source, codec))


def decompressed_file(source: OpenFile, codec: str) -> _engine.File:
    stream = pa.CompressedInputStream(FileReader(source.file, source.name), codec)
    counted = CountedStream(stream, Expansion(source.name, source.file.size))
    try:
        return Copies().add(source.name, pieces_of(counted))
    except _engine.SizeError:
        raise
    except OSError as error:
        raise OSError(f"cannot decompress {source.name}: {error}") from None
    finally:
        source.file.verify()


def _begun(files: Sequence[Found], begin: Callable[["RemoteObject"], None]) -> Iterator[Found]:
    """Makes the first requests for many remote files at once."""

    def begun(found: Found) -> Found:
        if found.remote is not None:
            begin(found.remote)
        return found

    if sum(found.remote is not None for found in files) < 2:
        return map(begun, files)
    from kote.sources.remote import workers

    return workers.in_order(begun, files)
