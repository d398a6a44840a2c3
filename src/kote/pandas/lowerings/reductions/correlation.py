"""`corr` and `cov` of two Series, or of a frame's columns."""

import importlib.util
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas
from numpy.typing import ArrayLike

from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.reductions import many_pairs
from kote.pandas.lowerings.reductions.pairs import Pairs, check_pearson, paired_columns
from kote.pandas.lowerings.reductions.ranked_pairs import rank_correlations
from kote.pandas.lowerings.reductions.total import float_scalar
from kote.pandas.plans import Column, Decline, FramePlan, Rows, SeriesPlan
from kote.pandas.plans.alignment import aligned_column
from kote.pandas.plans.rows import run_plan
from kote.settings import options


@lowers("Series.corr")
def series_corr(
    series: SeriesPlan, other: object, method: object = "pearson", min_periods: object = None
) -> Any:
    # For a Series pandas needs SciPy, and raises without it.
    if _is_spearman(method, min_periods) and importlib.util.find_spec("scipy"):
        return _scalar(rank_correlations(series.rows, _pair(series, other))[0, 1])
    check_pearson(method)
    return _of_series("corr", series, other, min_periods, 1)


@lowers("Series.autocorr", takes_object=True)
def autocorr(obj: Any, lag: object = 1) -> Any:
    return obj.corr(obj.shift(lag))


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
    frame = paired_columns(frame, "corr", numeric_only)
    if _is_spearman(method, min_periods):
        _require_many_rows(frame)
        found = rank_correlations(frame.rows, frame.columns)
        return _laid_out(frame, [found[pair] for pair in sorted(found)])
    check_pearson(method)
    return _matrix("corr", frame, min_periods, 1)


@lowers("DataFrame.corrwith", keeps_attrs=False, takes_object=True)
def frame_corr_with(obj: Any, other: object, *, numeric_only: object = False) -> Any:
    frame = paired_columns(plan_of(obj), "corr", numeric_only)
    if obj.attrs:
        raise Decline("the frame has attrs")
    pairs = Pairs("corr", [*frame.columns, _pair(frame.series(0), other)[1]], None)
    width = len(frame.columns)
    numbers = _computed(frame.rows, pairs, [(n, width) for n in range(width)])
    return adopt(pandas.Series([_scalar(number) for number in numbers], frame.labels.index.view()))


def _is_spearman(method: object, min_periods: object) -> bool:
    is_default = min_periods is None or (type(min_periods) is int and min_periods == 1)
    return type(method) is str and method == "spearman" and is_default


@lowers("DataFrame.cov")
def frame_cov(
    frame: FramePlan, min_periods: object = None, ddof: object = 1, numeric_only: object = False
) -> Any:
    frame = paired_columns(frame, "cov", numeric_only)
    return _matrix("cov", frame, min_periods, ddof)


def _of_series(
    function: str, series: SeriesPlan, other: object, min_periods: object, ddof: object
) -> Any:
    pairs = Pairs(function, _pair(series, other), min_periods, ddof)
    return _scalar(_computed(series.rows, pairs, [(0, 1)])[0])


def _pair(series: SeriesPlan, other: object) -> list[Column]:
    if not isinstance(other, pandas.Series):
        raise Decline("the other is not a Series")
    return [series.column, aligned_column(series, plan_of(other))]


def _scalar(number: float) -> Any:
    if math.isnan(number):
        raise Decline("NumPy warns of most results that are not numbers")
    return float_scalar(number)


def _matrix(function: str, frame: FramePlan, min_periods: object, ddof: object) -> Any:
    counts = (ddof, 1 if min_periods is None else min_periods)
    if all(type(count) is int and count == 1 for count in counts):
        table = many_pairs.matrix(function, frame.rows, frame.columns)
        if table is not None:
            return _laid_out(frame, table)
    _require_many_rows(frame)
    pairs = Pairs(function, frame.columns, min_periods, ddof)
    every = range(len(frame.columns))
    return _laid_out(frame, _computed(frame.rows, pairs, [(i, j) for i in every for j in every]))


def _require_many_rows(frame: FramePlan) -> None:
    """A short frame gets here if it is wide, and then an aggregate for each pair does not pay."""
    length = frame.rows.known_length
    if length is not None and length < options.min_rows:
        raise Decline("the rows are few", row_work=False)


def _laid_out(frame: FramePlan, numbers: ArrayLike) -> Any:
    labels = frame.labels.index
    table = np.reshape(numbers, (len(labels), -1))
    return adopt(pandas.DataFrame(table, labels.view(), labels.view()))


def _computed(rows: Rows, pairs: Pairs, wanted: Sequence[tuple[int, int]]) -> list[float]:
    plan = rows.plan.aggregate((), pairs.aggregates)
    values = plan.columns
    asked = [*(pairs.result(values, i, j) for i, j in wanted), *pairs.doubts(values)]
    result = run_plan(plan, asked)
    numbers = [result.take_numpy(n)[0].item() for n in range(len(asked))]
    if any(numbers[len(wanted) :]):
        raise Decline("there are too few values, or huge ones")
    return numbers[: len(wanted)]
