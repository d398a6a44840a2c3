"""A connection, with the interface of DuckDB's."""

import sys
from typing import Any, Self

from kote import _engine
from kote.settings import engine_settings
from kote.sql.binder.rows import Rows
from kote.sql.catalog import Database
from kote.sql.running import sql_errors
from kote.sql.session import Session
from kote.sql.syntax.dialect import parse
from kote.sql_types import native_type


class Connection:
    def __init__(self) -> None:
        self._session = Session(Database())
        self._rows: Rows | None = None

    def execute(self, query: str, parameters: object = None) -> Self:
        self._rows = None
        for statement in parse(query):
            self._rows = self._session.execute(statement, parameters)
        return self

    @property
    def description(self) -> list[tuple[Any, ...]] | None:
        if self._rows is None:
            return None
        return [(it.name, it.value.type, *[None] * 5) for it in self._rows.columns]

    def fetchall(self) -> list[tuple[Any, ...]]:
        if self._rows is None:
            return []
        types = [native_type(value.type) for value in self._rows.values]
        with sql_errors:
            stream = _engine.Stream(self._rows.plan, self._rows.exprs, engine_settings())
            return _engine.next_tuples(stream, sys.maxsize, types)
