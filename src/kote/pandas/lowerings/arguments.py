"""Arguments that many calls share: an axis, and a value or a dictionary for the columns."""

from collections.abc import Callable, Mapping
from typing import Any

from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan


def is_down(axis: object) -> bool:
    return type(axis) in (int, str) and axis in (0, "index")


def is_across(axis: object) -> bool:
    return type(axis) in (int, str) and axis in (1, "columns")


def by_position(plan: ObjectPlan, argument: Any) -> dict[int, Any]:
    """`argument` is for all columns, or is a dictionary for some of a frame's."""
    if type(argument) is not dict:
        return dict.fromkeys(range(len(plan.columns)), argument)
    if not isinstance(plan, FramePlan) or not plan.labels.is_text:
        raise Decline("a dictionary is given, but no columns have names")
    found = {}
    for label, own in argument.items():
        position = plan.labels.find(label) if type(label) is str else None
        if position is not None:
            found[position] = own
        elif type(label) is not str or label in plan.labels:
            raise Decline("a key is not the name of one column")
    return found


def with_changed(plan: ObjectPlan, changed: Mapping[int, Column]) -> ObjectPlan:
    return plan.with_columns([changed.get(n, column) for n, column in enumerate(plan.columns)])


def each_column(
    plan: ObjectPlan, argument: Any, change: Callable[[Column, Any], Column]
) -> ObjectPlan:
    arguments = by_position(plan, argument).items()
    return with_changed(plan, {n: change(plan.columns[n], own) for n, own in arguments})
