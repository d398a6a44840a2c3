"""SQLite's tables and the results of its queries.

There a value has a type and a column has none, and ADBC would turn a number among text into text
without a word. So each statement also reports which values are not of their column's type.
"""

import contextlib
import os
import re
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from kote import profiling
from kote.settings import options
from kote.sources.databases.columns import DatabaseColumn, Unsupported, quoted_name, quoted_text
from kote.sources.databases.sessions import AdbcSession, DatabaseFailure
from kote.sources.databases.tables import FixedRows, LiveTable, Origin
from kote.sources.snapshot import descriptors_of

# The driver settles types by the first batch.
_BATCH = {"adbc.sqlite.query.batch_rows": str(2**17)}
_FLAGS_PER_WORD = 62
_LIMIT = re.compile(r"\blimit\s+\d+(\s*(,|offset)\s*\d+)?$", re.IGNORECASE)
_BY_AFFINITY = {
    "INT": pa.int64(),
    "CHAR|CLOB|TEXT|^$": pa.string(),
    "BLOB": pa.binary(),
    "^BOOL": pa.bool_(),
    "^DATE$": pa.date32(),
    "^DATETIME|^TIMESTAMP": pa.timestamp("us"),
    "REAL|FLOA|DOUB|^NUMERIC|^DECIMAL": pa.float64(),
}


def _is_open_here(path: str) -> bool:
    """ADBC has its own copy of SQLite. Two in one process would release each other's locks."""
    return bool(descriptors_of(os.stat(path)))


class SqliteSession(AdbcSession):
    def __init__(self, path: str, name: str) -> None:
        if _is_open_here(path):
            raise Unsupported("the process has the database open through another copy of SQLite")
        super().__init__("sqlite", f"{Path(path).resolve().as_uri()}?mode=ro", name)
        self.ask("PRAGMA busy_timeout = 5000")

    def declared_types(self, table: str) -> list[tuple[str, str]]:
        """Each column's name, and its type in upper case. Empty if there is no such table."""
        listed = f"pragma_table_xinfo({quoted_text(table, 'sqlite')})"
        return self.ask(f"SELECT name, upper(type) FROM {listed} WHERE hidden <> 1")

    def has_table(self, name: str) -> bool:
        return bool(self.declared_types(name))

    def _table(self, query: str, parameters: object, options: dict[str, str]) -> pa.Table:
        table = super()._table(query, parameters, options)
        # SQLite stores text that is not UTF-8 as it is.
        table.validate(full=True)
        return table

    def _fetch(self, query: str, types: Sequence[pa.DataType]) -> list[pa.ChunkedArray]:
        """A first row of the right types settles them. A value of another is an error."""
        inner = [f"c{place}" for place in range(len(types))]
        samples, kinds = zip(*map(_stored_as, types), strict=True)
        misfits = (
            f"WHEN typeof({column}) NOT IN ({kind}, 'null') THEN {place}"
            for place, (column, kind) in enumerate(zip(inner, kinds, strict=True))
        )
        source = f"WITH kote_rows ({', '.join(inner)}) AS ({query})"
        fitting = (
            f"iif(typeof({column}) IN ({kind}), {column}, NULL)"
            for column, kind in zip(inner, kinds, strict=True)
        )
        *columns, misfit = self._table(
            f"{source} SELECT {', '.join(samples)}, -1 UNION ALL"
            f" SELECT {', '.join(fitting)}, CASE {' '.join(misfits)} ELSE -1 END FROM kote_rows",
            None,
            _BATCH,
        ).columns
        if (place := pc.max(misfit).as_py()) >= 0:
            raise OSError(
                f"column {place + 1} of `{query}` holds a value that is not {types[place]}"
            )
        return [column[1:] for column in columns]


def _stored_as(type: pa.DataType) -> tuple[str, str]:
    if type in (pa.int64(), pa.bool_()):
        return "0", "'integer'"
    if type == pa.float64():
        return "0.5", "'real', 'integer'"
    return ("x'00'", "'blob'") if type == pa.binary() else ("''", "'text'")


def read_query(session: SqliteSession, query: str, parameters: object) -> FixedRows:
    """Each column has the type of its values."""
    query = query.rstrip("; \t\r\n")
    # As a subquery its columns might be named differently.
    names = session.table(f"{_LIMIT.sub('', query)}\nLIMIT 0", parameters).column_names
    inner = [f"c{place}" for place in range(len(names))]
    flags = [
        f"((typeof({column}) NOT IN ('text', 'null')) << {place % _FLAGS_PER_WORD})"
        for place, column in enumerate(inner)
    ]
    words = (
        " | ".join(flags[at:][:_FLAGS_PER_WORD]) for at in range(0, len(flags), _FLAGS_PER_WORD)
    )
    table = session.table(
        f"WITH kote_rows ({', '.join(inner)}) AS (\n{query}\n)"
        f" SELECT *, {', '.join(words)} FROM kote_rows",
        parameters,
        **_BATCH,
    )
    profiling.record_bytes_read(table.nbytes)
    values, columns = table.columns[: len(names)], []
    for place, (name, column) in enumerate(zip(names, values, strict=True)):
        if column.type not in (pa.int64(), pa.float64()):
            word, bit = divmod(place, _FLAGS_PER_WORD)
            if pc.max(pc.bit_wise_and(table[len(names) + word], 1 << bit)).as_py():
                raise Unsupported(f"the column {name!r} holds blobs, or both numbers and text")
        columns.append(DatabaseColumn(name, "", column.type, inner[place], None))
    return FixedRows.of_columns(Origin(session.name, "sqlite", "", columns, None), values)


def read_table(session: SqliteSession, name: str, columns: Sequence[DatabaseColumn]) -> FixedRows:
    query = f"SELECT {', '.join(it.selected for it in columns)} FROM {quoted_name(name)}"
    origin = Origin(session.name, "sqlite", quoted_name(name), columns, (None, name))
    return FixedRows.of_columns(origin, session.fetch(query, [it.type for it in columns]))


def column_of(name: str, declared: str) -> DatabaseColumn:
    matching = (type for pattern, type in _BY_AFFINITY.items() if re.search(pattern, declared))
    type = next(matching, None)
    # Under any other affinity SQLite would convert a constant, or keep an integer as it is.
    is_real = type == pa.float64() and not declared.startswith(("NUMERIC", "DECIMAL"))
    is_compared, value = is_real or type in (pa.int64(), pa.string()), quoted_name(name)
    return DatabaseColumn(
        name, declared, type or pa.string(), value, value if is_compared else None
    )


def open_table(path: str, name: str) -> LiveTable:
    """With each column in the type that it is declared with, or else as text."""

    @contextlib.contextmanager
    def reading() -> Iterator[SqliteSession]:
        with contextlib.ExitStack() as closing:
            readable = path
            if _is_open_here(path):
                folder = tempfile.TemporaryDirectory(dir=options.temp_directory)
                readable = _backed_up(path, closing.enter_context(folder))
            yield closing.enter_context(contextlib.closing(SqliteSession(readable, path)))

    with reading() as session:
        columns = [column_of(*column) for column in session.declared_types(name)]
        if not columns:
            raise LookupError(f"{path} has no table {quoted_name(name)}")
        if session.ask("PRAGMA encoding") != [("UTF-8",)]:
            columns = [
                it._replace(compared=None) if it.type == pa.string() else it for it in columns
            ]
    origin = Origin(path, "sqlite", quoted_name(name), columns, (None, name))
    return LiveTable(origin, os.path.getsize(path) // (8 * len(columns)), reading)


def _backed_up(path: str, folder: str) -> str:
    copy = os.path.join(folder, "copy.db")
    try:
        with (
            contextlib.closing(
                sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)
            ) as source,
            contextlib.closing(sqlite3.connect(copy)) as target,
        ):
            # A backup alone would wait for ever for a writer.
            source.executescript("BEGIN; SELECT count(*) FROM sqlite_master")
            source.backup(target)
    except sqlite3.Error as error:
        raise DatabaseFailure(f"{path}: {error}") from error
    return copy
