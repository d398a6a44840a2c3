"""The three calls. Whatever can go wrong with a query or its rows does so here, at the call."""

import itertools
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import pandas

from kote.pandas import internals
from kote.pandas.elementwise.numbers import nan_is_missing
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan, plan_of, to_pandas
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.plans import Column, Decline, FramePlan, Labels, PositionIndex
from kote.pandas.plans.dtypes import require_arrow_text
from kote.settings import options

if TYPE_CHECKING:
    from kote.sources.databases.tables import FixedRows


@lowers("read_sql")
def read_sql(
    sql: object,
    con: object,
    index_col: object = None,
    coerce_float: object = True,
    params: object = None,
    parse_dates: object = None,
    columns: object = None,
    chunksize: object = None,
    dtype_backend: object = NO_DEFAULT,
    dtype: object = None,
) -> Any:
    reading = _Reading(index_col, coerce_float, parse_dates, chunksize, dtype_backend, dtype)
    return reading.frame(sql, con, True, True, params, None, columns)


@lowers("read_sql_query")
def read_sql_query(
    sql: object,
    con: object,
    index_col: object = None,
    coerce_float: object = True,
    params: object = None,
    parse_dates: object = None,
    chunksize: object = None,
    dtype: object = None,
    dtype_backend: object = NO_DEFAULT,
) -> Any:
    reading = _Reading(index_col, coerce_float, parse_dates, chunksize, dtype_backend, dtype)
    return reading.frame(sql, con, True, False, params, None, None)


@lowers("read_sql_table")
def read_sql_table(
    table_name: object,
    con: object,
    schema: object = None,
    index_col: object = None,
    coerce_float: object = True,
    parse_dates: object = None,
    columns: object = None,
    chunksize: object = None,
    dtype_backend: object = NO_DEFAULT,
) -> Any:
    if not isinstance(table_name, str):
        return Decline("table_name is not a string")
    reading = _Reading(index_col, coerce_float, parse_dates, chunksize, dtype_backend, None)
    return reading.frame(table_name, con, False, True, None, schema, columns)


class _Reading:
    def __init__(
        self,
        index_col: Any,
        coerce_float: object,
        parse_dates: object,
        chunksize: object,
        backend: object,
        dtype: object,
    ) -> None:
        if chunksize is not None:
            raise Decline("chunksize is given")
        if backend not in (NO_DEFAULT, "numpy_nullable", "pyarrow"):
            raise Decline("dtype_backend is not known")
        require_arrow_text()
        if backend is not NO_DEFAULT and not nan_is_missing():
            raise Decline("pandas is set to tell NaN from NA")
        self._backend = "numpy" if backend is NO_DEFAULT else str(backend)
        self._keys = _names(index_col)
        if index_col is not None and not self._keys:
            raise Decline("index_col names no column")
        self._coerce_float, self._dtype = bool(coerce_float), dtype
        self._date_formats: Mapping[Hashable, object] = (
            dict(parse_dates)
            if isinstance(parse_dates, dict)
            else dict.fromkeys(() if isinstance(parse_dates, bool) else _names(parse_dates))
        )
        # pandas looks for each name within a lone string.
        self._date_text = parse_dates if isinstance(parse_dates, str) else None

    def frame(
        self,
        sql: object,
        con: object,
        may_be_query: bool,
        may_be_table: bool,
        parameters: object,
        schema: object,
        columns: object,
    ) -> Any:
        # Imported late, since most programs need none of the database clients.
        from kote.pandas.lowerings.reading.sql.columns import ResultColumns
        from kote.pandas.lowerings.reading.sql.connections import Request, rows_for

        chosen = (*self._keys, *_names(columns)) if _names(columns) else ()
        if isinstance(columns, str) or len(set(chosen)) < len(chosen):
            raise Decline("columns is not a list of distinct names")
        if not isinstance(schema, str | None):
            raise Decline("schema is not a string")
        shows_zone = bool(self._backend == "pyarrow" or self._dtype or self._date_formats)
        request = Request(
            sql,
            may_be_query,
            may_be_table,
            parameters,
            schema,
            chosen,
            self._coerce_float,
            shows_zone,
        )
        result = rows_for(request, con)
        is_table = result.origin.table is not None
        names = [column.name for column in result.origin.columns]
        dated = [name in (self._date_text or self._date_formats) for name in names]
        if is_table:
            self._require_plain_table(result, dated)
        scanned = ResultColumns(result, self._backend, self._coerce_float)
        data = [scanned.column(field) for field in range(len(names))]
        frame = from_plan(FramePlan(PositionIndex(scanned.rows), data, Labels.of_texts(names)))
        if self._dtype and not is_table:
            frame = frame.astype(self._dtype)
            dated = [
                is_dated or isinstance(dtype, pandas.DatetimeTZDtype)
                for is_dated, dtype in zip(dated, frame.dtypes, strict=True)
            ]
        for place in itertools.compress(itertools.count(), dated):
            frame = from_plan(self._with_dates(plan_of(frame), place, names[place]))
        if self._keys:
            frame = frame.set_index(list(self._keys))
        if result.count < options.min_rows:
            getattr(frame, internals.MANAGER)
        return frame

    def _require_plain_table(self, result: "FixedRows", dated: list[bool]) -> None:
        """pandas converts a table's columns twice, and the first result is not made here."""
        has_backend = self._backend != "numpy"
        if has_backend and result.count in result.null_counts:
            raise Decline("a column has no value from which to infer its dtype")
        for column, is_dated in zip(result.origin.columns, dated, strict=True):
            if column.declared.lower() == "date" and (has_backend or is_dated):
                raise Decline("parse_dates or dtype_backend applies to a column of dates")

    def _with_dates(self, plan: FramePlan, place: int, name: str) -> FramePlan:
        given = to_pandas(plan.series(place))
        dates = internals.as_dates(given, format=self._date_formats.get(name))
        values = internals.values_of(dates).copy()
        return plan.replace(place, Column.from_values(values, plan.rows, name))


def _names(given: object) -> tuple[str, ...]:
    names = [] if given is None else [given] if isinstance(given, str) else given
    if not (isinstance(names, list) and all(type(name) is str for name in names)):
        raise Decline("columns are not named by a string or a list of strings")
    return tuple(names)
