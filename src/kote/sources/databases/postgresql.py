"""PostgreSQL's tables and the results of its queries."""

import contextlib
import re
from collections.abc import Iterator, Sequence

import pyarrow as pa

from kote.settings import options
from kote.sources.databases.addresses import Address
from kote.sources.databases.columns import DatabaseColumn, Unsupported, quoted_name, quoted_text
from kote.sources.databases.sessions import AdbcSession, DatabaseFailure, Session
from kote.sources.databases.tables import COPY_NAME, FixedRows, LiveTable, Origin
from kote.sql_types import MAX_DIGITS, MAX_NARROW_DIGITS

_AS_THEY_ARE = {
    "smallint": pa.int16(),
    "integer": pa.int32(),
    "bigint": pa.int64(),
    "real": pa.float32(),
    "double precision": pa.float64(),
    "boolean": pa.bool_(),
    "text": pa.string(),
}
_CALENDAR = {
    "date": pa.date32(),
    "timestamp without time zone": pa.timestamp("us"),
    "timestamp with time zone": pa.timestamp("us", "UTC"),
}
_NOT_COMPARED = {
    "time without time zone": pa.time64("us"),
    "interval": pa.month_day_nano_interval(),
    "bytea": pa.binary(),
}
TEXT_TYPES = ("text", "character varying", "character", "name", "enum")
PARSED_TYPES = ("uuid", "json", "jsonb")
"""These arrive as text, of which Python's drivers make objects."""

_FIRST_USER_OBJECT = 16384


def connect(address: Address) -> AdbcSession:
    return AdbcSession("postgresql", address.connection_string, str(address), address.secrets)


def has_table(session: Session, name: str, schema: str | None) -> bool:
    """Views count. Without a schema, the session's search path decides."""
    place = f"nspname = {quoted_text(schema)}" if schema else "pg_table_is_visible(c.oid)"
    return bool(
        session.ask(
            "SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
            f" WHERE relname = CAST({quoted_text(name)} AS text) AND {place}"
            f" AND relkind IN ('r', 'p', 'f', 'v', 'm') AND nspname <> 'pg_catalog'"
        )
    )


def estimate(session: Session, source: str) -> tuple[int, int]:
    """The planner's guess at the rows and the bytes."""
    line = session.ask(f"EXPLAIN SELECT * FROM {source}")[0][0]
    rows, width = map(int, re.findall(r"rows=(\d+) width=(\d+)\)$", line)[0])
    return rows, rows * width


def subquery(query: str) -> str:
    body = query.rstrip("; \t\r\n")
    return f"(\n{body}\n) AS q"


def describe(session: Session, query: str, table: tuple[str | None, str] | None) -> Origin:
    """A query whose values are selected as Python's drivers would give them. Nothing is run."""
    names = session.names(f"SELECT * FROM {subquery(query)} LIMIT 0")
    if not names:
        raise Unsupported("the query has no columns")
    inner = [f"c{place}" for place in range(len(names))]
    source = f"{subquery(query)} ({', '.join(inner)})"
    # COALESCE gives a domain's base type.
    types = (f"({n}, pg_typeof({c}), pg_typeof(COALESCE({c}, NULL)))" for n, c in enumerate(inner))
    found = session.ask(
        "SELECT CASE typtype WHEN 'e' THEN 'enum' ELSE CAST(base AS text) END, own <> base"
        f" FROM (SELECT) one LEFT JOIN (SELECT * FROM {source} LIMIT 0) q ON true,"
        f" LATERAL (VALUES {', '.join(types)}) v (place, own, base)"
        " JOIN pg_type t ON t.oid = base ORDER BY place"
    )
    if table and any(is_domain for _, is_domain in found):
        raise Unsupported("a column's type is a domain")
    columns = [
        _as_in_python(name, declared, value, is_table=table is not None)
        for name, (declared, _), value in zip(names, found, inner, strict=True)
    ]
    return Origin(session.name, "postgres", source, columns, table)


def read_now(session: Session, origin: Origin) -> FixedRows:
    query = f"SELECT {', '.join(it.selected for it in origin.columns)} FROM {origin.source}"
    return FixedRows.of_columns(origin, session.fetch(query, [it.type for it in origin.columns]))


def read(session: AdbcSession, origin: Origin) -> FixedRows:
    """The rows as they are now. This takes over `session`."""
    if estimate(session, origin.source)[1] > options.database_read_limit:
        # A replica, or a user without the right, cannot make the copy.
        with contextlib.suppress(DatabaseFailure):
            return _copy(session, origin)
        session.ask("ROLLBACK")
    with contextlib.closing(session):
        session.ask("BEGIN READ ONLY")
        return read_now(session, origin)


def _copy(session: AdbcSession, origin: Origin) -> FixedRows:
    """A temporary table keeps the rows without a lock or a snapshot on the user's own."""
    inner = [f"c{place}" for place in range(len(origin.columns))]
    values = ", ".join(
        f'{it.selected} COLLATE "C"' if it.type == pa.string() else it.selected
        for it in origin.columns
    )
    session.ask("BEGIN")
    session.ask(
        f"CREATE TABLE {COPY_NAME} ({', '.join(inner)}) AS SELECT {values} FROM {origin.source}"
    )
    counts = ", ".join(f"count({column})" for column in ("*", *inner))
    ((count, *present),) = session.ask(f"SELECT {counts} FROM {COPY_NAME}")
    rows = FixedRows.of_copy(origin, session, count, [count - it for it in present])
    wrote = session.ask(
        "SELECT 1 FROM pg_locks JOIN pg_class c ON c.oid = relation WHERE pid = pg_backend_pid()"
        f" AND mode <> 'AccessShareLock' AND c.oid >= {_FIRST_USER_OBJECT}"
        " AND relpersistence <> 't'"
    )
    if wrote or not _orders_text_by_code_point(session):
        # As with pandas, what the query wrote is rolled back.
        rows.let_go()
    else:
        session.ask(
            "SELECT set_config(name, '0', false) FROM pg_settings"
            " WHERE name = 'idle_session_timeout'"
        )
        session.ask("COMMIT")
    return rows


def open_table(address: Address, name: str, schema: str | None) -> LiveTable:
    """With each column in the nearest of SQL's types, or else as text."""

    @contextlib.contextmanager
    def reading() -> Iterator[Session]:
        with contextlib.closing(connect(address)) as session:
            session.ask("BEGIN READ ONLY")
            yield session

    source = quoted_name(schema, name)
    with reading() as session:
        found = session.ask(
            "SELECT CAST(attname AS text), CASE typtype WHEN 'd'"
            " THEN format_type(typbasetype, typtypmod) ELSE format_type(atttypid, atttypmod) END"
            " FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attnum > 0"
            f" AND attrelid = to_regclass({quoted_text(source)}) AND NOT attisdropped"
            " ORDER BY attnum"
        )
        if not found:
            raise LookupError(f"{address} has no table {source}")
        columns: Sequence[DatabaseColumn] = [_as_in_sql(*column) for column in found]
        if not _orders_text_by_code_point(session):
            columns = [
                it._replace(compared=None) if it.type == pa.string() else it for it in columns
            ]
        origin = Origin(str(address), "postgres", source, columns, (schema, name))
        return LiveTable(origin, estimate(session, source)[0], reading)


def _orders_text_by_code_point(session: Session) -> bool:
    return session.ask("SELECT current_setting('server_encoding')") == [("UTF8",)]


def _as_in_python(name: str, declared: str, value: str, *, is_table: bool) -> DatabaseColumn:
    if declared in ("real", "numeric"):
        # Python reads a real from its shortest text, which is not the same as widening it.
        exact = f"CAST({value} AS text)" if declared == "real" else value
        value = f"CAST({exact} AS float8)"
        return DatabaseColumn(name, declared, pa.float64(), value, value)
    if declared not in (*_AS_THEY_ARE, *_CALENDAR, *TEXT_TYPES, *PARSED_TYPES):
        raise Unsupported(f"the column {name!r} is of type {declared}")
    column = _plain(name, declared, value)
    if pa.types.is_integer(column.type):
        return column._replace(type=pa.int64())
    return column._replace(type=pa.timestamp("s")) if declared == "date" and is_table else column


def _as_in_sql(name: str, spelled: str) -> DatabaseColumn:
    declared, value = re.sub(r"\(.*\)", "", spelled), quoted_name(name)
    if declared in _NOT_COMPARED:
        return DatabaseColumn(name, declared, _NOT_COMPARED[declared], value, None)
    if declared != "numeric":
        return _plain(name, declared, value)
    digits, scale = map(int, re.findall(r"-?\d+", spelled) or (0, -1))
    if not 0 <= scale <= digits <= MAX_DIGITS:
        value = f"CAST({value} AS float8)"
        return DatabaseColumn(name, declared, pa.float64(), value, value)
    # The engine compares a narrow decimal as its digits.
    compared = f"({value} * {10**scale})" if digits <= MAX_NARROW_DIGITS else None
    type = pa.decimal128(digits, scale)
    return DatabaseColumn(name, declared, type, f"CAST({value} AS text)", compared)


def _plain(name: str, declared: str, value: str) -> DatabaseColumn:
    if declared in _AS_THEY_ARE:
        return DatabaseColumn(name, declared, _AS_THEY_ARE[declared], value, value)
    if declared in _CALENDAR:
        # The driver would turn infinity into some ordinary day. The cast fails, and says why.
        checked = (
            f"CASE WHEN {value} < '0001-01-01' OR {value} >= '10000-01-01'"
            f" THEN CAST('outside the years 1 to 9999: ' || {value} AS {declared}) ELSE {value} END"
        )
        return DatabaseColumn(name, declared, _CALENDAR[declared], checked, value)
    # A cast would drop the padding.
    text = f"textin(bpcharout({value}))" if declared == "character" else f"CAST({value} AS text)"
    return DatabaseColumn(name, declared, pa.string(), text, text)
