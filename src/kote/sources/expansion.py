"""A limit on what a compressed file or an archive may turn into."""

import zipfile
from typing import Any

from kote import _engine

# Twice what gzip can reach. Real data stays far below that under any codec.
_MAX_RATIO = 2000
_ALWAYS_ALLOWED = 1 << 30
_SIP_BYTES = 64


class Expansion:
    """Counts the bytes that come out of one file, and raises `SizeError` when they are too many."""

    def __init__(self, name: str, stored_size: int) -> None:
        self._name, self._stored_size = name, stored_size
        self._left = max(_ALWAYS_ALLOWED, _MAX_RATIO * stored_size)

    def count(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise _engine.SizeError(
                f"{self._name} expands to over {_MAX_RATIO:,} times its {self._stored_size:,} "
                "bytes, and to over 1 GiB; if that is right, decompress it first"
            )


class CountedStream:
    """Of a zip's member, a read may give more than was asked for."""

    def __init__(self, stream: Any, expansion: Expansion) -> None:
        self._stream, self._expansion = stream, expansion
        # Under these methods zipfile decompresses all that it has read, whatever size is claimed.
        self._sips = getattr(stream, "_compress_type", 0) in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
        if self._sips:
            stream.MAX_N = stream.MIN_READ_SIZE = _SIP_BYTES

    def read(self, size: int, /) -> Any:
        piece = self._stream.read1(-1) if self._sips else self._stream.read(size)
        self._expansion.count(len(piece))
        return piece
