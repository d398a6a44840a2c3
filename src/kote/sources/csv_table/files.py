"""Paths and patterns as UTF-8 text."""

import io
import os
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from kote.errors import InvalidInputException, IOException
from kote.sources.csv import CsvText
from kote.sources.csv_table.options import Options
from kote.sources.expansion import CountedStream, Expansion
from kote.sources.files import Found, downloaded
from kote.sources.reader import FileReader
from kote.sources.sql_locations import CODECS, input_errors, suffixes_of

_FILES_HELD_OPEN = 32


def open_texts(files: Sequence[Found], options: Options) -> Iterator[CsvText]:
    with input_errors():
        for count, found in enumerate(downloaded(files)):
            text = _open_text(found, options)
            if count >= _FILES_HELD_OPEN and text.file is not found.copy:
                text.spare_descriptor()
            yield text


def _open_text(found: Found, options: Options) -> CsvText:
    path, copy = found.name, found.copy
    codec = options.compression if options.compression in CODECS.values() else None
    if options.compression == "auto":
        codec = suffixes_of(found.path)[1]
    is_utf8 = options.encoding in ("utf-8", "utf-8-sig")
    try:
        if codec is None and is_utf8 and (copy is not None or os.path.isfile(path)):
            return CsvText.of_file(path) if copy is None else CsvText(path, copy)
        with (
            open(path, "rb") if copy is None else io.BufferedReader(FileReader(copy, path)) as file
        ):
            stream: Any = file if codec is None else pa.CompressedInputStream(file, codec)
            if not is_utf8:
                stream = io.TextIOWrapper(stream, options.encoding, newline="")
            if codec is not None and (copy is not None or os.path.isfile(path)):
                size = os.path.getsize(path) if copy is None else copy.size
                stream = CountedStream(stream, Expansion(path, size))
            return CsvText.of_stream(path, stream)
    except UnicodeError as error:
        raise InvalidInputException(
            f"Invalid Input Error: {path} is not in the encoding {options.encoding}: {error}"
        ) from None
    except OSError as error:
        raise IOException(f"IO Error: cannot read {path}: {error}") from error
