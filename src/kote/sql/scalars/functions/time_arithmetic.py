"""Making dates, times and intervals, and adding them up. The session's time zone is UTC."""

import functools
from functools import partial

from kote.errors import NotImplementedException
from kote.sql.scalars.casts import cast
from kote.sql.scalars.functions.conditionals import connect, where_present
from kote.sql.scalars.kernels import (
    bigint,
    builtin,
    converted,
    double,
    holds,
    is_present,
    kernel,
    known_integer,
    null,
    unless,
    varchar,
)
from kote.sql.scalars.registry import Implementation, apply, function, native
from kote.sql.value import Value
from kote.sql_types import (
    BIGINT,
    DATE,
    DOUBLE,
    INTEGER,
    INTERVAL,
    TIME,
    TIMESTAMP,
    TIMESTAMP_MS,
    TIMESTAMP_NS,
    TIMESTAMP_TZ,
    VARCHAR,
    SqlType,
)

SECOND = 1_000_000
DAY = 86_400 * SECOND
MICROS = {
    "microsecond": 1,
    "millisecond": 1000,
    "second": SECOND,
    "minute": 60 * SECOND,
    "hour": 3600 * SECOND,
    "day": DAY,
    "week": 7 * DAY,
}
MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200, "millennium": 12000}
_STAMPS = (TIMESTAMP, TIMESTAMP_TZ)
_MONDAY_OF_2000 = 10_959 * DAY
_JANUARY_2000 = 30 * 12
_LAST_DAY = 2**31 - 2


def micros_of(value: Value) -> Value:
    """Of a time, or since 1970."""
    return converted(cast(value, TIMESTAMP) if value.type == DATE else value, BIGINT)


def interval_parts(interval: Value) -> list[Value]:
    return [kernel(f"interval_{part}", BIGINT, interval) for part in ("months", "days", "micros")]


@functools.cache
def _one(unit: str) -> Value:
    return cast(varchar(f"1 {unit}"), INTERVAL)


def _count_of(unit: str, count: Value) -> Value:
    return kernel("interval_times", INTERVAL, _one(unit), count)


def interval_of(*parts: Value) -> Value:
    """From months, and then perhaps days and microseconds."""
    return functools.reduce(_add_intervals, map(_count_of, ("month", "day", "microsecond"), parts))


def _fraction_of(unit: str, count: Value) -> Value:
    micros = builtin("mul", DOUBLE, count, double(MICROS[unit]))
    return _count_of("microsecond", kernel("fit", BIGINT, micros))


for _unit in (*MONTHS, *MICROS):
    _name = "to_" + {"century": "centuries", "millennium": "millennia"}.get(_unit, _unit + "s")
    if _unit in ("second", "millisecond"):
        function(_name, [DOUBLE])(partial(_fraction_of, _unit))
    else:
        function(_name, [BIGINT])(partial(_count_of, _unit))


def _either_way(names: str, left: SqlType, right: SqlType, operation: Implementation) -> None:
    function(names, [left, right])(operation)
    function(names, [right, left])(lambda second, first: operation(first, second))


@function("+ add", [INTERVAL, INTERVAL])
def _add_intervals(left: Value, right: Value) -> Value:
    return kernel("interval_add", INTERVAL, left, right)


@function("- subtract", [INTERVAL])
def _negate(interval: Value) -> Value:
    return kernel("interval_times", INTERVAL, interval, bigint(-1))


def _shift(time: Value, interval: Value) -> Value:
    if time.type == TIME:
        return kernel("shift_time", TIME, time, interval)
    if time.type == DATE:
        time = cast(time, TIMESTAMP)
    return kernel("shift_timestamp", time.type, time, interval)


def _move_date(operation: str, date: Value, days: Value) -> Value:
    moved = builtin(operation, BIGINT, converted(date, BIGINT), converted(days, BIGINT))
    is_outside = holds("gt", builtin("abs", BIGINT, moved), bigint(_LAST_DAY))
    return unless(
        is_outside, converted(moved, DATE), "range", "A date {} days away is out of range", days
    )


def _at_time(date: Value, time: Value) -> Value:
    return converted(apply("+", micros_of(date), micros_of(time)), TIMESTAMP)


for _type in (DATE, TIME, *_STAMPS):
    _either_way("+ add", _type, INTERVAL, _shift)
    function("- subtract", [_type, INTERVAL])(lambda time, by: _shift(time, _negate(by)))
function("- subtract", [INTERVAL, INTERVAL])(lambda left, by: _add_intervals(left, _negate(by)))
_either_way("+ add", DATE, INTEGER, partial(_move_date, "add"))
function("- subtract", [DATE, INTEGER])(partial(_move_date, "sub"))
_either_way("+ add", DATE, TIME, _at_time)
_either_way("* multiply", INTERVAL, BIGINT, partial(kernel, "interval_times", INTERVAL))
_either_way("* multiply", INTERVAL, DOUBLE, partial(kernel, "interval_scaled", INTERVAL))
function("/", [INTERVAL, DOUBLE])(partial(kernel, "interval_divided", INTERVAL))
function("date_add", ["ANY", "ANY"])(partial(apply, "+"))
native("age", INTERVAL, *([type, type] for type in _STAMPS))


@function("- subtract", [DATE, DATE])
def _days_between(end: Value, start: Value) -> Value:
    return builtin("sub", BIGINT, converted(end, BIGINT), converted(start, BIGINT))


@function("- subtract", *([type, type] for type in _STAMPS))
def _time_between(end: Value, start: Value) -> Value:
    return kernel("interval_of_micros", INTERVAL, apply("-", micros_of(end), micros_of(start)))


@function("make_date", [BIGINT, BIGINT, BIGINT])
def _make_date(*parts: Value) -> Value:
    date = builtin("make_date", DATE, *parts)
    is_bad = connect("and", holds("is_missing", date), *map(is_present, parts))
    return unless(is_bad, date, "conversion", "Date out of range: {}-{}-{}", *parts)


@function("make_time", [BIGINT, BIGINT, DOUBLE])
def _make_time(hour: Value, minute: Value, seconds: Value) -> Value:
    micros = converted(apply("round", builtin("mul", DOUBLE, seconds, double(SECOND))), BIGINT)
    for count, unit in ((hour, "hour"), (minute, "minute")):
        micros = builtin("add", BIGINT, micros, builtin("mul", BIGINT, count, bigint(MICROS[unit])))
    limits = ((hour, 24), (minute, 59), (seconds, 60), (micros, DAY))
    is_good = connect(
        "and", *(apply("between", each, bigint(0), bigint(most)) for each, most in limits)
    )
    is_bad = where_present(holds("not", is_good), micros)
    return unless(
        is_bad,
        converted(micros, TIME),
        "conversion",
        "Time out of range: {}:{}:{}",
        hour,
        minute,
        seconds,
    )


@function("make_timestamp", [BIGINT, BIGINT, BIGINT, BIGINT, BIGINT, DOUBLE])
def _make_timestamp(*parts: Value) -> Value:
    year, hour = (where_present(first, *parts) for first in parts[::3])
    return _at_time(_make_date(year, *parts[1:3]), _make_time(hour, *parts[4:]))


@function("make_timestamptz", [BIGINT], [*[BIGINT] * 5, DOUBLE], [*[BIGINT] * 5, DOUBLE, VARCHAR])
def _make_zoned(*parts: Value) -> Value:
    local = apply("make_timestamp", *parts[:6])
    return apply("timezone", parts[6], local) if len(parts) > 6 else cast(local, TIMESTAMP_TZ)


function("date", ["ANY"])(lambda value: cast(value, DATE))
function("make_date", [INTEGER])(partial(converted, type=DATE))
function("make_timestamp", [BIGINT])(partial(converted, type=TIMESTAMP))
function("make_timestamp_ns", [BIGINT])(partial(converted, type=TIMESTAMP_NS))


@function("make_timestamp_ms epoch_ms", [BIGINT])
def _from_milliseconds(count: Value) -> Value:
    return cast(converted(count, TIMESTAMP_MS), TIMESTAMP)


@function("to_timestamp", [DOUBLE])
def _from_seconds(seconds: Value) -> Value:
    return converted(cast(builtin("mul", DOUBLE, seconds, double(SECOND)), BIGINT), TIMESTAMP_TZ)


def _bucket(width: Value, moment: Value, anchor: Value | None = None) -> Value:
    """`anchor` is where some bucket starts, or else an interval by which to move them all."""
    if not width.expr.is_literal:
        raise NotImplementedException("Not implemented Error: time_bucket's width must be constant")
    if moment.type == DATE:
        anchor = cast(anchor, TIMESTAMP) if anchor and anchor.type == DATE else anchor
        return cast(_bucket(width, cast(moment, TIMESTAMP), anchor), DATE)
    if anchor and anchor.type == INTERVAL:
        return _shift(_bucket(width, _shift(moment, _negate(anchor))), anchor)
    months, days, micros = map(known_integer, interval_parts(width))
    if months is None or days is None or micros is None:
        return null(moment.type)
    if (months and (days or micros)) or not 0 < (months or days * DAY + micros) < 2**63:
        raise NotImplementedException(
            "Not implemented Error: time_bucket's width must be positive, and months or else less"
        )
    if not months:
        origin = micros_of(anchor) if anchor else bigint(_MONDAY_OF_2000)
        return converted(_round_down(micros_of(moment), days * DAY + micros, origin), moment.type)
    origin = builtin("month_number", BIGINT, anchor) if anchor else bigint(_JANUARY_2000)
    month = _round_down(builtin("month_number", BIGINT, moment), months, origin)
    return cast(converted(kernel("first_of_month", BIGINT, month), DATE), moment.type)


def _round_down(value: Value, step: int, origin: Value) -> Value:
    excess = builtin("mod", BIGINT, apply("-", value, origin), bigint(step))
    return apply("-", value, excess)


for _type in (DATE, *_STAMPS):
    function(
        "time_bucket", [INTERVAL, _type], [INTERVAL, _type, _type], [INTERVAL, _type, INTERVAL]
    )(_bucket)
