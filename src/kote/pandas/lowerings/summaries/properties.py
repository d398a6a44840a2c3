"""Questions about a whole Series or frame: `is_unique`, `hasnans`, order and `equals`."""

import functools
from typing import Any

from kote._engine import Expr, call, literal
from kote.pandas.elementwise.ordering import (
    can_be_missing,
    comparable,
    distinct_value,
    with_missing,
)
from kote.pandas.elementwise.scalars import FALSE
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import is_own, is_plain, plan_of
from kote.pandas.lowerings.duplicates.scattered import scattered_duplicates
from kote.pandas.lowerings.reductions.functions import compute_totals
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.alignment import aligned_columns
from kote.pandas.plans.dtypes import Storage


@lowers("Series.is_unique")
def is_unique(series: SeriesPlan) -> bool:
    distinct_value(series.column, series.rows)
    if (found := scattered_duplicates(series.rows, series.columns, "first")) is not None:
        return found.total == 0
    (total,) = compute_totals(series.rows, [(series.column, Request("nunique", dropna=False))])
    return bool(total.scalar() == series.rows.length())


@lowers("Series.hasnans")
def has_missing(series: SeriesPlan) -> bool:
    column = series.column
    return can_be_missing(column) and series.rows.any(call("is_missing", with_missing(column)))


def _is_monotonic(breaks: str, series: SeriesPlan) -> bool:
    column = series.column
    if column.storage not in (Storage.NUMPY, Storage.STRING):
        raise Decline(f"no exact rule for the order of dtype {column.dtype}")
    value = comparable(column, series.rows)
    if has_missing(series):
        return False
    edge = literal(None, value.type)
    plan, (earlier,) = series.rows.plan.window((), [("shift", (value, edge), 1)])
    return not Rows(plan).any(call(breaks, value, earlier))


lowers("Series.is_monotonic_increasing")(functools.partial(_is_monotonic, "lt"))
lowers("Series.is_monotonic_decreasing")(functools.partial(_is_monotonic, "gt"))


@lowers("Series.equals", "DataFrame.equals")
def equals(plan: ObjectPlan, other: Any) -> bool:
    if not (is_own(other) or is_plain(other)):
        raise Decline("the other is not a frame or a Series")
    theirs = plan_of(other)
    if type(theirs) is not type(plan):
        return False
    if (
        isinstance(theirs, FramePlan)
        and isinstance(plan, FramePlan)
        and not plan.labels.index.equals(theirs.labels.index)
    ):
        return False
    for ours, their in zip(plan.columns, theirs.columns, strict=True):
        if ours.dtype != their.dtype or ours.storage not in (Storage.NUMPY, Storage.STRING):
            raise Decline("the dtypes differ, or are not plain")
    pairs = zip(plan.columns, aligned_columns(plan, theirs), strict=True)
    differences = [_differs(ours, their, plan.rows) for ours, their in pairs]
    return not any(map(plan.rows.any, differences))


def _differs(ours: Column, theirs: Column, rows: Rows) -> Expr:
    left, right = comparable(ours, rows), comparable(theirs, rows)
    if left.type != right.type:
        raise Decline("the zones are spelt differently")
    both_missing = call("and", call("is_missing", left), call("is_missing", right))
    return call("not", call("or", call("coalesce", call("eq", left, right), FALSE), both_missing))
