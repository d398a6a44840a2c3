"""What becomes of a column when some rows may have no value for it."""

from collections.abc import Callable

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import FLOAT64, INT64, Dtype, Storage
from kote.pandas.plans.objects import DATE_TICKS
from kote.pandas.plans.stored import Stored

Probe = Callable[[], bool]
"""A fact about the data. Finding it out runs a plan, once."""

_BOOLEAN_OBJECTS = np.array([False, True], object)


class OpenColumn(Column):
    """NumPy integers or booleans, which pandas widens if there is a gap among them.

    `narrow` has the old dtype, and is masked in the gaps.
    """

    __slots__ = ("has_gaps", "narrow")

    def __init__(self, narrow: Column, has_gaps: Probe) -> None:
        super().__init__(None, None)
        self.narrow, self.has_gaps = narrow, has_gaps
        self._resolve = lambda: widened(narrow) if has_gaps() else narrow


def values_to_move(column: Column) -> Expr:
    """What must go through an operator for `moved` to remake the column. An open one stays open."""
    return (column.narrow if isinstance(column, OpenColumn) else column).expr


def moved(column: Column, values: Expr, has_gaps: Probe | None = None) -> Column:
    """The column on other rows. With `has_gaps`, `values` may be missing where a row has none."""
    if isinstance(column, OpenColumn):
        had_gaps = column.has_gaps
        either = had_gaps if has_gaps is None else lambda: had_gaps() or has_gaps()
        return OpenColumn(column.narrow.with_expr(values), either)
    column = column.with_expr(values)
    if has_gaps is None:
        return column
    return OpenColumn(column, has_gaps) if must_widen(column.dtype) else widened(column)


def must_widen(dtype: Dtype) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biu"


def widened(column: Column) -> Column:
    """The column in a dtype that can show its masked values as missing."""
    dtype, values = column.dtype, column.expr
    if column.storage is Storage.CATEGORY:
        return column.with_expr(call("coalesce", values, literal(-1, values.type)))
    if column.storage is Storage.CARRIED and not keeps_dtype_in_gaps(dtype):
        raise Decline(f"a missing value would change the dtype {dtype}")
    if column.storage is Storage.CARRIED and values.type == DATE_TICKS:
        raise Decline("a gap among dates is NaN, and not their NaT")
    if not must_widen(dtype):
        return column
    if dtype.kind == "b":
        return Column(cast(values, INT64), np.dtype(object), (Stored.own(_BOOLEAN_OBJECTS), 0))
    return Column(cast(values, FLOAT64), np.dtype(np.float64))


def keeps_dtype_in_gaps(dtype: Dtype) -> bool:
    """For a dtype that the engine only carries."""
    if isinstance(dtype, np.dtype):
        return dtype.kind in "Oc"
    if isinstance(dtype, pandas.IntervalDtype | pandas.SparseDtype):
        return not must_widen(dtype.subtype)
    return True
