"""Between instants and the times on a local clock."""

import datetime
from typing import Any

from kote._engine import Expr, Type, call, literal
from kote.pandas.elementwise.logic import is_outside
from kote.pandas.elementwise.times import offsets, ticks
from kote.pandas.elementwise.times.ticks import PER_SECOND, column_of, time_dtype, zone_of
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import Dtype

_AMBIGUOUS: dict[object, offsets.Reading] = {
    "raise": "none",
    "infer": "none",
    "NaT": "none",
    True: "earlier",
    False: "later",
}
_NONEXISTENT = ("raise", "NaT", "shift_forward", "shift_backward")


def wall_clock(column: Column, rows: Rows) -> Column:
    """The local times of datetimes, without a zone."""
    zone, value = zone_of(column), column.expr
    if zone is None:
        return column
    unit = column.dtype.unit
    if type(zone) is datetime.timezone:
        local = _shifted("time_add", value, zone, rows)
    else:
        local = offsets.to_local(zone, _span_of(value, rows), unit).apply([value])
    return column_of(local, time_dtype("M", unit))


def localized(
    column: Column,
    zone: object,
    rows: Rows,
    ambiguous: object = "raise",
    nonexistent: object = "raise",
) -> Column:
    """The instants at which the clocks of `zone` show these naive times."""
    if type(ambiguous) not in (str, bool) or ambiguous not in _AMBIGUOUS:
        raise Decline("ambiguous is not one rule for all rows")
    if type(nonexistent) is not str or nonexistent not in _NONEXISTENT:
        raise Decline("nonexistent is not the name of a rule")
    value, dtype = column.expr, _zoned_dtype(column, zone)
    if type(dtype.tz) is datetime.timezone:
        return column_of(_shifted("time_sub", value, dtype.tz, rows), dtype)

    span = _span_of(value, rows)

    def read(reading: offsets.Reading) -> Expr:
        return offsets.to_utc(dtype.tz, span, dtype.unit, reading).apply([value])

    # The rules that the engine lacks, like those that raise, need rows to which they do not apply.
    refuses_repeated, refuses_skipped = ambiguous in ("raise", "infer"), nonexistent != "NaT"
    if refuses_repeated or refuses_skipped:
        lost = read("none" if refuses_repeated else "earlier")
        excused = value if refuses_skipped else read("earlier")
        if rows.any(call("xor", call("is_missing", lost), call("is_missing", excused))):
            raise Decline("the clocks skipped or repeated a time")
    return column_of(read(_AMBIGUOUS[ambiguous]), dtype)


def converted(column: Column, zone: object) -> Column:
    """The same instants in another zone, or with `None` as naive times in UTC."""
    dtype = time_dtype("M", column.dtype.unit) if zone is None else _zoned_dtype(column, zone)
    return column_of(column.expr, dtype)


def _zoned_dtype(column: Column, zone: object) -> Dtype:
    if not isinstance(zone, str | datetime.tzinfo):
        raise Decline("the zone is not a name or a tzinfo")
    try:
        return time_dtype("M", column.expr.type.unit, zone)
    except (LookupError, ValueError, TypeError, OSError):
        raise Decline("the zone is unknown") from None


def _span_of(value: Expr, rows: Rows) -> offsets.Span:
    per_second = PER_SECOND[value.type.unit]
    for span in offsets.SPANS:
        if not rows.any(is_outside(value, span.start * per_second, span.stop * per_second)):
            return span
    raise Decline("a time with a zone is before 1678 or after 2261")


def _shifted(function: str, value: Expr, zone: Any, rows: Rows) -> Expr:
    seconds, fraction = divmod(zone.utcoffset(None), datetime.timedelta(seconds=1))
    if fraction:
        raise Decline("the offset is not in whole seconds")
    if seconds == 0:
        return value
    unit = value.type.unit
    offset = seconds * PER_SECOND[unit]
    ticks.require_within(value, ticks.MOST - abs(offset), rows)
    return call(function, value, literal(offset, Type("duration", sentinel=True, unit=unit)))
