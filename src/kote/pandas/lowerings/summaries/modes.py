"""`mode`."""

from typing import Any

import pandas

from kote._engine import call
from kote.pandas.elementwise.ordering import distinct_value
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.plans import Column, Decline, FramePlan, Rows, SeriesPlan
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import Storage


@lowers("Series.mode")
def series_mode(series: SeriesPlan, dropna: object = True) -> Any:
    return adopt(_modes(series.rows, series.column, dropna).rename(series.name))


@lowers("DataFrame.mode")
def frame_mode(
    frame: FramePlan, axis: object = 0, numeric_only: object = False, dropna: object = True
) -> Any:
    frame = Request.of("mode", {"axis": axis, "numeric_only": numeric_only}).select(frame)
    modes = [_modes(frame.rows, column, dropna) for column in frame.columns]
    result = pandas.DataFrame(dict(enumerate(modes)))
    if result.empty:
        raise Decline("there are no values")
    return adopt(result.set_axis(frame.labels.index.view(), axis=1))


def _modes(rows: Rows, column: Column, dropna: object) -> Any:
    if dropna is not True or column.storage is Storage.ARROW:
        raise Decline("missing values count, or Arrow finds the modes")
    value = distinct_value(column, rows)
    # A float key stands for both zeros, so the first row must say which it was.
    first = [("first_row", (value,), 0.0)] if column.dtype.kind == "f" else []
    counts = rows.plan.aggregate([value], [("count_rows", (), 0.0), *first])
    key, count, *_ = counts.columns
    found = counts.columns[-1] if first else key
    plan = counts.filter(call("not", call("is_missing", key)))
    plan, (most,) = plan.window((), [("max", (count,), 0)])
    plan = plan.filter(call("eq", count, most)).sort([(key, False, False)])
    (values,) = compute(Rows(plan), [column.with_expr(found)])
    return pandas.Series(values, dtype=column.dtype, copy=False)
