"""Turning a call's arguments into columns over the rows of its object."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from kote._engine import Expr, Reservation, call, lookup, text_from_code_points
from kote.pandas import internals
from kote.pandas.elementwise import boxes
from kote.pandas.elementwise.logic import condition_of
from kote.pandas.elementwise.numbers import Operand
from kote.pandas.face.state import plan_of
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.alignment import aligned_column, aligned_columns
from kote.settings import engine_settings, options


def large_plan(obj: Any) -> ObjectPlan:
    """The plan of the argument of a function, unless pandas is quicker or it has `attrs`."""
    if not isinstance(obj, internals.PandasData):
        raise Decline("the argument is not a frame or a Series")
    if internals.computed_length(obj) < options.min_rows:
        raise Decline("there are few rows", row_work=False)
    if obj.attrs:
        raise Decline("whether pandas keeps the attrs depends on the values")
    plan: ObjectPlan = plan_of(obj)
    return plan


def large_series(obj: Any) -> SeriesPlan:
    plan = large_plan(obj)
    if not isinstance(plan, SeriesPlan):
        raise Decline("the argument is a frame")
    return plan


def copied_column(plan: ObjectPlan, values: Any) -> Column:
    """A copy of an array or list that has a value for each row."""
    if getattr(values, "ndim", 1) != 1 or len(values) != plan.rows.length():
        raise Decline("the values are not one for each row")
    if type(values) is np.ndarray and (text := _fixed_width_text(values, plan.rows)) is not None:
        return text
    copied = internals.column_values_from(values, len(values))
    if copied.ndim != 1:
        raise Decline("the values are not one for each row")
    return Column.from_values(copied, plan.rows)


def _fixed_width_text(values: NDArray[Any], rows: Rows) -> Column | None:
    """What `np.where` and `np.select` make of strings, with no Python objects in between."""
    is_text = values.dtype.kind == "U" and values.dtype.isnative and values.size and values.itemsize
    if not is_text or not Reservation.try_take(values.nbytes + 16 * len(values)):
        return None
    points = np.require(values, requirements=["C", "A"]).view(np.uint32).reshape(len(values), -1)
    text = lookup(text_from_code_points(points, engine_settings()), rows.position)
    return None if rows.any(call("is_missing", text)) else boxes.inferred_text(text)


def row_operand(plan: ObjectPlan, value: object) -> Operand:
    """A Series or an array as a column. A scalar stays as it is."""
    if isinstance(value, pandas.Series):
        return aligned_column(plan, plan_of(value))
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return copied_column(plan, value)
    return scalar_operand(value)


def scalar_operand(value: object) -> Operand:
    if value is internals.NO_DEFAULT or pandas.api.types.is_scalar(value):
        return value
    raise Decline(f"an argument is a {type(value).__name__}")


def cell_operands(frame: FramePlan, value: object) -> Sequence[Operand]:
    """An operand for each column, from a scalar or from a frame with the same labels."""
    if not isinstance(value, pandas.DataFrame):
        return [scalar_operand(value)] * len(frame.columns)
    other = plan_of(value)
    if not frame.labels.identical(other.labels):
        raise Decline("the frames have different columns")
    return aligned_columns(frame, other)


def is_mask(key: object) -> bool:
    if isinstance(key, pandas.Series) or type(key) is np.ndarray:
        candidate: Any = key
        return bool(candidate.ndim == 1 and candidate.dtype.kind == "b")
    return False


def mask_of(plan: ObjectPlan, key: object) -> Expr:
    if not is_mask(key):
        raise Decline("the condition is not a boolean Series or array")
    return condition_of(row_operand(plan, key))
