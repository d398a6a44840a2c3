"""Casts to and from categoricals."""

from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, Function, call, cast, literal, lookup
from kote.pandas import internals
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import INT64, Storage, engine_array, engine_type, storage_of


def categorical(column: Column, dtype: Any, rows: Rows) -> Column:
    is_open = dtype.categories is None
    if column.storage is Storage.CATEGORY and is_open and dtype.ordered is None:
        return column
    is_integer = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu"
    if not (is_integer or column.storage is Storage.STRING):
        raise Decline(f"no exact rule for categories of {column.dtype}")
    if is_open:
        return Column.deferred(lambda: _coded(column, _with_categories(column, dtype, rows)))
    if dtype.categories.dtype != column.dtype or dtype.ordered is None:
        raise Decline("the categories have another dtype than the values")
    coded = _coded(column, dtype)
    is_unknown = call("lt", coded.expr, literal(0, coded.expr.type))
    if rows.any(call("xor", is_unknown, call("is_missing", column.expr))):
        raise Decline("a value is not among the categories")
    return coded


def _with_categories(column: Column, dtype: Any, rows: Rows) -> Any:
    """pandas makes the same categories of the distinct values as of them all."""
    value = column.expr
    distinct = rows.plan.aggregate([value], [])
    (values,) = compute(Rows(distinct), [column.with_expr(distinct.columns[0])])
    return pandas.Series(values, copy=False).astype(dtype).dtype


def _coded(column: Column, dtype: Any) -> Column:
    categories, _ = engine_array(internals.values_of(dtype.categories))
    codes = Function.position_among(categories).apply([column.expr])
    return Column(cast(codes, engine_type(dtype)), dtype)


def texts_of(column: Column) -> Expr | None:
    """The values of a categorical, if they are text."""
    categories = column.dtype.categories
    if storage_of(categories.dtype) is not Storage.STRING:
        return None
    texts, _ = engine_array(internals.values_of(categories), "categories")
    return lookup(texts, cast(column.expr, INT64))
