"""Rows by position: `head`, `tail` and slices."""

import weakref
from typing import Any, NamedTuple, TypeVar

import pandas

from kote._engine import Plan, call, literal
from kote.pandas.face.registry import lowers
from kote.pandas.plans import Decline, ObjectPlan, Rows
from kote.pandas.plans.dtypes import INT64
from kote.pandas.plans.remembered import remembered

_Plan = TypeVar("_Plan", bound=ObjectPlan)


_MOST_IN_GLIMPSE = 100


class _Glimpse(NamedTuple):
    source: Plan
    size: int
    rows: Rows


_glimpsed: weakref.WeakSet[Rows] = weakref.WeakSet()


def is_position_slice(key: object) -> bool:
    return type(key) is slice and all(
        part is None or _is_count(part) for part in (key.start, key.stop, key.step)
    )


def _is_count(value: Any) -> bool:
    return pandas.api.types.is_integer(value) and abs(int(value)) < 2**62


def sliced(plan: _Plan, key: slice) -> _Plan:
    """`plan.iloc[key]`. The rows are counted first only if the slice needs that."""
    start, stop, step = (None if p is None else int(p) for p in (key.start, key.stop, key.step))
    if step == 0:
        raise Decline("the step is zero")
    if step in (None, 1):
        if start is None and stop is None:
            return plan
        if (start or 0) >= 0 and (stop or 0) >= 0:
            count = None if stop is None else max(stop - (start or 0), 0)
            return plan.with_rows(plan.rows.plan.limit(count, start or 0), key)
        if start is not None and stop is None and plan.rows.known_length is None:
            return plan.with_rows(plan.rows.plan.tail(-start), key)
    wanted = range(plan.rows.length())[key]
    if not wanted:
        return plan.with_rows(plan.rows.plan.limit(0), key)
    first, last = sorted((wanted[0], wanted[-1]))
    rows = plan.rows.plan.limit(last - first + 1, first)
    if wanted.step != 1:
        rows, position = rows.number_rows()
        if wanted.step != -1:
            phase = call("mod", position, literal(abs(wanted.step), INT64))
            rows = rows.filter(call("eq", phase, literal(0, INT64)))
        if wanted.step < 0:
            rows = rows.sort([(position, True, False)]).cache()
    return plan.with_rows(rows, key)


@lowers("DataFrame.head", "Series.head", lazy_only=True)
def head(plan: ObjectPlan, n: Any = 5) -> ObjectPlan:
    if not _is_count(n):
        raise Decline("n is not an integer")
    return _glimpse(plan, slice(None, int(n)))


@lowers("DataFrame.tail", "Series.tail", lazy_only=True)
def tail(plan: ObjectPlan, n: Any = 5) -> ObjectPlan:
    if not _is_count(n):
        raise Decline("n is not an integer")
    return _glimpse(plan, slice(-int(n), None) if n else slice(0, 0))


def _glimpse(plan: ObjectPlan, key: slice) -> ObjectPlan:
    """A few rows at one end. Asked for again, they are the same `Rows`, with all that is known."""
    count = key.stop if key.start is None else -key.start
    if not (0 < count <= _MOST_IN_GLIMPSE and plan.columns):
        return sliced(plan, key)
    rows = plan.rows
    topic = ("glimpse", key.start is None)
    (latest,) = remembered(rows, topic, plan.columns[:1], lambda _: [list[_Glimpse]()])
    if latest and latest[0].source is rows.plan and latest[0].size == count:
        return plan.with_index(plan.index.after(latest[0].rows, key))
    result = sliced(plan, key)
    latest[:] = [_Glimpse(rows.plan, count, result.rows)]
    _glimpsed.add(result.rows)
    return result


def is_glimpse(rows: Rows) -> bool:
    return rows in _glimpsed
