"""Assigning to the rows of a mask: `df.loc[mask, labels] = ...` and `s[mask] = ...`."""

from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call, cast
from kote.pandas import internals
from kote.pandas.elementwise import scalars, writing
from kote.pandas.elementwise.keeping import named
from kote.pandas.elementwise.logic import is_outside, unless
from kote.pandas.elementwise.numbers import Operand
from kote.pandas.elementwise.ordering import can_be_missing
from kote.pandas.elementwise.scalars import TRUE
from kote.pandas.face.dispatch import NO_ROW_WORK, adopt
from kote.pandas.face.in_place import require_private_memory
from kote.pandas.face.indexers import picks_one_row
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import become, is_lazy, plan_of, to_pandas
from kote.pandas.lowerings.indexing.labels import is_label_key, rows_labelled
from kote.pandas.lowerings.indexing.taking import plan_to_pick_from
from kote.pandas.lowerings.operands import copied_column, is_mask, mask_of, scalar_operand
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan
from kote.pandas.plans.alignment import aligned_column, taken_by_mask
from kote.pandas.plans.dtypes import FLOAT64
from kote.pandas.plans.fallback import InPandas


@lowers("DataFrame.loc[]=", takes_object=True)
@internals.part_of_pandas
def set_cells_or_narrow(obj: Any, key: Any, value: object) -> Decline | None:
    """Where pandas must write to one column, it gets only that one."""
    try:
        set_cells(obj, key, value)
    except Decline as decline:
        why = Decline(decline.reason, row_work=decline.row_work)
    else:
        return None
    is_masked = type(key) is tuple and len(key) == 2 and is_mask(key[0]) and type(key[1]) is str
    if not (is_masked and is_lazy(obj)) or isinstance(value, pandas.DataFrame | dict):
        return why
    frame, label = plan_of(obj), key[1]
    # pandas has other rules for a frame of one block, so the narrow one gets several as well.
    has_blocks = len({c.dtype for c in frame.columns if not c.has_open_dtype}) > 1
    if not (has_blocks and frame.labels.is_text and frame.labels.index.is_unique):
        return why
    position = frame.labels.find(label)
    narrow = to_pandas(frame.select([] if position is None else [position]))
    with InPandas("DataFrame.loc[]=", why.reason, len(narrow)):
        narrow[f"{label}1"], narrow[f"{label}2"] = False, np.int8(0)
        narrow.loc[key] = value
    obj[label] = adopt(narrow[label])
    return None


def set_cells(obj: Any, key: Any, value: object) -> None:
    if is_mask(key) and pandas.api.types.is_scalar(value):
        key = key, plan_of(obj).labels.tolist()
    if type(key) is not tuple or len(key) != 2:
        raise Decline("the key is not rows and columns")
    mask, labels = internals.apply_if_callable(key[0], obj), key[1]
    if mask is not key[0]:
        # A function must run once, so it runs here, and the call starts again with its result.
        obj.loc[mask, labels] = value
        return
    if _is_every_row(mask) and type(labels) is str and _is_new_name(plan_of(obj), labels):
        obj[labels] = value
        return
    old, chosen = _plan_and_rows(obj, mask, value)
    if not old.labels.is_flat:
        raise Decline("the columns have levels")
    new = old
    if type(labels) is list:
        if not (labels and all(_is_one_column(old, label) for label in labels)):
            raise Decline("there are no labels, or some are new")
        for label, own in zip(labels, _one_for_each(labels, value), strict=True):
            new = _with_cells(new, chosen, label, _operand(old, chosen, own))
    elif _is_one_column(old, labels):
        new = _with_cells(old, chosen, labels, _operand(old, chosen, value))
    else:
        new = _with_new_column(old, chosen, labels, _operand(old, chosen, value))
    become(obj, old, new)


def _is_every_row(key: object) -> bool:
    return type(key) is slice and key.start is key.stop is key.step is None


def _is_new_name(frame: FramePlan, label: str) -> bool:
    return frame.labels.is_text and label not in frame.labels and not frame.rows.is_empty()


def _one_for_each(labels: list[Any], value: Any) -> list[Any]:
    """The value for each of several columns. A frame's are matched by label."""
    if pandas.api.types.is_scalar(value):
        return [value] * len(labels)
    if len(set(labels)) == len(labels) > 1:
        if isinstance(value, pandas.DataFrame):
            theirs = plan_of(value)
            if all(_is_one_column(theirs, label) for label in labels):
                return [value[label] for label in labels]
        elif type(value) is list and [*map(pandas.api.types.is_scalar, value)] == [True] * len(
            labels
        ):
            return value
    raise Decline("the value does not plainly have a part for each column")


def _is_one_column(frame: FramePlan, label: object) -> bool:
    return type(label) in (str, int) and frame.labels.find(label) is not None


def _with_cells(frame: FramePlan, chosen: Expr, label: object, value: Operand) -> FramePlan:
    position = frame.labels.find(label)
    assert position is not None
    column = writing.written(frame.columns[position], chosen, value, frame.rows)
    return _noting_depth(frame.replace(position, named(column, frame.rows)), column)


def _with_new_column(frame: FramePlan, chosen: Expr, label: object, value: Operand) -> FramePlan:
    if type(label) is not str or not frame.labels.is_text or label in frame.labels:
        raise Decline("the label is not a new name among names")
    if frame.rows.is_empty():
        raise Decline("the frame has no rows")
    values = value if isinstance(value, Column) else scalars.constant_column(value)
    column = writing.new_column(chosen, values)
    if column.dtype != values.dtype and isinstance(value, int) and abs(value) > 2**53:
        raise Decline("the integer may not fit a float")
    return _noting_depth(frame.insert(len(frame.columns), label, column), column)


def _noting_depth(frame: FramePlan, column: Column) -> FramePlan:
    """A loop of assignments deepens one expression, with no other step to notice."""
    frame.depth = max(frame.depth, column.depth)
    return frame


@lowers("Series.loc[]=", takes_object=True)
def set_by_label(obj: Any, key: object, value: object) -> None:
    series, chosen = _plan_and_rows(obj, key, value)
    operand = _operand(series, chosen, value)
    column = writing.written(series.column, chosen, operand, series.rows)
    become(obj, series, series.with_column(column))


@lowers("Series.__setitem__", takes_object=True)
def set_values(obj: Any, key: object, value: object) -> Decline | None:
    if picks_one_row(key):
        return NO_ROW_WORK
    series, chosen = _plan_and_mask(obj, key)
    operand = _operand(series, chosen, value)
    # pandas first spreads a shorter Series over all the rows, with NaN in between.
    is_spread = isinstance(operand, Column) and plan_of(value).rows is not series.rows
    if is_spread and not can_be_missing(operand):
        if operand.dtype.kind == "b":
            raise Decline("the booleans would become objects")
        is_inexact = is_outside(cast(operand.expr, FLOAT64), 1.0 - 2**53, 2**53 - 1.0)
        if series.rows.any(call("and", chosen, is_inexact)):
            raise Decline("an integer would be rounded to a float")
    column = writing.written(series.column, chosen, operand, series.rows)
    become(obj, series, series.with_column(column))
    return None


def _plan_and_rows(obj: Any, key: Any, value: object) -> tuple[Any, Expr]:
    """`loc` also takes labels."""
    if _is_every_row(key) and obj.ndim == 2 and not plan_of(obj).rows.is_empty():
        require_private_memory(obj)
        return plan_of(obj), TRUE
    is_everything = type(key) is slice and key.start is key.stop is None
    if (
        is_mask(key)
        or is_everything
        or not (is_label_key(key) and pandas.api.types.is_scalar(value))
    ):
        return _plan_and_mask(obj, key)
    require_private_memory(obj)
    plan = plan_to_pick_from(obj, 0 if type(key) is slice else len(key))
    return plan, rows_labelled(plan, key)


def _plan_and_mask(obj: Any, key: object) -> tuple[Any, Expr]:
    if not is_mask(key):
        raise Decline("the rows are not chosen by a mask")
    require_private_memory(obj)
    plan = plan_of(obj)
    return plan, mask_of(plan, key)


def _operand(plan: ObjectPlan, chosen: Expr, value: object) -> Operand:
    if chosen is TRUE and type(value) is np.ndarray and value.dtype.kind in "biufU":
        return copied_column(plan, value)
    if not isinstance(value, pandas.Series):
        return scalar_operand(value)
    if plan.index.has_levels() or not plan.index.is_unique():
        raise Decline("pandas aligns a Series by labels that have levels, or repeat")
    series = plan_of(value)
    # As in `df.loc[mask, "a"] *= 2`.
    taken = taken_by_mask(series, plan.index)
    if taken is None:
        return aligned_column(plan, series)
    condition, (column,) = taken
    if condition is not chosen:
        is_left_out = unless(condition)
        if plan.rows.any(call("and", chosen, is_left_out)):
            raise Decline("the Series lacks some of the rows")
    return column
