"""`quantile` of a Series or a frame, and the aggregates behind `describe`."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas

from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.reductions.functions import compute_totals
from kote.pandas.lowerings.reductions.request import Request, fractions
from kote.pandas.lowerings.reductions.total import Total, row_of
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.dtypes import Storage

_QUARTILES = (0.25, 0.5, 0.75)


@lowers("Series.quantile", keeps_attrs=False)
def series_quantile(series: SeriesPlan, q: Any = 0.5, interpolation: object = "linear") -> Any:
    if pandas.api.types.is_scalar(q):
        request = Request.of("quantile", {"q": q, "interpolation": interpolation})
        return compute_totals(series.rows, [(series.column, request)])[0].scalar()
    (column,) = _several(series, fractions(q), interpolation)
    return adopt(column.rename(series.name))


@lowers("DataFrame.quantile")
def frame_quantile(
    frame: FramePlan,
    q: Any = 0.5,
    axis: object = 0,
    numeric_only: object = False,
    interpolation: object = "linear",
) -> Any:
    options = {"axis": axis, "numeric_only": numeric_only, "interpolation": interpolation}
    frame = Request.of("quantile", options).select(frame)
    if sum(column.dtype == np.float32 for column in frame.columns) > 1:
        raise Decline("the dtype of these quantiles depends on pandas' blocks")
    labels = frame.labels.index.view()
    if pandas.api.types.is_scalar(q):
        request = Request.of("quantile", {"q": q, **options})
        totals = compute_totals(frame.rows, [(column, request) for column in frame.columns])
        return adopt(row_of(totals, labels).rename(np.float64(q)))
    result = pandas.DataFrame(dict(enumerate(_several(frame, fractions(q), interpolation))))
    return adopt(result.set_axis(labels, axis=1))


def _several(plan: ObjectPlan, qs: Sequence[float], interpolation: object) -> list[Any]:
    """A Series of quantiles for each column."""
    if any(column.storage is not Storage.NUMPY for column in plan.columns):
        raise Decline("the dtype of nullable quantiles depends on all their values")
    request = Request.of("quantile", {"interpolation": interpolation})
    totals = totals_by_column(plan.rows, plan.columns, [replace(request, q=q) for q in qs])
    return [row_of(column, pandas.Index(qs, dtype=np.float64)) for column in totals]


def totals_by_column(
    rows: Rows, columns: Sequence[Column], requests: Sequence[Request]
) -> list[list[Total]]:
    """Every request of every column, from one run."""
    totals = iter(compute_totals(rows, [(c, request) for c in columns for request in requests]))
    return [[next(totals) for _ in requests] for _ in columns]


def summary(percentiles: object) -> tuple[list[Request], Any]:
    """The aggregates with which `describe` sums up numbers, and their labels."""
    qs = sorted(_QUARTILES if percentiles is None else fractions(percentiles))
    if len(set(qs)) < len(qs):
        raise Decline("a percentile repeats")
    labels = _summary_labels(*qs).copy()
    if len(labels) != len(qs) + 5:
        raise Decline("pandas adds a percentile")
    quantiles = [Request("quantile", q=q) for q in qs]
    return [*map(Request, ("count", "mean", "std", "min")), *quantiles, Request("max")], labels


@functools.lru_cache(maxsize=32)
def _summary_labels(*qs: float) -> Any:
    return pandas.Series([0.0]).describe(list(qs)).index


def described_columns(frame: FramePlan) -> FramePlan:
    """The columns that `describe` picks by default, if all are plain or nullable numbers."""
    kept = []
    for position, column in enumerate(frame.columns):
        is_other = column.dtype.kind in "bO" or column.storage is Storage.CATEGORY
        if column.storage is Storage.ARROW or not (is_other or column.dtype.kind in "iuf"):
            raise Decline(f"the engine does not describe dtype {column.dtype}")
        if column.storage is Storage.CARRIED and not isinstance(column.dtype, np.dtype):
            raise Decline(f"pandas may take dtype {column.dtype} for numbers")
        if not is_other:
            kept.append(position)
    if not kept:
        raise Decline("there are no numbers to describe")
    return frame.select(kept)
