"""`info` and `memory_usage` of a lazy object, whose columns need not be computed for them."""

import functools
from typing import Any

import numpy as np
import pandas

from kote._engine import TextFunction
from kote.pandas import internals
from kote.pandas.elementwise.ordering import can_be_missing, with_missing
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import is_lazy, plan_of
from kote.pandas.lowerings.labelling.rearranging import without_values
from kote.pandas.plans import Column, Decline, ObjectPlan, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import Storage, engine_type
from kote.pandas.plans.fallback import InPandas
from kote.pandas.plans.remembered import remembered
from kote.pandas.plans.totals import totals_of

_OFFSET_BYTES = 8


@lowers("DataFrame.info", "Series.info", takes_object=True)
def info(
    obj: Any,
    verbose: object = None,
    buf: object = None,
    max_cols: object = None,
    memory_usage: object = None,
    **options: object,
) -> None:
    plan = plan_of(obj)
    if not options.keys() <= {"show_counts"} or not plan.columns:
        raise Decline("an option is unknown, or there are no columns")
    if obj.ndim == 1:
        empty = pandas.Series([], dtype=obj.dtype, name=obj.name)
    else:
        empty = without_values(plan).set_axis(plan.labels.index.view(), axis=1)

    def size(deep: bool) -> int:
        if not is_lazy(obj):
            return int(np.sum(obj.memory_usage(deep=deep)))
        return sum(_sizes(plan, deep)) + int(obj.index.memory_usage(deep=deep))

    index = plan.index.get() if is_lazy(obj) else obj.index
    with InPandas():
        internals.print_info(
            empty,
            index,
            functools.cache(lambda: _counts(plan)),
            size,
            memory_usage,
            verbose=verbose,
            buf=buf,
            max_cols=max_cols,
            show_counts=options.get("show_counts", True if obj.ndim == 1 else None),
        )


@lowers("DataFrame.memory_usage", takes_object=True, keeps_attrs=False)
def memory_usage(obj: Any, index: object = True, deep: object = False) -> Any:
    if not is_lazy(obj):
        raise Decline("pandas knows the size of data in memory", row_work=bool(deep))
    frame = plan_of(obj)
    if type(index) is not bool or type(deep) is not bool or not frame.labels.is_text or obj.attrs:
        raise Decline("an option is not a bool, the labels are not text, or there are attrs")
    result = pandas.Series(_sizes(frame, deep), frame.labels.index.view(), np.intp)
    if index:
        result = pandas.concat(
            [pandas.Series(obj.index.memory_usage(deep=deep), ["Index"]), result]
        )
    return adopt(result)


def _counts(plan: ObjectPlan) -> list[int]:
    def count(columns: list[Column]) -> list[int]:
        in_engine = [c for c in columns if c.storage is not Storage.CARRIED and can_be_missing(c)]
        totals = iter(_totals(plan, [("count", with_missing(column)) for column in in_engine]))
        return [
            next(totals) if column in in_engine else _count_apart(plan, column)
            for column in columns
        ]

    return remembered(plan.rows, "count", plan.columns, count)


def _count_apart(plan: ObjectPlan, column: Column) -> int:
    if not can_be_missing(column):
        return plan.rows.length()
    return int(pandas.notna(compute(plan.rows, [column])[0]).sum())


def _sizes(plan: ObjectPlan, deep: bool) -> list[int]:
    def measure(columns: list[Column]) -> list[int]:
        texts = [column for column in columns if column.storage is Storage.STRING]
        wanted = [
            pair for c in texts for pair in (("sum", _byte_length()(c.expr)), ("count", c.expr))
        ]
        totals, length = iter(_totals(plan, wanted)), plan.rows.length()
        return [
            next(totals)
            + length * _OFFSET_BYTES
            + (next(totals) < length or _is_taken(plan.rows)) * -(-length // 8)
            if column in texts
            else _size_apart(plan, column, deep)
            for column in columns
        ]

    return remembered(plan.rows, ("size", deep), plan.columns, measure)


def _is_taken(rows: Rows) -> bool:
    """Whether pandas would have picked these rows out, which gives text a bitmap of gaps."""
    while rows.origin is not None and rows.origin.index.rows.length() == rows.length():
        rows = rows.origin.index.rows
    return rows.plan.row_count is None


def _size_apart(plan: ObjectPlan, column: Column, deep: bool) -> int:
    dtype, length = column.dtype, plan.rows.length()
    if column.storage is Storage.CATEGORY:
        width = np.dtype(engine_type(dtype).kind).itemsize
        return length * width + int(pandas.Series([], dtype=dtype).memory_usage(False, deep))
    if column.storage is Storage.MASKED:
        return length * int(dtype.itemsize + 1)
    if column.storage is Storage.NUMPY or (isinstance(dtype, np.dtype) and not deep):
        return length * int(dtype.itemsize)
    (values,) = compute(plan.rows, [column])
    return int(pandas.Series(values, dtype=dtype, copy=False).memory_usage(False, deep))


def _totals(plan: ObjectPlan, wanted: list[tuple[str, Any]]) -> list[int]:
    if not wanted:
        return []
    aggregates = [("count_rows", (), 0.0), *((name, (value,), 0.0) for name, value in wanted)]
    plan.rows.known_length, *numbers = totals_of(plan.rows.plan, aggregates)
    return numbers


@functools.cache
def _byte_length() -> TextFunction:
    return TextFunction.from_arrow("byte_length", ("binary_length", "", b""), None)
