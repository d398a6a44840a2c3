"""The `dt` accessor, and arithmetic on times."""

import numpy as np
import pandas
from pandas import DataFrame, Series

from .operands import has_plain_labels, pick, rarely, series
from .step import Step, step

_OF_DATETIMES = [
    *("year", "month", "day", "hour", "minute", "microsecond", "day_of_week", "day_of_year"),
    *("is_month_end", "is_leap_year", "day_name()", "normalize()"),
]
_OF_TIMEDELTAS = ["days", "seconds", "microseconds", "total_seconds()"]
_LENGTHS = ["pd.Timedelta(days=3)", "pd.Timedelta(-7, 'ms')", "np.timedelta64(90, 's')"]


def _is_time(dtype):
    return isinstance(dtype, np.dtype | pandas.DatetimeTZDtype) and dtype.kind in "mM"


def _times(draw, x):
    """The text and dtype of times with the rows of `x`, and whether all calls on them are usual.

    Few frames have any, so most are made from integers.
    """
    text, values = series(draw, x, lambda dtype: _is_time(dtype) or dtype == np.int64)
    dtype = None if values is None else values.dtype
    if dtype == np.int64 and not rarely(draw):
        name = f"{pick(draw, 'M', 'M', 'm')}8[{pick(draw, 's', 'us', 'ns')}]"
        text, values = f"({text} * 86_399_977).astype({name!r})", (values * 86_399_977).astype(name)
    if values is None or not _is_time(values.dtype):
        return text, None, False
    seconds = np.abs(values.dropna().dt.as_unit("s").astype("int64"))
    return text, values.dtype, has_plain_labels(x) and bool((seconds < 2**31).all())


def _target(draw, x):
    return "x" if x.ndim == 1 else pick(draw, "x['new']", "x")


@step(DataFrame, Series)
def time_member(draw, x):
    text, dtype, native = _times(draw, x)
    members = _OF_TIMEDELTAS if dtype is not None and dtype.kind == "m" else _OF_DATETIMES
    rounding = f"{pick(draw, 'floor', 'ceil', 'round')}({pick(draw, 'D', '15min', '7s')!r})"
    zone = pick(draw, "UTC", "Asia/Kolkata", "America/Sao_Paulo", None)
    zoning = f"{pick(draw, 'tz_convert', 'tz_localize')}({zone!r})"
    member = pick(draw, *members, rounding, rounding, zoning, zoning, "as_unit('ms')")
    return Step(
        f"{_target(draw, x)} = {text}.dt.{member}", native and member != "tz_localize(None)"
    )


@step(DataFrame, Series)
def time_arithmetic(draw, x):
    text, _, native = _times(draw, x)
    other, _, other_native = _times(draw, x)
    length = pick(draw, *_LENGTHS)
    operation = pick(draw, f"+ {length}", f"- {length}", f"/ {length}", f"- {other}", f"< {other}")
    return Step(f"{_target(draw, x)} = {text} {operation}", native and other_native)
