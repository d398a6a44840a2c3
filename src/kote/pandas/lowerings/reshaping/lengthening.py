"""`melt` and `stack`, which make a row of each cell."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas

from kote._engine import literal, lookup
from kote.pandas import internals
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.groupby.layers import layered
from kote.pandas.lowerings.joining.conversion import common_dtype, converted
from kote.pandas.lowerings.joining.stacking import stacked
from kote.pandas.lowerings.reshaping.arguments import reshaped_frame
from kote.pandas.plans import (
    Column,
    Decline,
    FramePlan,
    Labels,
    LazyIndex,
    PositionIndex,
    SeriesPlan,
)
from kote.pandas.plans.dtypes import INT64, Dtype, Storage, engine_array, storage_of
from kote.pandas.plans.late_index import LateIndex
from kote.pandas.plans.multi_index import Level, MultiKeyIndex

# The plan has a branch for each column.
_MOST_MELTED = 256


@lowers("DataFrame.melt", "melt", takes_object=True)
def melt(
    frame: Any,
    id_vars: object = None,
    value_vars: object = None,
    var_name: object = None,
    value_name: object = "value",
    col_level: object = None,
    ignore_index: object = True,
) -> FramePlan:
    frame = reshaped_frame(frame)
    if col_level is not None or type(ignore_index) is not bool:
        raise Decline("col_level is given, or ignore_index is not a bool")
    if any(isinstance(labels, Iterator) for labels in (id_vars, value_vars)):
        raise Decline("an iterator can be read only once")
    # pandas melts one row of column numbers, which shows where each column goes.
    numbers = pandas.DataFrame([range(len(frame.columns))], columns=frame.labels.index.view())
    model = numbers.melt(id_vars, value_vars, var_name, value_name)
    names = internals.values_of(model.iloc[:, -2])
    if not 0 < len(model) <= _MOST_MELTED or storage_of(names.dtype) is Storage.CARRIED:
        raise Decline("no columns are melted or very many, or their labels are objects")
    if not model.columns.is_unique:
        raise Decline("the new labels repeat")
    width = model.shape[1] - 2
    frame = frame.select([*map(int, model.iloc[0, :width]), *map(int, model.iloc[:, -1])])
    if any(column.dtype == object for column in frame.columns):
        raise Decline("pandas infers a dtype for objects")
    _cell_dtype(frame.columns[width:])
    if frame.rows.plan.row_count is None:
        frame = frame.cached()

    count = len(model)
    parts = [Column(literal(n, INT64), np.dtype(np.int64)) for n in range(count)]
    pieces = [*([column] * count for column in frame.columns[:width]), parts, frame.columns[width:]]
    rows, columns = stacked([frame.rows] * count, pieces)
    array, _ = engine_array(names, "variable", owner=names)
    columns[-2] = Column(lookup(array, columns[-2].expr), names.dtype)
    index: LazyIndex = PositionIndex(rows)
    if not ignore_index:
        index = LateIndex(rows, frame.index.names, functools.partial(_tiled, frame.index, count))
    return FramePlan(index, columns, Labels.of(model.columns))


def _tiled(index: LazyIndex, count: int) -> Any:
    labels = index.get()
    return labels.take(np.tile(np.arange(len(labels)), count))


@lowers("DataFrame.stack")
def stack(frame: FramePlan, level: object = -1, *, future_stack: object = True) -> SeriesPlan:
    if type(level) is not int or level not in (0, -1) or future_stack is not True:
        raise Decline("only the one level of flat labels is stacked")
    if not (frame.columns and frame.labels.is_flat) or frame.rows.is_empty():
        raise Decline("the frame is empty, or its labels have levels")
    dtype = _cell_dtype(frame.columns)
    if storage_of(dtype) is Storage.CARRIED:
        raise Decline(f"the engine does not choose among values of dtype {dtype}")
    values = [Column(converted(column, dtype, frame.rows), dtype) for column in frame.columns]
    index, (column,) = layered(frame.index, frame.labels.index.view(), [values])
    assert isinstance(index, MultiKeyIndex)
    if not isinstance(frame.index, MultiKeyIndex):
        index = index.with_level_values([*_levels(frame.index), index.level_values[-1]])
    return SeriesPlan(index, column)


def _cell_dtype(columns: Sequence[Column]) -> Dtype:
    are_numbers = all(c.is_numpy("iuf") for c in columns)
    if not are_numbers and any(column.dtype != columns[0].dtype for column in columns):
        raise Decline("the columns have different dtypes, and are not plain numbers")
    return common_dtype(columns)


def _levels(index: LazyIndex) -> list[Level]:
    if any(level.storage is Storage.CARRIED for level in index.levels()):
        raise Decline("the labels are objects")

    def values(number: int) -> Any:
        labels = index.get()
        if isinstance(labels, pandas.MultiIndex):
            return labels.levels[number]
        return pandas.factorize(labels, use_na_sentinel=False)[1]

    return [
        Level(functools.partial(values, number), may_hold_missing=True, may_be_regular=True)
        for number in range(len(index.names))
    ]
