"""`idxmin` and `idxmax` of a Series or a frame."""

import functools
import math
from typing import Any

import pandas

from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.arguments import is_across
from kote.pandas.lowerings.reductions.across import label_of_extreme
from kote.pandas.lowerings.reductions.columns import ranked_number
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.plans import Decline, FramePlan, ObjectPlan, SeriesPlan
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.totals import Aggregate, totals_of


def _of_series(function: str, series: SeriesPlan, axis: object = 0, skipna: object = True) -> Any:
    (labels,) = _labels(series, Request.of(function, {"axis": axis, "skipna": skipna}))
    return labels[0]


def _of_frame(
    function: str,
    frame: FramePlan,
    axis: object = 0,
    skipna: object = True,
    numeric_only: object = False,
) -> Any:
    options = {"skipna": skipna, "numeric_only": numeric_only}
    if is_across(axis):
        request = Request.of(function, options)
        return label_of_extreme(request.select(frame), request)
    request = Request.of(function, {"axis": axis, **options})
    frame = request.select(frame)
    if frame.index.has_levels():
        raise Decline("the labels would be tuples")
    first, *others = _labels(frame, request)
    if first.dtype == object or any(c.storage is Storage.CATEGORY for c in frame.columns):
        raise Decline("the labels are objects, or a column is categorical")
    labels = first.append(others).astype(first.dtype)
    return adopt(pandas.Series(labels, frame.labels.index.view()).rename(None))


for _name in ("idxmin", "idxmax"):
    lowers(f"Series.{_name}")(functools.partial(_of_series, _name))
    lowers(f"DataFrame.{_name}")(functools.partial(_of_frame, _name))


def _labels(plan: ObjectPlan, request: Request) -> list[Any]:
    """For each column, an Index of the one label."""
    rows, function = plan.rows, "arg_min" if request.function == "idxmin" else "arg_max"
    aggregates: list[Aggregate] = [("count_rows", (), 0)]
    for column in plan.columns:
        value = ranked_number(column, rows)
        aggregates += [
            ("count", (value,), 0),
            (function, (value, value), 0),
            (function, (value, rows.position), 0),
        ]
    length, *numbers = totals_of(rows.plan, aggregates)
    rows.known_length = length
    for present, extreme in zip(numbers[::3], numbers[1::3], strict=True):
        if not present or (present < length and not request.skipna):
            raise Decline("there are no values, or one is missing")
        if present < length and math.isinf(extreme):
            raise Decline("pandas puts infinity in the place of missing values")
    return [plan.index.at(position) for position in numbers[2::3]]
