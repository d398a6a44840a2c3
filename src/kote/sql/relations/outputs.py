"""The ways to run a relation. Each run reads the tables and files as they are then."""

import os
import shutil
from collections.abc import Mapping, Sequence
from typing import Any, Self

from kote import _engine
from kote.errors import InvalidInputException
from kote.messages import refuse
from kote.running import run
from kote.settings import options
from kote.sources.table import unique_names
from kote.sql import face_loaders
from kote.sql.binder.context import View
from kote.sql.binder.rows import Rows
from kote.sql.bound_queries import Bound
from kote.sql.environment import Captures, StatementEnvironment, Variable, embedded
from kote.sql.failures import sql_errors
from kote.sql.relations import fragments
from kote.sql.relations.stages import Stage, ends_a_stage
from kote.sql.results.boxes import boxed
from kote.sql.results.column_types import ColumnType, description_of
from kote.sql.results.fetching import Fetching
from kote.sql.results.result_set import ResultSet
from kote.sql.session import Session
from kote.sql.statements.explaining import explain_rows
from kote.sql.syntax import nodes, statements
from kote.sql.syntax.nodes import Query

FilePath = str | os.PathLike[str]

_SHOWN_ROWS = 20
_USUAL_WIDTH = 120
_QUOTE_ALL = (1, "all", "force")


class Outputs(Fetching):
    def __init__(self, session: Session, query: Query, captures: Captures, alias: str) -> None:
        """Binds the query now, for its errors and to capture the variables that it names."""
        self._session, self._query, self._captures = session, query, captures
        self.alias = alias
        known = None if captures.variables else session.known(query)
        self._bound = known or session.bind(query, captures, sees_caller=True)
        self._pending: ResultSet | None = None
        self._stage: Stage | None = None

    def _current(self) -> Bound:
        if not self._session.holds(self._bound):
            self._bound = self._session.bind(self._query, self._captures)
        return self._bound

    def _rows(self) -> Rows:
        return self._current().rows

    def _as_variable(self) -> Variable:
        session, query, captures = self._session, self._query, self._captures
        database = session.database

        def surroundings(outer: StatementEnvironment) -> StatementEnvironment:
            inner = outer.within(captures)
            if outer.owner is not session:
                outer.reads.is_foreign = True
                inner.registered = session.registered
                if outer.database is not database:
                    inner.catalog, inner.database = session.catalog, database
            return inner

        def open_view(outer: StatementEnvironment, _: object) -> View:
            outer.reads.relations += 1
            return View(query, (), surroundings(outer))

        if self._stage is None and ends_a_stage(self._bound.reads):
            self._stage = Stage(query, surroundings, self._bound.reads.stages)
        return self._stage.open if self._stage else open_view

    def _as_source(self) -> nodes.Aliased:
        return embedded(self.alias, self._as_variable())

    def _new_result(self, rows: Rows) -> ResultSet:
        return ResultSet(rows, self._session.interrupts)

    def _result(self, *, takes_rest: bool) -> ResultSet:
        result = self._pending or self._new_result(self._rows())
        self._pending = None if takes_rest else result
        return result

    def execute(self) -> Self:
        """Starts the query anew, for the fetches that follow."""
        result = self._new_result(self._rows())
        result.start()
        self._pending = result
        return self

    def close(self) -> None:
        """Drops the rows that are not fetched yet."""
        self._pending = None

    def df(self, *, date_as_object: bool = False) -> Any:
        if self._pending is not None or date_as_object:
            return super().df(date_as_object=date_as_object)
        bound = self._current()
        rows, reads = bound.rows, bound.reads
        is_fixed = not (reads.files or reads.borrows_memory) and _engine.is_plain_reading(rows.plan)
        is_small = rows.plan.row_count is not None and rows.plan.row_count < options.min_rows
        if is_fixed and not is_small:
            face = face_loaders[0]()
            lazy = face.lazy_frame(rows.plan, unique_names(rows.names), rows.values)
            if lazy is not None:
                return lazy
        return self._new_result(rows).frame(False)

    def to_df(self, *, date_as_object: bool = False) -> Any:
        return self.df(date_as_object=date_as_object)

    fetch_arrow_reader = Fetching.fetch_record_batch

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        reader = self._new_result(self._rows()).arrow_reader(1 << 20, is_exact=False)
        return reader.__arrow_c_stream__(requested_schema)

    @property
    def columns(self) -> list[str]:
        return self._bound.rows.names

    @property
    def types(self) -> list[ColumnType]:
        return [ColumnType(value.type) for value in self._bound.rows.values]

    dtypes = types

    @property
    def description(self) -> list[tuple[Any, ...]]:
        return description_of(self.columns, [value.type for value in self._bound.rows.values])

    def __len__(self) -> int:
        plan = self._rows().plan
        with self._session.call(), sql_errors:
            return run(plan, []).rows

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.columns)

    def __contains__(self, name: str) -> bool:
        return name.lower() in map(str.lower, self.columns)

    def explain(self, type: str = "standard") -> str:
        if str(type).lower() not in ("standard", "analyze"):
            raise InvalidInputException("Invalid Input Error: type is 'standard' or 'analyze'")
        with self._session.call():
            return explain_rows(self._rows(), str(type).lower() == "analyze")

    def _boxed(self, max_width: int | None = None, max_rows: int | None = None, **more: Any) -> str:
        width = max_width or shutil.get_terminal_size((_USUAL_WIDTH, 0)).columns
        with self._session.call():
            return boxed(self._rows(), max_rows=max_rows or _SHOWN_ROWS, max_width=width, **more)

    def __repr__(self) -> str:
        return self._boxed()

    def show(
        self,
        *,
        max_width: int | None = None,
        max_rows: int | None = None,
        max_col_width: int | None = None,
        null_value: str = "NULL",
    ) -> None:
        print(self._boxed(max_width, max_rows, max_col_width=max_col_width, null_value=null_value))

    def _all_rows(self) -> Query:
        return nodes.all_of(self._as_source())

    def create(self, table_name: str) -> None:
        name = fragments.table_name(table_name)
        self._session.execute(
            statements.CreateFromQuery("table", name, "fail", (), self._all_rows())
        )

    to_table = create

    def create_view(self, view_name: str, replace: bool = True) -> Self:
        name, query = fragments.table_name(view_name), self._all_rows()
        self._session.execute(
            statements.CreateFromQuery("view", name, "replace" if replace else "fail", (), query)
        )
        return self

    to_view = create_view

    def insert_into(self, table_name: str) -> None:
        name = fragments.table_name(table_name)
        self._session.execute(statements.Insert(name, (), self._all_rows()))

    def to_csv(
        self,
        file_name: FilePath,
        *,
        sep: str | None = None,
        na_rep: str | None = None,
        header: bool | None = None,
        quotechar: str | None = None,
        escapechar: str | None = None,
        date_format: str | None = None,
        timestamp_format: str | None = None,
        quoting: str | int | None = None,
        encoding: str | None = None,
        **more: object,
    ) -> None:
        if str(encoding or "utf8").lower().replace("-", "") != "utf8":
            refuse(f"writing in the encoding {encoding}")
        if (
            quoting is not None
            and (quoting.lower() if isinstance(quoting, str) else quoting) not in _QUOTE_ALL
        ):
            refuse(f"quoting={quoting!r}")
        named = {
            "delim": sep,
            "nullstr": na_rep,
            "header": header,
            "quote": quotechar,
            "escape": escapechar,
            "dateformat": date_format,
            "timestampformat": timestamp_format,
            "force_quote": None if quoting is None else "*",
        }
        self._copy(file_name, {**named, **more, "format": "csv"})

    write_csv = to_csv

    def to_parquet(
        self,
        file_name: FilePath,
        *,
        compression: str | None = None,
        row_group_size: int | None = None,
        partition_by: Sequence[str] | None = None,
        overwrite: bool | None = None,
        **more: object,
    ) -> None:
        named = {
            "compression": compression,
            "row_group_size": row_group_size,
            "partition_by": partition_by,
            "overwrite_or_ignore": overwrite,
        }
        self._copy(file_name, {**named, **more, "format": "parquet"})

    write_parquet = to_parquet

    def _copy(self, path: FilePath, given: Mapping[str, object]) -> None:
        items, parameters = fragments.options(given)
        target = nodes.Constant("string", os.fspath(path))
        self._session.execute(
            statements.Copy("to", self._all_rows(), (), target, items), parameters
        )
