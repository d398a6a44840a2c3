"""Letting pandas choose, order and label a frame's columns, without the values."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas

from kote.pandas.face.state import is_lazy, plan_of
from kote.pandas.plans import (
    Decline,
    FramePlan,
    Labels,
    SeriesPlan,
    warned,
)


def rearranged(frame: FramePlan, action: Callable[[Any], Any]) -> Any:
    """Let pandas do `action` to a one-row frame of column numbers, and do the same to `frame`.

    That gives pandas' own rules and errors for any kind of label, and computes nothing.
    """
    numbers = np.arange(len(frame.columns)).reshape(1, -1)
    labels = frame.labels.index.view()
    result, warnings = warned.rehearse(lambda: action(pandas.DataFrame(numbers, columns=labels)))
    warned.repeat(warnings)
    columns = [frame.columns[int(number)] for number in result.to_numpy().ravel()]
    if isinstance(result, pandas.Series):
        return SeriesPlan(frame.index, columns[0], result.name)
    return FramePlan(frame.index, columns, Labels.of(result.columns))


def without_values(frame: FramePlan) -> Any:
    """A plain frame with these dtypes and no rows. Its labels are the columns' numbers."""
    empty = (pandas.Series([], dtype=column.dtype) for column in frame.columns)
    return pandas.DataFrame(dict(enumerate(empty)))


def plan_if_lazy(obj: Any) -> Any:
    if not is_lazy(obj):
        raise Decline("pandas relabels data in memory without touching it", row_work=False)
    return plan_of(obj)
