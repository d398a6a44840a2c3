"""The rows behind a call, from whichever kind of connection it was given."""

import contextlib
import importlib.util
import re
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas
import pyarrow as pa

from kote.pandas.plans import Decline
from kote.settings import options
from kote.sources.databases import postgresql, sqlite
from kote.sources.databases.addresses import Address
from kote.sources.databases.borrowed import borrowing
from kote.sources.databases.columns import DatabaseColumn, Unsupported, quoted_name
from kote.sources.databases.parameters import BOUND_NAME, with_parameters
from kote.sources.databases.sessions import DatabaseFailure, Session
from kote.sources.databases.tables import FixedRows, Origin

_POSTGRESQL_URL = re.compile(r"postgresql(?:\+(psycopg2?))?://")
_SQLITE_URL = re.compile(r"sqlite(?:\+pysqlite)?:///(?!:memory:|file:)([^?%]+)")
# SQLAlchemy converts a table's values by the declared type, and for these as Arrow does.
_SQLITE_TYPES = re.compile(
    r"(BIG|SMALL)?INT|INTEGER|FLOAT|REAL|DOUBLE|TEXT|(VAR)?CHAR(\(\d+\))?|BOOLEAN|DATE(TIME)?|TIMESTAMP"
)
_SQLITE_PARAMETERS = (int, float, str, type(None))


class Request(NamedTuple):
    sql: Any
    """A query or a table's name."""
    may_be_query: bool
    may_be_table: bool
    parameters: Any = None
    schema: str | None = None
    chosen: tuple[str, ...] = ()
    """Of a table, the columns to read if not all."""
    coerce_float: bool = True
    shows_zone: bool = False
    """Whether the result may depend on the zone in which the driver gives times."""


def rows_for(request: Request, con: Any) -> FixedRows:
    """What is wrong with the connection or the query, pandas reports in its own way if it can."""
    try:
        return _read(request, con)
    except (ImportError, Unsupported) as error:
        raise Decline(str(error)) from None
    except (OSError, LookupError) as error:
        if not isinstance(con, str) or _has_driver(con):
            raise Decline(str(error)) from None
        kind = ValueError if isinstance(error, LookupError) else pandas.errors.DatabaseError
        raise kind(str(error)) from None


def _read(request: Request, con: Any) -> FixedRows:
    if isinstance(con, str):
        if found := _SQLITE_URL.fullmatch(con):
            with contextlib.closing(sqlite.SqliteSession(found[1], con)) as session:
                return _from_sqlite(session, request)
        if found := _POSTGRESQL_URL.match(con):
            return _from_url(Address.of_url(con), found[1] or _default_driver(), request)
        raise Decline("the URL is not of a SQLite file, or of PostgreSQL through psycopg")
    alchemy, adbc = sys.modules.get("sqlalchemy"), sys.modules.get("adbc_driver_manager.dbapi")
    if adbc and isinstance(con, adbc.Connection):
        raise Decline("pandas reads this connection's rows as Arrow batches", row_work=False)
    if alchemy and type(con) in (alchemy.Engine, alchemy.Connection):
        dialect = con.dialect
        if dialect.name == "postgresql" and dialect.driver in ("psycopg", "psycopg2"):
            try:
                return _from_connection(con, request)
            except alchemy.exc.SQLAlchemyError as error:
                raise Decline(type(error).__name__) from None
    raise Decline("only the connection's own driver sees what it sees")


def _from_url(address: Address, driver: str, request: Request) -> FixedRows:
    with contextlib.ExitStack() as on_failure:
        session = on_failure.enter_context(contextlib.closing(postgresql.connect(address)))
        query, table = _query_of(session, request, driver)
        rows = postgresql.read(session, _described(session, query, table, request, driver))
        on_failure.pop_all()
    return rows


def _from_connection(con: Any, request: Request) -> FixedRows:
    url, driver = con.engine.url, con.dialect.driver
    place = {"host": url.host, "port": url.port, "dbname": url.database}
    with borrowing(con, str(Address({k: str(v) for k, v in place.items() if v}))) as session:
        query, table = _query_of(session, request, driver)
        if postgresql.estimate(session, postgresql.subquery(query))[0] < options.min_rows:
            raise Decline("the database expects fewer rows than min_rows")
        session.require_usual_values()
        return postgresql.read_now(session, _described(session, query, table, request, driver))


def _query_of(
    session: Session, request: Request, driver: str
) -> tuple[str, tuple[str | None, str] | None]:
    sql, parameters = request.sql, request.parameters
    if not isinstance(sql, str):
        sql, parameters = _compiled(sql, parameters, driver)
    elif request.may_be_table and postgresql.has_table(session, sql, request.schema):
        values = ", ".join(map(quoted_name, request.chosen)) or "*"
        return f"SELECT {values} FROM {quoted_name(request.schema, sql)}", (request.schema, sql)
    if not request.may_be_query:
        raise LookupError(f"Table {sql} not found in {session.name}")
    return with_parameters(sql, parameters, driver), None


def _compiled(clause: Any, parameters: Any, driver: str) -> tuple[str, Mapping[str, object]]:
    """`sqlalchemy.text` as the driver would be given it."""
    alchemy = sys.modules.get("sqlalchemy")
    if alchemy is None or type(clause) is not alchemy.TextClause:
        raise Decline("the query is not text")
    compiled = clause.compile(dialect=alchemy.make_url(f"postgresql+{driver}://").get_dialect()())
    is_plain = all(type(bind.type) is alchemy.types.NullType for bind in compiled.binds.values())
    if not (is_plain and isinstance(parameters, Mapping | None)):
        raise Decline("the query's parameters have types of their own")
    return str(compiled), parameters or {}


def _described(
    session: Session,
    query: str,
    table: tuple[str | None, str] | None,
    request: Request,
    driver: str,
) -> Origin:
    origin = postgresql.describe(session, query, table)
    declared = {column.declared for column in origin.columns}
    if "numeric" in declared and not (request.coerce_float or table):
        raise Decline("numbers are to stay decimals")
    if request.parameters and any(column.name == BOUND_NAME for column in origin.columns):
        raise Decline("a column is only a parameter")
    shows_zone = request.shows_zone or driver == "psycopg2"
    if shows_zone and "timestamp with time zone" in declared:
        ((zone,),) = session.ask("SELECT current_setting('TimeZone')")
        if zone not in ("UTC", "Etc/UTC", "GMT"):
            raise Decline("the result depends on the session's time zone")
    return origin


def _from_sqlite(session: sqlite.SqliteSession, request: Request) -> FixedRows:
    sql, parameters = request.sql, request.parameters
    if not isinstance(sql, str) or request.schema:
        raise Decline("the query is not a string, or a schema is named")
    if request.may_be_table and (declared := dict(session.declared_types(sql))):
        exact = session.table("SELECT 1 FROM sqlite_master WHERE name = ?", (sql,))
        if not (len(exact) and declared.keys() >= set(request.chosen)):
            raise Decline("a name is not as the database spells it")
        columns = [_sqlite_column(name, declared[name]) for name in request.chosen or declared]
        return sqlite.read_table(session, sql, columns)
    if not request.may_be_query:
        raise LookupError(f"Table {sql} not found in {session.name}")
    values = parameters.values() if type(parameters) is dict else parameters or ()
    if not isinstance(parameters, tuple | dict | None) or not all(map(_is_bindable, values)):
        raise Decline("the parameters are not a tuple or a dict of numbers and text")
    if isinstance(parameters, dict):
        parameters = {f":{name}": value for name, value in parameters.items()}
    try:
        return sqlite.read_query(session, sql, parameters or None)
    except DatabaseFailure as failure:
        if re.search(r"(?i)\blimit\b", sql):
            raise Decline(f"the query may have a LIMIT of its own: {failure}") from None
        raise


def _is_bindable(value: Any) -> bool:
    return type(value) in _SQLITE_PARAMETERS and not (type(value) is int and abs(value) >= 2**63)


def _sqlite_column(name: str, declared: str) -> DatabaseColumn:
    if not _SQLITE_TYPES.fullmatch(declared):
        raise Decline(f"the column {name!r} is of type {declared or 'none'}")
    column = sqlite.column_of(name, declared)
    if declared != "DATE":
        return column
    day = f"iif(length({column.selected}) <> 10, x'', {column.selected})"
    return column._replace(type=pa.timestamp("s"), selected=day)


def _default_driver() -> str:
    """SQLAlchemy's, which depends on its version."""
    if importlib.util.find_spec("sqlalchemy") is None:
        return "psycopg"
    from importlib.metadata import version

    return "psycopg2" if version("sqlalchemy").startswith(("1.", "2.0.")) else "psycopg"


def _has_driver(url: str) -> bool:
    try:
        importlib.import_module("sqlalchemy").make_url(url).get_dialect().import_dbapi()
    except ImportError:
        return False
    return True
