"""Windows, over whole columns and per group."""

import math

import pandas
from pandas import DataFrame, DatetimeIndex, Series

from ..columns import NAMES
from .grouping import groups
from .operands import (
    call,
    dtypes,
    has_plain_labels,
    is_number,
    is_numpy_number,
    keywords,
    pick,
    scalar,
    series,
    slack,
)
from .step import Step, step

RANKING = {
    "method": ["min", "max", "first", "dense"],
    "ascending": [False],
    "na_option": ["top", "bottom"],
    "pct": [True],
}
AGGREGATES = "sum mean min max count size var std median nunique first last any all idxmax"
FORMULAS = (
    "s - s.min()",
    "s.max() - s.min()",
    "s.shift().rolling(2, 1).mean()",
    "s.ewm(span=4).mean()",
    "s.cumsum() / len(s)",
    "s.interpolate().diff()",
)


def _by_column(draw, values=None):
    """The text of a call that treats each column on its own, and whether numbers take it."""
    periods = pick(draw, 1, 1, -1, 2, -3, 0, 500)
    match pick(draw, "cumulative", "cumulative", "shift", "change", "fill", "rank", "gaps"):
        case "cumulative":
            name = pick(draw, "cumsum", "cumprod", "cummin", "cummax")
            return f"{name}({call(**keywords(draw, skipna=[False]))})", True
        case "shift" if pick(draw, False, True):
            return f"shift({periods}, fill_value={scalar(draw, values)[0]})", False
        case "shift":
            return f"shift({periods})", True
        case "change":
            return f"{pick(draw, 'diff', 'pct_change')}({periods})", True
        case "fill":
            return f"{pick(draw, 'ffill', 'bfill')}({call(**keywords(draw, limit=[1, 2]))})", True
        case "gaps" if values is not None:
            options = keywords(draw, limit=[1, 2], limit_direction=["backward", "both"])
            return f"interpolate({call(**options)})", False
    return f"rank({call(**keywords(draw, **RANKING))})", True


def _moving(draw, x, chosen=None):
    """The text of a moving aggregate, whether numbers take it, and its slack."""
    options = keywords(draw, min_periods=[0, 1, 2])
    window = pick(draw, None, 2, 3, 8, *["2D", "7s"] * 2 * isinstance(x.index, DatetimeIndex))
    if window is None:
        text = f"expanding({call(**options)})"
    else:
        options |= keywords(draw, center=[True], closed=["left", "both", "neither"])
        text = f"rolling({call(window, **options)})"
    name = pick(draw, "sum", "mean", "min", "max", "count", "median", "var", "std", "quantile")
    if name == "quantile":
        return f"{text}.quantile({pick(draw, 0.25, 0.9)})", not isinstance(window, str), None
    # pandas' error in a moving variance does not shrink with the variance.
    error = math.sqrt(slack(x, ["var"], chosen)) if name == "std" else slack(x, [name], chosen)
    return f"{text}.{name}()", not isinstance(window, str), error


def _are_numbers(x, chosen=None):
    found = dtypes(x, chosen)
    return has_plain_labels(x) and bool(found) and all(map(is_numpy_number, found))


@step(DataFrame, Series, weight=2)
def whole_columns(draw, x):
    text, values = series(draw, x, is_number)
    if values is None or pick(draw, False, False, True):
        text, values = "x", x
    target = "x" if text == "x" else pick(draw, "x", "x['new']")
    if pick(draw, False, False, True):
        method, native, error = _moving(draw, values)
    else:
        (method, native), error = _by_column(draw, values if values.ndim == 1 else None), None
    native = native and has_plain_labels(x) and _are_numbers(values)
    return Step(f"{target} = {text}.{method}", native, slack=error)


@step(DataFrame, Series, weight=3)
def per_group(draw, x):
    grouped, error = groups(draw, x), None
    found = dtypes(x, grouped.values)
    native = grouped.native and _are_numbers(x, grouped.values)
    native = native and all(dtype.itemsize == 8 for dtype in found)
    match pick(
        draw, "column", "column", "transform", "transform", "formula", "count", "ends", "moving"
    ):
        case "column":
            method, takes_numbers = _by_column(draw)
            native = native and takes_numbers
        case "transform":
            name = pick(draw, *AGGREGATES.split())
            method, error = f"transform({name!r})", slack(x, [name], grouped.values)
            native = native and name != "idxmax" and _has_groups(x, grouped)
        case "formula":
            method, native = f"transform(lambda s: {pick(draw, *FORMULAS)})", False
        case "moving":
            (method, _, error), native = _moving(draw, x, grouped.values), False
        case "ends":
            method = f"{pick(draw, 'head', 'tail')}({pick(draw, 1, 2, 0, -1)})"
            native = grouped.native
        case _:
            method = f"cumcount({call(**keywords(draw, ascending=[False]))})"
            native = grouped.native
    return Step(f"x = {grouped.text}.{method}", native, slack=error)


def _has_groups(x, grouped):
    """`transform` is left to pandas if every key is missing."""
    try:
        return eval(grouped.text, NAMES | {"x": x, "pd": pandas}).count().shape[0] > 0
    except Exception:
        return False
