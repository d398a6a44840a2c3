"""`describe` of a Series or a frame."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas

from kote._engine import call, cast, literal
from kote.pandas import internals
from kote.pandas.elementwise import boxes
from kote.pandas.elementwise.ordering import distinct_value
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.labelling.rearranging import without_values
from kote.pandas.lowerings.reductions.quantiles import summary, totals_by_column
from kote.pandas.plans import Column, Decline, FramePlan, Rows, SeriesPlan, warned
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import INT64, Storage
from kote.pandas.plans.pieces import are_too_many, arrays_by_piece
from kote.pandas.plans.remembered import remembered

_BUFFERS_AT_ONCE = 64


@lowers("Series.describe")
def describe_series(series: SeriesPlan, percentiles: object = None) -> Any:
    (result,) = _described(series.rows, series.columns, percentiles)
    return adopt(result.rename(series.name))


@lowers("DataFrame.describe")
def describe_frame(
    frame: FramePlan, percentiles: object = None, include: object = None, exclude: object = None
) -> Any:
    positions, warnings = _chosen(frame, include, exclude)
    if not positions:
        raise Decline("no column is chosen")
    frame = frame.select(positions)
    parts = _described(frame.rows, frame.columns, percentiles)
    by_length = sorted((part.index for part in parts), key=len)
    if all(index is by_length[0] for index in by_length):
        result = pandas.DataFrame(dict(enumerate(parts)))
    else:
        names = list(dict.fromkeys(name for index in by_length for name in index))
        result = pandas.DataFrame({n: part.reindex(names) for n, part in enumerate(parts)})
    warned.repeat(warnings)
    return adopt(result.set_axis(frame.labels.index.view(), axis=1))


def _chosen(frame: FramePlan, include: object, exclude: object) -> tuple[list[int], warned.Warned]:
    every = list(range(len(frame.columns)))
    if type(include) is str and include == "all":
        return (every if exclude is None else []), ()
    is_default = include is None and exclude is None
    wanted = [np.number, "datetime"] if is_default else include
    kept, warnings = warned.rehearse(lambda: without_values(frame).select_dtypes(wanted, exclude))
    return kept.columns.tolist() or (every if is_default else []), warnings


def _described(rows: Rows, columns: Sequence[Column], percentiles: object) -> list[Any]:
    """A plain Series for each column."""
    requests, labels = summary(percentiles)
    kinds = [_kind(column) for column in columns]
    numbers = [column for column, kind in zip(columns, kinds, strict=True) if kind == "number"]
    find = functools.partial(totals_by_column, rows, requests=requests)
    totals = iter(remembered(rows, tuple(requests), numbers, find))
    parts = []
    for column, kind in zip(columns, kinds, strict=True):
        if kind == "number":
            dtype = "float64" if column.storage is Storage.NUMPY else "Float64"
            parts.append(pandas.Series([total.scalar() for total in next(totals)], labels, dtype))
        elif kind == "time":
            (own,) = totals_by_column(rows, [column], [requests[0], *requests[3:]])
            count, *ranked = (total.scalar() for total in own)
            answers = [count, _mean_time(rows, column, int(count)), *ranked]
            parts.append(pandas.Series(answers, labels.drop("std")))
        else:
            parts.append(_commonest(rows, column))
    return parts


def _kind(column: Column) -> str:
    storage, dtype = column.storage, column.dtype
    if storage in (Storage.NUMPY, Storage.MASKED) and dtype.kind in "iuf":
        return "number"
    if storage is Storage.NUMPY and dtype.kind == "M":
        return "time"
    is_text = storage is Storage.STRING and dtype.na_value is not pandas.NA
    if (
        is_text
        or boxes.has_text_objects(column)
        or storage is Storage.CATEGORY
        or dtype == np.dtype(bool)
    ):
        return "label"
    raise Decline(f"the engine does not describe dtype {dtype}")


def _mean_time(rows: Rows, column: Column, count: int) -> Any:
    """pandas adds the ticks as floats, and the rounding shows. So NumPy's own loop adds them."""
    if not count:
        raise Decline("there are no times to describe")
    present = call("coalesce", cast(column.expr, INT64), literal(0, INT64))
    columns, total = [Column(present, np.dtype(np.int64))], np.float64(0)
    if are_too_many(rows, columns):
        # NumPy converts and adds a buffer at a time, so whole buffers give the same sum.
        for (ticks,) in arrays_by_piece(rows, columns, _BUFFERS_AT_ONCE * np.getbufsize()):
            total = ticks.sum(dtype=np.float64, initial=total)
    else:
        total = compute(rows, columns)[0].sum(dtype=np.float64)
    mean = total / count
    if abs(mean) >= 2**63:
        raise Decline("the mean may overflow")
    return internals.time_array(np.array([mean], np.int64), column.dtype)[0]


def _commonest(rows: Rows, column: Column) -> Any:
    value = distinct_value(column, rows)
    counts = rows.plan.aggregate([value], [("count", (value,), 0)], keep_order=True)
    label, count = counts.columns
    if column.storage is Storage.CATEGORY:
        counts = counts.sort([(label, False, False)])
    wanted = [("sum", (count,), 0), ("count", (label,), 0), ("max", (count,), 0)]
    plan = counts.aggregate((), [*wanted, ("arg_max", (count, label), 0)])
    *numbers, top = plan.columns
    if column.dtype == np.dtype(bool):
        top = call("coalesce", top, literal(False, top.type))
    columns = [*(Column(n, pandas.Int64Dtype()) for n in numbers), column.with_expr(top)]
    present, distinct, most, commonest = (values[0] for values in compute(Rows(plan), columns))
    if not present:
        raise Decline("there are no values to describe")
    integer = type(pandas.Series([0]).count())
    answers = [integer(present), int(distinct), commonest, integer(most)]
    return pandas.Series(answers, ["count", "unique", "top", "freq"])
