"""`kote.query`."""

import os
import time
from typing import Any

from kote._engine import UserCall
from kote.errors import InvalidInputException
from kote.messages import refuse
from kote.sql.binder.queries import bind_query, new_context
from kote.sql.catalog.stored_database import recently_opened
from kote.sql.clickhouse.dialect import parse_request
from kote.sql.clickhouse.formats import TEXT_FORMATS, Answer
from kote.sql.clickhouse.translation import Translator
from kote.sql.environment import Captures, StatementEnvironment, calling_frame
from kote.sql.failures import sql_errors
from kote.sql.results.result_set import ResultSet
from kote.sql.syntax.nesting import deep_stack

_OBJECT_FORMATS = ("dataframe", "arrowtable")


class QueryResult:
    """A result in a text format, with the methods of chDB's. `str` gives the text."""

    def __init__(self, text: bytes, rows: int, seconds: float) -> None:
        self._text, self._rows, self._seconds = text, rows, seconds

    def data(self) -> str:
        return self._text.decode()

    __str__ = __repr__ = data

    def get_memview(self) -> memoryview:
        return memoryview(self._text)

    def size(self) -> int:
        return len(self._text)

    __len__ = bytes_read = size

    def rows_read(self) -> int:
        """The number of rows in the result."""
        return self._rows

    def elapsed(self) -> float:
        return self._seconds

    def show(self) -> None:
        print(self, end="")

    def has_error(self) -> bool:
        """A query that fails raises instead."""
        return False

    def bytes(self) -> bytes:
        return self._text


def run_query(sql: str, format: str, path: str | os.PathLike[str] | None) -> Any:
    started = time.perf_counter()
    if not isinstance(sql, str):
        raise InvalidInputException(
            f"Invalid Input Error: a query is text, not {type(sql).__name__}"
        )
    query, named_format, settings = parse_request(sql)
    if unknown := settings.keys() - {"join_use_nulls"}:
        refuse(f"the setting {min(unknown)}")
    chosen = (
        format.lower() if format.lower() in _OBJECT_FORMATS else (named_format or format).lower()
    )
    if chosen not in (*TEXT_FORMATS, *_OBJECT_FORMATS):
        refuse(f"the format {named_format or format}")
    with sql_errors:
        catalog = recently_opened(os.fspath(path)).catalog if path and path != ":memory:" else {}
    environment = StatementEnvironment(catalog, {}, Captures({}), caller=calling_frame())
    gives_nulls = settings.get("join_use_nulls", "0").lower() not in ("0", "false")
    with UserCall("query()"), sql_errors, deep_stack:
        translated, columns = Translator(environment, gives_nulls).query(query, is_outermost=True)
        rows = bind_query(translated, new_context(environment))
        if chosen in _OBJECT_FORMATS:
            result = ResultSet(rows)
            return result.frame(False) if chosen == "dataframe" else result.arrow_table()
        parts: list[bytes] = []
        answer = Answer(rows, [is_nullable for _, is_nullable in columns], started)
        count = TEXT_FORMATS[chosen](answer, parts.append)
    return QueryResult(b"".join(parts), count, time.perf_counter() - started)
