"""What each kind of statement does: whether it changes the catalog, and whether it gives rows."""

from collections.abc import Callable
from typing import Any, TypeAlias

from kote.sql.binder.context import Context
from kote.sql.catalog.entries import Catalog
from kote.sql.statements import alterations, changes, copying, definitions, insertion
from kote.sql.statements.outcome import Outcome
from kote.sql.syntax import statements
from kote.sql.syntax.nodes import Query
from kote.sql.syntax.statements import Statement

Writer: TypeAlias = Callable[[Any, Catalog, Context], Outcome]

_WRITERS: dict[type, Writer] = {
    statements.CreateTable: definitions.create_table,
    statements.CreateFromQuery: definitions.create_from_query,
    statements.CreateIndex: definitions.create_index,
    statements.Drop: definitions.drop,
    statements.Alter: alterations.alter,
    statements.Insert: insertion.insert,
    statements.Change: changes.change,
    statements.Copy: copying.copy_from,
}


def writer_of(statement: Statement) -> Writer | None:
    is_export = isinstance(statement, statements.Copy) and statement.direction == "to"
    return None if is_export else _WRITERS.get(type(statement))


def gives_rows(statement: Statement) -> bool:
    """Whether its result is more than a count or a note of success."""
    is_report = isinstance(statement, Query | statements.Explain | statements.ShowTables)
    return is_report or bool(getattr(statement, "returning", ()))
