"""Rows that are fetched once, in order."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa

from kote import _engine, capacity, profiling
from kote._engine import Interrupts, Result, Stream, UserCall
from kote.errors import InvalidInputException
from kote.locks import new_lock
from kote.running import run
from kote.settings import engine_settings
from kote.sources.table import unique_names
from kote.sql.binder.rows import Rows
from kote.sql.failures import ADVICE, sql_errors
from kote.sql.results import arrays, frames, room
from kote.sql.results.arrow import arrow_schema, table_of
from kote.sql_types import SqlType, native_type

VECTOR_ROWS = 2048
"""DuckDB counts some requests in these."""

_CHUNK_ROWS = 1 << 17
_CHUNKS_AT_ONCE = 16
_FIRST_PEEK = 16


class ResultSet:
    """Fetches of any form go on from where the last one stopped. Threads take turns.

    If the first fetch is for all rows, the engine writes them straight into their final form.
    Otherwise they come from a stream, which computes little more than is asked for.
    """

    def __init__(self, rows: Rows, interrupts: Interrupts | None = None) -> None:
        self.names = rows.names
        self.types = [value.type for value in rows.values]
        self._natives = list(map(native_type, self.types))
        self._rows: Rows | None = rows
        """Keeps the memory that the plan reads as it was. None once all is fetched."""
        self._stream: Stream | None = None
        self._has_failed = False
        self._interrupts = interrupts
        self._call: UserCall | None = None
        """Made by the first fetch, so that an interrupt between two fetches is not lost."""
        self._lock = new_lock()
        self._peeked: list[tuple[Any, ...]] = []
        """The stream's next rows, for `one`. The first `_given` of them have been fetched."""
        self._given = 0

    def start(self) -> None:
        """Computes the first rows, so that an error in them is raised now."""
        with self:
            self._opened()
        self._call = None

    def __enter__(self) -> None:
        self._lock.acquire()
        try:
            if self._has_failed:
                raise InvalidInputException(
                    "Invalid Input Error: the query of this result has failed"
                )
            if self._call is None or self._rows is None:
                self._call = UserCall("The query", self._interrupts)
            self._call.__enter__()
        except BaseException:
            self._fail()
            self._lock.release()
            raise

    def __exit__(self, kind: type | None, error: BaseException | None, trace: Any) -> None:
        call = self._call
        assert call is not None
        try:
            if error is not None:
                self._fail()
            sql_errors.__exit__(kind, error, trace)
        finally:
            self._lock.release()
            call.__exit__(kind, error, trace)

    def _fail(self) -> None:
        self._has_failed = True
        self._finish()

    def _fetching_all(self, name: str, check: Callable[[Rows], None]) -> UserCall:
        """A block for the call `name`. If the answer is refused, its rows can still be fetched."""
        call, rows = UserCall(name, self._interrupts), self._rows
        if rows is not None and self._call is None and room.is_large(rows):
            with call, sql_errors:
                check(rows)
        return call

    def _opened(self) -> Stream | None:
        if self._stream is not None:
            if self._given:
                _engine.skip_rows(self._stream, self._given)
            self._peeked, self._given = [], 0
        elif self._rows is not None:
            self._stream = Stream(self._rows.plan, self._rows.exprs, engine_settings())
            _engine.compute_ahead(self._stream, VECTOR_ROWS)
            profiling.record_plan(self._stream.seconds, 0)
        return self._stream

    def _unstarted(self) -> Rows | None:
        """The whole plan, to run in one go, if none of it has been run."""
        if self._stream is not None:
            return None
        rows, self._rows = self._rows, None
        return rows

    def _finish(self) -> None:
        if self._stream is not None:
            # One that a thread of the parent process was reading can only be let go of.
            with contextlib.suppress(_engine.SourceError):
                self._stream.close()
            profiling.record_bytes_read(self._stream.bytes_read)
        self._rows, self._stream, self._peeked, self._given = None, None, [], 0

    def one(self) -> tuple[Any, ...] | None:
        with self._lock:
            if self._given == len(self._peeked):
                self._peek()
                if not self._peeked:
                    return None
            self._given += 1
            return self._peeked[self._given - 1]

    def _peek(self) -> None:
        with self:
            count = min(_FIRST_PEEK + 2 * self._given, VECTOR_ROWS)
            if stream := self._opened():
                self._peeked = _engine.next_tuples(stream, count, self._natives, True)
            if not self._peeked:
                self._finish()

    def tuples(self, count: int = sys.maxsize) -> list[tuple[Any, ...]]:
        count = _checked(count, least=0)
        if count != sys.maxsize:
            with self:
                return self._tuples(count)
        with self._fetching_all("fetchall()", room.require_for_tuples), self:
            step = capacity.FEW_VALUES // len(self.types) + 1
            found, growth = self._tuples(step), None
            while self._rows is not None:
                growth = growth or capacity.Growth(ADVICE)
                growth.require_room_for_more()
                found += self._tuples(step)
            return found

    def _tuples(self, count: int) -> list[tuple[Any, ...]]:
        stream = self._opened()
        found = _engine.next_tuples(stream, count, self._natives) if stream else []
        if len(found) < count:
            self._finish()
        return found

    def arrow_table(self, *, as_views: bool = False, is_unique: bool = False) -> pa.Table:
        names = unique_names(self.names) if is_unique else self.names
        with self._fetching_all("to_arrow_table()", room.require_for_columns), self:
            if rows := self._unstarted():
                start = time.perf_counter()
                columns, bytes_read = _engine.run_to_arrow(
                    rows.plan, rows.exprs, self._natives, as_views, engine_settings()
                )
                profiling.record_plan(time.perf_counter() - start, bytes_read)
            else:
                columns = [[] for _ in names]
                while piece := self._chunks(_CHUNKS_AT_ONCE * _CHUNK_ROWS, _CHUNK_ROWS, as_views):
                    for chunks, more in zip(columns, piece, strict=True):
                        chunks += more
        return table_of(columns, arrow_schema(names, self.types, as_views))

    def arrow_tables(self, rows: int, *, is_exact: bool = True) -> Iterator[pa.Table]:
        """None is empty. All but the last have `rows` if that `is_exact`, or the text is short."""
        schema = self.schema()
        while True:
            with self:
                stream = None if is_exact else self._opened()
                count = stream.modest_count(rows) if stream else rows
                piece = self._chunks(count, count, False)
            if not piece:
                return
            yield table_of(piece, schema)
            del piece

    def arrow_reader(self, rows: int, *, is_exact: bool = True) -> pa.RecordBatchReader:
        schema, tables = (
            self.schema(),
            self.arrow_tables(_checked(rows, least=1), is_exact=is_exact),
        )

        def batches() -> Iterator[pa.RecordBatch]:
            is_empty = True
            for table in tables:
                is_empty = False
                yield from table.to_batches()
            if is_empty:
                # Without any batch, it would be taken for a stream that was already consumed.
                yield pa.record_batch([pa.nulls(0, it) for it in schema.types], schema=schema)

        return pa.RecordBatchReader.from_batches(schema, batches())

    def schema(self) -> pa.Schema:
        return arrow_schema(self.names, self.types, False)

    def _chunks(self, count: int, chunk_rows: int, as_views: bool) -> list[list[object]] | None:
        if stream := self._opened():
            piece = _engine.next_arrow(stream, count, self._natives, as_views, chunk_rows)
            if piece[0]:
                return piece
        self._finish()
        return None

    def polars(self) -> Any:
        import polars

        return polars.from_arrow(self.arrow_table(as_views=True, is_unique=True), rechunk=False)

    def numpy(self) -> dict[str, Any]:
        with self._fetching_all("fetchnumpy()", room.require_for_columns), self:
            result, types = self._columns(sys.maxsize, False)
            columns = [arrays.masked_array(result, *each) for each in enumerate(types)]
        return dict(zip(unique_names(self.names), columns, strict=True))

    def frame(self, date_as_object: bool, count: int = sys.maxsize) -> Any:
        count = _checked(count, least=0)
        check = room.require_for_columns if count == sys.maxsize else lambda _: None
        with self._fetching_all("df()", check), self:
            result, types = self._columns(count, date_as_object)
            return frames.frame_of(result, unique_names(self.names), types, date_as_object)

    def _columns(self, count: int, keeps_dates: bool) -> tuple[Result, list[SqlType]]:
        if count == sys.maxsize and (rows := self._unstarted()):
            values = [
                it if keeps_dates and it.type.id == "DATE" else arrays.for_numpy(it)
                for it in rows.values
            ]
            return run(rows.plan, [it.expr for it in values]), [it.type for it in values]
        stream = self._opened()
        result = stream.next(count) if stream and count else None
        if count and (result is None or result.rows < count):
            self._finish()
        return result or arrays.no_rows(self.types), self.types


def _checked(count: int, least: int) -> int:
    if isinstance(count, bool) or not hasattr(count, "__index__") or count < least:
        raise InvalidInputException(
            f"Invalid Input Error: a number of rows must be an integer from {least}, not {count!r}"
        )
    return min(int(count), sys.maxsize)
