"""Runs statements against a database, for one connection."""

from collections.abc import Callable
from typing import Any, NamedTuple

from kote import _engine
from kote.errors import TransactionException
from kote.settings import engine_settings
from kote.sql.binder.context import Context
from kote.sql.binder.queries import bind_query, new_context, text_rows
from kote.sql.binder.rows import Rows
from kote.sql.catalog import Catalog, Database
from kote.sql.environment import StatementEnvironment
from kote.sql.parameters import bind_parameters
from kote.sql.running import sql_errors
from kote.sql.statements import changes, definitions, insertion
from kote.sql.statements.outcome import Outcome, succeeded
from kote.sql.syntax import statements
from kote.sql.syntax.nesting import deep_stack
from kote.sql.syntax.nodes import Query
from kote.sql.syntax.statements import Statement
from kote.sql.syntax.trees import refuse

_MOST_PLANS = 256
_WRITERS: dict[type, Callable[[Any, Catalog, Context], Outcome]] = {
    statements.CreateTable: definitions.create_table,
    statements.CreateFromQuery: definitions.create_from_query,
    statements.CreateIndex: definitions.create_index,
    statements.Drop: definitions.drop,
    statements.Insert: insertion.insert,
    statements.Change: changes.change,
}


class _Transaction(NamedTuple):
    start: Catalog
    current: Catalog


class Session:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._transaction: _Transaction | None = None
        self._plans: tuple[Catalog, dict[Query, Rows]] = ({}, {})
        """Queries that are already bound, and the catalog for which they hold."""

    @property
    def catalog(self) -> Catalog:
        return self._transaction.current if self._transaction else self.database.catalog

    def execute(self, statement: Statement, parameters: object = None) -> Rows:
        """A query is only bound. Any other statement has taken effect, or raised and had none."""
        catalog, plans = self._plans
        if not parameters and catalog is self.catalog and statement in plans:
            return plans[statement]
        with sql_errors, deep_stack:
            values = bind_parameters(statement, parameters)
            writer = _WRITERS.get(type(statement))
            if writer is None:
                return self._read(statement, StatementEnvironment(self.catalog, values))
            with self.database.writing:
                context = new_context(StatementEnvironment(self.catalog, values))
                catalog, rows = writer(statement, self.catalog, context)
                self._publish(catalog)
                return rows

    def _publish(self, catalog: Catalog) -> None:
        self._plans = (catalog, {})
        if self._transaction:
            self._transaction = self._transaction._replace(current=catalog)
        else:
            self.database.catalog = catalog

    def _read(self, statement: Statement, environment: StatementEnvironment) -> Rows:
        context = new_context(environment)
        match statement:
            case Query():
                rows = bind_query(statement, context)
                if context.findings.is_repeatable and environment.used_only_catalog:
                    self._remember(statement, rows, environment.catalog)
                return rows
            case statements.Explain():
                rows = bind_query(statement.query, context)
                key = "analyzed_plan" if statement.analyzes else "physical_plan"
                text = explain_rows(rows, statement.analyzes)
                return text_rows(["explain_key", "explain_value"], [[key, text]])
            case statements.ShowTables():
                names = sorted(entry.name for entry in environment.catalog.values())
                return text_rows(["name"], [[name] for name in names])
            case statements.Transaction():
                self.transact(statement.action)
                return succeeded()
        refuse(type(statement).__name__.upper())

    def _remember(self, query: Query, rows: Rows, catalog: Catalog) -> None:
        if self._plans[0] is not catalog or len(self._plans[1]) >= _MOST_PLANS:
            self._plans = (catalog, {})
        self._plans[1][query] = rows

    def transact(self, action: str) -> None:
        transaction = self._transaction
        if (action == "begin") == (transaction is not None):
            state = "has already begun" if transaction else "has not begun"
            raise TransactionException(f"Transaction Error: a transaction {state}")
        self._transaction = _Transaction(self.catalog, self.catalog) if action == "begin" else None
        if transaction and action == "commit":
            self.database.commit(*transaction)


def explain_rows(rows: Rows, analyze: bool) -> str:
    return _engine.explain(rows.plan, rows.exprs, rows.names, engine_settings(), analyze)
