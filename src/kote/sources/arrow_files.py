"""Feather, ORC and JSON files, through Arrow's readers."""

import codecs
import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from typing import Protocol

import pyarrow as pa

from kote import _engine
from kote.sources.files import OpenFile
from kote.sources.parquet import Constants, Field
from kote.sources.reader import FileReader

_JSON_BLOCK_BYTES = 4 << 20
_MAX_JSON_BLOCK_BYTES = 2**31 - 1
_ARRAY_START = re.compile(rb"\s*\[")
_NOT_BLANK = re.compile(rb"\S")
_REFUSED_SIZE = re.compile(r"alloc of size (\d+)")
# Neither of IPC's codecs can reach this.
_MAX_IPC_RATIO = 1 << 16
# A column of nulls or of runs holds any number of rows in no room at all.
_MAX_ROWS_IN_NO_ROOM = 1 << 32


class ArrowFile(Protocol):
    """Making one, or reading it, raises `SourceError` if it is damaged."""

    name: str
    schema: pa.Schema
    rows: int

    def column(self, place: int) -> pa.ChunkedArray: ...


class ColumnsByArrow:
    """A file in the role of a `ParquetSource` none of whose columns the engine decodes."""

    def __init__(self, file: ArrowFile) -> None:
        self._file, self.rows = file, file.rows
        self.types: list[pa.DataType] = file.schema.types
        self.metadata: dict[bytes, bytes] = file.schema.metadata or {}
        self.fields = [Field(name, None, None) for name in file.schema.names]

    def table(self, columns: Sequence[object], constants: Constants = ()) -> _engine.Table:
        return _engine.Table.of_length(self.rows)

    def read_with_arrow(self, name: str) -> pa.ChunkedArray:
        return self._file.column(self._file.schema.get_field_index(name))


@contextlib.contextmanager
def _reading(source: OpenFile, format: str) -> Iterator[FileReader]:
    try:
        yield FileReader(source.file, source.name)
    except (MemoryError, _engine.SizeError):
        raise
    except (OSError, pa.ArrowException) as error:
        source.file.verify()
        raise _engine.SourceError(f"{source.name} is not readable as {format}: {error}") from None
    source.file.verify()


@contextlib.contextmanager
def _reading_ipc(source: OpenFile) -> Iterator[FileReader]:
    """Arrow asks for the room that a compressed buffer claims, but touches only what it fills."""
    try:
        with _reading(source, "Arrow IPC") as reader:
            yield reader
    except pa.ArrowMemoryError as error:
        asked = _REFUSED_SIZE.search(str(error))
        if asked and int(asked[1]) > _MAX_IPC_RATIO * source.file.size:
            raise _false_claim(source, f"a buffer of {asked[1]} bytes") from None
        raise


def _false_claim(source: OpenFile, claim: str) -> _engine.SizeError:
    size = source.file.size
    return _engine.SizeError(f"{source.name} claims {claim}, which its {size} bytes do not hold")


def _checked_length(source: OpenFile, rows: pa.RecordBatch | pa.Table) -> int:
    try:
        rows.validate()
    except pa.ArrowInvalid:
        raise _false_claim(source, f"{rows.num_rows} rows in a batch") from None
    return len(rows)


class IpcFile:
    """Feather, or Arrow's IPC format as a file or a stream. A file's columns are read on demand."""

    def __init__(self, source: OpenFile) -> None:
        self.name, self._source = source.name, source
        self.stream: pa.Table | None = None
        with _reading_ipc(source) as reader:
            is_file = reader.read(6) == b"ARROW1"
            reader.seek(0, os.SEEK_SET)
            if is_file:
                file = pa.ipc.open_file(reader)
                self.schema = file.schema
                first = pa.ipc.IpcReadOptions(included_fields=[0][: len(self.schema)])
                file = pa.ipc.open_file(reader, options=first)
                batches = map(file.get_batch, range(file.num_record_batches))
                self.rows = sum(_checked_length(source, batch) for batch in batches)
            else:
                self.stream = pa.ipc.open_stream(reader).read_all()
                self.schema, self.rows = self.stream.schema, _checked_length(source, self.stream)
        if self.rows > max(_MAX_ROWS_IN_NO_ROOM, 8 * _MAX_IPC_RATIO * source.file.size):
            raise _false_claim(source, f"{self.rows} rows")

    def column(self, place: int) -> pa.ChunkedArray:
        with _reading_ipc(self._source) as reader:
            if self.stream is not None:
                column = self.stream.column(place)
            else:
                only = pa.ipc.IpcReadOptions(included_fields=[place])
                column = pa.ipc.open_file(reader, options=only).read_all().column(0)
            # The engine trusts offsets, and this reader does not check them.
            column.validate(full=True)
        return column


class OrcFile:
    """Columns are read on demand."""

    def __init__(self, source: OpenFile) -> None:
        from pyarrow import orc

        self.name, self._source = source.name, source
        with _reading(source, "ORC") as reader:
            file = orc.ORCFile(reader)
            self.schema, self.rows = file.schema, file.nrows

    def column(self, place: int) -> pa.ChunkedArray:
        from pyarrow import orc

        name = self.schema.names[place]
        # The reader takes a dot for a path into a struct, and digits for a number.
        is_plain = name.isidentifier() and self.schema.get_field_index(name) == place
        with _reading(self._source, "ORC") as reader:
            table = orc.ORCFile(reader).read([name] if is_plain else None)
        return table.column(0 if is_plain else place)


class JsonFile:
    """Objects one after another, or in one array. All is parsed at once, and times stay text."""

    def __init__(self, source: OpenFile) -> None:
        self.name = source.name
        with _reading(source, "JSON") as reader:
            text = reader.read().removeprefix(codecs.BOM_UTF8)
            self.is_array = _ARRAY_START.match(text) is not None
            self.lines = text.count(b"\n") + (not text.endswith(b"\n"))
            self.table = _parse_array(text) if self.is_array else _parse(text)
            self.table.validate(full=True)
        self.schema, self.rows = self.table.schema, len(self.table)

    def column(self, place: int) -> pa.ChunkedArray:
        return self.table.column(place)


def _parse(text: bytes) -> pa.Table:
    if not _NOT_BLANK.search(text):
        return pa.table({})
    try:
        return _parse_in_blocks(text, _JSON_BLOCK_BYTES)
    except pa.ArrowInvalid:
        # Blocks are cut at line ends, which a very long or an indented object does not allow.
        if not _JSON_BLOCK_BYTES < len(text) < _MAX_JSON_BLOCK_BYTES:
            raise
    return _parse_in_blocks(text, len(text) + 1)


def _parse_array(text: bytes) -> pa.Table:
    if len(text) + 16 > _MAX_JSON_BLOCK_BYTES:
        raise pa.ArrowInvalid("an array of over 2 GB must be written as JSON Lines")
    rows = _parse_in_blocks(b'{"":' + text + b"}", len(text) + 16).column(0).chunk(0).flatten()
    if len(rows) == 0:
        return pa.table({})
    if not pa.types.is_struct(rows.type):
        raise pa.ArrowInvalid("the array does not hold objects")
    return pa.Table.from_arrays(rows.flatten(), [field.name for field in rows.type])


def _parse_in_blocks(text: bytes, block_size: int) -> pa.Table:
    from pyarrow import json

    def parse(schema: pa.Schema | None) -> pa.Table:
        blocks = json.ReadOptions(block_size=block_size)
        return json.read_json(pa.BufferReader(text), blocks, json.ParseOptions(schema))

    table = parse(None)
    as_text = pa.schema(field.with_type(_without_times(field.type)) for field in table.schema)
    return table if as_text.equals(table.schema) else parse(as_text)


def _without_times(type: pa.DataType) -> pa.DataType:
    """Arrow's guess would lose how a time was written, and whether it had an offset."""
    if pa.types.is_struct(type):
        return pa.struct(field.with_type(_without_times(field.type)) for field in type)
    if pa.types.is_list(type):
        return pa.list_(_without_times(type.value_type))
    return pa.string() if pa.types.is_timestamp(type) else type
