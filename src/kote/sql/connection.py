"""A connection, with the interface of DuckDB's and of PEP 249."""

import copy
import itertools
import os
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn, Self

from kote.errors import CatalogException, InvalidInputException
from kote.locks import new_lock
from kote.messages import refuse
from kote.sql.catalog.opening import IN_MEMORY, database_named
from kote.sql.configuration import Configuration
from kote.sql.environment import capture, embedded
from kote.sql.failures import sql_errors
from kote.sql.relations import files, fragments
from kote.sql.relations.outputs import FilePath
from kote.sql.relations.relation import Relation, relation_of
from kote.sql.results.column_types import description_of
from kote.sql.results.fetching import Fetching
from kote.sql.results.result_set import ResultSet
from kote.sql.session import Session
from kote.sql.syntax import nodes, statements
from kote.sql.syntax.dialect import parse
from kote.sql.syntax.statements import Statement

_cursors_lock = new_lock()


def connect(
    database: FilePath | None = IN_MEMORY,
    read_only: bool = False,
    config: Mapping[str, object] | None = None,
) -> "Connection":
    """A path names the folder of a stored database, which is made if there is none.

    Connections to `:memory:name` share one database, for as long as any of them is open.
    """
    name = os.fsdecode(database or IN_MEMORY)
    if read_only and name == IN_MEMORY:
        raise CatalogException("Catalog Error: a new database in memory cannot be read-only")
    configuration = Configuration(dict(config or {}))
    return Connection(Session(database_named(name, read_only), configuration, read_only))


def _refused(feature: str) -> Callable[..., NoReturn]:
    return lambda *_, **__: refuse(feature)


class Connection(Fetching):
    """Threads may share one. Each then has the same transaction, unless it takes a `cursor`."""

    rowcount = -1
    """As in DuckDB, a statement gives its count as a row."""
    arraysize = 1

    def __init__(self, session: Session) -> None:
        self._session = session
        self._latest: ResultSet | None = None
        self._cursors: weakref.WeakSet[Session] = weakref.WeakSet()
        self._ancestors: tuple[weakref.WeakSet[Session], ...] = ()
        """The `_cursors` of each connection that this one is closed with."""
        self._original: Connection | None = None

    def cursor(self) -> "Connection":
        """Another connection to the same database. It is closed with this one."""
        session = self._session
        session.check_open()
        cursor = Connection(Session(session.database, session.configuration, session.read_only))
        with _cursors_lock:
            cursor._ancestors = (*self._ancestors, self._cursors)
            for sessions in cursor._ancestors:
                sessions.add(cursor._session)
        return cursor

    duplicate = cursor

    def close(self) -> None:
        """An open transaction is rolled back."""
        self._latest = None
        with _cursors_lock:
            for session in [self._session, *self._cursors]:
                session.close()

    @property
    def is_closed(self) -> bool:
        return self._session.is_closed

    def __enter__(self) -> Self:
        self._session.check_open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def execute(self, query: str, parameters: object = None) -> Self:
        """Of several statements, the last takes the parameters and gives the result."""
        self._latest = None
        session, script = self._session, self._parsed(query)
        if not script:
            return self
        with session.call("execute()"):
            for statement in script[:-1]:
                session.run_whole(statement, session.captures_for(statement, None))
            result = ResultSet(session.execute(script[-1], parameters), session.interrupts)
            if isinstance(script[-1], nodes.Query):
                result.start()
        return self._holding(result)

    def executemany(self, query: str, parameters: Iterable[object] | None = None) -> Self:
        """Takes effect for all the sets of parameters, or for none."""
        self._latest = None
        script, sets = self._parsed(query), list(() if parameters is None else parameters)
        if len(script) != 1 or not sets:
            raise InvalidInputException(
                "Invalid Input Error: executemany takes one statement, and at least one set of "
                "parameters"
            )
        with self._session.call("executemany()"):
            return self._holding(ResultSet(self._session.execute_many(script[0], sets)))

    def _parsed(self, query: str) -> Sequence[Statement]:
        self._session.check_open()
        if not isinstance(query, str):
            raise InvalidInputException(
                f"Invalid Input Error: a query is text, not {type(query).__name__}"
            )
        return parse(query)

    def _holding(self, result: ResultSet) -> Self:
        original = self._original or self
        self._latest = original._latest = result
        if threading.current_thread() is threading.main_thread():
            return self
        # `execute(...).fetchall()` must give this thread's rows, whatever others run meanwhile.
        twin = copy.copy(self)
        twin._latest, twin._original = result, original
        return twin

    def _result(self, *, takes_rest: bool) -> ResultSet:
        result = self._latest
        self._session.check_open()
        if result is None:
            raise InvalidInputException("Invalid Input Error: No open result set")
        return result

    @property
    def description(self) -> list[tuple[Any, ...]] | None:
        result = self._latest
        return description_of(result.names, result.types) if result else None

    def setinputsizes(self, sizes: object) -> None:
        """PEP 249 lets this do nothing."""

    def setoutputsize(self, size: object, column: object = None) -> None:
        """PEP 249 lets this do nothing."""

    def interrupt(self) -> None:
        """Makes what other threads are running on this connection raise `InterruptException`."""
        self._session.check_open()
        self._session.interrupts.send()

    create_function = _refused("create_function")
    install_extension = load_extension = _refused("an extension")

    def begin(self) -> Self:
        self._session.transact("begin")
        return self

    def commit(self) -> Self:
        """Outside a transaction, each statement has been committed already."""
        self._session.check_open()
        if self._session.in_transaction:
            self._session.transact("commit")
        return self

    def rollback(self) -> Self:
        self._session.transact("rollback")
        return self

    def register(self, view_name: str, python_object: object) -> Self:
        """Makes an object a table of this connection. A frame is taken as it is now."""
        with sql_errors:
            self._session.register(view_name, python_object)
        return self

    def unregister(self, view_name: str) -> Self:
        self._session.unregister(view_name)
        return self

    def append(self, table_name: str, df: object, *, by_name: bool = False) -> Self:
        rows = nodes.all_of(embedded("df", capture(df, "df")))
        self._session.execute(
            statements.Insert(fragments.table_name(table_name), (), rows, by_name)
        )
        return self

    def sql(self, query: str, *, alias: str = "", params: object = None) -> Any:
        """A query becomes a `Relation`. Any other statement runs now, and most give None."""
        return relation_of(self._session, self._parsed(query), params, alias)

    query = from_query = sql

    def table(self, table_name: str) -> Relation:
        name = fragments.table_name(table_name)
        return Relation.of_source(self._session, name, name.parts[-1])

    view = table

    def values(self, *rows: Sequence[object]) -> Relation:
        """Each argument is a row."""
        flat = [value for row in rows for value in row]
        if not flat:
            raise InvalidInputException("Invalid Input Error: at least one value is needed")
        firsts = itertools.accumulate(map(len, rows), initial=1)
        query = nodes.Query(nodes.Values(tuple(map(fragments.marks, map(len, rows), firsts))))
        return Relation(self._session, query, self._session.captures_for(query, flat), "values")

    def from_df(self, df: object) -> Relation:
        with sql_errors:
            variable = capture(df, "the argument")
        alias = Relation.new_alias()
        return Relation.of_source(self._session, embedded(alias, variable), alias)

    def from_arrow(self, arrow_object: object) -> Relation:
        return self.from_df(arrow_object)

    def table_function(self, name: str, parameters: Sequence[object] = ()) -> Relation:
        call = nodes.Call(name.lower(), fragments.marks(len(parameters)))
        query = nodes.all_of(nodes.TableFunction(call))
        return Relation(self._session, query, self._session.captures_for(query, parameters), name)

    def read_csv(
        self, /, path_or_buffer: FilePath | Sequence[FilePath], **options: Any
    ) -> Relation:
        """Takes the options of SQL's `read_csv`, and pandas' names for some of them."""
        return files.read(self._session, "read_csv", path_or_buffer, files.csv_options(options))

    from_csv_auto = read_csv

    def read_parquet(self, /, file_glob: FilePath | Sequence[FilePath], **options: Any) -> Relation:
        return files.read(self._session, "read_parquet", file_glob, options)

    from_parquet = read_parquet

    def read_json(
        self, /, path_or_buffer: FilePath | Sequence[FilePath], **options: Any
    ) -> Relation:
        return files.read(self._session, "read_json", path_or_buffer, options)
