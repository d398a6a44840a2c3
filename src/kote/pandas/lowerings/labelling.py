"""Calls that change only which columns there are, or what things are called."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas

from kote.pandas import internals
from kote.pandas.face import warned
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import become, is_lazy, plan_of
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.levels import level_numbers, without_levels
from kote.pandas.lowerings.rearranging import rearranged
from kote.pandas.lowerings.rows.labels import without_rows
from kote.pandas.plans import (
    Decline,
    FramePlan,
    Labels,
    LazyIndex,
    ObjectPlan,
    PositionIndex,
    SeriesPlan,
)


def _plan_if_lazy(obj: Any) -> Any:
    if not is_lazy(obj):
        raise Decline("pandas relabels data in memory without touching it", row_work=False)
    return plan_of(obj)


def text_positions(frame: FramePlan, key: object) -> list[int] | None:
    """Where the columns are, in the usual case of a list of names that each occur once."""
    if type(key) is not list or not key or not frame.labels.is_text:
        return None
    found = [frame.labels.find(label) if type(label) is str else None for label in key]
    return None if None in found else [position for position in found if position is not None]


@lowers("DataFrame.drop", takes_object=True)
def drop(
    obj: Any,
    labels: object = None,
    *,
    axis: object = 0,
    index: object = None,
    columns: object = None,
    level: object = None,
    errors: object = "raise",
) -> Any:
    if sum(given is not None for given in (labels, index, columns)) != 1:
        raise Decline("exactly one of labels, index and columns is needed")
    if labels is not None and axis in (1, "columns"):
        columns = labels
    elif axis not in (0, "index") or (columns is None and level is not None):
        raise Decline("axis is unknown, or rows are dropped by a level")
    elif columns is None:
        return without_rows(plan_of(obj), index if labels is None else labels, errors)
    frame = _plan_if_lazy(obj)
    positions = text_positions(frame, [columns] if type(columns) is str else columns)
    if positions is None or level is not None:
        return rearranged(frame, lambda df: df.drop(columns=columns, level=level, errors=errors))
    dropped = set(positions)
    return frame.select([n for n in range(len(frame.columns)) if n not in dropped])


@lowers("DataFrame.__delitem__", takes_object=True, lazy_only=True)
def delete_column(obj: Any, key: object) -> None:
    def without_key(stand_in: Any) -> Any:
        del stand_in[key]
        return stand_in

    frame = plan_of(obj)
    become(obj, frame, rearranged(frame, without_key))


@lowers("DataFrame.rename", takes_object=True)
def rename(
    obj: Any,
    mapper: object = None,
    *,
    columns: object = None,
    axis: object = None,
    level: object = None,
    errors: object = "ignore",
) -> Any:
    if mapper is not None and columns is None and axis in (1, "columns"):
        columns = mapper
    elif mapper is not None or columns is None or axis is not None:
        raise Decline("rows are renamed")
    frame = _plan_if_lazy(obj)
    labels = frame.labels
    if type(columns) is dict and labels.is_text and level is None and errors == "ignore":
        texts = [columns.get(label, label) for label in labels.tolist()]
        if texts and internals.infers_strings() and all(type(text) is str for text in texts):
            return frame.with_labels(Labels.of_texts(texts, labels.name))
    return rearranged(frame, lambda df: df.rename(columns=columns, level=level, errors=errors))


@lowers("DataFrame.filter", takes_object=True)
def filter_columns(
    obj: Any, items: object = None, like: object = None, regex: object = None, axis: object = None
) -> Any:
    if axis not in (None, 1, "columns"):
        raise Decline("rows are filtered by their labels")
    return rearranged(_plan_if_lazy(obj), lambda df: df.filter(items, like, regex))


@lowers("DataFrame.select_dtypes", lazy_only=True)
def select_dtypes(frame: FramePlan, include: object = None, exclude: object = None) -> FramePlan:
    kept, warnings = warned.rehearse(lambda: without_values(frame).select_dtypes(include, exclude))
    warned.repeat(warnings)
    return frame.select(kept.columns.tolist())


def without_values(frame: FramePlan) -> Any:
    """A plain frame with these dtypes and no rows. Its labels are the columns' numbers."""
    empty = (pandas.Series([], dtype=column.dtype) for column in frame.columns)
    return pandas.DataFrame(dict(enumerate(empty)))


@lowers("DataFrame.rename_axis", "Series.rename_axis", lazy_only=True)
def rename_axis(plan: ObjectPlan, mapper: Any = NO_DEFAULT, *, index: Any = NO_DEFAULT) -> Any:
    given = index if mapper is NO_DEFAULT else mapper
    names = given if type(given) is list else [given]
    is_once = mapper is NO_DEFAULT or index is NO_DEFAULT
    if not is_once or not all(name is None or type(name) is str for name in names):
        raise Decline("the names are not strings", row_work=False)
    if len(names) != len(plan.index.names) or (plan.index.has_levels() and names is not given):
        raise Decline("there is not a name for each level", row_work=False)
    return plan.with_index(plan.index.renamed(names))


@lowers("DataFrame.set_axis", lazy_only=True)
def set_axis(frame: FramePlan, labels: object, *, axis: object = 0) -> Any:
    if axis not in (1, "columns"):
        raise Decline("rows are relabelled", row_work=False)
    return rearranged(frame, lambda df: df.set_axis(labels, axis=1))


@lowers("DataFrame.add_prefix", lazy_only=True)
def add_prefix(frame: FramePlan, prefix: object) -> Any:
    return rearranged(frame, lambda df: df.add_prefix(prefix))


@lowers("DataFrame.add_suffix", lazy_only=True)
def add_suffix(frame: FramePlan, suffix: object) -> Any:
    return rearranged(frame, lambda df: df.add_suffix(suffix))


@lowers("Series.rename", takes_object=True)
def rename_series(obj: Any, index: Any = None) -> Any:
    if not (index is None or type(index) in (str, int)):
        raise Decline("rows are renamed")
    return _plan_if_lazy(obj).renamed(index)


@lowers("Series.to_frame", lazy_only=True)
def to_frame(series: SeriesPlan, name: Hashable = NO_DEFAULT) -> FramePlan:
    label = series.name if name is NO_DEFAULT else name
    if type(label) is str and internals.infers_strings():
        labels = Labels.of_texts([label])
    elif label is None and name is NO_DEFAULT:
        labels = Labels.of(pandas.RangeIndex(1))
    else:
        labels = Labels.of(pandas.Index([label]))
    return FramePlan(series.index, series.columns, labels)


@lowers("DataFrame.copy", "Series.copy", lazy_only=True)
def copy(plan: ObjectPlan, deep: object = True) -> ObjectPlan:
    if type(deep) is not bool:
        raise Decline("deep is not a bool")
    return plan.with_columns([column.copy() for column in plan.columns]) if deep else plan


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
