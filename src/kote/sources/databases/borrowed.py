"""Reading PostgreSQL on a connection of SQLAlchemy's.

No other session sees its uncommitted rows, temporary tables, role or settings, so ADBC cannot
serve. The rows come by COPY, and Arrow parses them.
"""

import codecs
import contextlib
import datetime
import decimal
import functools
import io
import itertools
import operator
import selectors
import uuid
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.csv

from kote.sources.databases.columns import Unsupported
from kote.sources.databases.sessions import DatabaseFailure, Session

_BYTES_AT_A_TIME = 16 << 20
_REWRITING_EVENTS = ("before_execute", "before_cursor_execute", "after_cursor_execute")
_ID = uuid.UUID(int=1)
# An adapter of the user's, or a setting that changes how values are written, shows in these.
_USUAL: dict[str, object] = {
    "CAST(1 AS smallint)": 1,
    "CAST(1 AS integer)": 1,
    "CAST(1 AS bigint)": 1,
    "CAST(0.5 AS real)": 0.5,
    "CAST(0.1 AS float8) + 0.2": 0.1 + 0.2,
    "0.5": decimal.Decimal("0.5"),
    "true": True,
    "CAST('a' AS text)": "a",
    "CAST('a' AS varchar)": "a",
    "CAST('a' AS char)": "a",
    "DATE '2001-02-03'": datetime.date(2001, 2, 3),
    "TIMESTAMP '2001-02-03'": datetime.datetime(2001, 2, 3),
    "TIMESTAMPTZ '2001-02-03Z'": datetime.datetime(2001, 2, 3, tzinfo=datetime.UTC),
    f"CAST('{_ID}' AS uuid)": _ID,
    "CAST('[0.5]' AS json)": [0.5],
    "CAST('[0.1]' AS jsonb)": [0.1],
    "current_setting('client_encoding')": "UTF8",
    "left(current_setting('DateStyle'), 3)": "ISO",
}


class BorrowedSession(Session):
    def __init__(self, connection: Any, name: str) -> None:
        super().__init__(name, (connection.dialect.loaded_dbapi.Error,), ())
        self._driver = connection.connection.driver_connection

    def require_usual_values(self) -> None:
        (found,) = self.ask(f"SELECT {', '.join(_USUAL)}")
        for (value, usual), given in zip(_USUAL.items(), found, strict=True):
            if type(given) is not type(usual) or given != usual:
                raise Unsupported(f"the connection gives {value} as {given!r}")

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Within, nothing can be written, and an error does not spoil the user's transaction."""
        if self._driver.autocommit and self._driver.info.transaction_status == 0:
            start, end, undo = "BEGIN READ ONLY", "COMMIT", "ROLLBACK"
        else:
            start, end = "SAVEPOINT kote; SET TRANSACTION READ ONLY", "RELEASE kote"
            undo = "ROLLBACK TO kote; RELEASE kote"
        self.ask(start)
        try:
            yield
        except BaseException:
            with contextlib.suppress(DatabaseFailure):
                self.ask(undo)
            raise
        self.ask(end)

    def _ask(self, statement: str) -> tuple[list[str], list[tuple[Any, ...]]]:
        with self._driver.cursor() as cursor:
            cursor.execute(statement)
            if cursor.description is None:
                return [], []
            rows = cursor.fetchall()
            if not all(type(row) is tuple for row in rows):
                raise Unsupported("the connection makes rows of its own kind")
            return [column[0] for column in cursor.description], rows

    def _fetch(self, query: str, types: Sequence[pa.DataType]) -> list[pa.ChunkedArray]:
        schema = pa.schema([(f"c{place}", type) for place, type in enumerate(types)])
        statement = f"COPY ({query}) TO STDOUT (FORMAT csv)"
        with contextlib.closing(self._copied(statement)) as lots:
            tables = [_parsed(text, schema) for text in lots if text]
        return list(pa.concat_tables(tables or [schema.empty_table()]).columns)

    def _copied(self, statement: str) -> Generator[Any, None, None]:
        """Whole rows of text. The loops over them are C's."""
        with self._driver.cursor() as cursor:
            if hasattr(cursor, "copy_expert"):
                cursor.copy_expert(statement, text := io.BytesIO())
                yield text.getbuffer()
                return
            # Left by an error, this block cancels the statement and reads it to its end.
            with cursor.copy(statement):
                yield from _received(self._driver.pgconn)


def _received(library: Any) -> Iterator[bytearray]:
    """`library` is libpq's connection. A message is a row, or empty if none has come yet."""
    messages = iter(functools.partial(library.get_copy_data, 1), (-1, b""))
    rows, lot = map(operator.itemgetter(1), messages), bytearray()
    with selectors.DefaultSelector() as arrival:
        arrival.register(library.socket, selectors.EVENT_READ)
        for row in rows:
            if not row:
                arrival.select()
                library.consume_input()
            lot += b"".join(itertools.chain([row], itertools.takewhile(bool, rows)))
            if len(lot) > _BYTES_AT_A_TIME:
                yield lot
                lot = bytearray()
    failure = b"".join(result.error_message for result in iter(library.get_result, None))
    if failure:
        raise OSError(failure.decode())
    yield lot


@contextlib.contextmanager
def borrowing(connectable: Any, name: str) -> Iterator[BorrowedSession]:
    """`connectable` is an engine or a connection, whose transaction goes on afterwards."""
    is_engine = connectable.engine is connectable
    with connectable.connect() if is_engine else contextlib.nullcontext(connectable) as connection:
        listeners = [getattr(connection.dispatch, event) for event in _REWRITING_EVENTS]
        if any(listeners) or connection.dialect.dispatch.do_execute:
            raise Unsupported("something listens to the connection's statements")
        if "schema_translate_map" in connection.get_execution_options():
            raise Unsupported("the connection renames schemas")
        if not connection.in_transaction():
            connection.begin()
        session = BorrowedSession(connection, name)
        try:
            with session.reading():
                yield session
        except KeyboardInterrupt:
            # As SQLAlchemy does: the driver may have stopped in the middle of a statement.
            connection.invalidate()
            raise


def _parsed(text: Any, schema: pa.Schema) -> pa.Table:
    if text[:3] == codecs.BOM_UTF8:
        raise Unsupported("Arrow would drop the byte order mark with which a value starts")
    return pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(text)),
        pyarrow.csv.ReadOptions(column_names=schema.names),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types=schema,
            null_values=[""],
            true_values=["t"],
            false_values=["f"],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
