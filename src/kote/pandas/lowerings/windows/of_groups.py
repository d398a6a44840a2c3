"""The windows that only a group-by has: `transform`, `cumcount`, `head`, `tail` and `nth`."""

import functools
from typing import Any

import numpy as np
import pandas

from kote._engine import call, literal
from kote.pandas import internals
from kote.pandas.face import companions
from kote.pandas.face.registry import call_named, lowers
from kote.pandas.lowerings.groupby.functions import FUNCTIONS
from kote.pandas.lowerings.groupby.groups import Keys
from kote.pandas.lowerings.groupby.results import check_blocks_agree
from kote.pandas.lowerings.groupby.selection import GroupedFrame, GroupedSeries
from kote.pandas.lowerings.reductions.request import Request, is_numeric
from kote.pandas.lowerings.windows import group_formulas
from kote.pandas.lowerings.windows.columnwise import OF_GROUPS, Grouped, of_groups
from kote.pandas.lowerings.windows.partitions import Partitions, as_rows
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, SeriesPlan
from kote.pandas.plans.decline import check_flags
from kote.pandas.plans.dtypes import INT64
from kote.pandas.plans.index import by_mask, by_take


@lowers("SeriesGroupBy.transform", "DataFrameGroupBy.transform")
def transform(grouped: Grouped, /, func: object, **options: Any) -> ObjectPlan:
    is_series = isinstance(grouped, GroupedSeries)
    cls = pandas.api.typing.SeriesGroupBy if is_series else pandas.api.typing.DataFrameGroupBy
    if type(func) is not str and isinstance(grouped, GroupedSeries) and not options:
        series = grouped.values()
        return series.with_column(group_formulas.transformed(series, grouped.grouping, func))
    if type(func) is not str:
        raise Decline("a Python function runs on each group")
    if func in OF_GROUPS and call_named(f"{cls.__name__}.{func}").accepts(1, options):
        return OF_GROUPS[func](grouped, **options)
    if func not in FUNCTIONS:
        raise Decline(f"{func} is not an aggregate that the engine has")
    request = Request.of_call(cls, func, (), options)
    plan: ObjectPlan = grouped.values()
    if isinstance(plan, FramePlan):
        plan = request.select(plan)
        if func == "size":
            plan = SeriesPlan(plan.index, Column(plan.rows.position, np.dtype(np.int64)))
    elif request.numeric_only and not is_numeric(plan.columns[0]):
        raise Decline("the values are not numeric")
    keys = Keys(grouped.grouping, plan.rows)
    over = Partitions(plan.rows, keys)
    over.require_a_group()
    if func in ("first", "last", "min", "max") and any(c.dtype == object for c in plan.columns):
        raise Decline("pandas infers a dtype for objects that it spreads over rows")
    recipes = [FUNCTIONS[func](keys, column, request.on(plan)) for column in plan.columns]
    columns = [recipe.finish(over, over.compute_all(recipe.aggregates)) for recipe in recipes]
    check_blocks_agree(plan.columns, [recipe.narrows for recipe in recipes], columns)
    return plan.with_columns([over.finished(column) for column in columns])


def cumcount(grouped: Grouped, ascending: object = True) -> SeriesPlan:
    check_flags(ascending)
    plan = grouped.values()
    over = Partitions(plan.rows, Keys(grouped.grouping, plan.rows))
    numbers = over.compute("row_number", descending=not ascending)
    return SeriesPlan(plan.index, over.finished(Column(numbers, np.dtype(np.int64))))


def ends(is_tail: bool, grouped: Grouped, /, n: object = 5) -> ObjectPlan:
    """A negative `n` keeps all but so many rows at the other end."""
    count = as_rows(n)
    return _by_place(grouped, "lt" if count >= 0 else "ge", abs(count), is_tail == (count >= 0))


@lowers("SeriesGroupBy.nth", "DataFrameGroupBy.nth")
def nth_selector(grouped: Grouped) -> Any:
    return companions.deferred(
        internals.GroupByNthSelector, grouped, lambda: grouped.in_pandas().nth
    )


@lowers("GroupByNthSelector.__call__")
def nth(grouped: Grouped, n: object) -> ObjectPlan:
    place = as_rows(n)
    return _by_place(grouped, "eq", place if place >= 0 else -1 - place, from_end=place < 0)


def _by_place(grouped: Grouped, relation: str, place: int, from_end: bool) -> ObjectPlan:
    """The rows whose place in their group has this relation to `place`."""
    plan: ObjectPlan = grouped.selected() if isinstance(grouped, GroupedFrame) else grouped.values()
    over = Partitions(plan.rows, Keys(grouped.grouping, plan.rows))
    keep = call(relation, over.compute("row_number", descending=from_end), literal(place, INT64))
    if over.dropped is not None:
        keep = call("and", keep, call("not", over.dropped))
    return plan.filter(keep, by_take if isinstance(plan, FramePlan) else by_mask)


of_groups("cumcount", cumcount)
for _name in "head", "tail":
    lowers(f"SeriesGroupBy.{_name}", f"DataFrameGroupBy.{_name}")(
        functools.partial(ends, _name == "tail")
    )
