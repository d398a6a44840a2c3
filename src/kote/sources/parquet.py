"""Parquet files as one table: scanned by the engine, or read a column at a time by Arrow."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from kote import _engine
from kote.signals import let_ctrl_c_end_waits
from kote.sources.files import Found, OpenFile, open_by_ranges
from kote.sources.parquet_column import FileColumn, StreamedColumn

_MAGIC = b"PAR1"
_TRAILER_BYTES = 8
_MAX_FOOTER_BYTES = 1 << 30
_READS_AT_ONCE = 32

Constants = Sequence[tuple[str, Sequence[_engine.Expr]]]
"""Columns that no file stores: a name, and a literal for each file."""


Supplied = tuple[str, _engine.Type, Callable[[int, int], Iterator[_engine.Array]]]
"""A column that the engine does not decode: its name, its type, and a row group's batches."""


class Field(NamedTuple):
    """A top-level column. `type` is None unless the engine can decode it in every file."""

    name: str
    type: _engine.Type | None
    null_count: int | None


class SchemaMismatchError(ValueError):
    """The files' columns do not fit together."""


class OpenParquet(NamedTuple):
    source: OpenFile
    footer: _engine.ParquetFile
    schema: pa.Schema


def open_parquet(files: Sequence[Found], *, is_protected: bool = True) -> list[OpenParquet]:
    """The files as they are now. Raises `OSError` if one cannot be opened or has no valid footer.

    Unless `is_protected`, local ones are only held open, and a scan fails once one is rewritten.
    """
    opened = []
    for source in open_by_ranges(files, is_protected=is_protected, tail_size=_footer_size):
        footer = _engine.ParquetFile(source.file)
        # A file that has lost its start still has a footer, whose offsets are all wrong.
        if isinstance(source.file, _engine.File) and source.file.read(0, len(_MAGIC)) != _MAGIC:
            raise _engine.SourceError(f"{source.name} does not start as Parquet does")
        if isinstance(source.file, _engine.RemoteFile):
            source.file.expect(0, 0)  # Lets go of the footer's bytes.
        opened.append(OpenParquet(source, footer, pa.schema(footer)))
    return opened


def _footer_size(tail: bytes) -> int:
    length = int.from_bytes(tail[-_TRAILER_BYTES : -len(_MAGIC)], "little")
    return length + _TRAILER_BYTES if tail.endswith(_MAGIC) and length <= _MAX_FOOTER_BYTES else 0


class ParquetSource:
    """The files' rows in order, with the columns and `metadata` of `model`, or else of the first.

    Columns are matched by name, and one that a file lacks is null there.
    """

    def __init__(self, files: Sequence[OpenParquet], model: OpenParquet | None = None) -> None:
        self._files, self._model = files, model or files[0]
        self.name = self._model.source.name
        self._schema = self._model.schema
        self.types: list[pa.DataType] = self._schema.types
        self.metadata: dict[bytes, bytes] = self._schema.metadata or {}
        self.rows_by_file = [file.footer.rows for file in files]
        self.rows = sum(self.rows_by_file)
        self.fields = [Field(*field) for field in self._model.footer.fields]
        if self._model is not files[0]:
            self.fields = [field._replace(null_count=0) for field in self.fields]
        for file in files[self._model is files[0] :]:
            self.fields = list(map(_merge, self.fields, self._fields_of(file)))

    @property
    def held_types(self) -> Sequence[tuple[_engine.Type | None, str]]:
        return self._model.footer.held_types

    def table(
        self,
        columns: Sequence[tuple[str, _engine.Type, bool]],
        constants: Constants = (),
        supplied: Sequence[Supplied] = (),
    ) -> _engine.Table:
        """A table of these columns, each (name, type, whether it may hold nulls), then the rest."""
        footers = [file.footer for file in self._files]
        owner = [file.source for file in self._files]
        return _engine.Table.from_parquet(
            footers, columns, constants=constants, supplied=supplied, owner=owner
        )

    def streamed(self, name: str) -> StreamedColumn:
        """One column, for Arrow to read a little at a time."""
        files = [it.source if it.schema.get_all_field_indices(name) else None for it in self._files]
        return StreamedColumn(files, self.rows_by_file, name, self._schema.field(name).type)

    def read_with_arrow(self, name: str) -> pa.ChunkedArray:
        """All of one column, in a chunk or more for each row group."""
        arrow_type = self._schema.field(name).type
        holders = [file for file in self._files if file.schema.get_all_field_indices(name)]
        is_remote = any(isinstance(file.source.file, _engine.RemoteFile) for file in holders)
        with _mapper(is_remote) as map_all:
            readers = list(map_all(lambda file: FileColumn(file.source, name, is_remote), holders))
            groups = [(reader, group) for reader in readers for group in range(reader.groups)]
            read = iter(map_all(lambda pair: pair[0].chunks_of(pair[1]), groups))
            counts, chunks = (reader.groups for reader in readers), list[pa.Array]()
            for file in self._files:
                if file.schema.get_all_field_indices(name):
                    chunks += itertools.chain.from_iterable(itertools.islice(read, next(counts)))
                else:
                    chunks.append(pa.nulls(file.footer.rows, arrow_type))
        column = pa.chunked_array(chunks, arrow_type)
        if len(column) != self.rows:
            raise _engine.SourceError(
                f"{self.name}: column {name!r} has {len(column)} values for {self.rows} rows"
            )
        return column

    def _fields_of(self, file: OpenParquet) -> list[Field]:
        """In the order of the model's."""
        own = [Field(*field) for field in file.footer.fields]
        if file.schema.equals(self._schema):
            return own
        by_name = {pair[0].name: pair for pair in zip(own, file.schema.types, strict=True)}
        if len(by_name) < len(own):
            raise SchemaMismatchError(f"{file.source.name} has two columns of one name")
        matched = []
        for field, wanted in zip(self.fields, self.types, strict=True):
            absent = field._replace(null_count=file.footer.rows), wanted
            found, arrow_type = by_name.get(field.name, absent)
            if arrow_type != wanted:
                raise SchemaMismatchError(
                    f"column {field.name!r} is {wanted} in {self.name}, "
                    f"but {arrow_type} in {file.source.name}"
                )
            matched.append(found)
        return matched


def _merge(first: Field, second: Field) -> Field:
    known = first.null_count is not None and second.null_count is not None
    return Field(
        first.name,
        first.type if second.type is not None and first.type == second.type else None,
        (first.null_count or 0) + (second.null_count or 0) if known else None,
    )


@contextlib.contextmanager
def _mapper(is_remote: bool) -> Iterator[Any]:
    """`map`, on many threads if each call waits for a round trip."""
    if not is_remote:
        yield map
        return
    from concurrent.futures import ThreadPoolExecutor

    let_ctrl_c_end_waits()
    threads = ThreadPoolExecutor(_READS_AT_ONCE)
    try:
        yield threads.map
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
