"""Paths and patterns as UTF-8 text."""

import io
import os
from collections.abc import Iterator, Sequence

import pyarrow as pa

from kote.errors import InvalidInputException, IOException
from kote.sources.csv import CsvText
from kote.sources.csv_table.options import Options
from kote.sources.listing import find_files

_CODECS = {".gz": "gzip", ".zst": "zstd", ".bz2": "bz2"}
_FILES_HELD_OPEN = 32


def is_csv_name(name: str) -> bool:
    stem, suffix = os.path.splitext(name.lower())
    return (stem if suffix in _CODECS else stem + suffix).endswith((".csv", ".tsv"))


def open_texts(paths: str | Sequence[str], options: Options) -> Iterator[CsvText]:
    for count, path in enumerate(find_files(paths)):
        text = _open_text(path, options)
        if count >= _FILES_HELD_OPEN:
            text.spare_descriptor()
        yield text


def _open_text(path: str, options: Options) -> CsvText:
    codec = options.compression if options.compression in _CODECS.values() else None
    if options.compression == "auto":
        codec = _CODECS.get(os.path.splitext(path.lower())[1])
    is_utf8 = options.encoding in ("utf-8", "utf-8-sig")
    try:
        if codec is None and is_utf8 and os.path.isfile(path):
            return CsvText.of_file(path)
        with open(path, "rb") as file:
            stream = file if codec is None else pa.CompressedInputStream(file, codec)
            if is_utf8:
                return CsvText.of_stream(path, stream)
            return CsvText.of_stream(path, io.TextIOWrapper(stream, options.encoding, newline=""))
    except UnicodeError as error:
        raise InvalidInputException(
            f"Invalid Input Error: {path} is not in the encoding {options.encoding}: {error}"
        ) from None
    except OSError as error:
        raise IOException(f"IO Error: cannot read {path}: {error}") from error
