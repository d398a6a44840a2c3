"""All files parsed so that each column is read one way."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kote import progress
from kote._engine import CsvColumn, CsvRequest, Expr, ParsedCsv, Plan, Table, Type, literal
from kote.sources.csv import look_up_columns
from kote.sources.csv_table.layout import Layout
from kote.sources.csv_table.numbers import TEXT, Way, ways_for
from kote.sources.csv_table.options import Options
from kote.sql_types import BIGINT, DOUBLE, TIMESTAMP, VARCHAR, SqlType

_TYPES = {
    "integer": BIGINT.engine,
    "boolean": BIGINT.engine,
    "float": DOUBLE.engine,
    "time": TIMESTAMP.engine,
    "text": VARCHAR.engine,
}
_EITHER_WAY = re.compile(r"\s*[-+]?(\d+(e[-+]?\d+)?|[1-9]\d{0,2}[.,]\d{3}|nan|inf)\s*", re.I)


@dataclass(eq=False)
class FileColumn:
    name: str
    asked: SqlType | None
    fields: dict[Layout, int]
    """Its position in each file that has it."""
    ways: list[Way] = field(default_factory=list)
    """The first is the one that fits, once the files are parsed."""
    found: list[CsvColumn] = field(default_factory=list)
    misfit: tuple[Layout, int, str] | None = None
    """The value that ruled out the last of the ways before it."""
    written: Way | None = None
    """How its numbers are written, if they are left as text for an exact cast."""
    is_ambiguous: bool = False
    """Its numbers have other values with the other decimal mark, and nothing says which holds."""

    @property
    def is_empty(self) -> bool:
        return not any(each.has_present for each in self.found)

    def cells(self) -> list[str]:
        """Some of its first."""
        return [
            cell
            for layout, place in self.fields.items()
            for row in layout.rows
            for cell in row.cells[place : place + 1]
            if row.begin < layout.span.stop
        ]


class ParsedFiles:
    def __init__(self, files: Sequence[Layout], columns: Sequence[FileColumn], options: Options):
        self._files, self._columns, self._options = files, columns, options
        self._size = sum(len(layout.span) for layout in files)
        self._has_semicolons = any(layout.delimiter == ";" for layout in files)
        for column in columns:
            column.ways = ways_for(column.asked, options)
            if column.asked and column.asked.id == "DECIMAL" and self._is_written_plainly(column):
                column.ways = [TEXT]
        self._parsed = self._parse_alike(columns)
        taken = [column.ways[0] for column in columns]
        if options.point is None and options.thousands is None:
            self._settle_decimal_mark()
        for column in columns:
            if column.ways[0].kind == "float" and column.asked not in (None, DOUBLE):
                column.written, column.ways, column.misfit = column.ways[0], [TEXT], None
        if taken != [column.ways[0] for column in columns]:
            self._parsed = {}
            self._parsed = self._parse_alike(columns)

    def scan(self, constants: Sequence[Sequence[Expr]]) -> tuple[Plan, list[Expr]]:
        """The rows of all files, with the columns and then these, which have a value a file."""
        parts = [
            (plan, [*values, *(by_file[number] for by_file in constants)])
            for number, (plan, values) in enumerate(map(self._scan_file, self._files))
        ]
        if len(parts) == 1:
            return parts[0]
        plan = Plan.concat(parts)
        return plan, plan.columns

    def _scan_file(self, layout: Layout) -> tuple[Plan, list[Expr]]:
        parsed = self._parsed[layout]
        own = [column for column in self._columns if layout in column.fields]
        typed = [(column.name, _engine_type(column)) for column in own]
        if parsed.is_streamed:
            plan = layout.text.stream(parsed, typed)
            values = plan.columns[:-1]
        else:
            plan = Plan.scan(Table.of_length(parsed.rows))
            values = look_up_columns(parsed, typed, plan.columns[0])
        by_column = dict(zip(own, values, strict=True))
        return plan, [by_column.get(it) or literal(None, _engine_type(it)) for it in self._columns]

    def _parse_alike(self, columns: Sequence[FileColumn]) -> dict[Layout, ParsedCsv]:
        """Parses a file again if a later one rules out a way that it took."""
        parsed: dict[Layout, ParsedCsv] = {}
        taken: dict[Layout, Mapping[FileColumn, Way]] = {}
        while outdated := [
            layout
            for layout in self._files
            if layout not in taken or any(it.ways[0] != way for it, way in taken[layout].items())
        ]:
            for layout in progress.each(outdated, [len(it.span) for it in outdated]):
                own = [column for column in columns if layout in column.fields]
                parsed.pop(layout, None)
                parsed[layout] = self._parse(layout, own)
                taken[layout] = {column: column.ways[0] for column in own}
        for column in columns:
            column.found = []
        for layout in self._files:
            for index, column in enumerate(taken[layout]):
                column.found.append(parsed[layout].column(index))
        return parsed

    def _parse(self, layout: Layout, columns: Sequence[FileColumn]) -> ParsedCsv:
        requests = [
            CsvRequest(it.fields[layout], [way.reading for way in it.ways], self._options.nulls)
            for it in columns
        ]
        parsed = layout.text.parse(layout.dialect, layout.span, layout.width, requests, self._size)
        for index, column in enumerate(columns):
            if misfits := parsed.column(index).misfits:
                column.ways = column.ways[len(misfits) :]
                column.misfit = layout, *max(misfits)
        return parsed

    def _is_written_plainly(self, column: FileColumn) -> bool:
        cells, options = "".join(column.cells()), self._options
        is_unstated = options.point in (None, ".") and not options.thousands
        return is_unstated and not self._has_semicolons and not set(cells) & set(",'")

    def _settle_decimal_mark(self) -> None:
        """1.234 and 1,234 follow the columns that leave no doubt."""
        marked = [it for it in self._columns if it.ways[0].point and not it.is_empty]
        hints_at_commas = self._has_semicolons or any(it.ways[0].point == "," for it in marked)
        rivals = {
            it: FileColumn(it.name, it.asked, it.fields, ways_for(it.asked, self._options, ","))
            for it in marked
            if it.ways[0].point == "." and self._may_be_in_doubt(it, hints_at_commas)
        }
        if rivals:
            self._parse_alike(list(rivals.values()))
        either_way = {it: rival.ways for it, rival in rivals.items() if rival.ways[0].point == ","}
        marks = {it.ways[0].point for it in marked if it not in either_way}
        for column, ways in either_way.items():
            if marks == {","}:
                column.ways = ways
            elif column.ways[0].thousands or (ways[0].thousands and self._has_semicolons):
                column.is_ambiguous = len(marks) != 1

    def _may_be_in_doubt(self, column: FileColumn, hints_at_commas: bool) -> bool:
        """Without a hint, 1.234 is what it is in SQL."""
        cells = [cell for cell in column.cells() if cell not in self._options.nulls]
        if not hints_at_commas and (not column.ways[0].thousands or _shows_thousands(cells)):
            return False
        return all(map(_EITHER_WAY.fullmatch, cells))


def _shows_thousands(cells: list[str]) -> bool:
    """Whoever writes decimals as in 6,040 gives them to every number, and so writes no bare 7."""
    return any(map(str.isdigit, cells)) and any("," in it and it.endswith("0") for it in cells)


def _engine_type(column: FileColumn) -> Type:
    return _TYPES[column.ways[0].kind]
