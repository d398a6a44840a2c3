"""The columns of CSV files, with their names and SQL types."""

import functools
import re
from collections.abc import Callable, Sequence

from kote import _engine, progress
from kote._engine import Expr, Plan, call, cast, literal
from kote.errors import BinderException, ConversionException, InvalidInputException
from kote.sources.csv_table import times
from kote.sources.csv_table.files import open_texts
from kote.sources.csv_table.layout import Layout
from kote.sources.csv_table.options import Options
from kote.sources.csv_table.parsing import FileColumn, ParsedFiles
from kote.sources.path_columns import file_names, partition_columns
from kote.sources.sql_locations import find_files, take_access
from kote.sources.table import SourceTable, TypedExpr, unique_names
from kote.sql_types import BIGINT, BOOLEAN, DATE, DOUBLE, TIMESTAMP, TIMESTAMP_TZ, VARCHAR, SqlType

_LAYOUTS_WITH_Z = 0xFF00
_ONLY_DAYS = 1
_SHARE_OF_QUERY = 0.5
_SPACES = " \u00a0\u202f"
_ADVICE = {
    "UTF-8": "Name the file's encoding, as in encoding='latin-1' or encoding='utf-16'.",
    "fields": "Pad short rows with null_padding=true, or give skip= or delim=.",
    "quote": "If quotes are plain text in this file, give quote=''.",
}


def read_csv_table(paths: str | Sequence[str], **given: object) -> SourceTable:
    """Parses the files now. A column comes in the type asked for, or in one to cast it from."""
    access = take_access(given)
    options = Options(given)
    found = find_files(paths, access, by_ranges=False)
    added = partition_columns(found, options.is_partitioned)
    if options.filename_column is not None:
        added = {options.filename_column: file_names(found)} | added
    try:
        files = [Layout(text, options) for text in open_texts(found, options)]
        columns = _columns_of(files, options)
        constants = [[value for value, _ in by_file] for by_file in added.values()]
        with progress.share(_SHARE_OF_QUERY):
            plan, values = ParsedFiles(files, columns, options).scan(constants)
    except _engine.CsvError as error:
        problem = str(error).rpartition(": ")[2]
        advice = next((text for word, text in _ADVICE.items() if word in problem), "")
        raise InvalidInputException(f"Invalid Input Error: {error}. {advice}".strip()) from None
    by_column = dict(zip(columns, values, strict=False))
    # A separator at the end of every line makes no column.
    while options.tidies and len(columns) > max(len(options.names), 1) and _is_spare(columns[-1]):
        columns.pop()
    typer = _Typer(plan, by_column, options)
    readers: dict[str, tuple[str, Callable[[], TypedExpr]]] = {
        it.name.lower(): (it.name, functools.partial(typer.typed, it)) for it in columns
    }
    if (options.filename_column or "").lower() in readers and options.filename_column:
        raise BinderException(
            f'Binder Error: the files already have a column "{options.filename_column}"'
        )
    # A key takes the place of a column of its name.
    for (name, by_file), value in zip(added.items(), values[len(by_column) :], strict=True):
        readers[name.lower()] = name, functools.partial(_typed_as, value, by_file[0][1])
    ordered = list(readers.values())
    return SourceTable(plan, [name for name, _ in ordered], lambda place: ordered[place][1]())


def _typed_as(value: Expr, type: SqlType) -> TypedExpr:
    return value, type


def _is_spare(column: FileColumn) -> bool:
    is_unnamed = all(it.has_header and not it.header[place] for it, place in column.fields.items())
    return is_unnamed and column.is_empty and column.asked is None


def _names_in(layout: Layout, options: Options) -> list[str]:
    given = list(options.columns) or options.names
    if len(given) > layout.width:
        raise InvalidInputException(
            f"Invalid Input Error: {len(given)} names are given, "
            f"but {layout.text.name} has {layout.width} columns"
        )
    digits = len(str(layout.width - 1))
    written = enumerate([*given, *layout.header[len(given) :]])
    return unique_names(name or f"column{place:0{digits}}" for place, name in written)


def _columns_of(files: list[Layout], options: Options) -> list[FileColumn]:
    """Files are matched by the names of their columns. One without rows or header has no say."""
    columns: dict[str, FileColumn] = {}
    speaking = [layout for layout in files if layout.has_header or layout.rows] or files[:1]
    for layout in speaking:
        names = _names_in(layout, options)
        for place, name in enumerate(names):
            if layout is speaking[0] or options.unites_by_name:
                columns.setdefault(name.lower(), FileColumn(name, None, {}))
            if name.lower() in columns:
                columns[name.lower()].fields[layout] = place
        lacking = [it.name for it in columns.values() if layout not in it.fields]
        if lacking and not options.unites_by_name:
            raise InvalidInputException(
                f'Invalid Input Error: {layout.text.name} lacks the column "{lacking[0]}" of '
                f"{speaking[0].text.name}. Give union_by_name=true to fill it with NULL."
            )
    ordered = list(columns.values())
    for key, type_ in (options.columns or options.types).items():
        column = (
            columns.get(key.lower()) if isinstance(key, str) else dict(enumerate(ordered)).get(key)
        )
        if column is None:
            shown = f'"{key}"' if isinstance(key, str) else f"number {key + 1}"
            raise BinderException(
                f"Binder Error: a type is given for column {shown}, which is not there"
            )
        column.asked = type_
    return ordered


class _Typer:
    """Gives a column its type when a query first needs it. Only then can it be ambiguous."""

    def __init__(self, plan: Plan, values: dict[FileColumn, Expr], options: Options) -> None:
        self._plan, self._values, self._options = plan, values, options
        self._found_spellings: dict[FileColumn, list[times.Spelling]] = {}

    def typed(self, column: FileColumn) -> TypedExpr:
        value = self._values[column]
        if column.is_empty:
            return literal(None, VARCHAR.engine), VARCHAR
        if column.is_ambiguous:
            example = next((cell for cell in column.cells() if re.search("[.,]", cell)), "1,234")
            raise InvalidInputException(
                f"Invalid Input Error: {_described(column)} has numbers like {example.strip()}, "
                "in which the mark may be decimal or may separate thousands. "
                "Give decimal_separator='.' or decimal_separator=','."
            )
        match column.ways[0].kind:
            case "integer":
                return value, BIGINT
            case "float":
                return value, DOUBLE
            case "boolean":
                return cast(value, BOOLEAN.engine), BOOLEAN
            case "time":
                layouts = functools.reduce(int.__or__, (it.layouts for it in column.found))
                if layouts == _ONLY_DAYS:
                    return times.as_date(value), DATE
                type_ = TIMESTAMP_TZ if layouts & _LAYOUTS_WITH_Z else TIMESTAMP
                return cast(value, type_.engine), type_
        if column.asked is not None and column.asked.is_number:
            return self._number_text(column), VARCHAR
        return (self._may_hold_times(column) and self._times(column)) or (value, VARCHAR)

    def _number_text(self, column: FileColumn) -> Expr:
        """Text for a cast, which also takes fractions for integers, and more digits."""
        if column.misfit is not None:
            layout, offset, text = column.misfit
            if not re.fullmatch(r"[-+\d\s.,_eE]*\d[\s.]*|0[xX][\da-fA-F]+", text):
                raise ConversionException(
                    f"Conversion Error: {layout.place(offset)}: "
                    f'{text!r} in column "{column.name}" is not a {column.asked}'
                )
        value, replace = self._values[column], _engine.TextFunction.replace
        if (way := column.written) is None:
            return value
        for mark in _SPACES if way.thousands == " " else way.thousands or "":
            value = replace(mark, "", None)(value)
        return replace(",", ".", None)(value) if way.point == "," else value

    def _may_hold_times(self, column: FileColumn) -> bool:
        if column.ways[0].kind != "text":
            return False
        if column.asked is None:
            return not self._options.all_text
        return column.asked in (DATE, TIMESTAMP, TIMESTAMP_TZ)

    def _times(self, column: FileColumn) -> TypedExpr | None:
        text, options = self._values[column], self._options
        for option, format, type_ in (
            ("dateformat", options.date_format, DATE),
            ("timestampformat", options.time_format, TIMESTAMP),
        ):
            if format and (column.asked is None or (column.asked == DATE) == (type_ == DATE)):
                typed = times.by_format(text, option, format, type_)
                misfit = times.first_misfit(self._plan, text, typed[0])
                if misfit is None:
                    return typed
                if column.asked is not None:
                    raise ConversionException(
                        f"Conversion Error: {misfit!r} in {_described(column)} "
                        f"does not fit {option}={format!r}"
                    )
        if not self._spellings(column):
            return None
        first, *others = self._spellings(column)
        if any(self._differ(text, first, other) for other in others):
            first = self._choose(column)
        return first.value, first.type

    def _spellings(self, column: FileColumn) -> list[times.Spelling]:
        # A cached method would refer to itself, and keep the files open until a collection.
        if column not in self._found_spellings:
            self._found_spellings[column] = self._find_spellings(column)
        return self._found_spellings[column]

    def _find_spellings(self, column: FileColumn) -> list[times.Spelling]:
        text, nulls = self._values[column], self._options.nulls
        example = next((cell for cell in column.cells() if cell not in nulls), None)
        example = example or times.first_value(self._plan, text) or ""
        return times.spellings_of(self._plan, text, example)

    def _differ(self, text: Expr, one: times.Spelling, other: times.Spelling) -> bool:
        return one.type != other.type or bool(
            times.first_value(self._plan, text, call("ne", one.value, other.value))
        )

    def _choose(self, column: FileColumn) -> times.Spelling:
        """By the order of day and month in a format that was given, or in the other columns."""
        spellings, options = self._spellings(column), self._options
        orders = {
            times.order_of(format)
            for format in (options.date_format, options.time_format)
            if format
        } or {
            times.order_of(found[0].date_format)
            for other in self._values
            if self._may_hold_times(other) and len(found := self._spellings(other)) == 1
        }
        agreeing = [it for it in spellings if times.order_of(it.date_format) in orders]
        if len(agreeing) == 1:
            return agreeing[0]
        differs = call("ne", spellings[0].value, spellings[-1].value)
        example = times.first_value(self._plan, self._values[column], differs)
        choices = " or ".join(f"dateformat={it.date_format!r}" for it in spellings)
        raise InvalidInputException(
            f"Invalid Input Error: {_described(column)} has dates like {example}, "
            f"in which the order of day and month is ambiguous. Give {choices}."
        )


def _described(column: FileColumn) -> str:
    return f'column "{column.name}" of {next(iter(column.fields)).text.name}'
