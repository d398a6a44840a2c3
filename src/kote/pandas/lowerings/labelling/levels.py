"""The levels of a MultiIndex: `xs`, `droplevel` and `swaplevel`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call, literal
from kote.pandas.elementwise.scalars import held_literal
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.arguments import is_down
from kote.pandas.plans import Decline, LazyIndex, ObjectPlan, PositionIndex
from kote.pandas.plans.late_index import LateIndex
from kote.pandas.plans.multi_index import MultiKeyIndex
from kote.pandas.plans.rows import run_plan


def level_numbers(index: LazyIndex, given: object) -> list[int]:
    """The different levels that a name, a number or a list of them stands for."""
    names = index.names
    if not all(name is None or type(name) is str for name in names):
        raise Decline("a level's name could be taken for its number")
    numbers = []
    for level in given if isinstance(given, list | tuple) else [given]:
        if type(level) is str and names.count(level) == 1:
            numbers.append(names.index(level))
        elif type(level) is int and -len(names) <= level < len(names):
            numbers.append(level % len(names))
        else:
            raise Decline(f"{level!r} does not name exactly one level")
    if not numbers or len(set(numbers)) < len(numbers):
        raise Decline("there are no levels, or one repeats")
    return numbers


def without_levels(index: LazyIndex, dropped: Sequence[int]) -> LazyIndex:
    kept = [number for number in range(len(index.names)) if number not in dropped]
    if not kept:
        raise Decline("no level would be left")
    if isinstance(index, LateIndex):
        names, numbers = [index.names[number] for number in kept], list(dropped)
        return LateIndex(index.rows, names, lambda: index.get().droplevel(numbers))
    return _multi(index).with_levels(kept)


def _multi(index: LazyIndex) -> MultiKeyIndex | PositionIndex:
    if not (index.has_levels() and isinstance(index, MultiKeyIndex | PositionIndex)):
        raise Decline("the labels have no levels that the plan knows")
    return index


def _check_rows(axis: object) -> None:
    if not is_down(axis):
        raise Decline("the levels are those of the columns")


@lowers("DataFrame.droplevel", "Series.droplevel", lazy_only=True)
def droplevel(plan: ObjectPlan, level: object, axis: object = 0) -> ObjectPlan:
    _check_rows(axis)
    return plan.with_index(without_levels(plan.index, level_numbers(plan.index, level)))


@lowers("DataFrame.swaplevel", "Series.swaplevel", lazy_only=True)
def swaplevel(plan: ObjectPlan, i: object = -2, j: object = -1) -> ObjectPlan:
    first, second = level_numbers(plan.index, [i, j])
    order = list(range(len(plan.index.names)))
    order[first], order[second] = second, first
    return plan.with_index(_multi(plan.index).with_levels(order))


@lowers("DataFrame.xs", "Series.xs")
def cross_section(
    plan: ObjectPlan, key: object, axis: object = 0, level: object = None, drop_level: object = True
) -> ObjectPlan:
    _check_rows(axis)
    index = _multi(plan.index)
    if len(index.names) < 2 or type(drop_level) is not bool or isinstance(level, list | tuple):
        raise Decline("only one of several levels is looked at")
    if not pandas.api.types.is_scalar(key) or pandas.isna(key):
        raise Decline("the key is not one label")
    (number,) = level_numbers(index, 0 if level is None else level)
    if drop_level and (layer := _layer(plan, number, key)) is not None:
        return layer
    section = plan.filter(_has_label(index, number, key))
    result = section.with_index(without_levels(section.index, [number])) if drop_level else section
    # Asking for every column lets an aggregate below keep them all from its one run.
    needed = [*plan.columns, *index.parts] if isinstance(index, MultiKeyIndex) else []
    if not run_plan(section.rows.plan.limit(1), [column.expr for column in needed]).rows:
        raise Decline("no row has the label")
    return result


def _layer(plan: ObjectPlan, number: int, key: object) -> ObjectPlan | None:
    """The section as it was before the layers were merged, which spares computing the others."""
    index = plan.index
    layers = index.layers if isinstance(index, MultiKeyIndex) else None
    if layers is None or number != len(index.names) - 1:
        return None
    if not all(column in layers.columns for column in plan.columns):
        return None
    place = _place(layers.labels, key)
    columns = [layers.columns[column][place] for column in plan.columns]
    return plan.with_columns(columns).with_index(layers.base.renamed(index.names[:-1]))


def _has_label(index: MultiKeyIndex | PositionIndex, number: int, key: Any) -> Expr:
    if isinstance(index, PositionIndex):
        values, codes = index.codes(number)
        return call("eq", codes, literal(_place(values, key), codes.type))
    column = index.parts[number]
    _check_whole_label(column.dtype, key)
    if (label := held_literal(column, key)) is None:
        raise Decline(f"the key is not a value of dtype {column.dtype}")
    return call("eq", column.expr, label)


def _place(values: Any, key: object) -> int:
    _check_whole_label(values.dtype, key)
    place = values.get_loc(key) if key in values else None
    if not isinstance(place, int | np.integer):
        raise Decline("no row has the label")
    return int(place)


def _check_whole_label(dtype: Any, key: object) -> None:
    is_time = dtype.kind in "mM" or isinstance(dtype, pandas.PeriodDtype)
    if is_time and isinstance(key, str):
        raise Decline("text may stand for a span of times")
