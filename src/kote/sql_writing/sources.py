"""What a statement reads: files, a database's tables, and tables that stand for data in memory."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Protocol

import pyarrow.parquet
from sqlglot import Generator, exp

from kote import _engine
from kote._engine import Array, Expr, Type
from kote.sources.databases.tables import FixedRows
from kote.sql_writing.conversions import constants_in, stored, typed
from kote.sql_writing.phrases import filled, refuse
from kote.sql_writing.relation import Relation, SortKey, Statement, over

_MAX_CONSTANTS = 1000
_PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")
_NOT_A_PLAIN_PATH = re.compile(r"[*?[{]| :: ")
_ADVICE = "name the table that holds those rows, in `tables`"


class TableNames(Protocol):
    """The caller's word on which tables hold which data."""

    def of_scan(self, row_number: int, *, only_given: bool) -> str | None:
        """For the scan that has this column."""

    def holding(self, array: Array, name: str) -> Sequence[str]:
        """The tables whose column `name` is equal to `array`."""


@dataclass
class _Scan:
    """Of memory. Its table is known only once a column is looked up."""

    query: exp.Select
    count: int
    table: str | None = None


class Sources:
    def __init__(self, statement: Statement, names: TableNames) -> None:
        self._statement, self._names = statement, names
        self._scans: dict[str, _Scan] = {}
        """By the name of the row number."""
        self._owners: dict[tuple[str | None, str], str] = {}
        """Whose rows a table stands for, if it is named after a file or a database's table."""
        self._database: str | None = None
        """The one whose queries are embedded."""
        self.reads_a_table = False

    def scan(
        self,
        description: str,
        foreign: FixedRows | None,
        columns: Sequence[tuple[Expr, int]],
        row_number: int,
        count: int,
    ) -> Relation:
        if description == "memory":
            if columns:
                refuse("rows that the engine has already computed")
            return self._in_memory(count, row_number)
        self.reads_a_table = True
        query, read = self._query(description, foreign, row_number)
        if query.find(exp.ReadParquet):
            _require_distinct_names(description, [it for it, _ in columns])
        rows = self._numbered(query, row_number)
        for column, field in columns:
            _, name, _, identity, _ = _engine.view_of_expr(column)
            if column.type.kind.startswith("float") and not (column.type.sentinel or foreign):
                refuse(f"the column {name!r}, in which NaN is not missing")
            rows.columns[identity] = self._add(query, read(name, field), name, column.type)
        return rows

    def is_row_number(self, value: exp.Expr) -> bool:
        return value.name in self._scans

    def look_up(
        self, rows: Relation, array: Array, name: str, type: Type, positions: exp.Expr
    ) -> exp.Expr:
        tables = self._names.holding(array, name)
        if not tables:
            return _spelled_out(rows, array, name, type, positions)
        self.reads_a_table = True
        scan = self._scans.get(positions.name) if isinstance(positions, exp.Column) else None
        if scan is None or scan.count != len(array) or scan.table not in (None, *tables):
            other = self._in_memory(len(array), 0)
            scan = self._scans[other.columns[0].name]
            rows.join(other, "LEFT", rows.say("_a = _b", rows.column(positions), other.columns[0]))
        if scan.table is None:
            scan.table = tables[0]
            scan.query.set("from_", _from_table(None, scan.table).args["from_"])
        return self._add(scan.query, _by_name(name, 0), name, type)

    def _query(
        self, description: str, foreign: FixedRows | None, row_number: int
    ) -> tuple[exp.Select, Callable[[str, int], exp.Expr]]:
        dialect, origin = self._statement.dialect, foreign and foreign.origin
        if table := self._names.of_scan(row_number, only_given=True):
            return _from_table(None, table), _by_name
        if origin and origin.dialect == dialect:
            if self._database not in (None, origin.database):
                refuse(f"queries of both {self._database} and {origin.database}: {_ADVICE}")
            self._database = origin.database
            if origin.table:
                self._table_for(str(origin), *origin.table)
            # These are in the dialect already, and the query is the user's own. Indenting its
            # lines would change any string that spans them.
            query = exp.Select(
                from_=exp.From(
                    this=exp.Var(this=origin.source.replace("\n", Generator.SENTINEL_LINE_BREAK))
                )
            )
            columns = origin.columns
            return query, lambda name, field: exp.Var(this=columns[field].compared)
        if origin and origin.table:
            return self._table_for(str(origin), *origin.table), _by_name
        is_file = not origin and description.lower().endswith(_PARQUET_SUFFIXES)
        if is_file and dialect != "postgres" and not _NOT_A_PLAIN_PATH.search(description):
            phrase = "a Parquet file under a key" if "=" in description else "a Parquet file"
            reading = filled(phrase, dialect, exp.Literal.string(description))
            assert isinstance(reading, exp.Select)
            return reading, _by_name
        if is_file:
            return self._table_for(description, None, PurePosixPath(description).stem), _by_name
        if table := self._names.of_scan(row_number, only_given=False):
            return _from_table(None, table), _by_name
        return refuse(f"{description}: {_ADVICE}")

    def _table_for(self, owner: str, schema: str | None, name: str) -> exp.Select:
        if (other := self._owners.setdefault((schema, name), owner)) != owner:
            refuse(f"{owner}, since the table {name!r} stands for {other}: {_ADVICE}")
        return _from_table(schema, name)

    def _in_memory(self, count: int, row_number: int) -> Relation:
        query = filled("counted rows", self._statement.dialect, count)
        assert isinstance(query, exp.Select)
        rows = self._numbered(query, row_number)
        self._scans[rows.columns[row_number].name] = _Scan(query, count)
        return rows

    def _numbered(self, query: exp.Select, row_number: int) -> Relation:
        number = self._statement.new_column("row")
        rows = Relation(self._statement, query, {row_number: number}, [SortKey(number)])
        counted = rows.say("_a - 1", rows.say("integer", over(exp.RowNumber())))
        query.set("expressions", [exp.alias_(counted, number.name)])
        return rows

    def _add(self, query: exp.Select, value: exp.Expr, name: str, type: Type) -> exp.Expr:
        value = stored(self._statement.dialect, value, type)
        for selected in query.expressions:
            if selected.this == value:
                return exp.column(selected.alias)
        column = self._statement.new_column(name)
        query.append("expressions", exp.alias_(value, column.name))
        return column


def _require_distinct_names(path: str, columns: Sequence[Expr]) -> None:
    """DuckDB takes a name for the first column that has it in any case."""
    read = [_engine.view_of_expr(column)[1] for column in columns]
    first: dict[bytes, str] = {}
    for name in pyarrow.parquet.read_schema(path).names if os.path.isfile(path) else read:
        if first.setdefault(name.encode().lower(), name) != name and name in read:
            refuse(f"the column {name!r} of {path}, which differs from another only in case")


def _from_table(schema: str | None, name: str) -> exp.Select:
    table = exp.table_(name, db=schema, quoted=True, alias="source")
    return exp.Select(from_=exp.From(this=table))


def _by_name(name: str, field: int) -> exp.Expr:
    return exp.Column(this=exp.to_identifier(name, quoted=True), table=exp.to_identifier("source"))


def _spelled_out(
    rows: Relation, array: Array, name: str, type: Type, positions: exp.Expr
) -> exp.Expr:
    if len(array) > _MAX_CONSTANTS:
        refuse(
            f"the {len(array):,} values of {name!r}, which are in memory: they were read from text,"
            " or computed by pandas. If a table holds them, name it in `tables`"
        )
    items = constants_in(rows, array, type)
    if not items:
        return typed(rows, rows.say("null"), type)
    position = rows.column(positions)
    cases = [exp.If(this=rows.say("_a = _b", position, at), true=it) for at, it in enumerate(items)]
    return exp.Case(ifs=cases)
