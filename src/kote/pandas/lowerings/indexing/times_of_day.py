"""`between_time`."""

from typing import Any

from kote._engine import call, cast, literal
from kote.pandas import internals
from kote.pandas.elementwise.comparison import BOUNDS
from kote.pandas.elementwise.times.zones import wall_clock
from kote.pandas.face.registry import lowers
from kote.pandas.plans import Decline, ObjectPlan
from kote.pandas.plans.dtypes import INT64

_MICROSECONDS = 10**6


@lowers("DataFrame.between_time", "Series.between_time")
def between_time(
    plan: ObjectPlan, start_time: object, end_time: object, inclusive: object = "both"
) -> ObjectPlan:
    if plan.index.has_levels() or type(inclusive) is not str or inclusive not in BOUNDS:
        raise Decline("the index has levels, or inclusive is unknown")
    (times,) = plan.index.levels()
    if not times.is_numpy("M"):
        raise Decline("the labels are not times")
    times = wall_clock(times, plan.rows)
    if plan.rows.any(call("is_missing", times.expr)):
        raise Decline("a time is missing")
    seconds, rest = (cast(call(f, times.expr), INT64) for f in ("second_of_day", "microsecond"))
    of_day = call("add", call("mul", seconds, literal(_MICROSECONDS, INT64)), rest)
    start, end = _microseconds(start_time), _microseconds(end_time)
    tests = (
        call(name, of_day, literal(bound, INT64))
        for name, bound in zip(BOUNDS[inclusive], (start, end), strict=True)
    )
    return plan.filter(call("and" if start <= end else "or", *tests))


def _microseconds(given: Any) -> int:
    time = internals.time_of_day(given)
    if time is None or time.tzinfo is not None:
        raise Decline("the time is missing, or has a zone")
    return ((time.hour * 60 + time.minute) * 60 + time.second) * _MICROSECONDS + time.microsecond
