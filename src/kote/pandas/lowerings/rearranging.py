"""Letting pandas choose, order and label a frame's columns, without the values."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas

from kote.pandas.face import warned
from kote.pandas.plans import FramePlan, Labels, SeriesPlan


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
