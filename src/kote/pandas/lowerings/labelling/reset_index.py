"""`reset_index`."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from kote.pandas.face.registry import lowers
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.labelling.levels import level_numbers, without_levels
from kote.pandas.lowerings.labelling.names import to_frame
from kote.pandas.plans import (
    Decline,
    FramePlan,
    LazyIndex,
    ObjectPlan,
    PositionIndex,
    SeriesPlan,
)


@lowers("DataFrame.reset_index")
def reset_index(
    frame: FramePlan, level: object = None, *, drop: object = False, names: Any = None
) -> FramePlan:
    numbers, index = _reset_levels(frame, level, drop)
    if drop:
        return frame.with_index(index)
    if names is None:
        names = frame.index.names
    else:
        names = names if type(names) is list else [names]
        if len(names) != len(frame.index.names) or not all(type(name) is str for name in names):
            raise Decline("names is not a string for each level")
    columns = frame.index.levels()
    for number in reversed(numbers):
        label, column = names[number], columns[number]
        if label is None:
            flat_default = "level_0" if "index" in frame.labels else "index"
            label = f"level_{number}" if frame.index.has_levels() else flat_default
        if type(label) is not str and not frame.labels.is_flat:
            raise Decline("a level's name does not fit the levels of the columns")
        if label in frame.labels:
            raise Decline("a column has the name of an index level")
        if isinstance(column.dtype, np.dtype) and column.dtype.kind == "O":
            raise Decline("pandas infers a dtype for labels that are objects")
        frame = frame.insert(0, label, column)
    return frame.with_index(index)


@lowers("Series.reset_index")
def reset_series_index(
    series: SeriesPlan, level: object = None, *, drop: object = False, name: Hashable = NO_DEFAULT
) -> ObjectPlan:
    if drop is True:
        return series.with_index(_reset_levels(series, level, drop)[1])
    if name is NO_DEFAULT:
        name = 0 if series.name is None else series.name
    return reset_index(to_frame(series, name), level, drop=drop)


def _reset_levels(plan: ObjectPlan, level: object, drop: object) -> tuple[list[int], LazyIndex]:
    """The numbers of the levels that leave the index, and the index without them."""
    if type(drop) is not bool:
        raise Decline("drop is not a bool")
    every = list(range(len(plan.index.names)))
    numbers = every if level is None else sorted(level_numbers(plan.index, level))
    if numbers == every:
        return numbers, PositionIndex(plan.rows)
    return numbers, without_levels(plan.index, numbers)
