"""Setting whole columns: `df[label] = values`, `assign` and `insert`."""

import contextlib
from typing import Any

import numpy as np
import pandas

from kote.pandas import internals
from kote.pandas.elementwise import writing
from kote.pandas.elementwise.keeping import named
from kote.pandas.elementwise.scalars import constant_column
from kote.pandas.face.dispatch import NO_ROW_WORK
from kote.pandas.face.in_place import require_private_memory
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import become, is_lazy, plan_of
from kote.pandas.lowerings.indexing.aligning import matched_by_labels, related_by_masks
from kote.pandas.lowerings.indexing.masked_assignment import set_cells
from kote.pandas.lowerings.operands import cell_operands, copied_column, is_mask
from kote.pandas.plans import Column, Decline, FramePlan
from kote.pandas.plans.alignment import aligned_column
from kote.pandas.plans.stored import is_exposed

_SEQUENCES = (list, range, np.ndarray)


def _is_sequence(value: object) -> bool:
    if isinstance(value, pandas.MultiIndex):
        return False
    return type(value) in _SEQUENCES or isinstance(value, pandas.Index | internals.ExtensionArray)


def _column_from(obj: Any, frame: FramePlan, value: Any) -> Column:
    if pandas.api.types.is_scalar(value):
        return constant_column(value)
    if _is_sequence(value):
        return copied_column(frame, value)
    if not isinstance(value, pandas.Series):
        raise Decline(f"the value is a {type(value).__name__}")
    series = plan_of(value)
    if (column := related_by_masks(frame, series)) is not None:
        return column
    with contextlib.suppress(Decline):
        return aligned_column(frame, series)
    try:
        return matched_by_labels(frame, series)
    except Decline:
        # pandas aligns just this Series, and the frame's own columns stay lazy.
        index = obj.index
        is_flat = index.nlevels == value.index.nlevels == 1
        if not (len(index) and is_flat and value.index.is_unique):
            raise
        return aligned_column(frame, plan_of(value.reindex(index)))


def _only_attaches(obj: Any, value: Any) -> bool:
    """Whether the frame should stay in memory, and the values need no aligning.

    A frame over memory that the user holds must stay, to go on showing what is written there.
    """
    if is_lazy(obj):
        return False
    is_text_array = type(value) is np.ndarray and value.dtype.kind == "U"
    if is_lazy(value) or is_text_array or pandas.api.types.is_scalar(value):
        if not is_exposed(obj):
            return False
    elif not (_is_sequence(value) or isinstance(value, pandas.Series)):
        return False
    return not isinstance(value, pandas.Series) or bool(value.index.equals(obj.index))


def _check_label(frame: FramePlan, label: object) -> None:
    if not frame.labels.is_flat or (type(label) not in (str, int) and label not in frame.labels):
        raise Decline("the key is not a simple label")


@lowers("DataFrame.__setitem__", takes_object=True)
def set_column(obj: Any, key: Any, value: Any) -> Decline | None:
    if type(key) is pandas.Index and key.inferred_type == "string":
        key = key.tolist()
    if type(key) is list:
        return _set_columns(obj, key, value)
    if isinstance(key, pandas.DataFrame):
        return _set_where(obj, key, value)
    if is_mask(key) and pandas.api.types.is_scalar(value):
        set_cells(obj, key, value)
        return None
    if not pandas.api.types.is_scalar(key):
        return Decline("the key is not one label")
    if _only_attaches(obj, value):
        return NO_ROW_WORK
    frame = plan_of(obj)
    _check_label(frame, key)
    position = frame.labels.find(key)
    if position is None and key in frame.labels:
        return Decline("the label names several columns")
    column = named(_column_from(obj, frame, value), frame.rows)
    if position is None:
        become(obj, frame, frame.insert(len(frame.columns), key, column))
    else:
        become(obj, frame, frame.replace(position, column))
    return None


def _set_where(obj: Any, conditions: Any, value: Any) -> Decline | None:
    """As in `df[df < 0] = 0`."""
    require_private_memory(obj)
    frame = plan_of(obj)
    pairs = list(zip(frame.columns, cell_operands(frame, conditions), strict=True))
    if not pandas.api.types.is_scalar(value) or any(chosen.dtype != bool for _, chosen in pairs):
        return Decline("the value is not a scalar, or the conditions are not NumPy's booleans")
    columns = [writing.written(column, chosen.expr, value, frame.rows) for column, chosen in pairs]
    if any(old.dtype != new.dtype for old, new in zip(frame.columns, columns, strict=True)):
        return Decline("which columns change their dtype depends on pandas' blocks")
    become(obj, frame, frame.with_columns(columns))
    return None


def _set_columns(obj: Any, labels: list[Any], value: Any) -> Decline | None:
    """As in pandas, this is one assignment for each label."""
    own = plan_of(obj).labels
    if not (labels and all(type(label) is str for label in labels) and own.is_text):
        return Decline("the labels are not names")
    if not own.index.is_unique:
        return Decline("the labels repeat")
    if isinstance(value, pandas.DataFrame):
        theirs = plan_of(value).labels
        if not (theirs.is_flat and theirs.index.is_unique):
            return Decline("the value's labels repeat, or have levels")
        values = [value[label] for label in theirs.tolist()]
    elif type(value) is np.ndarray and value.ndim == 2:
        values = list(value.T)
    elif type(value) in (list, tuple) and all(map(pandas.api.types.is_scalar, value)):
        values = list(value)
    elif pandas.api.types.is_scalar(value):
        values = [value] * len(labels)
    else:
        return Decline(f"the value is a {type(value).__name__}")
    if len(values) != len(labels) or value is obj:
        return Decline("there is not a value for each label, or the value is the frame itself")
    for label, column in zip(labels, values, strict=True):
        obj[label] = column
    return None


@lowers("DataFrame.insert", takes_object=True)
def insert(obj: Any, loc: object, column: Any, value: Any) -> Decline | None:
    if _only_attaches(obj, value):
        return NO_ROW_WORK
    frame = plan_of(obj)
    _check_label(frame, column)
    if type(loc) is not int or not 0 <= loc <= len(frame.columns) or column in frame.labels:
        return Decline("the position is not valid, or the label is taken")
    become(obj, frame, frame.insert(loc, column, _column_from(obj, frame, value)))
    return None


@lowers("DataFrame.assign", takes_object=True)
def assign(obj: Any, /, **columns: Any) -> Any:
    """Each assignment is a call of its own, so a function runs once even if pandas is needed."""
    if not (plan_of(obj).labels.is_flat if is_lazy(obj) else obj.columns.nlevels == 1):
        return Decline("the columns have levels")
    result = obj.copy(deep=False)
    for label, value in columns.items():
        result[label] = internals.apply_if_callable(value, result)
    return result
