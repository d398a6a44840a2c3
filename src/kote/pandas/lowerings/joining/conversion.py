"""Bringing columns of different dtypes to one."""

from collections.abc import Sequence

import numpy as np

from kote._engine import Array, Expr, call, cast, literal, lookup
from kote.pandas import internals
from kote.pandas.elementwise import numbers, scalars
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import INT64, Dtype, Storage, engine_array, engine_type, storage_of

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def common_dtype(columns: Sequence[Column]) -> Dtype:
    """The dtype that pandas finds for all the values. Declines unless the engine can convert."""
    first = columns[0].dtype
    if all(column.dtype == first for column in columns):
        return first
    storages = {column.storage for column in columns}
    kinds = {column.dtype.kind for column in columns}
    families = storages - {Storage.NUMPY}
    if len(families) < 2 and families <= {Storage.MASKED, Storage.ARROW}:
        plain = [scalars.number_dtype(column) for column in columns]
        # A NaN that enters a nullable column may or may not become missing.
        is_exact = not families or not any(_is_plain_float(column) for column in columns)
        if is_exact and all(d is not None for d in plain) and (kinds == {"b"} or "b" not in kinds):
            return numbers.dtype_in(max(storages), np.result_type(*plain))
    if not families and kinds in ({"M"}, {"m"}):
        zones = {str(getattr(column.dtype, "tz", None)) for column in columns}
        if len(zones) == 1:
            return max((column.dtype for column in columns), key=_ticks_per_second)
    names = sorted({str(column.dtype) for column in columns})
    raise Decline(f"no exact rule for a mix of {' and '.join(names)}")


def _is_plain_float(column: Column) -> bool:
    return column.storage is Storage.NUMPY and bool(column.dtype.kind == "f")


def _ticks_per_second(dtype: Dtype) -> int:
    return _TICKS_PER_SECOND[str(engine_type(dtype).unit)]


def converted(column: Column, dtype: Dtype, rows: Rows) -> Expr:
    """The column's values in `dtype`, which `common_dtype` found, and in just its engine type."""
    values, type_ = column.expr, engine_type(dtype)
    if column.storage is Storage.CATEGORY:
        return _recoded(column, dtype)
    if values.type.unit != type_.unit:
        factor = _ticks_per_second(dtype) // _ticks_per_second(column.dtype)
        ticks = cast(values, INT64)
        if rows.any(call("gt", call("abs", ticks), literal((2**63 - 1) // factor, INT64))):
            raise Decline("a time does not fit the finer unit")
        values = call("mul", ticks, literal(factor, INT64))
    return values if values.type == type_ else cast(values, type_)


def _recoded(column: Column, dtype: Dtype) -> Expr:
    """Equal unordered dtypes may list their categories in different orders."""
    own, wanted = column.dtype.categories, dtype.categories
    if own is wanted or own.equals(wanted):
        return column.expr
    type_ = column.expr.type
    codes = wanted.get_indexer(own).astype(type_.kind)
    found = lookup(Array.from_numpy(codes, type_, owner=codes), cast(column.expr, INT64))
    return call("coalesce", found, literal(-1, type_))


def decoded(column: Column) -> Column:
    """A categorical's values, in the dtype of its categories. Missing integers are masked."""
    categories = column.dtype.categories
    if storage_of(categories.dtype) is Storage.CARRIED:
        raise Decline(f"the engine cannot look at categories of dtype {categories.dtype}")
    array, _ = engine_array(internals.values_of(categories), "categories", owner=categories)
    return Column(lookup(array, cast(column.expr, INT64)), categories.dtype)
