"""`skew`, `kurt` and `sem`."""

import functools
import math
from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.lowerings.reductions.total import float_scalar
from kote.pandas.plans import Decline, FramePlan, ObjectPlan, SeriesPlan
from kote.pandas.plans.dtypes import FLOAT64, Storage
from kote.pandas.plans.totals import totals_of

# Outside these, pandas' guards against rounding and overflow decide the answer.
_LEAST_SPREAD, _MOST_SPREAD, _LEAST_RELATIVE_SPREAD = 1e-3, 1e50, 1e-4


def _of_series(function: str, series: SeriesPlan, /, *args: Any, **kwargs: Any) -> Any:
    (number,) = _statistics(series, Request.of_call(pandas.Series, function, args, kwargs))
    return float_scalar(number)


def _of_frame(function: str, frame: FramePlan, /, *args: Any, **kwargs: Any) -> Any:
    request = Request.of_call(pandas.DataFrame, function, args, kwargs)
    frame = request.select(frame)
    return adopt(pandas.Series(_statistics(frame, request), frame.labels.index.view()))


for _name in ("skew", "kurt", "kurtosis", "sem"):
    lowers(f"Series.{_name}")(functools.partial(_of_series, _name))
    lowers(f"DataFrame.{_name}")(functools.partial(_of_frame, _name))


def _statistics(plan: ObjectPlan, request: Request) -> list[float]:
    """One run finds the means, and another adds the powers of the distances from them."""
    for column in plan.columns:
        is_usual = column.dtype.kind in "biu" or column.dtype == np.float64
        if column.storage is not Storage.NUMPY or not is_usual or not request.skipna:
            raise Decline(f"the engine has no {request.function} of dtype {column.dtype}")
    values = [cast(column.expr, FLOAT64) for column in plan.columns]
    wanted = [
        (function, (value,), 0.0) for value in values for function in ("count", "mean", "var")
    ]
    totals = totals_of(plan.rows.plan, wanted)
    counts, means, variances = totals[::3], totals[1::3], totals[2::3]
    if min(counts) < max(4, request.ddof + 1) or not all(map(math.isfinite, totals)):
        raise Decline("there are too few values, or infinite ones")
    if request.function == "sem":
        pairs = zip(variances, counts, strict=True)
        return [math.sqrt(variance / (count - request.ddof)) for variance, count in pairs]
    for mean, spread in zip(means, map(math.sqrt, variances), strict=True):
        if not max(_LEAST_SPREAD, abs(mean) * _LEAST_RELATIVE_SPREAD) < spread < _MOST_SPREAD:
            raise Decline("the values hardly differ, or are huge")
    is_skew = request.function == "skew"
    powers = [_power(value, mean, is_skew) for value, mean in zip(values, means, strict=True)]
    higher = totals_of(plan.rows.plan, [("mean", (power,), 0.0) for power in powers])
    formula = _skewness if is_skew else _kurtosis
    return list(map(formula, counts, variances, higher))


def _power(value: Expr, mean: float, is_third: bool) -> Expr:
    distance = call("sub", value, literal(mean, FLOAT64))
    square = call("mul", distance, distance)
    return call("mul", square, distance if is_third else square)


def _skewness(n: float, variance: float, third: float) -> float:
    return math.sqrt(n * (n - 1)) / (n - 2) * third / math.pow(variance, 1.5)


def _kurtosis(n: float, variance: float, fourth: float) -> float:
    return (n - 1) / ((n - 2) * (n - 3)) * ((n + 1) * fourth / variance**2 - 3 * (n - 1))
