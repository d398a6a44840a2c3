"""The arguments of a merge, checked and resolved to columns."""

import copy
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.face.state import from_plan, plan_of
from kote.pandas.lowerings.joining.keys import Key, index_keys, listed, named_keys
from kote.pandas.plans import Decline, FramePlan, Labels, ObjectPlan, SeriesPlan
from kote.settings import options


@dataclass(slots=True)
class Request:
    left: FramePlan
    right: FramePlan
    left_keys: list[Key]
    right_keys: list[Key]
    left_index: bool = False
    right_index: bool = False
    suffixes: Any = ("_x", "_y")
    indicator: str | None = None


def require_many_rows(objects: Sequence[object]) -> None:
    """Leave a function's call to pandas if all that it is given is small and computed."""
    if not all(isinstance(obj, internals.PandasData) for obj in objects):
        raise Decline("an argument is not a frame or a Series")
    if all(internals.computed_length(obj) < options.min_rows for obj in objects):
        raise Decline("there are few rows", row_work=False)


def frame_of(obj: object) -> FramePlan:
    if not isinstance(obj, internals.PandasData):
        raise Decline("an argument is not a frame or a Series")
    plan: ObjectPlan = plan_of(obj)
    if isinstance(plan, SeriesPlan):
        if not isinstance(plan.name, str):
            raise Decline("the name of a Series is not text")
        plan = FramePlan(plan.index, plan.columns, Labels.of(pandas.Index([plan.name])))
    assert isinstance(plan, FramePlan)
    if not plan.labels.is_text and isinstance(plan.labels.index, pandas.MultiIndex):
        raise Decline("the column labels have levels")
    return plan


def with_shared_attrs(plan: ObjectPlan, inputs: Sequence[Any]) -> Any:
    """The lazy result. It has `attrs` only if all the inputs agree on them."""
    attrs = inputs[0].attrs
    try:
        is_shared = all(obj.attrs for obj in inputs) and all(obj.attrs == attrs for obj in inputs)
    except (TypeError, ValueError):
        raise Decline("the attrs cannot be compared") from None
    result = from_plan(plan)
    if is_shared:
        result.attrs = copy.deepcopy(attrs)
    return result


def resolve_keys(
    left: FramePlan,
    right: FramePlan,
    on: object,
    left_on: object,
    right_on: object,
    left_index: object,
    right_index: object,
) -> Request:
    if type(left_index) is not bool or type(right_index) is not bool:
        raise Decline("left_index or right_index is not a bool")
    if left_on is None and right_on is None and not (left_index or right_index):
        left_on = right_on = _common_labels(left, right) if on is None else on
    elif on is not None or left_index == (left_on is not None):
        raise Decline("the left keys are given in two ways, or in none")
    elif right_index == (right_on is not None):
        raise Decline("the right keys are given in two ways, or in none")
    left_keys = index_keys(left) if left_index else named_keys(left, listed(left_on))
    right_keys = index_keys(right) if right_index else named_keys(right, listed(right_on))
    if len(left_keys) != len(right_keys):
        raise Decline("the sides have different numbers of keys")
    return Request(left, right, left_keys, right_keys, left_index, right_index)


def _common_labels(left: FramePlan, right: FramePlan) -> list[Hashable]:
    if left.labels.is_text and right.labels.is_text:
        return [label for label in left.labels.tolist() if label in right.labels]
    return list(left.labels.index.intersection(right.labels.index).tolist())
