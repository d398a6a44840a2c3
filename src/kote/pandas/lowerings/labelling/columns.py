"""Calls that keep some or all of the columns as they are."""

from typing import Any

from kote.pandas.face.registry import lowers
from kote.pandas.face.state import become, plan_of
from kote.pandas.lowerings.indexing.labels import without_rows
from kote.pandas.lowerings.labelling.rearranging import plan_if_lazy, rearranged, without_values
from kote.pandas.plans import Decline, FramePlan, ObjectPlan, warned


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
    frame = plan_if_lazy(obj)
    positions = text_positions(frame, [columns] if type(columns) is str else columns)
    if positions is None or level is not None:
        return rearranged(frame, lambda df: df.drop(columns=columns, level=level, errors=errors))
    return frame.without(set(positions))


@lowers("DataFrame.__delitem__", takes_object=True, lazy_only=True)
def delete_column(obj: Any, key: object) -> None:
    def without_key(stand_in: Any) -> Any:
        del stand_in[key]
        return stand_in

    frame = plan_of(obj)
    become(obj, frame, rearranged(frame, without_key))


@lowers("DataFrame.filter", takes_object=True)
def filter_columns(
    obj: Any, items: object = None, like: object = None, regex: object = None, axis: object = None
) -> Any:
    if axis not in (None, 1, "columns"):
        raise Decline("rows are filtered by their labels")
    return rearranged(plan_if_lazy(obj), lambda df: df.filter(items, like, regex))


@lowers("DataFrame.select_dtypes", lazy_only=True)
def select_dtypes(frame: FramePlan, include: object = None, exclude: object = None) -> FramePlan:
    kept, warnings = warned.rehearse(lambda: without_values(frame).select_dtypes(include, exclude))
    warned.repeat(warnings)
    return frame.select(kept.columns.tolist())


@lowers("DataFrame.copy", "Series.copy", lazy_only=True)
def copy(plan: ObjectPlan, deep: object = True) -> ObjectPlan:
    if type(deep) is not bool:
        raise Decline("deep is not a bool")
    return plan.with_columns([column.copy() for column in plan.columns]) if deep else plan
