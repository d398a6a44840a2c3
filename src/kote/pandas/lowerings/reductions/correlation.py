"""`corr` and `cov` of two Series, or of a frame's columns."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas

from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.reductions.pairs import Pairs, check_pearson, paired_columns
from kote.pandas.lowerings.reductions.total import Number, Question
from kote.pandas.plans import Decline, FramePlan, Rows, SeriesPlan
from kote.pandas.plans.alignment import aligned_column
from kote.pandas.plans.rows import run_plan

_FLOAT = Question("mean", np.dtype(np.float64), 1, False)


@lowers("Series.corr")
def series_corr(
    series: SeriesPlan, other: object, method: object = "pearson", min_periods: object = None
) -> Any:
    check_pearson(method)
    return _of_series("corr", series, other, min_periods, 1)


@lowers("Series.cov")
def series_cov(
    series: SeriesPlan, other: object, min_periods: object = None, ddof: object = 1
) -> Any:
    return _of_series("cov", series, other, min_periods, ddof)


@lowers("DataFrame.corr")
def frame_corr(
    frame: FramePlan,
    method: object = "pearson",
    min_periods: object = 1,
    numeric_only: object = False,
) -> Any:
    check_pearson(method)
    frame = paired_columns(frame, "corr", numeric_only)
    return _matrix(frame, Pairs("corr", frame.columns, min_periods))


@lowers("DataFrame.cov")
def frame_cov(
    frame: FramePlan, min_periods: object = None, ddof: object = 1, numeric_only: object = False
) -> Any:
    frame = paired_columns(frame, "cov", numeric_only)
    return _matrix(frame, Pairs("cov", frame.columns, min_periods, ddof))


def _of_series(
    function: str, series: SeriesPlan, other: object, min_periods: object, ddof: object
) -> Any:
    if not isinstance(other, pandas.Series):
        raise Decline("the other is not a Series")
    columns = [series.column, aligned_column(series, plan_of(other))]
    (number,) = _computed(series.rows, Pairs(function, columns, min_periods, ddof), [(0, 1)])
    if math.isnan(number):
        raise Decline("NumPy warns of most results that are not numbers")
    return Number(_FLOAT, number).scalar()


def _matrix(frame: FramePlan, pairs: Pairs) -> Any:
    width, labels = len(frame.columns), frame.labels.index
    numbers = _computed(frame.rows, pairs, [(i, j) for i in range(width) for j in range(width)])
    return adopt(pandas.DataFrame(np.reshape(numbers, (width, -1)), labels.view(), labels.view()))


def _computed(rows: Rows, pairs: Pairs, wanted: Sequence[tuple[int, int]]) -> list[float]:
    plan = rows.plan.aggregate((), pairs.aggregates)
    values = plan.columns
    asked = [*(pairs.result(values, i, j) for i, j in wanted), *pairs.doubts(values)]
    result = run_plan(plan, asked)
    numbers = [result.take_numpy(n)[0].item() for n in range(len(asked))]
    if any(numbers[len(wanted) :]):
        raise Decline("there are too few values, or huge ones")
    return numbers[: len(wanted)]
