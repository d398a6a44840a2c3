"""EXPLAIN."""

from kote import _engine
from kote.settings import engine_settings
from kote.sql.binder.context import Context
from kote.sql.binder.rows import Rows
from kote.sql.binder.values import text_rows
from kote.sql.failures import sql_errors
from kote.sql.syntax.statements import Explain


def explain(statement: Explain, context: Context) -> Rows:
    text = explain_rows(context.bind_query(statement.query, context), statement.analyzes)
    key = "analyzed_plan" if statement.analyzes else "physical_plan"
    return text_rows(["explain_key", "explain_value"], [[key, text]])


def explain_rows(rows: Rows, analyze: bool) -> str:
    with sql_errors:
        return _engine.explain(rows.plan, rows.exprs, rows.names, engine_settings(), analyze)
