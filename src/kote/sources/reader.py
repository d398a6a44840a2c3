"""An engine file as a Python one, for the libraries that read formats."""

import io
from typing import Any

from kote import _engine, profiling

_FIRST_STRIDE = 64 << 10
_MAX_STRIDE = 32 << 20


class FileReader(io.RawIOBase):
    """With `reads_ahead`, a remote file is fetched ever further ahead while reads follow on."""

    mode = "rb"

    def __init__(
        self, file: _engine.File | _engine.RemoteFile, label: str, *, reads_ahead: bool = False
    ) -> None:
        self.file, self.label = file, label
        self._position = 0
        self._reads_ahead = reads_ahead
        self._expected = range(0)
        self._stride = _FIRST_STRIDE

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self.file.size}
        if origin[whence] + offset < 0:
            raise OSError(f"{self.label} has nothing before its start")
        self._position = origin[whence] + offset
        return self._position

    def read(self, size: int | None = -1, /) -> bytes:
        left = self.file.size - self._position
        size = left if size is None or size < 0 else min(size, left)
        if size <= 0:
            return b""
        if self._reads_ahead and isinstance(self.file, _engine.RemoteFile):
            self._expect(self.file, size)
        data = self.file.read(self._position, size)
        self._position += size
        profiling.record_bytes_read(size)
        return data

    def readinto(self, buffer: Any, /) -> int:
        target = memoryview(buffer).cast("B")
        data = self.read(len(target))
        target[: len(data)] = data
        return len(data)

    def _expect(self, file: _engine.RemoteFile, size: int) -> None:
        follows_on = self._position in self._expected
        if follows_on and self._position + size + self._stride // 2 <= self._expected.stop:
            return
        self._stride = min(2 * self._stride, _MAX_STRIDE) if follows_on else _FIRST_STRIDE
        self._expected = range(self._position, self._position + size + self._stride)
        file.expect(self._position, len(self._expected))
