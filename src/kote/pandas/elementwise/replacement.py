"""Finding missing values, and replacing values as `where` and `fillna` do."""

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise import boxes, few_objects, numbers, scalars
from kote.pandas.elementwise.logic import unless
from kote.pandas.elementwise.numbers import Operand, describe
from kote.pandas.elementwise.ordering import can_be_missing
from kote.pandas.elementwise.scalars import FALSE, NUMPY_FLOAT64, TRUE
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import FLOAT64, Storage


def is_missing(column: Column) -> Expr:
    if not can_be_missing(column):
        return FALSE
    if (table := column.few_objects) is not None:
        return few_objects.answered(column, table, pandas.isna)
    if column.storage is Storage.CARRIED and not boxes.is_boxed(column):
        raise Decline(f"the engine does not compute on {column.dtype}")
    if column.storage is Storage.CATEGORY:
        return call("lt", column.expr, literal(0, column.expr.type))
    return call("is_missing", column.expr)


def is_present(column: Column) -> Expr:
    return call("not", is_missing(column)) if can_be_missing(column) else TRUE


def filled(column: Column, value: Operand) -> Column:
    """`value` where the column is missing."""
    if not can_be_missing(column):
        return column
    if (table := column.few_objects) is not None and type(value) in (bool, int, str):
        return few_objects.written(column, table, is_missing(column), value)
    replacement = held(column, value)
    if replacement is None:
        raise Decline(f"{column.dtype} may not hold {describe(value)}")
    if column.storage is Storage.CATEGORY:
        return column.with_expr(call("if_else", is_missing(column), replacement, column.expr))
    return column.with_expr(call("coalesce", column.expr, replacement))


def kept_where(keep: Expr, column: Column, other: Operand, rows: Rows) -> Column:
    """The column where `keep` is true, and `other` elsewhere."""
    if stands_for_missing(column, other):
        replacement, other = scalars.missing_literal(column), float("nan")
    else:
        replacement = held(column, other)
    if replacement is not None:
        return column.with_expr(call("if_else", keep, column.expr, replacement))
    own = scalars.number_dtype(column)
    if own is not None and own.kind in "iu" and column.storage is Storage.NUMPY:
        if isinstance(other, Column):
            if own == np.int64 and other.is_numpy("f") and other.dtype == NUMPY_FLOAT64:
                return _widened_if_used(keep, column, other.expr, rows, unless_whole=True)
        elif isinstance(other, float) and not other.is_integer():
            return _widened_if_used(keep, column, literal(float(other), FLOAT64), rows)
    raise Decline(f"{column.dtype} may not hold {describe(other)}")


def stands_for_missing(column: Column, value: Operand) -> bool:
    if value is NO_DEFAULT:
        return True
    if column.storage is Storage.CARRIED:
        return type(value) is float and value != value
    if value is pandas.NaT:
        return column.is_numpy("mM")
    if value is None or value is pandas.NA:
        return column.storage is not Storage.NUMPY or column.dtype.kind == "f"
    is_nullable = column.storage in (Storage.MASKED, Storage.ARROW)
    return type(value) is float and value != value and (not is_nullable or numbers.nan_is_missing())


def held(column: Column, value: Operand) -> Expr | None:
    """`value` in the column's type, if pandas keeps the column's dtype whatever the data."""
    if not isinstance(value, Column):
        return scalars.held_literal(column, value)
    if boxes.has_text_objects(column):
        return value.expr if boxes.unboxed(value).dtype == boxes.STR else None
    dtype, storage = column.dtype, column.storage
    if storage is Storage.CATEGORY:
        same = value.storage is storage and value.dtype.ordered == dtype.ordered
        same = same and value.dtype.categories.identical(dtype.categories)
    else:
        same = storage is not Storage.CARRIED and value.storage is storage and value.dtype == dtype
    same = same or (dtype == boxes.STR and boxes.has_text_objects(value))
    if not same and storage is Storage.NUMPY and dtype == NUMPY_FLOAT64:
        same = value.is_numpy("iuf")
    return cast(value.expr, column.expr.type) if same else None


def _widened_if_used(
    keep: Expr, column: Column, other: Expr, rows: Rows, *, unless_whole: bool = False
) -> Column:
    """The column becomes float64 only if some row takes its value from `other`.

    With `unless_whole` it also keeps its dtype if all of `other`, used or not, would fit that.
    """

    def resolve() -> Column:
        if not rows.any(unless(keep)):
            return column.with_expr(column.expr)
        if unless_whole:
            narrowed = cast(other, column.expr.type)
            if not rows.any(call("ne", cast(narrowed, FLOAT64), other)):
                return column.with_expr(call("if_else", keep, column.expr, narrowed))
        return Column(call("if_else", keep, cast(column.expr, FLOAT64), other), NUMPY_FLOAT64)

    return Column.deferred(resolve)
