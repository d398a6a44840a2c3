"""Which rows a `rolling` or `expanding` window holds. pandas raises for whatever is declined."""

import datetime
from dataclasses import dataclass

import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise.scalars import NANOSECONDS
from kote.pandas.lowerings.windows.partitions import Partitions, as_rows
from kote.pandas.plans import Column, Decline, FramePlan, LazyIndex, ObjectPlan
from kote.pandas.plans.decline import check_flags
from kote.pandas.plans.dtypes import INT64
from kote.pandas.plans.rows import FrameBound

# Nearer to the ends of int64 than this, pandas' bounds could overflow.
_MOST_TICKS = 2**62


@dataclass(frozen=True, slots=True)
class Frame:
    first: FrameBound
    last: FrameBound
    min_count: int
    by_time: bool = False


def expanding_frame(min_periods: object) -> Frame:
    return Frame(None, ("rows", 0), _min_count(min_periods, 0))


def frame_of_rows(window: object, min_periods: object, center: object, closed: object) -> Frame:
    check_flags(center)
    size = as_rows(window)
    has_first, has_last = _closed_ends(closed)
    min_count = _min_count(min_periods, size)
    if size < 1 or min_count > size:
        raise Decline("the window is empty, or smaller than min_periods")
    ahead = (size - 1) // 2 if center else 0
    first, last = ahead - size + (not has_first), ahead - (not has_last)
    return Frame(("rows", first), ("rows", last), min_count)


def is_time_span(window: object) -> bool:
    return isinstance(window, str | datetime.timedelta | pandas.offsets.BaseOffset)


def times_of(index: LazyIndex) -> Column:
    if index.has_levels():
        raise Decline("the index has levels")
    return index.levels()[0]


def frame_of_time(
    times: Column, window: object, min_periods: object, center: object, closed: object
) -> Frame:
    check_flags(center)
    if not times.is_numpy("mM"):
        raise Decline(f"a span of time does not measure dtype {times.dtype}")
    span = _nanoseconds(window) // NANOSECONDS[str(times.expr.type.unit)]
    if span < 1:
        raise Decline("the span is shorter than one tick")
    has_first, has_last = _closed_ends(closed)
    min_count = _min_count(min_periods, 1)
    if not center:
        # Later rows of the same time are left out even where the end is closed.
        last: FrameBound = ("rows", 0) if has_last else ("range", -1)
        return Frame(("range", -span + (not has_first)), last, min_count, by_time=True)
    half, is_between_ticks = divmod(span, 2)
    before, after = (half - (not (has or is_between_ticks)) for has in (has_first, has_last))
    return Frame(("range", -before), ("range", after), min_count, by_time=True)


def runs_backwards(over: Partitions, times: Column) -> bool:
    """Whether times fall rather than rise. Finding out runs a plan, and declines if neither."""
    time = times.expr
    earlier = over.compute("shift", time, literal(None, time.type), parameter=1)
    size = call("abs", cast(time, INT64))
    is_unfit = call("or", call("is_missing", time), call("ge", size, literal(_MOST_TICKS, INT64)))
    for falls in False, True:
        if not over.rows.any(call("or", is_unfit, call("gt" if falls else "lt", time, earlier))):
            return falls
    raise Decline("times are missing, extreme, or not in one order")


def axis_of(times: Column, backwards: bool) -> Expr:
    ticks = cast(times.expr, INT64)
    return call("neg", ticks) if backwards else ticks


def _nanoseconds(window: object) -> int:
    # Other names may be deprecated, and pandas must warn.
    if isinstance(window, str) and window.lstrip("0123456789.") not in (
        "D",
        "h",
        "min",
        *NANOSECONDS,
    ):
        raise Decline("the span is not a number and a fixed unit")
    try:
        count = int(pandas.tseries.frequencies.to_offset(window).nanos)
    except (ValueError, OverflowError):
        raise Decline("the span has no fixed length") from None
    if count >= _MOST_TICKS:
        raise Decline("the span is too long")
    return count


def _closed_ends(closed: object) -> tuple[bool, bool]:
    if closed is None:
        return False, True
    if type(closed) is not str or closed not in ("right", "left", "both", "neither"):
        raise Decline("closed is not valid")
    return closed in ("left", "both"), closed in ("right", "both")


def _min_count(min_periods: object, default: int) -> int:
    count = default if min_periods is None else as_rows(min_periods)
    if count < 0:
        raise Decline("min_periods is negative")
    return count


def times_on(plan: ObjectPlan, on: object) -> Column:
    is_label = isinstance(plan, FramePlan) and type(on) is str and plan.labels.is_flat
    column = plan.find_unique_column(on) if isinstance(plan, FramePlan) and is_label else None
    if column is None or not column.is_numpy("mM"):
        raise Decline("on does not name exactly one column of times")
    return column
