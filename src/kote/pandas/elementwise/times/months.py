"""Adding an offset of months to datetimes without a zone."""

import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise.times import ticks
from kote.pandas.elementwise.times.ticks import PER_SECOND, column_of, zone_of
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import BOOL, INT64

OFFSETS = (pandas.DateOffset, pandas.offsets.MonthBegin, pandas.offsets.MonthEnd)

_DAY = 86_400
# Times within so many days of 1970 stay within the range of nanoseconds after the longest move.
_MOST_DAYS, _MOST_MONTHS_MOVED, _MOST_DAYS_MOVED = 70_000, 1000, 5000


def moved(times: Column, offset: pandas.DateOffset, sign: int, rows: Rows) -> Column:
    """`times + sign * offset`. The time of day stays."""
    time = times.expr
    if zone_of(times) is not None or offset.normalize or time.type.kind != "timestamp":
        raise Decline("the times have a zone, or the offset drops the time of day")
    months, days = _steps(offset, sign * offset.n)
    if abs(months) > _MOST_MONTHS_MOVED or abs(days) > _MOST_DAYS_MOVED:
        raise Decline("the offset is long")
    assert time.type.unit is not None
    per_day = _DAY * PER_SECOND[time.type.unit]
    ticks.require_within(time, _MOST_DAYS * per_day, rows)
    own_month, day = call("month_number", time), cast(call("day", time), INT64)
    month = call("add", own_month, _number(months))
    if type(offset) is pandas.offsets.MonthBegin:
        # From within a month, the first step back only reaches its beginning.
        is_short = call("and", call("gt", day, _number(1)), _truth(months <= 0))
        date = _first_day(call("add", month, cast(is_short, INT64)))
    elif type(offset) is pandas.offsets.MonthEnd:
        is_within = call("lt", day, cast(call("days_in_month", time), INT64))
        is_short = call("and", is_within, _truth(months > 0))
        date = _last_day(call("sub", month, cast(is_short, INT64)))
    else:
        same_day, last = (
            call("add", _first_day(month), call("sub", day, _number(1))),
            _last_day(month),
        )
        date = call(
            "add", call("if_else", call("lt", same_day, last), same_day, last), _number(days)
        )
    clock = call("mod", cast(time, INT64), _number(per_day))
    return column_of(call("add", call("mul", date, _number(per_day)), clock), times.dtype)


def _steps(offset: pandas.DateOffset, count: int) -> tuple[int, int]:
    """Months, and then days."""
    if type(offset) is not pandas.DateOffset:
        return count, 0
    parts = offset.kwds
    are_whole = all(type(part) is int for part in parts.values())
    if not (parts and are_whole and parts.keys() <= {"years", "months", "weeks", "days"}):
        raise Decline("the offset is not of whole years, months, weeks and days")
    years, months, weeks, days = (parts.get(k, 0) for k in ("years", "months", "weeks", "days"))
    return count * (12 * years + months), count * (7 * weeks + days)


def _first_day(month: Expr) -> Expr:
    """Days since 1970, for months since then."""
    year = call("add", call("floordiv", month, _number(12)), _number(1970))
    of_year = call("add", call("mod", month, _number(12)), _number(1))
    return cast(call("make_date", year, of_year, _number(1)), INT64)


def _last_day(month: Expr) -> Expr:
    return call("sub", _first_day(call("add", month, _number(1))), _number(1))


def _number(value: int) -> Expr:
    return literal(value, INT64)


def _truth(value: bool) -> Expr:
    return literal(value, BOOL)
