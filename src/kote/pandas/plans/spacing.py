"""Whether labels are evenly spaced, found without holding them."""

from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, Plan
from kote.sinks.streaming import most_rows_in_piece, pieces


def as_range(plan: Plan, value: Expr) -> range | None:
    """The int64 values, if they are a range. The first that is out of step ends the search."""
    found = range(0)
    for piece in pieces(plan, [value], most_rows_in_piece([value])):
        numbers = piece.take_numpy(0)[0]
        if not found:
            first = int(numbers[0])
            step = int(numbers[1]) - first if len(numbers) > 1 else 1
            if step == 0:
                return None
            found = range(first, first, step)
        if numbers[0] != found.stop or (np.diff(numbers) != found.step).any():
            return None
        found = range(found.start, found.stop + len(numbers) * found.step, found.step)
    return found


def is_regular(index: Any) -> bool:
    """Whether an Index is a range or has a `freq`, which it keeps only through some steps."""
    is_time = isinstance(index, pandas.DatetimeIndex | pandas.TimedeltaIndex)
    return isinstance(index, pandas.RangeIndex) or (is_time and index.freq is not None)
