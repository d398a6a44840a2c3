"""Columns as values that the engine sorts and groups the way pandas does."""

from kote._engine import Expr, call, literal
from kote.pandas.elementwise import boxes
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import Storage


def can_be_missing(column: Column) -> bool:
    return not column.is_numpy("biu")


def with_missing(column: Column) -> Expr:
    """The column's expression, missing wherever pandas says that the value is."""
    storage = column.storage
    if storage is Storage.CARRIED and not boxes.is_boxed(column):
        raise Decline(f"the engine cannot look at values of dtype {column.dtype}")
    value = column.expr
    if storage is Storage.CATEGORY:
        absent = call("lt", value, literal(0, value.type))
        return call("if_else", absent, literal(None, value.type), value)
    return value


def comparable(column: Column, rows: Rows) -> Expr:
    """`with_missing`, for a column whose values pandas and the engine rank alike.

    A nullable float may hold NaN beside its missing values, and each of pandas' algorithms ranks
    that differently. Finding out runs a plan.
    """
    value = with_missing(column)
    if value.type.kind == "float16":
        raise Decline("pandas supports float16 only in part")
    if is_nullable_float(column) and rows.any(call("ne", value, value)):
        raise Decline("a nullable float column holds NaN")
    return value


def is_nullable_float(column: Column) -> bool:
    return column.storage is not Storage.NUMPY and bool(column.dtype.kind == "f")


def distinct_value(column: Column, rows: Rows) -> Expr:
    """The column as a value that is equal in the engine exactly where pandas finds it so."""
    if is_nullable_float(column) and column.storage is Storage.ARROW:
        raise Decline("Arrow tells -0.0 from 0.0")
    return comparable(column, rows)
