"""Columns as values that the engine compares the way pandas does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call, literal
from kote.pandas.elementwise import boxes
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import Storage

_KINDS = ("quicksort", "mergesort", "heapsort", "stable")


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


def can_be_missing(column: Column) -> bool:
    return column.storage is not Storage.NUMPY or column.dtype.kind not in "biu"


def is_regular(index: Any) -> bool:
    """Whether an Index is a range or has a `freq`, which it keeps only through some steps."""
    is_time = isinstance(index, pandas.DatetimeIndex | pandas.TimedeltaIndex)
    return isinstance(index, pandas.RangeIndex) or (is_time and index.freq is not None)


def check_options(
    axis: object, kind: object, na_position: object, ignore_index: object, key: object
) -> None:
    """Those that `sort_values` and `sort_index` share."""
    if key is not None or not _is_one_of(axis, (0, "index")):
        raise Decline("only rows are sorted, and by their own values")
    if not (_is_one_of(kind, _KINDS) and _is_one_of(na_position, ("first", "last"))):
        raise Decline("kind or na_position is not valid")
    if type(ignore_index) is not bool:
        raise Decline("ignore_index is not a bool")


def _is_one_of(value: object, choices: tuple[object, ...]) -> bool:
    return any(type(value) is type(choice) and value == choice for choice in choices)


def directions(ascending: object, count: int) -> Sequence[bool]:
    given = ascending if isinstance(ascending, list | tuple) else [ascending] * count
    if len(given) != count or not all(isinstance(one, bool | np.bool_) for one in given):
        raise Decline("ascending is not a bool for each key")
    return [bool(one) for one in given]
