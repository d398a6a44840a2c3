"""What the engine scans. Each run asks these for only the columns and rows that it needs."""

import os
import weakref
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

import pyarrow as pa

from kote import _engine
from kote._engine import Array, Expr, Plan
from kote.locks import new_lock
from kote.sources.arrow_table import engine_array, sql_type_of
from kote.sources.databases.columns import DatabaseColumn, Dialect, quoted_name
from kote.sources.databases.conditions import conditions_for, conjuncts
from kote.sources.databases.sessions import AdbcSession, DatabaseFailure, Session

COPY_NAME = "pg_temp.kote_rows"

_MAX_OPEN_COPIES = 8
# What the server's pass over a copy costs, as a share of sending it.
_COST_OF_SEARCH = 0.1

Answer = tuple[str, int, bool, list[Array]]


class Origin(NamedTuple):
    """Where rows come from. It holds no secret."""

    database: str
    dialect: Dialect
    source: str
    """What follows FROM."""
    columns: Sequence[DatabaseColumn]
    table: tuple[str | None, str] | None
    """Its schema and name, if it is a whole table."""

    def __str__(self) -> str:
        return f"{self.database} {quoted_name(*self.table) if self.table else 'query'}"

    def scan(self, source: "FixedRows | LiveTable", rows: int, is_estimate: bool) -> Plan:
        fields = [(it.name, sql_type_of(it.type, it.name).engine) for it in self.columns]
        return _engine.scan_foreign(source, str(self), fields, rows, is_estimate=is_estimate)


class _Selection:
    """The statement for one scan. The engine filters the answer again, so it may say too little."""

    def __init__(
        self,
        origin: Origin,
        wanted: Sequence[tuple[Expr, int]],
        span: tuple[int, int] | None,
        terms: Sequence[Expr],
        limit: int | None,
        is_numbered: bool,
    ) -> None:
        self._origin = origin
        self._columns = [origin.columns[field] for _, field in wanted]
        compared = {
            _engine.view_of_expr(value)[3]: column.compared
            for (value, _), column in zip(wanted, self._columns, strict=True)
            if column.compared
        }
        terms = conjuncts(terms)
        conditions = conditions_for(terms, compared, origin.dialect)
        limit = limit if len(conditions) == len(terms) else None
        self.searches = bool(conditions or (span and span[0]))
        self.narrows = bool(conditions or span or limit is not None)
        source = origin.source
        if is_numbered:
            source = f"(SELECT row_number() OVER () - 1 AS kote_row, * FROM {source}) AS t"
            self._columns.append(DatabaseColumn("#row", "bigint", pa.int64(), "kote_row", None))
        if span:
            source = f"(SELECT * FROM {source} LIMIT {span[1] - span[0]} OFFSET {span[0]}) AS t"
        values = ", ".join(column.selected for column in self._columns)
        self.sql = f"SELECT {values or 1} FROM {source}"
        if conditions:
            self.sql += f" WHERE {' AND '.join(conditions)}"
        if limit is not None:
            self.sql += f" LIMIT {min(limit, 2**63 - 1)}"
        if not values:
            self.sql = f"SELECT count(*) FROM ({self.sql}) AS t"

    def explained(self, most_rows: int) -> Answer:
        return f"{self._origin}: {self.sql}", most_rows, False, []

    def read(self, session: Session) -> Answer:
        if not self._columns:
            return self.explained(session.ask(self.sql)[0][0])
        found = session.fetch(self.sql, [column.type for column in self._columns])
        arrays = [engine_array(it, c.name)[0] for it, c in zip(found, self._columns, strict=True)]
        return f"{self._origin}: {self.sql}", len(found[0]), False, arrays


class LiveTable:
    """A table as it is at each run, on a connection that lasts only for that."""

    def __init__(
        self, origin: Origin, estimate: int, reading: Callable[[], AbstractContextManager[Session]]
    ) -> None:
        self.origin, self._estimate, self._reading = origin, estimate, reading

    def scan(self) -> Plan:
        return self.origin.scan(self, self._estimate, True)

    def answer(
        self,
        columns: list[tuple[Expr, int]],
        rows: tuple[int, int],
        terms: list[Expr],
        limit: int | None,
        needs_row_numbers: bool,
        reads: bool,
    ) -> Answer:
        selection = _Selection(self.origin, columns, None, terms, limit, needs_row_numbers)
        if not reads:
            return selection.explained(self._estimate)
        with self._reading() as session:
            return selection.read(session)


class FixedRows:
    """A result as it was when it was asked for: in memory, or in a session's temporary table.

    That table is filled once and scanned by one process, so its rows always come in one order.
    """

    def __init__(self, origin: Origin, count: int, null_counts: Sequence[int]) -> None:
        self.origin, self.count, self.null_counts = origin, count, null_counts
        self._loaded: dict[int, pa.ChunkedArray] = {}
        self._session: AdbcSession | None = None
        self._spent = 0.0
        """What narrowed reads have cost so far, as a share of reading whole columns."""
        self._lock = new_lock()
        self._copy = origin._replace(
            source=COPY_NAME,
            columns=[
                column._replace(selected=f"c{place}", compared=f"c{place}")
                for place, column in enumerate(origin.columns)
            ],
        )

    @staticmethod
    def of_columns(origin: Origin, columns: Sequence[pa.ChunkedArray]) -> "FixedRows":
        rows = FixedRows(origin, len(columns[0]), [column.null_count for column in columns])
        rows._loaded = dict(enumerate(columns))
        return rows

    @staticmethod
    def of_copy(
        origin: Origin, session: AdbcSession, count: int, null_counts: Sequence[int]
    ) -> "FixedRows":
        _let_go_of_copies(keeping=_MAX_OPEN_COPIES - 1)
        rows = FixedRows(origin, count, null_counts)
        rows._session = session
        _open_copies[rows] = None
        return rows

    def scan(self) -> Plan:
        return self.origin.scan(self, self.count, False)

    def whole(self, fields: Sequence[int]) -> list[pa.ChunkedArray]:
        """Each is fetched once. The connection is closed when nothing is left to fetch."""
        with self._lock:
            if lacking := sorted(set(fields) - self._loaded.keys()):
                assert self._session is not None
                columns = [self._copy.columns[field] for field in lacking]
                query = f"SELECT {', '.join(it.selected for it in columns)} FROM {COPY_NAME}"
                found = self._session.fetch(query, [it.type for it in columns])
                self._loaded.update(zip(lacking, found, strict=True))
                if len(self._loaded) == len(self.origin.columns):
                    self._session.close()
                    _open_copies.pop(self, None)
            return [self._loaded[field] for field in fields]

    def let_go(self) -> None:
        self.whole(range(len(self.origin.columns)))

    def answer(
        self,
        columns: list[tuple[Expr, int]],
        rows: tuple[int, int],
        terms: list[Expr],
        limit: int | None,
        needs_row_numbers: bool,
        reads: bool,
    ) -> Answer:
        fields = [field for _, field in columns]
        with self._lock:
            if self._session and self._spent < 1 and not self._loaded.keys() >= set(fields):
                span = None if rows == (0, self.count) else rows
                selection = _Selection(self._copy, columns, span, terms, limit, needs_row_numbers)
                if selection.narrows and not reads:
                    return selection.explained(self.count)
                if selection.narrows:
                    answer = selection.read(self._session)
                    self._spent += answer[1] / max(self.count, 1)
                    self._spent += _COST_OF_SEARCH * selection.searches
                    return answer
        whole = self.whole(fields) if reads else []
        return str(self.origin), self.count, True, [engine_array(it, "")[0] for it in whole]


_open_copies: weakref.WeakKeyDictionary[FixedRows, None] = weakref.WeakKeyDictionary()


def _let_go_of_copies(keeping: int = 0) -> None:
    """The oldest first. If one's connection is lost, whatever next needs its rows will say so."""
    copies = list(_open_copies)
    for rows in copies[: max(len(copies) - keeping, 0)]:
        with suppress(DatabaseFailure):
            rows.let_go()
        _open_copies.pop(rows, None)


# Two processes cannot share a connection.
os.register_at_fork(before=_let_go_of_copies)
