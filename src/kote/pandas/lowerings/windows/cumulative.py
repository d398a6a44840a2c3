"""`cumsum`, `cumprod`, `cummin` and `cummax`."""

import numpy as np

from kote._engine import Expr, call, cast
from kote.pandas.elementwise import numbers
from kote.pandas.elementwise.ordering import can_be_missing, is_nullable_float
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.lowerings.windows.partitions import Partitions, missing_where
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import BOOL, FLOAT64, INT64, Storage, engine_type

FUNCTIONS = ("cumsum", "cumprod", "cummin", "cummax")
_TOTALS = ("cumsum", "cumprod")


def cumulative(name: str, over: Partitions, column: Column, skipna: bool) -> Column:
    _check(name, over, column)
    if column.dtype.kind in "biu":
        return _of_integers(name, over, column, skipna)
    if column.dtype.kind != "f" or column.storage is Storage.MASKED:
        # pandas would take times through floats, and nullable values differ by version.
        over.require_none_dropped(column)
    return column.with_expr(over.kept(_running(name, over, column.expr, skipna)))


def narrows(name: str, over: Partitions, column: Column) -> bool:
    """Whether the result has the column's dtype only if all its values fit that."""
    is_narrow = column.dtype.kind in "iu" and column.dtype.itemsize < 8
    return is_narrow and over.are_groups and name in _TOTALS


def _check(name: str, over: Partitions, column: Column) -> None:
    kinds = "biuf" if name in _TOTALS else "biufmM"
    fits = column.storage in (Storage.NUMPY, Storage.MASKED) and column.dtype.kind in kinds
    if not fits or column.expr.type.kind == "float16":
        raise Decline(f"the engine has no {name} of dtype {column.dtype}")
    if is_nullable_float(column):
        zero_if_finite = call("sub", column.expr, column.expr)
        if over.rows.any(call("ne", zero_if_finite, zero_if_finite)):
            raise Decline("a nullable float column holds NaN or an infinity")


def _running(name: str, over: Partitions, value: Expr, skipna: bool) -> Expr:
    function = f"running_{name.removeprefix('cum')}"
    if name == "cumsum" and over.are_groups and value.type.kind.startswith("float"):
        function = "running_kahan_sum"
    # Of 0.0 and -0.0, NumPy keeps the later and a group-by the earlier.
    result = over.compute(function, value, parameter=not over.are_groups)
    if skipna:
        return result
    seen_missing = over.compute("running_max", cast(call("is_missing", value), INT64))
    return missing_where(cast(seen_missing, BOOL), result)


def _of_integers(name: str, over: Partitions, column: Column, skipna: bool) -> Column:
    wide = np.dtype(np.uint64 if column.dtype.kind == "u" else np.int64)
    skipna = skipna or not can_be_missing(column)
    total = _running(name, over, cast(column.expr, engine_type(wide)), skipna)
    widened = Column(total, numbers.dtype_in(column.storage, wide))
    as_before = Column(cast(total, column.expr.type), column.dtype)
    exact = widened if name in _TOTALS else as_before
    if narrows(name, over, column):
        changed = call("ne", cast(as_before.expr, total.type), total)
        exact = Column.deferred(lambda: widened if over.rows.any(changed) else as_before)
    if over.dropped is None:
        return exact
    if column.storage is Storage.MASKED:
        over.require_none_dropped(column)
        return exact
    in_floats = over.kept(_running(name, over, cast(column.expr, FLOAT64), skipna))
    return Column.deferred(lambda: Column(in_floats, NUMPY_FLOAT64) if over.drops_rows else exact)
