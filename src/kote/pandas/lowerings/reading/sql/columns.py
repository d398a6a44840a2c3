"""A result's columns in the dtypes that pandas infers from the objects that a driver makes."""

import json
import uuid
from typing import Any

import numpy as np
import pandas
import pyarrow as pa

from kote import _engine
from kote.pandas import internals
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.plans import Column, Rows
from kote.pandas.plans.dtypes import FLOAT64, Dtype, engine_type
from kote.pandas.plans.objects import OBJECT
from kote.sources.databases.tables import FixedRows

_PARSERS: dict[str, Any] = {"uuid": uuid.UUID, "json": json.loads, "jsonb": json.loads}
_SQL_FLOATS = ("real", "double precision", "FLOAT", "REAL", "DOUBLE")


class ResultColumns:
    """One scan of `result`. `backend` is "numpy" or a `dtype_backend`."""

    def __init__(self, result: FixedRows, backend: str, coerce_float: bool) -> None:
        self._result, self._backend, self._coerce_float = result, backend, coerce_float
        plan = result.scan()
        self._values = plan.columns
        self.rows = Rows(plan, self._values[-1])

    def column(self, field: int) -> Column:
        stored, nulls = self._result.origin.columns[field], self._result.null_counts[field]
        value = self._values[field]
        is_converted = self._result.origin.table and pa.types.is_timestamp(stored.type)
        dtype = _dtype_of(stored.type, "numpy" if is_converted else self._backend)
        if dtype is None or stored.declared in _PARSERS or nulls == self._result.count:
            if self._backend == "numpy" and stored.type == pa.date32():
                return self._as_objects(field)
            return self._inferred_by_pandas(field)
        if nulls and dtype == np.dtype(bool):
            return self._as_objects(field)
        if nulls and dtype == np.dtype(np.int64):
            dtype = NUMPY_FLOAT64
        if stored.type == pa.float64():
            value = _engine.cast(value, FLOAT64)
        return Column(_engine.cast(value, engine_type(dtype)), dtype)

    def _as_objects(self, field: int) -> Column:
        def load() -> Column:
            (values,) = self._result.whole([field])
            return self._holding(field, values.to_pandas(date_as_object=True).astype(object))

        return Column.deferred(load, OBJECT)

    def _inferred_by_pandas(self, field: int) -> Column:
        stored = self._result.origin.columns[field]

        def load() -> Column:
            if self._result.null_counts[field] == self._result.count:
                objects = [None] * self._result.count
            else:
                objects = self._result.whole([field])[0].to_pylist()
            if parse := _PARSERS.get(stored.declared):
                objects = [text if text is None else parse(text) for text in objects]
            series = internals.column_of_objects(objects, self._coerce_float, self._backend)
            if self._result.origin.table and stored.declared not in _PARSERS:
                series = self._as_declared(series, field)
            return self._holding(field, series)

        return Column.deferred(load)

    def _as_declared(self, series: Any, field: int) -> Any:
        """Of a table's column, in which there is no value to infer a dtype from."""
        stored = self._result.origin.columns[field]
        if pa.types.is_timestamp(stored.type):
            return internals.as_dates(series, utc=stored.type.tz is not None)
        if stored.type == pa.string():
            return series.astype("str")
        is_whole = series.empty and stored.type != pa.float64()
        if is_whole or stored.declared in _SQL_FLOATS:
            return series.astype(stored.type.to_pandas_dtype())
        return series

    def _holding(self, field: int, series: Any) -> Column:
        name = self._result.origin.columns[field].name
        return Column.from_values(internals.values_of(series).copy(), self.rows, name)


def _dtype_of(type: pa.DataType, backend: str) -> Dtype:
    """If the column has some value, and the engine can hold it."""
    if type == pa.date32():
        return None
    if pa.types.is_timestamp(type) and type.tz:
        return (
            pandas.DatetimeTZDtype("us", "UTC") if backend != "pyarrow" else pandas.ArrowDtype(type)
        )
    if backend == "pyarrow":
        return pandas.ArrowDtype(type)
    if type == pa.string():
        return pandas.StringDtype(na_value=np.nan if backend == "numpy" else pandas.NA)
    dtype = np.dtype(type.to_pandas_dtype())
    is_masked = backend == "numpy_nullable" and dtype.kind != "M"
    return pandas.array(np.empty(0, dtype)).dtype if is_masked else dtype
