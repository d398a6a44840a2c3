"""One column of Parquet files, as Arrow reads it: whole, in batches, or at some positions."""

import bisect
import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kote import _engine
from kote.sources.files import OpenFile
from kote.sources.reader import FileReader

_BATCH_BYTES = 4 << 20
_MOST_BATCH_ROWS = 1 << 16
_BUFFER_BYTES = 1 << 20
_DECODED_VALUE_BYTES = 8


class FileColumn:
    """Arrow's reader of one file's column. If `is_threaded`, row groups may be read all at once."""

    def __init__(self, source: OpenFile, name: str, is_threaded: bool) -> None:
        self._source, self._name = source, name
        self._metadata: Any = None
        self._shared = None
        with self._opened() as file:
            # Opening takes time for each of the file's columns, and only threads need their own.
            self._shared = None if is_threaded else file
            self._metadata, self.groups = file.metadata, file.num_row_groups
            # By leaf, since a name with a dot would also select a struct's member.
            self._leaves = [at for at, path in enumerate(file.column_paths) if path[0] == name]

    def group_rows(self) -> list[int]:
        return [self._metadata.row_group(group).num_rows for group in range(self.groups)]

    def row_bytes(self, group: int) -> int:
        """About what a row takes once it is decoded."""
        described = self._metadata.row_group(group)
        size = sum(
            chunk.total_uncompressed_size + chunk.num_values * _DECODED_VALUE_BYTES
            for chunk in map(described.column, self._leaves)
        )
        return max(int(size // max(described.num_rows, 1)), 1)

    def chunks_of(self, group: int) -> list[pa.Array]:
        with self._opened() as file:
            table = file.read_row_group(group, column_indices=self._leaves, use_threads=False)
        return list(table.column(0).chunks)

    def batches_of(self, group: int) -> Iterator[pa.Array]:
        """In little memory, however long the row group is. Needs `is_threaded`."""
        rows = min(_BATCH_BYTES // self.row_bytes(group) + 1, _MOST_BATCH_ROWS)
        with self._opened(_BUFFER_BYTES) as file:
            for batch in file.iter_batches(rows, [group], self._leaves, use_threads=False):
                yield batch.column(0)

    @contextlib.contextmanager
    def _opened(self, buffer_size: int = 0) -> Iterator[Any]:
        # Imported late: it costs 50 ms and 13 MB, and most programs never get here.
        import pyarrow.parquet as pq

        source = self._source
        try:
            stream = FileReader(source.file, source.name)
            yield (
                self._shared
                or pq.ParquetFile(
                    stream, metadata=self._metadata, buffer_size=buffer_size, pre_buffer=False
                ).reader
            )
        except MemoryError:
            raise
        except (OSError, pa.ArrowException) as error:
            source.file.verify()
            raise _engine.SourceError(
                f"{source.name}: cannot read column {self._name!r}: {error}"
            ) from error
        source.file.verify()


@dataclass(slots=True)
class _Cursor:
    """`batch` starts at the row `start`, and `rest` goes on from it up to the row `stop`."""

    start: int
    stop: int
    batch: pa.Array
    rest: Iterator[pa.Array]


class StreamedColumn:
    """The column of several files. A file that lacks it is None. Threads may share this."""

    def __init__(
        self, files: Sequence[OpenFile | None], rows: Sequence[int], name: str, type: pa.DataType
    ) -> None:
        self.name, self.type = name, type
        self._files, self._starts = files, [0, *itertools.accumulate(rows)]
        self._latest: tuple[int, FileColumn] | None = None
        self._idle: list[_Cursor] = []

    def __len__(self) -> int:
        return self._starts[-1]

    def row_bytes(self) -> int:
        """As in the first rows that hold it."""
        columns = filter(None, map(self._column, range(len(self._files))))
        return next((column.row_bytes(0) for column in columns if column.groups), 1)

    def batches_of(self, file: int, group: int) -> Iterator[pa.Array]:
        column = self._column(file)
        if column is not None:
            return column.batches_of(group)
        rows = self._starts[file + 1] - self._starts[file]
        nulls = pa.nulls(min(rows, _MOST_BATCH_ROWS), self.type)
        return (nulls[: rows - start] for start in range(0, rows, _MOST_BATCH_ROWS))

    def batches(self) -> Iterator[pa.Array]:
        for file in range(len(self._files)):
            for group in range(len(self._group_rows(file))):
                yield from self.batches_of(file, group)

    def take(self, positions: NDArray[np.int64]) -> pa.ChunkedArray:
        """`positions` rise. A call that starts after the last one's end goes on from there."""
        cursor, parts, done = None, [], 0
        with contextlib.suppress(IndexError):
            cursor = self._idle.pop()
        while done < len(positions):
            cursor = self._moved(cursor, int(positions[done]))
            stop = int(np.searchsorted(positions, cursor.start + len(cursor.batch)))
            parts.append(cursor.batch.take(positions[done:stop] - cursor.start))
            done = stop
        self._idle = [cursor] if cursor else []
        return pa.chunked_array(parts, self.type)

    def _moved(self, cursor: _Cursor | None, row: int) -> _Cursor:
        if cursor is None or not cursor.start <= row < cursor.stop:
            file = bisect.bisect_right(self._starts, row) - 1
            starts = list(itertools.accumulate(self._group_rows(file), initial=self._starts[file]))
            group = bisect.bisect_right(starts, row) - 1
            rest = self.batches_of(file, group)
            cursor = _Cursor(starts[group], starts[group + 1], pa.nulls(0, self.type), rest)
        while row >= cursor.start + len(cursor.batch):
            cursor.start += len(cursor.batch)
            cursor.batch = next(cursor.rest, None)
            if cursor.batch is None:
                raise _engine.SourceError(f"column {self.name!r} has too few values")
        return cursor

    def _group_rows(self, file: int) -> list[int]:
        column = self._column(file)
        return column.group_rows() if column else [self._starts[file + 1] - self._starts[file]]

    def _column(self, file: int) -> FileColumn | None:
        source, latest = self._files[file], self._latest
        if source is None:
            return None
        if latest is None or latest[0] != file:
            self._latest = latest = file, FileColumn(source, self.name, is_threaded=True)
        return latest[1]
