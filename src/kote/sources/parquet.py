"""Parquet files as one table: scanned by the engine, or read a column at a time by Arrow."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from kote import _engine, profiling
from kote.sources.snapshot import Snapshot

_MAGIC = b"PAR1"


class Field(NamedTuple):
    """A top-level column. `type` is None unless the engine can decode it in every file."""

    name: str
    type: _engine.Type | None
    null_count: int | None


class SchemaMismatchError(ValueError):
    """The files do not all have the same columns."""


class ParquetSource:
    """The files' rows in order, as they are now. `metadata` is the first file's.

    Raises `OSError` if a file cannot be opened or has no valid footer. Unless `is_protected`, the
    files are only held open, and a scan fails once one has been rewritten in place.
    """

    def __init__(self, paths: Sequence[str], *, is_protected: bool = True) -> None:
        self._snapshots = [Snapshot(path, is_protected=is_protected) for path in paths]
        self._files = [_engine.ParquetFile(snapshot.file) for snapshot in self._snapshots]
        for snapshot in self._snapshots:
            # A file that has lost its start still has a footer, whose offsets are all wrong.
            if snapshot.file.read(0, len(_MAGIC)) != _MAGIC:
                raise _engine.SourceError(f"{snapshot.name} does not start as Parquet does")
        self._schema = pa.schema(self._files[0])
        self.types: list[pa.DataType] = self._schema.types
        self.metadata: dict[bytes, bytes] = self._schema.metadata or {}
        self.rows_by_file = [file.rows for file in self._files]
        self.rows = sum(self.rows_by_file)
        self.fields = [Field(*field) for field in self._files[0].fields]
        for path, file in zip(paths[1:], self._files[1:], strict=True):
            if not self._schema.equals(pa.schema(file)):
                raise SchemaMismatchError(f"{path} and {paths[0]} have different columns")
            self.fields = [
                _merge(ours, Field(*theirs))
                for ours, theirs in zip(self.fields, file.fields, strict=True)
            ]

    @property
    def held_types(self) -> Sequence[tuple[_engine.Type | None, str]]:
        return self._files[0].held_types

    def table(self, columns: Sequence[tuple[str, _engine.Type, bool]]) -> _engine.Table:
        """A table of these columns: (name, type, whether it may hold nulls)."""
        return _engine.Table.from_parquet(self._files, columns, owner=self._snapshots)

    def read_with_arrow(self, name: str) -> pa.ChunkedArray:
        """All of one column, in a chunk or more for each row group."""
        chunks = [chunk for snapshot in self._snapshots for chunk in _read_chunks(snapshot, name)]
        column = pa.chunked_array(chunks, self._schema.field(name).type)
        if len(column) != self.rows:
            raise _engine.SourceError(
                f"{self._snapshots[0].name}: column {name!r} has {len(column)} values "
                f"for {self.rows} rows"
            )
        return column


def _merge(first: Field, second: Field) -> Field:
    known = first.null_count is not None and second.null_count is not None
    return Field(
        first.name,
        first.type if second.type is not None and first.type == second.type else None,
        (first.null_count or 0) + (second.null_count or 0) if known else None,
    )


def _read_chunks(snapshot: Snapshot, name: str) -> list[pa.Array]:
    # Imported late: it costs 50 ms and 13 MB, and most programs never get here.
    import pyarrow.parquet as pq

    chunks: list[pa.Array] = []
    try:
        file = pq.ParquetFile(_Reader(snapshot.file), pre_buffer=False)
        # By leaf, since a name with a dot would also select a struct's member.
        leaves = [leaf for leaf, path in enumerate(file.reader.column_paths) if path[0] == name]
        for group in range(file.num_row_groups):
            table = file.reader.read_row_group(group, column_indices=leaves, use_threads=False)
            chunks += table.column(0).chunks
    except MemoryError:
        raise
    except (OSError, pa.ArrowException) as error:
        snapshot.file.verify()
        raise _engine.SourceError(
            f"{snapshot.name}: cannot read column {name!r}: {error}"
        ) from error
    snapshot.file.verify()
    return chunks


class _Reader(io.RawIOBase):
    """An engine file as a Python one."""

    def __init__(self, file: _engine.File) -> None:
        self._file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._file.size}
        self._position = origin[whence] + offset
        return self._position

    def read(self, size: int = -1, /) -> bytes:
        left = self._file.size - self._position
        size = left if size < 0 else min(size, left)
        if size <= 0:
            return b""
        data = self._file.read(self._position, size)
        self._position += size
        profiling.record_bytes_read(size)
        return data
