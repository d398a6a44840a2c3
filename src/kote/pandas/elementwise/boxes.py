"""Columns of strings or dates as objects, and of periods, on whose values the engine can work.

Their storage is `CARRIED`, so whatever has no rule for them declines. Their expression holds the
values themselves, which its type tells from positions: see `plans.objects`.
"""

import numpy as np
import pandas

from kote._engine import Expr, Type, call
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import INT64, STRING, Storage, require_arrow_text
from kote.pandas.plans.objects import DATE_TICKS, OBJECT

STR = pandas.StringDtype("pyarrow", na_value=np.nan)
_SECONDS = {"timestamp": np.dtype("M8[s]"), "duration": np.dtype("m8[s]")}


def _held_as(column: Column) -> Type:
    """Asking makes the engine take over objects in memory, if they are all of one such kind."""
    column.unbox()
    return column.expr.type


def is_boxed(column: Column) -> bool:
    return column.storage is Storage.CARRIED and _held_as(column) != INT64


def has_text_objects(column: Column) -> bool:
    """Whether every value is a `str`, or NaN for a missing one."""
    return column.storage is Storage.CARRIED and _held_as(column) == STRING


def has_date_objects(column: Column) -> bool:
    """Whether every value is a `datetime.date`, or NaT for a missing one."""
    return column.storage is Storage.CARRIED and _held_as(column) == DATE_TICKS


def text_objects(text: Expr) -> Column:
    return Column(text, OBJECT)


def unboxed(column: Column) -> Column:
    """A boxed column as `str`, datetimes or timedeltas that rank alike. Any other as it is."""
    if not is_boxed(column):
        return column
    return Column(column.expr, _SECONDS.get(column.expr.type.kind, STR))


def inferred_text(text: Expr) -> Column:
    """New text, in the dtype that pandas infers for it."""
    require_arrow_text()
    return Column(text, STR)


def require_some_present(values: Expr, rows: Rows) -> None:
    if not rows.any(call("not", call("is_missing", values))):
        raise Decline("pandas infers another dtype when all the values are missing")
