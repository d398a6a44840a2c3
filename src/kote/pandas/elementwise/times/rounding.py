"""`floor`, `ceil` and `round` to a fixed frequency, on the local clock."""

import functools
import warnings
from typing import Any, Literal

import numpy as np
import pandas

from kote._engine import round_time
from kote.pandas.elementwise.times import ticks, zones
from kote.pandas.plans import Column, Decline, Rows

_FREQUENCIES = (str, pandas.offsets.Tick, pandas.offsets.Day, pandas.Timedelta)


def rounded(
    rounding: Literal["floor", "ceil", "round"],
    column: Column,
    rows: Rows,
    freq: object,
    ambiguous: object = "raise",
    nonexistent: object = "raise",
) -> Column:
    local = zones.wall_clock(column, rows)
    step = _step_of(freq, local.dtype) if isinstance(freq, _FREQUENCIES) else 0
    if not 0 < step < ticks.MOST // 2:
        raise Decline("freq is not a fixed, positive frequency")
    zone = ticks.zone_of(column)
    ticks.require_within(local.expr, ticks.MOST - 2 * step, rows)
    local = local.with_expr(round_time(local.expr, step, rounding))
    return local if zone is None else zones.localized(local, zone, rows, ambiguous, nonexistent)


@functools.lru_cache(maxsize=256, typed=True)
def _step_of(freq: Any, dtype: np.dtype[Any]) -> int:
    """In ticks, or 0 if pandas objects. One tick rounds up to just that."""
    try:
        with warnings.catch_warnings(action="error"):
            if pandas.tseries.frequencies.to_offset(freq).n < 0:
                return 0
            return int(pandas.Index(np.array([1], dtype)).ceil(freq).asi8[0])
    except (ValueError, TypeError, OverflowError, Warning):
        return 0
