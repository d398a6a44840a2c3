"""`rank`."""

import functools
from dataclasses import dataclass

import pandas

from kote._engine import Expr, call, cast
from kote.pandas.elementwise.ordering import can_be_missing, comparable
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.lowerings.windows.partitions import Partitions, missing_where
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.decline import check_flags
from kote.pandas.plans.dtypes import FLOAT64, Dtype, Storage, engine_type

_METHODS = ("average", "min", "max", "first", "dense")


@dataclass(frozen=True, slots=True)
class Ranking:
    method: object
    ascending: object
    na_option: object
    pct: object

    def __post_init__(self) -> None:
        check_flags(self.ascending, self.pct)
        are_names = type(self.method) is str and type(self.na_option) is str
        if not (are_names and self.method in _METHODS):
            raise Decline("method or na_option is not valid")
        if self.na_option not in ("keep", "top", "bottom"):
            raise Decline("na_option is not valid")

    def of(self, over: Partitions, column: Column) -> Column:
        dtype = self._dtype(over, column)
        value = comparable(column, over.rows)
        if over.dropped is not None and column.dtype.kind in "iumM" and column.dtype.itemsize == 8:
            # pandas ranks these as floats if some rows have no group.
            if column.storage is not Storage.NUMPY or can_be_missing(column):
                over.require_none_dropped(column)
            else:
                exact, rounded = (self._ranks(over, v) for v in (value, cast(value, FLOAT64)))
                return Column.deferred(
                    lambda: Column(rounded if over.drops_rows else exact, dtype), dtype
                )
        ranks = self._ranks(over, value)
        return Column(ranks if dtype is NUMPY_FLOAT64 else cast(ranks, engine_type(dtype)), dtype)

    def _ranks(self, over: Partitions, value: Expr) -> Expr:
        ranks = over.compute(
            f"rank_{self.method}",
            value,
            descending=not self.ascending,
            missing_first=self.na_option == "top",
        )
        if self.na_option == "keep":
            ranks = missing_where(call("is_missing", value), ranks)
        if self.pct:
            total = over.compute("max" if self.method == "dense" else "count", ranks)
            ranks = call("div", ranks, cast(total, FLOAT64))
        return over.kept(ranks)

    def _dtype(self, over: Partitions, column: Column) -> Dtype:
        storage = column.storage
        if storage is Storage.MASKED:
            over.require_none_dropped(column)
            return _nullable_dtype(over.are_groups, str(self.method), bool(self.pct))
        is_text = storage is Storage.STRING and column.dtype.na_value is not pandas.NA
        if storage is not Storage.NUMPY and (over.are_groups or not is_text):
            raise Decline(f"the engine has no rank of dtype {column.dtype}")
        return NUMPY_FLOAT64


@functools.cache
def _nullable_dtype(in_groups: bool, method: str, pct: bool) -> Dtype:
    """It differs between pandas 3.0 and 3.1."""
    sample = pandas.Series([1], dtype="Int64")
    return (sample.groupby([0]) if in_groups else sample).rank(method=method, pct=pct).dtype
