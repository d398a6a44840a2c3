"""SQL as functions of the package. Each uses one shared connection, unless it is given another."""

import functools
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from kote.locks import new_lock
from kote.sql.connection import Connection
from kote.sql.connection import connect as _connect
from kote.sql.relations.relation import Relation
from kote.sql.results.column_types import BINARY, DATETIME, NUMBER, STRING

__all__ = [
    "BINARY",
    "DATETIME",
    "NUMBER",
    "STRING",
    "Connection",
    "DuckDBPyConnection",
    "DuckDBPyRelation",
    "Relation",
    "aggregate",
    "alias",
    "append",
    "arrow",
    "begin",
    "close",
    "commit",
    "cursor",
    "default_connection",
    "description",
    "df",
    "distinct",
    "duplicate",
    "execute",
    "executemany",
    "fetch_arrow_table",
    "fetch_df",
    "fetch_df_chunk",
    "fetch_record_batch",
    "fetchall",
    "fetchdf",
    "fetchmany",
    "fetchnumpy",
    "fetchone",
    "filter",
    "from_arrow",
    "from_csv_auto",
    "from_df",
    "from_parquet",
    "from_query",
    "limit",
    "order",
    "pl",
    "project",
    "query_df",
    "read_csv",
    "read_json",
    "read_parquet",
    "register",
    "rollback",
    "rowcount",
    "set_default_connection",
    "sql",
    "table",
    "table_function",
    "to_arrow_reader",
    "to_arrow_table",
    "unregister",
    "values",
    "view",
    "write_csv",
]

DuckDBPyConnection = Connection
DuckDBPyRelation = Relation

_P = ParamSpec("_P")
_R = TypeVar("_R")

_default: list[Connection] = []
_choosing = new_lock()


def default_connection() -> Connection:
    """A new one is opened if the last was closed."""
    with _choosing:
        if not _default or _default[0].is_closed:
            _default[:] = [_connect()]
        return _default[0]


def set_default_connection(connection: Connection) -> None:
    _default[:] = [connection]


def _function(method: Callable[Concatenate[Connection, _P], _R]) -> Callable[_P, _R]:
    @functools.wraps(method)
    def function(*args: Any, connection: Connection | None = None, **kwargs: Any) -> _R:
        return method(connection or default_connection(), *args, **kwargs)

    return cast(Callable[_P, _R], function)


def _of_frame(method: Callable[..., _R]) -> Callable[..., _R]:
    def function(df: object, *args: Any, connection: Connection | None = None, **kwargs: Any) -> _R:
        return method((connection or default_connection()).from_df(df), *args, **kwargs)

    return function


append = _function(Connection.append)
arrow = _function(Connection.arrow)
begin = _function(Connection.begin)
close = _function(Connection.close)
commit = _function(Connection.commit)
cursor = duplicate = _function(Connection.cursor)
description = _function(lambda connection: connection.description)
execute = _function(Connection.execute)
executemany = _function(Connection.executemany)
fetch_arrow_table = _function(Connection.fetch_arrow_table)
fetch_df = fetchdf = _function(Connection.df)
fetch_df_chunk = _function(Connection.fetch_df_chunk)
fetch_record_batch = _function(Connection.fetch_record_batch)
fetchall = _function(Connection.fetchall)
fetchmany = _function(Connection.fetchmany)
fetchnumpy = _function(Connection.fetchnumpy)
fetchone = _function(Connection.fetchone)
from_arrow = _function(Connection.from_arrow)
from_df = _function(Connection.from_df)
pl = _function(Connection.pl)
read_csv = from_csv_auto = _function(Connection.read_csv)
read_json = _function(Connection.read_json)
read_parquet = from_parquet = _function(Connection.read_parquet)
register = _function(Connection.register)
rollback = _function(Connection.rollback)
rowcount = _function(lambda connection: connection.rowcount)
sql = from_query = _function(Connection.sql)
table = view = _function(Connection.table)
table_function = _function(Connection.table_function)
to_arrow_reader = _function(Connection.to_arrow_reader)
to_arrow_table = _function(Connection.to_arrow_table)
unregister = _function(Connection.unregister)
values = _function(Connection.values)

aggregate = _of_frame(Relation.aggregate)
alias = _of_frame(Relation.set_alias)
distinct = _of_frame(Relation.distinct)
filter = _of_frame(Relation.filter)
limit = _of_frame(Relation.limit)
order = _of_frame(Relation.order)
project = _of_frame(Relation.project)
query_df = _of_frame(Relation.query)
write_csv = _of_frame(Relation.to_csv)


def df(frame: object = None, **options: Any) -> Any:
    """The last result as a frame or, given a frame, a relation over it."""
    return fetchdf(**options) if frame is None else from_df(frame, **options)
