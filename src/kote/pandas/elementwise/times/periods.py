"""The dates and the periods that datetimes fall in."""

import functools
from typing import Any

import numpy as np
import pandas

from kote._engine import call, cast, literal, rescale_time
from kote.pandas.elementwise import boxes, distinct
from kote.pandas.elementwise.times import formatting
from kote.pandas.elementwise.times.zones import wall_clock
from kote.pandas.plans import Column, Decline, Rows, warned
from kote.pandas.plans.dtypes import INT64
from kote.pandas.plans.objects import DATE_TICKS, OBJECT, PERIOD_ORDINALS

_offsets = pandas.offsets
# For each kind of period: what it is counted in, as NumPy's unit, and how many of those it has.
_LENGTHS = {
    _offsets.YearEnd: ("M", 12),
    _offsets.QuarterEnd: ("M", 3),
    _offsets.MonthEnd: ("M", 1),
    _offsets.Week: ("D", 7),
    _offsets.Day: ("D", 1),
    _offsets.Hour: ("s", 3600),
    _offsets.Minute: ("s", 60),
    _offsets.Second: ("s", 1),
}


def dates(column: Column, rows: Rows) -> Column:
    boxes.require_some_present(column.expr, rows)
    formatting.require_four_digit_years(column.expr, rows)
    days = call("whole_days", wall_clock(column, rows).expr)
    return Column(cast(call("mul", days, literal(86400, INT64)), DATE_TICKS), OBJECT)


def periods(column: Column, rows: Rows, freq: object = None) -> Column:
    if type(freq) is not str:
        raise Decline("the frequency is not named")
    example = pandas.array(np.zeros(1, np.int64), column.dtype)
    model, warnings = distinct.ask(lambda times: times.dt.to_period(freq), example)
    if type(model.freq) not in _LENGTHS:
        raise Decline(f"no exact rule for {model.dtype}")
    formatting.require_four_digit_years(column.expr, rows)
    unit, length = _LENGTHS[type(model.freq)]
    local = wall_clock(column, rows).expr
    if unit == "s":
        count = cast(rescale_time(local, "s"), INT64)
    else:
        count = call("month_number" if unit == "M" else "whole_days", local)
    if length > 1:
        shifted = call("add", count, literal(_shift(model.dtype), INT64))
        count = call("floordiv", shifted, literal(length, INT64))
    warned.repeat(warnings)
    return Column(cast(count, PERIOD_ORDINALS), model.dtype)


@functools.cache
def _shift(dtype: Any) -> int:
    """What to add to a count from 1970 before dividing it by the length of a period."""
    unit, length = _LENGTHS[type(dtype.freq)]
    starts = np.arange(length).astype(f"M8[{unit}]").astype("M8[s]")
    # Over one whole period, the quotients add up to the first dividend.
    return int(pandas.DatetimeIndex(starts).to_period(dtype.freq).asi8.sum())
