"""Runs statements against a database, for one connection."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kote import _engine
from kote.errors import ConnectionException, Error, InvalidInputException, TransactionException
from kote.messages import refuse
from kote.sinks.streaming import streamed
from kote.sources.variables.streams import is_single_use
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.ordering import constant_of
from kote.sql.binder.queries import bind_query, new_context
from kote.sql.binder.rows import Rows
from kote.sql.binder.sources import typed
from kote.sql.binder.values import text_rows
from kote.sql.bound_queries import MOST_REMEMBERED, Bound, BoundQueries
from kote.sql.catalog.database import Database
from kote.sql.catalog.entries import Catalog, StoredTable, key_of
from kote.sql.catalog.transactions import Transactions
from kote.sql.configuration import Configuration
from kote.sql.environment import (
    Captures,
    Reads,
    Registered,
    StatementEnvironment,
    calling_frame,
    registration,
)
from kote.sql.failures import raise_interrupted, sql_errors
from kote.sql.parameters import bind_parameters
from kote.sql.statements import copying
from kote.sql.statements.explaining import explain
from kote.sql.statements.kinds import writer_of
from kote.sql.statements.many_rows import as_one_insert
from kote.sql.statements.outcome import counted, succeeded
from kote.sql.statements.single_rows import SingleRow, single_row_of
from kote.sql.syntax import statements
from kote.sql.syntax.nesting import deep_stack
from kote.sql.syntax.nodes import Query
from kote.sql.syntax.statements import Statement

_DISCARDED_ROWS = 1 << 20
_ONE_ROW_COUNTED = counted(1)


class Session:
    def __init__(self, database: Database, configuration: Configuration, read_only: bool) -> None:
        self.database = database
        self.configuration = configuration
        self.read_only = read_only
        self.is_closed = False
        self.interrupts = _engine.Interrupts(raise_interrupted)
        self.registered: Mapping[str, Registered] = {}
        """Replaced at every change, as a catalog is."""
        self._transactions = Transactions(database)
        self._queries = BoundQueries()
        self._inserts: dict[Statement, tuple[str, SingleRow]] = {}
        """By their statements, with their tables' keys."""
        self._unspent: Captures | None = None
        """The streams that the last statement read, if it then failed."""

    @property
    def catalog(self) -> Catalog:
        self.check_open()
        return self._transactions.catalog

    @property
    def in_transaction(self) -> bool:
        return self._transactions.is_open

    def call(self, name: str = "The query") -> _engine.UserCall:
        """A block whose work an interrupt stops, if it is sent from now on."""
        return _engine.UserCall(name, self.interrupts)

    def check_open(self) -> None:
        if self.is_closed:
            raise ConnectionException("Connection Error: the connection is closed")

    def close(self) -> None:
        self.is_closed = True
        self.database, self.registered, self._unspent = Database(), {}, None
        self._queries.forget()
        self._transactions.close()

    def register(self, name: str, value: object) -> None:
        self.check_open()
        self.registered = {**self.registered, name.lower(): registration(value, name)}

    def unregister(self, name: str) -> None:
        self.check_open()
        self.registered = {key: it for key, it in self.registered.items() if key != name.lower()}

    def execute(self, statement: Statement, parameters: object = None) -> Rows:
        """A query is only bound. Any other statement has taken effect, or raised and had none."""
        if type(statement) is statements.Insert:
            return self._insert(statement, parameters)
        if parameters is None and (known := self.known(statement)):
            return known.rows
        return self._execute(statement, self.captures_for(statement, parameters))

    def _insert(self, statement: statements.Insert, parameters: object) -> Rows:
        known = self._inserts.get(statement)
        if known is None and (self.read_only or single_row_of(statement) is None):
            return self._execute(statement, self.captures_for(statement, parameters))

        def context() -> Context:
            captures = self.captures_for(statement, parameters)
            return new_context(self._environment(captures, sees_caller=True))

        def write() -> Rows:
            key, single = known or (key_of(statement.table) or "", None)
            catalog = self.catalog
            table = catalog.get(key)
            if isinstance(table, StoredTable):
                if single is None or not table.is_like(single.table):
                    # Only the general way finds the errors in an ON CONFLICT, so it goes first.
                    single = None if statement.on_conflict else self._prepared(statement, table)
                if single and (longer := single.added_to(table, parameters, context)):
                    self._unspent = None
                    self._queries.forget()
                    self._transactions.publish_rows(catalog, key, longer)
                    self.check_open()
                    return _ONE_ROW_COUNTED
            rows = self._execute(statement, self.captures_for(statement, parameters))
            if single is None and isinstance(table, StoredTable):
                self._prepared(statement, table)
            return rows

        with sql_errors:
            return self._transactions.writing(write)

    def _prepared(self, statement: statements.Insert, table: StoredTable) -> SingleRow:
        if len(self._inserts) >= MOST_REMEMBERED:
            self._inserts = {}
        with deep_stack:
            single = SingleRow(statement, table)
        self._inserts[statement] = table.name.lower(), single
        return single

    def run_whole(self, statement: Statement, captures: Captures) -> Rows:
        """As `execute`, but a query runs too, for its errors."""
        rows = self._execute(statement, captures)
        if isinstance(statement, Query):
            with self.call(), sql_errors, streamed(rows.plan, rows.exprs) as stream:
                while stream.next(_DISCARDED_ROWS):
                    pass
        return rows

    def _execute(self, statement: Statement, captures: Captures) -> Rows:
        if isinstance(statement, Query):
            return self.bind(statement, captures, sees_caller=True).rows
        writer = writer_of(statement)
        with self.call(), sql_errors, deep_stack, _KeepingStreams(self, captures):
            if isinstance(statement, statements.Transaction):
                self.transact(statement.action)
                return succeeded()
            if writer is None or self._drops_registered(statement):
                return self._perform(statement, self._environment(captures, sees_caller=True))
            self._check_writable()

            def write() -> Rows:
                environment = self._environment(captures, sees_caller=True)
                catalog, rows = writer(statement, environment.catalog, new_context(environment))
                self._queries.forget()
                self._transactions.publish(environment.catalog, catalog)
                self.check_open()
                return rows

            return self._transactions.writing(write)

    def execute_many(self, statement: Statement, sets: Sequence[object]) -> Rows:
        """Takes effect for all the sets of parameters, or for none."""

        def run_all() -> Rows:
            if (merged := as_one_insert(statement, sets, self.catalog)) is not None:
                return self.execute(merged)
            for parameters in sets:
                rows = self.execute(statement, parameters)
            return rows

        with sql_errors:
            if writer_of(statement) is None:
                return run_all()
            self._check_writable()
            return self._transactions.atomically(run_all)

    def _check_writable(self) -> None:
        if self.read_only:
            raise InvalidInputException("Invalid Input Error: the connection is read-only")

    def captures_for(self, statement: Statement, parameters: object) -> Captures:
        with sql_errors:
            return Captures(bind_parameters(statement, parameters))

    def bind(self, query: Query, captures: Captures, *, sees_caller: bool = False) -> Bound:
        """Variables that the query finds are added to `captures`."""
        environment = self._environment(captures, sees_caller)
        context = new_context(environment)
        with self.call(), sql_errors, deep_stack, _KeepingStreams(self, captures):
            rows = bind_query(query, context)
            rows = rows.with_values(map(typed, rows.values))
        reads = environment.reads
        is_repeatable = context.findings.is_repeatable and not reads.is_foreign
        bound = Bound(
            rows,
            environment.catalog,
            environment.registered,
            reads,
            is_repeatable,
            environment.divides_integers,
        )
        if is_repeatable and not reads.is_external and not captures.variables:
            self._queries.add(query, bound)
        return bound

    def known(self, query: Statement) -> Bound | None:
        bound = self._queries.get(query)
        return bound if bound and self.holds(bound) else None

    def holds(self, bound: Bound) -> bool:
        """Whether binding its query again would give the same."""
        is_current = bound.catalog is self.catalog and bound.registered is self.registered
        is_current &= bound.divides_integers == self.configuration.divides_integers
        return is_current and bound.is_repeatable and bound.reads.are_files_unchanged()

    def _environment(self, captures: Captures, sees_caller: bool) -> StatementEnvironment:
        caller = calling_frame() if sees_caller and self.configuration.finds_variables else None
        unspent, self._unspent = self._unspent, None
        if unspent and caller:
            scope = {**caller.f_globals, **caller.f_locals}
            for name, stream in unspent.objects.items():
                if scope.get(name) is stream and is_single_use(stream):
                    captures.variables[name], captures.objects[name] = (
                        unspent.variables[name],
                        stream,
                    )
        return StatementEnvironment(
            self.catalog,
            self.registered,
            captures,
            Reads(),
            caller,
            self,
            self.database,
            self.configuration.divides_integers,
        )

    def _drops_registered(self, statement: Statement) -> bool:
        if not isinstance(statement, statements.Drop):
            return False
        return statement.kind == "view" and key_of(statement.name) in self.registered

    def _perform(self, statement: Statement, environment: StatementEnvironment) -> Rows:
        """What leaves the catalog as it is."""
        context = new_context(environment)
        match statement:
            case statements.Explain():
                return explain(statement, context)
            case statements.ShowTables():
                return text_rows(["name"], [[name] for name in environment.table_names()])
            case statements.Copy():
                return copying.copy_to(statement, context)
            case statements.Maintain(table, compacts):
                if table:
                    environment.find_table(table, ())
                if compacts and self.database.is_stored:
                    self._compact()
            case statements.Drop():
                self.unregister(statement.name.parts[-1])
            case statements.SetOption():
                given = statement.value and constant_of(statement.value, context, "A setting")
                self.configuration.set(statement.name, given and scalars.python_value(given))
            case _:
                refuse(type(statement).__name__.upper())
        return succeeded()

    def _compact(self) -> None:
        self._check_writable()
        if self.in_transaction:
            raise TransactionException(
                "Transaction Error: CHECKPOINT and VACUUM cannot run inside a transaction"
            )
        self._queries.forget()
        self._transactions.writing(self.database.compact)

    def transact(self, action: str) -> None:
        self.check_open()
        with sql_errors:
            if action in ("commit", "rollback"):
                self._transactions.end(commits=action == "commit")
                return
            if action == "begin immediate":
                self._check_writable()
            self._transactions.begin(is_immediate=action == "begin immediate")


class _KeepingStreams(NamedTuple):
    """A statement that fails must not cost the rows of a stream: the next one may have them."""

    session: Session
    captures: Captures

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type | None, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Error) and any(map(is_single_use, self.captures.objects.values())):
            self.session._unspent = self.captures
