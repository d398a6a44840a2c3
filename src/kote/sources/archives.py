"""Members of tar and zip archives. Each is copied to a file with no name."""

import bz2
import errno
import gzip
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from kote import _engine
from kote.sources.copies import Copies, pieces_of
from kote.sources.expansion import CountedStream, Expansion
from kote.sources.patterns import matches
from kote.sources.reader import FileReader
from kote.sources.redaction import MEMBER_SEPARATOR

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    # zipfile's, for an encrypted member or an unknown method.
    RuntimeError,
)
_TAR_MAGIC = slice(257, 262)
_NAMES_SHOWN = 5
# tarfile reads the members of these types, which describe the next one, into memory.
_TAR_EXTENSIONS = (b"L", b"K", b"x", b"X", b"g")
_MAX_EXTENSION_BYTES = 16 << 20


def members_of(
    archive: _engine.File | _engine.RemoteFile, name: str, pattern: str, copies: Copies
) -> dict[str, _engine.File]:
    """The regular files that match, in order of path. Of two with one path, the last."""
    chosen = _Chosen(name, archive.size, pattern, copies)
    stream = FileReader(archive, name, reads_ahead=True)
    head = archive.read(0, min(tarfile.BLOCKSIZE, archive.size))
    opener = next((it for magic, it in _DECOMPRESSORS.items() if head.startswith(magic)), None)
    try:
        if head[_TAR_MAGIC] == b"ustar" or not (opener or head.startswith(b"PK")):
            _read_tar(stream, "r:", chosen)
        elif opener is None:
            _read_zip(stream, chosen)
        else:
            with opener(stream) as opened:
                decompressed = CountedStream(opened, Expansion(name, archive.size))
                _read_tar(decompressed, "r|", chosen)
                # The checksum is at the very end.
                for _ in pieces_of(decompressed):
                    pass
    except _engine.SourceError:
        raise
    except _DAMAGE as error:
        archive.verify()
        if getattr(error, "errno", None):
            raise
        raise _engine.SourceError(
            f"{name} is damaged, or is no tar or zip archive: {error}"
        ) from None
    archive.verify()
    if not chosen.files:
        listed = ", ".join(chosen.first_paths) or "no files"
        raise FileNotFoundError(
            errno.ENOENT, f"No member of {name} matches {pattern!r}; it starts with {listed}"
        )
    return dict(sorted(chosen.files.items()))


class _Chosen:
    def __init__(self, archive_name: str, archive_size: int, pattern: str, copies: Copies) -> None:
        self.prefix, self._copies = archive_name + MEMBER_SEPARATOR, copies
        self._pattern = _plain(pattern)
        self._claimed = Expansion(archive_name, archive_size)
        self._copied = Expansion(archive_name, archive_size)
        self.files: dict[str, _engine.File] = {}
        self.first_paths: list[str] = []

    def wants(self, path: str) -> bool:
        if len(self.first_paths) < _NAMES_SHOWN:
            self.first_paths.append(repr(path))
        return path == self._pattern or matches(path, self._pattern)

    def add(self, path: str, size: int, contents: Any) -> None:
        self._claimed.count(size)
        pieces = pieces_of(CountedStream(contents, self._copied))
        self.files[path] = self._copies.add(self.prefix + path, pieces)


def _plain(path: str) -> str:
    return "/".join(part for part in path.split("/") if part not in ("", "."))


class _CheckedMember(tarfile.TarInfo):
    """tarfile takes a header that is damaged or cut off for the end of the archive."""

    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        if self.size < 0 or (self.type in _TAR_EXTENSIONS and self.size > _MAX_EXTENSION_BYTES):
            raise tarfile.ReadError(f"a header claims {self.size} bytes")
        return super()._proc_member(archive)  # type: ignore[misc]

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                _require_end(archive.fileobj)
                raise
            raise tarfile.ReadError(str(error)) from None


def _require_end(stream: Any) -> None:
    """A header that has been overwritten with zeros looks like the end too."""
    if any(piece.strip(b"\0") for piece in pieces_of(stream)):
        raise tarfile.ReadError("there is data after a blank header")


def _read_tar(stream: Any, mode: Any, chosen: _Chosen) -> None:
    with tarfile.open(fileobj=stream, mode=mode, tarinfo=_CheckedMember) as archive:
        for member in archive:
            path = _plain(member.name)
            if not (member.isfile() or member.islnk()) or not chosen.wants(path):
                continue
            if member.islnk() and _plain(member.linkname) in chosen.files:
                chosen.files[path] = chosen.files[_plain(member.linkname)]
            elif member.islnk():
                raise _engine.SourceError(
                    f"{chosen.prefix}{path} is a link to {member.linkname!r}: name that"
                )
            else:
                chosen.add(path, member.size, archive.extractfile(member))


def _read_zip(stream: Any, chosen: _Chosen) -> None:
    with zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            is_file = not (member.is_dir() or stat.S_ISLNK(member.external_attr >> 16))
            if is_file and chosen.wants(path := _plain(member.filename)):
                with archive.open(member) as contents:
                    chosen.add(path, member.file_size, contents)
