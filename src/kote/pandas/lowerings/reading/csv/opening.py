"""A path or a buffer as UTF-8 text. pandas reports whatever goes wrong, but for absurd sizes."""

import codecs
import contextlib
import io
import os
from collections.abc import Iterator
from typing import Any

from kote._engine import CsvError, CsvSizeError, File, SizeError
from kote.pandas import internals
from kote.pandas.lowerings.reading.csv.arguments import Arguments
from kote.pandas.plans import Decline
from kote.settings import options
from kote.sources.csv import CsvText
from kote.sources.expansion import CountedStream, Expansion
from kote.sources.reader import FileReader

# With fewer bytes than this for each of `min_rows`, pandas is done before the engine has started.
_SMALL_BYTES_PER_ROW = 10
_SMALL = "the file is small"


def local_path(source: object) -> str | None:
    """The path that `source` names, or None if it is a buffer."""
    if isinstance(source, io.IOBase):
        return None
    name = os.fspath(source) if isinstance(source, os.PathLike) else source
    if not isinstance(name, str) or "://" in name or name.startswith("file:"):
        raise Decline("the source is neither a local path nor a file object")
    return os.path.expanduser(name)


def decline_if_small(source: Any, compression: object) -> None:
    least = options.min_rows * _SMALL_BYTES_PER_ROW
    path = local_path(source)
    try:
        if path is not None:
            size = os.stat(path).st_size
        elif source.seekable():
            start = source.tell()
            try:
                size = len(source.read(least))
            finally:
                source.seek(start)
        else:
            raise Decline("the buffer could not be handed to pandas after all")
    except (OSError, ValueError, AttributeError) as error:
        raise Decline(str(error)) from None
    if size < max(least, 1) and (path is not None or least > 0):
        method = internals.infer_compression(path or "", "infer")
        # Only gzip keeps a small file fairly small.
        if size == 0 or (method if compression == "infer" else compression) in (None, "gzip"):
            raise Decline(_SMALL, row_work=False)


@contextlib.contextmanager
def opened(source: Any, arguments: Arguments) -> Iterator[CsvText]:
    """The text. After a `Decline`, a buffer is where it was."""
    path = local_path(source)
    if path is not None:
        with _declining_faults():
            yield _text_of(path, arguments)
        return
    encoding, own_encoding = arguments.get("encoding"), getattr(source, "encoding", None)
    if None not in (encoding, own_encoding) and encoding != own_encoding:
        raise Decline("the buffer has another encoding")
    start = source.tell()
    try:
        with _declining_faults():
            yield _text_of(source, arguments)
    except Decline:
        source.seek(start)
        raise


@contextlib.contextmanager
def _declining_faults() -> Iterator[None]:
    try:
        yield
    except CsvSizeError:
        raise
    except CsvError as error:
        raise Decline(str(error)) from None


def _copy_behind(source: Any) -> CsvText | None:
    """A download or an archive's member need not be copied again."""
    raw = getattr(source, "raw", None)
    if isinstance(raw, FileReader) and isinstance(raw.file, File):
        return CsvText(raw.label, raw.file)
    return None


def _stored_size(source: Any) -> int:
    if isinstance(source, str):
        return os.path.getsize(source)
    start, end = source.tell(), source.seek(0, os.SEEK_END)
    source.seek(start)
    return int(end - start)


def _text_of(source: Any, arguments: Arguments) -> CsvText:
    is_path = isinstance(source, str)
    name = source if is_path else "the buffer"
    encoding, compression = arguments.get("encoding"), arguments.get("compression", "infer")
    # Each decompressor and decoder has exceptions of its own.
    try:
        is_utf8 = encoding is None or codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
        is_plain = not isinstance(compression, dict) and (
            internals.infer_compression(source, compression) is None
        )
        if is_plain and is_path and is_utf8:
            text = CsvText.of_file(source)
        elif is_plain and is_utf8 and (copy := _copy_behind(source)) is not None:
            text = copy
        elif arguments.get("nrows") is not None:
            raise Decline("pandas reads no more of a stream than it needs", row_work=False)
        elif is_plain and not is_path and (is_utf8 or isinstance(source, io.TextIOBase)):
            text = CsvText.of_stream(name, source)
        elif isinstance(source, io.TextIOBase):
            raise Decline("pandas warns that text is not compressed")
        else:
            expansion = Expansion(name, _stored_size(source))
            with internals.open_file(
                source,
                "rb" if is_utf8 else "r",
                encoding=encoding,
                compression=compression,
                is_text=not is_utf8,
                errors=arguments.get("encoding_errors", "strict"),
            ) as handles:
                text = CsvText.of_stream(name, CountedStream(handles.handle, expansion))
    except (Decline, MemoryError, SizeError, CsvSizeError):
        raise
    except Exception as error:
        raise Decline(str(error)) from None
    return text
