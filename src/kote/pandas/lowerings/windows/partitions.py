"""The rows that a window sees together, and what becomes of those that are in no group."""

import functools
from collections.abc import Sequence
from typing import Unpack

import numpy as np

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise import few_objects
from kote.pandas.elementwise.logic import folded
from kote.pandas.elementwise.ordering import can_be_missing, with_missing
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.lowerings.groupby.groups import Keys
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import FLOAT64, Storage
from kote.pandas.plans.rows import WindowOptions

EVERY_ROW = 2**53
"""A number of rows that nothing reaches, and that a float holds."""


class Partitions:
    """All of `rows` as one, or their groups.

    Rows that a group-by drops for a missing key are still put into partitions. Their results are
    replaced afterwards.
    """

    def __init__(self, rows: Rows, keys: Keys | None = None) -> None:
        self.rows, self.are_groups = rows, keys is not None
        self._keys = [] if keys is None else [column.expr for column in keys.columns]
        self.dropped: Expr | None = None
        """True for the rows in no group. None if the dtypes leave no room for such rows."""
        if keys is not None and keys.grouping.dropna:
            tests = [call("is_missing", with_missing(c)) for c in keys.columns if can_be_missing(c)]
            if tests:
                self.dropped = folded("or", tests)

    def as_series(self) -> "Partitions":
        """The same partitions, each under the rules of a Series and not those of a group-by."""
        separate = Partitions(self.rows)
        separate._keys = self._keys
        return separate

    def compute(
        self,
        function: str,
        *arguments: Expr,
        parameter: float = 0,
        **options: Unpack[WindowOptions],
    ) -> Expr:
        """One of the engine's window functions. Never call this from a deferred column."""
        return self.rows.window(self._keys, [(function, arguments, parameter)], **options)[0]

    def compute_all(self, calls: Sequence[tuple[str, Sequence[Expr], float]]) -> list[Expr]:
        return self.rows.window(self._keys, calls)

    @functools.cached_property
    def drops_rows(self) -> bool:
        """Whether some row is in no group. This may run a plan."""
        return self.dropped is not None and self.rows.any(self.dropped)

    def require_none_dropped(self, column: Column) -> None:
        if self.drops_rows:
            raise Decline(f"no exact rule for {column.dtype} where some rows have no group")

    def require_a_group(self) -> None:
        """pandas raises in some cases if every key is missing. The probe stops at the first key."""
        if self.dropped is None or self.rows.any(call("not", self.dropped)):
            return
        if self.drops_rows:
            raise Decline("every key is missing")

    def any(self, condition: Expr) -> bool:
        """Whether `condition` is true of some row that is in a group."""
        if self.dropped is not None:
            condition = call("and", condition, call("not", self.dropped))
        return self.rows.any(condition)

    def kept(self, value: Expr, otherwise: Expr | None = None) -> Expr:
        """`value`, but `otherwise`, by default missing, for the rows in no group."""
        if self.dropped is None:
            return value
        return call("if_else", self.dropped, otherwise or literal(None, value.type), value)

    def finished(self, column: Column) -> Column:
        """`column` with the rows in no group missing, in the dtype that this takes."""
        if self.dropped is None:
            return column
        if column.storage is Storage.CARRIED:
            self.require_none_dropped(column)
            return column
        widened = with_gaps(column, self.kept(column.expr))
        if can_be_missing(column):
            return widened
        return Column.deferred(lambda: widened if self.drops_rows else column)


def with_gaps(model: Column, values: Expr) -> Column:
    """`values`, of the type of `model` but perhaps masked, in a dtype that has room for that."""
    if model.storage is Storage.CATEGORY:
        return model.with_expr(call("coalesce", values, literal(-1, values.type)))
    if can_be_missing(model):
        return model.with_expr(values)
    if model.dtype.kind != "b":
        return Column(cast(values, FLOAT64), NUMPY_FLOAT64)
    return few_objects.booleans(values, np.nan)


def missing_where(condition: Expr, value: Expr) -> Expr:
    return call("if_else", condition, literal(None, value.type), value)


def as_rows(count: object) -> int:
    """A whole number of rows, within what pandas takes everywhere."""
    if type(count) is bool or not isinstance(count, int | np.integer):
        raise Decline("a number of rows is not an integer")
    if not -(2**31) <= int(count) < 2**31:
        raise Decline("pandas may overflow on so many rows")
    return int(count)
