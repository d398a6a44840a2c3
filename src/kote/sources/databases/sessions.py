"""Running statements, with results as Arrow columns and errors without secrets."""

import abc
import contextlib
import importlib
import threading
import weakref
from collections.abc import Callable, Sequence
from concurrent import futures
from typing import Any, TypeVar

import pyarrow as pa

from kote import profiling
from kote.signals import let_ctrl_c_end_waits
from kote.sources.redaction import redacted

_Result = TypeVar("_Result")

_SECONDS_BETWEEN_CANCELS = 0.2


class DatabaseFailure(OSError):
    """The database could not be reached, or refused a statement. The message names it."""


class Session(abc.ABC):
    def __init__(self, name: str, errors: tuple[type[Exception], ...], secrets: Sequence[str]):
        self.name = name
        self._errors: tuple[type[Exception], ...] = (
            *errors,
            OSError,
            pa.ArrowException,
            UnicodeError,
        )
        self._secrets = secrets

    def ask(self, statement: str) -> list[tuple[Any, ...]]:
        """For a few rows, or none."""
        return self._attempt(lambda: self._ask(statement)[1])

    def names(self, query: str) -> list[str]:
        """Those of the columns of a query that has few rows."""
        return self._attempt(lambda: self._ask(query)[0])

    def fetch(self, query: str, types: Sequence[pa.DataType]) -> list[pa.ChunkedArray]:
        def converted() -> list[pa.ChunkedArray]:
            columns = self._fetch(query, types)
            profiling.record_bytes_read(sum(column.nbytes for column in columns))
            return [column.cast(type) for column, type in zip(columns, types, strict=True)]

        return self._attempt(converted)

    @abc.abstractmethod
    def _ask(self, statement: str) -> tuple[list[str], list[tuple[Any, ...]]]: ...

    @abc.abstractmethod
    def _fetch(self, query: str, types: Sequence[pa.DataType]) -> list[pa.ChunkedArray]: ...

    def _attempt(self, action: Callable[[], _Result]) -> _Result:
        try:
            return action()
        except MemoryError:
            raise
        except self._errors as error:
            message = redacted(str(error), self._secrets).partition("\nQuery was:")[0].strip()
        # Raised out here, so that the driver's error, which may hold a password, is not chained.
        raise DatabaseFailure(f"{self.name}: {message}")


class AdbcSession(Session):
    """A connection of kote's own, in which nothing commits but what a statement says."""

    def __init__(self, driver: str, target: str, name: str, secrets: Sequence[str] = ()) -> None:
        try:
            dbapi = importlib.import_module(f"adbc_driver_{driver}.dbapi")
        except ImportError:
            raise ImportError(
                f"reading {name} needs the package adbc-driver-{driver}: kote's extra '{driver}'"
            ) from None
        super().__init__(name, (dbapi.Error,), secrets)
        self._connection = self._attempt(lambda: dbapi.connect(target, autocommit=True))
        self.close = weakref.finalize(self, self._connection.close)
        # PostgreSQL's driver wraps a query in COPY, which does not take EXPLAIN.
        self._for_few_rows = {"adbc.postgresql.use_copy": "false"} if driver == "postgresql" else {}

    def table(self, query: str, parameters: object = None, **options: str) -> pa.Table:
        """The result in whatever types the driver chooses."""
        return self._attempt(lambda: self._table(query, parameters, options))

    def _table(self, query: str, parameters: object, options: dict[str, str]) -> pa.Table:
        with self._connection.cursor(adbc_stmt_kwargs=options) as cursor:

            def run() -> pa.Table:
                cursor.execute(query, parameters)
                return cursor.fetch_arrow_table()

            def cancel() -> None:
                # SQLite's driver cannot.
                with contextlib.suppress(*self._errors):
                    cursor.adbc_cancel()

            return _interruptibly(run, cancel)

    def _ask(self, statement: str) -> tuple[list[str], list[tuple[Any, ...]]]:
        table = self._table(statement, None, self._for_few_rows)
        return table.column_names, list(zip(*(it.to_pylist() for it in table.columns), strict=True))

    def _fetch(self, query: str, types: Sequence[pa.DataType]) -> list[pa.ChunkedArray]:
        return list(self._table(query, None, {}).columns)


def _interruptibly(action: Callable[[], _Result], cancel: Callable[[], None]) -> _Result:
    """On the main thread ADBC takes Ctrl-C for itself, and may report only a failed statement."""
    if threading.current_thread() is not threading.main_thread():
        return action()
    outcome: futures.Future[_Result] = futures.Future()

    def act() -> None:
        try:
            outcome.set_result(action())
        except BaseException as error:
            outcome.set_exception(error)

    let_ctrl_c_end_waits()
    threading.Thread(target=act, name="kote-statement", daemon=True).start()
    try:
        return outcome.result()
    finally:
        # A cancellation that arrives before the statement does nothing.
        while not outcome.done():
            cancel()
            futures.wait([outcome], _SECONDS_BETWEEN_CANCELS)
