"""Reading through `[]`, `loc` and `iloc`: columns, masks and row slices."""

import datetime
import weakref
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.face.dispatch import NO_ROW_WORK
from kote.pandas.face.indexers import picks_one_row
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import PARENT, from_plan, is_lazy, plan_of
from kote.pandas.lowerings.indexing.labels import is_label_key, located, located_by_one
from kote.pandas.lowerings.indexing.slicing import is_position_slice, sliced
from kote.pandas.lowerings.indexing.taking import at_positions, is_position_list
from kote.pandas.lowerings.labelling.columns import text_positions
from kote.pandas.lowerings.labelling.rearranging import rearranged
from kote.pandas.lowerings.operands import is_mask, mask_of
from kote.pandas.plans import Decline, FramePlan, SeriesPlan
from kote.pandas.plans.index import by_mask

_EVERYTHING = slice(None)
_BY_LABEL = Decline("rows are looked up by label")


def _is_everything(key: object) -> bool:
    return is_position_slice(key) and key == _EVERYTHING


def _is_label_list(key: object) -> bool:
    if isinstance(key, pandas.Index):
        return bool(key.inferred_type != "boolean")
    return type(key) is list and not (key and pandas.api.types.is_bool(key[0]))


def _named_columns(frame: FramePlan, key: object) -> FramePlan | SeriesPlan | None:
    """The usual cases, which need no help from pandas."""
    if type(key) is str and frame.labels.is_text:
        position = frame.labels.find(key)
        return None if position is None else frame.series(position)
    positions = text_positions(frame, key)
    return None if positions is None else frame.select(positions)


def _part_of(frame: Any, plan: FramePlan | SeriesPlan, *, is_whole: bool = True) -> Any:
    """Columns of `frame`. A whole one knows where it came from, for writes through its array."""
    result = from_plan(plan)
    if result.ndim == 1 and is_whole:
        result.__dict__[PARENT] = weakref.ref(frame)
    return result


@lowers("DataFrame.__getitem__", takes_object=True)
def frame_item(obj: Any, key: Any) -> Any:
    is_label = type(key) in (str, tuple) or pandas.api.types.is_scalar(key)
    if is_label or _is_label_list(key):
        if is_label and not is_lazy(obj):
            return NO_ROW_WORK
        frame = plan_of(obj)
        return _part_of(obj, _named_columns(frame, key) or rearranged(frame, lambda df: df[key]))
    if is_mask(key):
        frame = plan_of(obj)
        return frame.filter(mask_of(frame, key))
    if isinstance(key, pandas.DataFrame):
        return obj.where(key)
    return _slice_or_function(obj, key)


@lowers("Series.__getitem__", takes_object=True)
def series_item(obj: Any, key: Any) -> Any:
    if picks_one_row(key):
        return NO_ROW_WORK
    if is_mask(key):
        series = plan_of(obj)
        return series.filter(mask_of(series, key), by_mask)
    if is_position_list(key):
        return located(obj, key)
    return _slice_or_function(obj, key)


def _is_text_or_time(end: object) -> bool:
    return end is None or isinstance(end, str | datetime.datetime)


def _slice_or_function(obj: Any, key: Any) -> Any:
    if is_position_slice(key):
        return sliced(plan_of(obj), key) if is_lazy(obj) else NO_ROW_WORK
    if type(key) is slice and all(map(_is_text_or_time, (key.start, key.stop))):
        return located(obj, key)
    # A function must run once, so it runs here, and the call starts again with its result.
    called = internals.apply_if_callable(key, obj)
    return _BY_LABEL if called is key else obj[called]


@lowers("DataFrame.loc[]", "Series.loc[]", takes_object=True)
def by_label(obj: Any, key: Any) -> Any:
    parts = key if type(key) is tuple else (key,)
    called = tuple(internals.apply_if_callable(part, obj) for part in parts)
    if any(new is not old for new, old in zip(called, parts, strict=True)):
        return obj.loc[called if type(key) is tuple else called[0]]
    if not 0 < len(parts) <= obj.ndim:
        return _BY_LABEL
    rows, columns = (*parts, _EVERYTHING)[:2]
    if type(rows) in (str, int) and is_lazy(obj):
        return _with_columns(_rows_of_label(plan_of(obj), rows), columns)
    if not (is_mask(rows) or _is_everything(rows)):
        return _with_columns(located(obj, rows), columns) if is_label_key(rows) else _BY_LABEL
    if not (is_mask(rows) or is_lazy(obj)) and (type(columns) is slice or picks_one_row(columns)):
        return NO_ROW_WORK
    plan = plan_of(obj)
    if not is_mask(rows) and type(key) is tuple and plan.index.has_levels():
        return Decline("the key may name levels of the index")
    if is_mask(rows):
        plan = plan.filter(mask_of(plan, rows))
    if _is_everything(columns):
        return plan
    return _part_of(obj, _with_columns(plan, columns), is_whole=not is_mask(rows))


def _rows_of_label(plan: Any, label: object) -> Any:
    try:
        found = located_by_one(plan, label)
    except (KeyError, TypeError):
        raise Decline("no row has the label") from None
    if isinstance(found, int):
        raise Decline("the label is of one row")
    return found


def _with_columns(plan: Any, key: object) -> Any:
    if _is_everything(key):
        return plan
    return _named_columns(plan, key) or rearranged(plan, lambda df: df.loc[:, key])


@lowers("DataFrame.iloc[]", "Series.iloc[]", takes_object=True)
def by_position(obj: Any, key: Any) -> Any:
    parts = key if type(key) is tuple else (key,)
    if not 0 < len(parts) <= obj.ndim:
        return Decline("there are too many keys, or none")
    rows, columns = (*parts, _EVERYTHING)[:2]
    is_slice = is_position_slice(rows)
    if is_slice and not is_lazy(obj) and (is_position_slice(columns) or type(columns) is int):
        return NO_ROW_WORK
    if not (is_position_slice(columns) or type(columns) in (int, list)):
        return Decline("the columns are not positions")
    plan = sliced(plan_of(obj), rows) if is_slice else at_positions(obj, rows)
    if _is_everything(columns):
        return plan
    plan = rearranged(plan, lambda df: df.iloc[:, columns])
    return _part_of(obj, plan, is_whole=_is_everything(rows))
