"""`sort_index`."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas

from kote._engine import Expr, call, literal
from kote.pandas import internals
from kote.pandas.elementwise.ordering import comparable
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.arguments import is_across
from kote.pandas.lowerings.labelling.levels import level_numbers
from kote.pandas.lowerings.labelling.rearranging import rearranged
from kote.pandas.lowerings.sorting.options import check_options, directions
from kote.pandas.plans import Decline, FramePlan, LazyIndex, ObjectPlan, PositionIndex
from kote.pandas.plans.multi_index import MultiKeyIndex


@lowers("DataFrame.sort_index", "Series.sort_index")
def sort_index(
    plan: ObjectPlan,
    *,
    axis: object = 0,
    level: object = None,
    ascending: object = True,
    kind: object = "quicksort",
    na_position: object = "last",
    sort_remaining: object = True,
    ignore_index: object = False,
    key: object = None,
) -> Any:
    if isinstance(plan, FramePlan) and is_across(axis):
        options = {"level": level, "ascending": ascending, "kind": kind, "key": key}
        options |= {"na_position": na_position, "sort_remaining": sort_remaining}
        return rearranged(
            plan, lambda df: df.sort_index(axis=1, ignore_index=ignore_index, **options)
        )
    check_options(axis, kind, na_position, ignore_index, key)
    index = plan.index
    if not index.has_levels() and (level is not None or type(ascending) is not bool):
        raise Decline("a flat index is sorted as if it had levels")
    if type(sort_remaining) is not bool or isinstance(ascending, tuple):
        raise Decline("sort_remaining is not a bool, or ascending is a tuple")
    numbers = list(range(len(index.names)))
    if level is not None:
        first = level_numbers(index, level)
        with_rest = sort_remaining and not isinstance(ascending, list)
        numbers = first + [number for number in numbers if with_rest and number not in first]
    rising = directions(ascending, len(numbers))
    if not (rising[0] and _is_rising_range(index)):
        pairs = zip(_ranks(index, numbers), rising, strict=True)
        keys = [(value, not up, na_position == "first") for value, up in pairs]
        plan = plan.with_rows(plan.rows.plan.sort(keys)).cached()
    if ignore_index:
        return plan.with_default_index()
    if isinstance(index, MultiKeyIndex) and isinstance(plan.index, MultiKeyIndex):
        way = rising[0] if level is None and len(set(rising)) == 1 else None
        return plan.with_index(_with_sorted_levels(index, plan.index, way))
    return plan


def _is_rising_range(index: LazyIndex) -> bool:
    labels = index.get() if index.is_known() else None
    return isinstance(labels, pandas.RangeIndex) and labels.step > 0


def _ranks(index: LazyIndex, numbers: Sequence[int]) -> list[Expr]:
    if not index.has_levels():
        return [comparable(index.levels()[0], index.rows)]
    if isinstance(index, PositionIndex):
        return [_code(index, number, len(index.names)) for number in numbers]
    if not isinstance(index, MultiKeyIndex) or any(v.may_hold_missing for v in index.level_values):
        raise Decline("pandas may rank a missing label as a value")
    return [comparable(index.parts[number], index.rows) for number in numbers]


def _code(index: PositionIndex, number: int, count: int) -> Expr:
    if not all(index.codes(n)[0].is_monotonic_increasing for n in range(count)):
        raise Decline("pandas would sort the values of the levels too")
    codes = index.codes(number)[1]
    missing = call("lt", codes, literal(0, codes.type))
    return call("if_else", missing, literal(None, codes.type), codes)


def _with_sorted_levels(
    before: MultiKeyIndex, after: MultiKeyIndex, rising: bool | None
) -> MultiKeyIndex:
    """pandas sorts the values of the levels too, unless all the labels show it need not.

    With `rising` it first looks whether the rows run that way already.
    """
    if all(level.is_surely_sorted for level in before.level_values):
        return after

    @functools.cache
    def labels() -> Any:
        if rising is not None:
            old = before.get()
            if old.is_monotonic_increasing if rising else old.is_monotonic_decreasing:
                return old
        return internals.with_sorted_levels(after.get())

    def values(number: int) -> Any:
        return labels().levels[number]

    levels = [
        replace(level, find=functools.partial(values, number))
        for number, level in enumerate(after.level_values)
    ]
    return after.with_level_values(levels)
