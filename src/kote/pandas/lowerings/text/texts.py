"""The Series behind a `.str` call, and the dtypes that pandas gives to results from it."""

import numpy as np
import pandas
import pyarrow as pa

from kote._engine import Expr, call, cast, kept, literal
from kote.pandas import internals
from kote.pandas.elementwise import boxes
from kote.pandas.elementwise.scalars import FALSE, NUMPY_BOOL, NUMPY_INT64, is_nan
from kote.pandas.plans import Column, Decline, Rows, SeriesPlan
from kote.pandas.plans.dtypes import BOOL, engine_type


class Texts:
    """A Series of dtype `str`, `string` or one of Arrow's strings, or of strings as objects."""

    __slots__ = ("dtype", "expr", "is_arrow", "is_objects", "rows", "series")

    def __init__(self, series: SeriesPlan) -> None:
        self.series, self.rows = series, series.rows
        self.expr, self.dtype = series.column.expr, series.column.dtype
        self.is_arrow = isinstance(self.dtype, pandas.ArrowDtype)
        self.is_objects = isinstance(self.dtype, np.dtype)

    @property
    def is_nullable(self) -> bool:
        return not self.is_objects and self.dtype.na_value is pandas.NA

    def strings(self, values: Expr) -> Column:
        if self.is_objects:
            boxes.require_some_present(values, self.rows)
        return Column(values, self.dtype)

    def booleans(self, values: Expr, na: object = internals.NO_DEFAULT) -> Column:
        """`na` is the caller's answer for missing text."""
        values = kept(values, if_all_needed=True)
        if type(na) is bool:
            values = call("coalesce", values, literal(na, BOOL))
        elif not (na is internals.NO_DEFAULT or na is None or na is pandas.NA or is_nan(na)):
            raise Decline("na is neither a boolean nor missing")
        elif self.is_objects and self.rows.any(call("is_missing", self.expr)):
            raise Decline("the answers would be objects")
        elif not self.is_nullable:
            values = call("coalesce", values, FALSE)
        if self.is_arrow:
            return Column(values, pandas.ArrowDtype(pa.bool_()))
        return Column(values, pandas.BooleanDtype() if self.is_nullable else NUMPY_BOOL)

    def integers(self, values: Expr) -> Column:
        """`values` must be missing just where the text is."""
        if self.is_arrow:
            is_large = pa.types.is_large_string(self.dtype.pyarrow_dtype)
            dtype = pandas.ArrowDtype(pa.int64() if is_large else pa.int32())
            return Column(cast(values, engine_type(dtype)), dtype)
        if self.is_nullable:
            return Column(values, pandas.Int64Dtype())
        return numpy_integers(values, self.expr, self.rows)


def numpy_integers(values: Expr, text: Expr, rows: Rows) -> Column:
    """int64, or float64 if any of `text` is missing. The question does not compute `values`."""
    return Column.float_if_missing(values, NUMPY_INT64, rows, call("is_missing", text))
