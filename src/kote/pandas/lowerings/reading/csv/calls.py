"""`read_csv` and `read_table`. The file is parsed at the call, and pandas reports any fault."""

import functools
from typing import Any

import pandas

from kote import _engine
from kote._engine import CsvRequest, Expr, ParsedCsv, Type
from kote.pandas import internals
from kote.pandas.elementwise.boxes import STR
from kote.pandas.face.dispatch import adopt, lower
from kote.pandas.face.registry import call_named, lowers
from kote.pandas.face.state import from_plan, plan_of, to_pandas
from kote.pandas.lowerings.reading.csv import by_pandas
from kote.pandas.lowerings.reading.csv.arguments import Arguments
from kote.pandas.lowerings.reading.csv.columns import Converter, ParsedField
from kote.pandas.lowerings.reading.csv.fields import TEXT, Field, fields_of, window_rows
from kote.pandas.lowerings.reading.csv.layout import Layout
from kote.pandas.lowerings.reading.csv.opening import decline_if_small, opened
from kote.pandas.lowerings.reading.small_files import is_small
from kote.pandas.plans import (
    Column,
    Decline,
    FramePlan,
    Labels,
    PositionIndex,
    Rows,
    SeriesPlan,
    warned,
)
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import STRING
from kote.pandas.plans.fallback import InPandas
from kote.pandas.plans.index import LazyIndex
from kote.settings import options
from kote.sources.csv import CsvText, look_up_columns

# Up to so many rows, pandas is done before the engine has started.
_FEW_ROWS = 1000


def _read(call: str, delimiter: str, /, filepath_or_buffer: object, **keywords: Any) -> Any:
    decline_if_small(filepath_or_buffer, keywords.get("compression", "infer"))
    arguments = Arguments(keywords, delimiter)
    count = keywords.get("nrows")
    if count is not None and count < max(min(options.min_rows, _FEW_ROWS), 1):
        raise Decline("nrows is small", row_work=False)
    try:
        with opened(filepath_or_buffer, arguments) as text:
            reader = _Reader(call, filepath_or_buffer, text, arguments)
            frame, size = reader.frame(), text.file.size
    except _engine.CsvSizeError as error:
        raise pandas.errors.ParserError(str(error)) from None
    reader.warn()
    # A small frame is computed at once, so that calls on it go straight to pandas.
    return adopt(to_pandas(frame)) if is_small(frame.rows.length(), size) else frame


lowers("read_csv")(functools.partial(_read, "read_csv", ","))
lowers("read_table")(functools.partial(_read, "read_table", "\t"))


class _Reader:
    def __init__(self, call: str, source: object, text: CsvText, arguments: Arguments) -> None:
        self._call, self._source, self._text, self._arguments = call, source, text, arguments
        self._layout = Layout(text, arguments)
        self._window = window_rows(self._layout, arguments)
        self._mixed: list[Field] = []
        self._warned: list[tuple[str, type[Warning]]] = []

    def frame(self) -> FramePlan:
        layout = self._layout
        fields = fields_of(layout, self._arguments)
        requests = [field.request(self._window) for field in fields]
        spare = [CsvRequest(layout.width - 1, [TEXT], [""])] if layout.has_spare_field else []
        parsed = self._parse(requests + spare)
        if spare and parsed.column(len(fields)).has_present:
            raise Decline("pandas warns that the last field is lost")
        if parsed.has_nul or parsed.has_doubtful_return:
            raise Decline("pandas has its own way with a NUL, or with white space after a lone CR")
        found = [ParsedField(field, parsed.column(n)) for n, field in enumerate(fields)]
        rows, values = self._scan(parsed, [(str(each.field.name), each.type) for each in found])

        converter = Converter(rows, self._arguments, self._window)
        columns = {
            each.field.position: column
            for each, value in zip(found, values, strict=True)
            if (column := converter.column(each, value)) is not None
        }
        self._mixed += converter.mixed
        for field in fields:
            if field.position in layout.index_fields:
                self._check_level(field, columns.get(field.position))
        if rest := [field for field in fields if field.position not in columns]:
            columns |= self._convert_by_pandas(rest, rows)
        for field in fields:
            if field.is_date and columns[field.position].dtype == STR:
                columns[field.position] = self._to_dates(field, columns[field.position], rows)

        index = self._index(rows, [columns[field] for field in layout.index_fields])
        data = [columns[field] for field in layout.column_fields]
        return FramePlan(index, data, Labels.of(layout.first_row.columns))

    def warn(self) -> None:
        if self._mixed:
            fields = sorted(self._mixed, key=lambda field: field.position)
            named = self._layout.names
            listed = ", ".join(
                f"{it.position}: {it.name}" if it.position in named else str(it.position)
                for it in fields
            )
            advice = "Specify dtype option on import or set low_memory=False."
            message = f"Columns ({listed}) have mixed types. {advice}"
            warned.repeat([(message, pandas.errors.DtypeWarning)])
        warned.repeat(self._warned)

    def _parse(self, requests: list[CsvRequest]) -> ParsedCsv:
        layout = self._layout
        return self._text.parse(self._arguments.dialect(), layout.span, layout.width, requests)

    def _scan(self, parsed: ParsedCsv, columns: list[tuple[str, Type]]) -> tuple[Rows, list[Expr]]:
        if parsed.is_streamed:
            plan = self._text.stream(parsed, columns)
            return Rows(plan, plan.columns[-1]), plan.columns[:-1]
        rows = Rows.in_memory(parsed.rows)
        return rows, look_up_columns(parsed, columns, rows.position)

    def _convert_by_pandas(self, fields: list[Field], rows: Rows) -> dict[int, Column]:
        parsed = self._parse([CsvRequest(field.position, [TEXT], []) for field in fields])
        raw_rows, raw = self._scan(parsed, [(str(field.name), STRING) for field in fields])
        columns = {}
        for field, value in zip(fields, raw, strict=True):
            texts = internals.arrow_chunks(compute(raw_rows, [Column(value, STR)])[0])
            reason = f"column {field.name!r} has mixed types, huge integers or a rare dtype"
            with InPandas(self._call, reason, parsed.rows):
                values, plain_share = by_pandas.convert_by_window(
                    texts, field, self._arguments, self._window
                )
            if plain_share is not None and self._sees_mixed_types(plain_share, parsed.rows):
                self._mixed.append(field)
            elif plain_share is not None and values.dtype == object:
                raise Decline("which values are text depends on how pandas shares out the file")
            columns[field.position] = Column.from_values(values, rows, field.name)
        return columns

    def _sees_mixed_types(self, plain_share: float, rows: int) -> bool:
        """pandas may first try pieces in parallel, and uses windows only if the pieces differ."""
        layout, arguments = self._layout, self._arguments
        keywords = arguments.keywords | {"delimiter": arguments.delimiter}
        largest = internals.largest_parallel_share(
            self._source, keywords, len(layout.span), rows, layout.width
        )
        return largest is None or plain_share >= 2 * largest

    def _to_dates(self, field: Field, text: Column, rows: Rows) -> Column:
        """Text that pandas cannot parse stays as it is."""
        plan = SeriesPlan(PositionIndex(rows), text, field.name)
        keywords = {
            "format": field.date_format,
            "dayfirst": self._arguments.get("dayfirst", False),
            "cache": self._arguments.get("cache_dates", True),
        }
        dates = lower(call_named("to_datetime"), (from_plan(plan),), keywords)
        if not isinstance(dates, Decline):
            column: Column = plan_of(dates).column
            return column
        with InPandas(self._call, f"column {field.name!r}: {dates.reason}", rows.length()):
            dates, caught = warned.rehearse(lambda: _try_to_datetime(to_pandas(plan), keywords))
        self._warned += caught
        if dates is None and field.position in self._layout.index_fields:
            raise Decline("pandas looks for numbers in an index that is not dates")
        if dates is None:
            return text
        return Column.from_values(internals.values_of(dates), rows, field.name)

    def _check_level(self, field: Field, column: Column | None) -> None:
        """pandas infers an index's type once more, by other rules."""
        arguments = self._arguments
        if field.is_date:
            return
        if column is None or column.dtype == object:
            raise Decline("the index has objects, or a rare dtype")
        if field.dtype is not None:
            dtypes = arguments.get("dtype")
            if not (field.dtype == STR and isinstance(dtypes, dict) and field.name in dtypes):
                raise Decline("the index has a dtype")
        elif column.dtype == STR and (arguments.point != "." or arguments.thousands is not None):
            raise Decline("the index may have numbers that are written another way")
        if field.missing_floats and column.dtype.kind in "ib":
            raise Decline("na_values are looked for in the index's numbers")

    def _index(self, rows: Rows, levels: list[Column]) -> LazyIndex:
        if not levels:
            return PositionIndex(rows)
        keys = [str(number) for number in range(len(levels))]
        frame = from_plan(FramePlan(PositionIndex(rows), levels, Labels.of_texts(keys)))
        indexed = lower(call_named("DataFrame.set_index"), (frame, keys), {})
        if isinstance(indexed, Decline):
            raise indexed
        index: LazyIndex = plan_of(indexed).index
        return index.renamed(self._layout.first_row.index.names)


def _try_to_datetime(texts: Any, keywords: dict[str, Any]) -> Any:
    try:
        return pandas.to_datetime(texts, **keywords)
    except (ValueError, TypeError):
        return None
