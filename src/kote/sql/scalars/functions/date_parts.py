"""Parts of dates, times and intervals; truncating to a part, and counting in parts."""

from collections.abc import Callable
from functools import partial

from kote import _engine
from kote.errors import BinderException, ConversionException, NotImplementedException
from kote.sql.scalars.casts import cast
from kote.sql.scalars.functions.conditionals import where_present
from kote.sql.scalars.functions.time_arithmetic import (
    DAY,
    MICROS,
    MONTHS,
    SECOND,
    interval_of,
    interval_parts,
    micros_of,
)
from kote.sql.scalars.kernels import (
    bigint,
    builtin,
    converted,
    double,
    holds,
    if_else,
    kernel,
    known_text,
    needed_text,
    null,
)
from kote.sql.scalars.literals import members_of
from kote.sql.scalars.registry import Parameters, apply, call, function
from kote.sql.value import Value
from kote.sql_types import (
    BIGINT,
    DATE,
    DOUBLE,
    INTEGER,
    INTERVAL,
    TIME,
    TIMESTAMP,
    TIMESTAMP_NS,
    TIMESTAMP_TZ,
    VARCHAR,
    list_of,
)

_MOMENTS = (DATE, TIMESTAMP, TIMESTAMP_TZ)
_OF_MOMENTS: list[Parameters] = [[type] for type in _MOMENTS]
_JULIAN_1970 = 2_440_588
_WITH_NAT = _engine.Type("timestamp", sentinel=True, unit="us")
_SPELLINGS = {
    "millennium": "mil mils millenniums millennia millenium",
    "century": "cent centuries c",
    "decade": "dec decs decades",
    "year": "y yr yrs years",
    "quarter": "quarters",
    "month": "mon mons months",
    "week": "w weeks weekofyear",
    "day": "d days dayofmonth",
    "hour": "h hr hrs hours",
    "minute": "m min mins minutes",
    "second": "s sec secs seconds",
    "millisecond": "ms msec msecs msecond mseconds milliseconds",
    "microsecond": "us usec usecs usecond useconds microseconds",
    "dayofweek": "dow weekday",
    "dayofyear": "doy",
    "julian": "jd",
    **dict.fromkeys(("isodow", "isoyear", "yearweek", "era", "epoch"), ""),
    **dict.fromkeys(("timezone", "timezone_hour", "timezone_minute"), ""),
}
_PARTS = {name: part for part, others in _SPELLINGS.items() for name in (part, *others.split())}
_UNITS = dict.fromkeys(("dayofweek", "isodow", "dayofyear", "julian"), "day") | {
    "yearweek": "week",
    "epoch": "second",
}
"""What a part that is no unit counts as, in truncating and in differences."""


def part_named(name: Value) -> str | None:
    """None for NULL."""
    text = needed_text(name, "the name of a date part")
    if text is not None and text.lower() not in _PARTS:
        raise ConversionException(f'Conversion Error: there is no date part "{text}"')
    return None if text is None else _PARTS[text.lower()]


def _by(operation: str, value: Value, number: int) -> Value:
    """Of BIGINTs far from overflow. "div" and "rem" round towards zero."""
    if operation in ("div", "floordiv", "mul") and number == 1:
        return value
    if operation in ("div", "rem"):
        return apply("//" if operation == "div" else "%", value, bigint(number))
    return builtin(operation, BIGINT, value, bigint(number))


def _field(name: str, value: Value) -> Value:
    return converted(builtin(name, INTEGER, value), BIGINT)


def _span_of_years(length: int, moment: Value) -> Value:
    """Centuries and millennia count from 1, forwards from the year 1 and backwards before it."""
    year = _field("year", moment)
    after = _by("add", _by("div", _by("sub", year, 1), length), 1)
    return if_else(holds("gt", year, bigint(0)), after, _by("sub", _by("div", year, length), 1))


def _year_and_week(moment: Value) -> Value:
    year, week = _field("iso_year", moment), _field("iso_week", moment)
    week = if_else(holds("gt", year, bigint(0)), week, builtin("neg", BIGINT, week))
    return builtin("add", BIGINT, _by("mul", year, 100), week)


_CALENDAR: dict[str, Callable[[Value], Value]] = {
    "millennium": partial(_span_of_years, 1000),
    "century": partial(_span_of_years, 100),
    "decade": lambda moment: _by("div", _field("year", moment), 10),
    "year": partial(_field, "year"),
    "quarter": partial(_field, "quarter"),
    "month": partial(_field, "month"),
    "day": partial(_field, "day"),
    "week": partial(_field, "iso_week"),
    "isoyear": partial(_field, "iso_year"),
    "dayofyear": partial(_field, "day_of_year"),
    "isodow": lambda moment: _by("add", _field("day_of_week", moment), 1),
    "dayofweek": lambda moment: _by("rem", _by("add", _field("day_of_week", moment), 1), 7),
    "yearweek": _year_and_week,
    "era": lambda moment: converted(holds("gt", _field("year", moment), bigint(0)), BIGINT),
}
_CLOCK = ("hour", "minute", "second", "millisecond", "microsecond")
_ZONE = ("timezone", "timezone_hour", "timezone_minute")


def _extract(part: str, value: Value) -> Value:
    if value.type == INTERVAL:
        return _extract_from_interval(part, value)
    if part in _CALENDAR:
        return _CALENDAR[part](value)
    if part in _ZONE or value.type == DATE:
        return where_present(bigint(0), value)
    if part in ("millisecond", "microsecond"):
        whole = _by("mul", _field("second", value), SECOND)
        return _by("div", builtin("add", BIGINT, whole, _field("microsecond", value)), MICROS[part])
    if part == "hour" and value.type == TIME:
        return _by("div", micros_of(value), MICROS[part])
    return _field(part, value)


def _extract_from_interval(part: str, interval: Value) -> Value:
    months, days, micros = interval_parts(interval)
    if part == "quarter":
        return _by("add", _by("div", _by("rem", months, 12), 3), 1)
    if part in MONTHS:
        return _by("rem", months, 12) if part == "month" else _by("div", months, MONTHS[part])
    if part not in _CLOCK:
        if part != "day":
            raise NotImplementedException(f"Not implemented Error: an INTERVAL has no {part}")
        return days
    if part != "hour":
        micros = _by("rem", micros, MICROS["hour" if part == "minute" else "minute"])
    return _by("div", micros, MICROS[part])


for _part, _names in (("day", "dayofmonth"), ("week", "weekofyear"), ("dayofweek", "weekday")):
    function(_names, *_OF_MOMENTS, [INTERVAL])(partial(_extract, _part))
for _part in (*_CALENDAR, *_CLOCK, *_ZONE):
    function(_part, *_OF_MOMENTS, [INTERVAL])(partial(_extract, _part))
for _part in _CLOCK:
    function(_part, [TIME])(partial(_extract, _part))


@function("nanosecond", *_OF_MOMENTS, [INTERVAL], [TIME], [TIMESTAMP_NS])
def _nanosecond(value: Value) -> Value:
    whole = _by("mul", _extract("microsecond", value), 1000)
    if value.type != TIMESTAMP_NS:
        return whole
    return builtin("add", BIGINT, whole, _field("nanosecond", value))


def _as_double(value: Value, divisor: int = 1) -> Value:
    return builtin("div", DOUBLE, converted(value, DOUBLE), double(divisor))


@function("epoch", *_OF_MOMENTS, [INTERVAL], [TIME])
def _epoch(value: Value) -> Value:
    if value.type == DATE:
        return _as_double(_by("mul", converted(value, BIGINT), DAY // SECOND))
    if value.type != INTERVAL:
        return _as_double(micros_of(value), SECOND)
    months, days, micros = interval_parts(value)
    # A year is 365.25 days here, which is 5.25 more than twelve months.
    days = builtin("add", BIGINT, days, _by("mul", months, 30))
    quarters = builtin("add", BIGINT, _by("mul", days, 4), _by("mul", _by("div", months, 12), 21))
    seconds = _as_double(_by("mul", quarters, DAY // SECOND // 4))
    return builtin("add", DOUBLE, seconds, _as_double(micros, SECOND))


@function("epoch_us", *_OF_MOMENTS, [INTERVAL], [TIME])
def _epoch_micros(value: Value) -> Value:
    if value.type != INTERVAL:
        return micros_of(value)
    months, days, micros = interval_parts(value)
    days = builtin("add", BIGINT, days, _by("mul", months, 30))
    return apply("+", apply("*", days, bigint(DAY)), micros)


function("epoch_ms", *_OF_MOMENTS, [INTERVAL], [TIME])(
    lambda value: _by("div", _epoch_micros(value), 1000)
)
function("epoch_ns", [INTERVAL], [TIME])(
    lambda value: apply("*", _epoch_micros(value), bigint(1000))
)
function("epoch_ns", *_OF_MOMENTS, [TIMESTAMP_NS])(
    lambda value: converted(cast(value, TIMESTAMP_NS), BIGINT)
)


@function("julian", *_OF_MOMENTS)
def _julian(moment: Value) -> Value:
    days = _as_double(_by("add", converted(cast(moment, DATE), BIGINT), _JULIAN_1970))
    if moment.type == DATE:
        return days
    return builtin("add", DOUBLE, _as_double(micros_of(cast(moment, TIME)), DAY), days)


@function("date_part datepart", *([VARCHAR, type] for type in (*_MOMENTS, TIME, INTERVAL)))
def _date_part(name: Value, value: Value) -> Value:
    part = part_named(name)
    return null(BIGINT) if part is None else call(part, [value])


@function("date_part datepart", *([list_of(VARCHAR), type] for type in (*_MOMENTS, TIME, INTERVAL)))
def _date_parts(names: Value, value: Value) -> Value:
    given = members_of(names) if names.expr.is_literal else []
    if not given:
        raise BinderException("Binder Error: date_part needs a constant list of some parts")
    fields = [_date_part(name, value) for name in given]
    return where_present(call("struct_pack", fields, list(map(known_text, given))), value)


@function("last_day", *_OF_MOMENTS)
def _last_day(moment: Value) -> Value:
    following = kernel("first_of_month", BIGINT, _by("add", _month_number(moment), 1))
    return converted(_by("sub", following, 1), DATE)


function("days_in_month", *_OF_MOMENTS)(partial(_field, "days_in_month"))


def _month_number(moment: Value) -> Value:
    return builtin("month_number", BIGINT, moment)


def _unit_named(name: Value) -> str | None:
    part = part_named(name)
    if part == "era" or part in _ZONE:
        raise NotImplementedException(f"Not implemented Error: {part} is not a unit of time")
    return part and _UNITS.get(part, part)


def _floored(moment: Value, step: int) -> Value:
    floored = _engine.round_time(_engine.cast(moment.expr, _WITH_NAT), step, "floor")
    return converted(Value(floored, TIMESTAMP), moment.type)


@function("date_trunc datetrunc", *([VARCHAR, type] for type in _MOMENTS))
def _truncate(name: Value, moment: Value) -> Value:
    unit = _unit_named(name)
    type = TIMESTAMP if moment.type == DATE else moment.type
    if unit is None:
        return null(type)
    if unit in MICROS and unit != "week":
        return cast(moment, type) if moment.type == DATE else _floored(moment, MICROS[unit])
    if unit in ("week", "isoyear"):
        since_monday = _field("day_of_week", moment)
        day = builtin("sub", BIGINT, converted(cast(moment, DATE), BIGINT), since_monday)
        if unit == "isoyear":
            weeks = _by("sub", _field("iso_week", moment), 1)
            day = builtin("sub", BIGINT, day, _by("mul", weeks, 7))
    elif MONTHS[unit] < 12:
        month = _month_number(moment)
        if unit == "quarter":
            month = _by("mul", _by("floordiv", month, 3), 3)
        day = kernel("first_of_month", BIGINT, month)
    else:
        spans = _by("div", _field("year", moment), MONTHS[unit] // 12)
        day = kernel(
            "first_of_month", BIGINT, _by("sub", _by("mul", spans, MONTHS[unit]), 1970 * 12)
        )
    if moment.type == DATE:
        return cast(converted(day, DATE), type)
    return converted(_by("mul", day, DAY), type)


@function("date_trunc datetrunc", [VARCHAR, INTERVAL])
def _truncate_interval(name: Value, interval: Value) -> Value:
    unit = _unit_named(name)
    if unit is None:
        return null(INTERVAL)
    unit = "year" if unit == "isoyear" else unit
    months, days, micros = interval_parts(interval)

    def multiple(count: Value, step: int) -> Value:
        return _by("mul", _by("div", count, step), step)

    if unit in MONTHS:
        return interval_of(multiple(months, MONTHS[unit]))
    if MICROS[unit] >= DAY:
        return interval_of(months, multiple(days, MICROS[unit] // DAY))
    return interval_of(months, days, multiple(micros, MICROS[unit]))


_OF_TWO: list[Parameters] = [[VARCHAR, type, type] for type in (*_MOMENTS, TIME)]


def _counting_unit(name: Value, start: Value) -> str | None:
    unit = _unit_named(name)
    if start.type == TIME and unit is not None and unit not in _CLOCK:
        raise NotImplementedException(f"Not implemented Error: a TIME has no {unit}")
    return unit


@function("date_diff datediff", *_OF_TWO)
def _boundaries_between(name: Value, start: Value, end: Value) -> Value:
    unit = _counting_unit(name, start)
    if unit is None:
        return null(BIGINT)

    def position(moment: Value) -> Value:
        if unit in ("day", "week"):
            return converted(cast(moment, DATE), BIGINT)
        if unit == "isoyear":
            return _field("iso_year", moment)
        if unit in MICROS:
            return _by("floordiv", micros_of(moment), MICROS[unit])
        if MONTHS[unit] < 12:
            return _by("div", _by("add", _month_number(moment), 1970 * 12), MONTHS[unit])
        return _by("div", _field("year", moment), MONTHS[unit] // 12)

    if unit == "microsecond":
        return apply("-", micros_of(end), micros_of(start))
    difference = builtin("sub", BIGINT, position(end), position(start))
    return _by("div", difference, 7) if unit == "week" else difference


@function("date_sub datesub", *_OF_TWO)
def _whole_units_between(name: Value, start: Value, end: Value) -> Value:
    unit = _counting_unit(name, start)
    if unit is None:
        return null(BIGINT)
    if unit in MICROS:
        return _by("div", apply("-", micros_of(end), micros_of(start)), MICROS[unit])
    months = kernel("whole_months", BIGINT, micros_of(start), micros_of(end))
    return _by("div", months, MONTHS.get(unit, 12))


@function("interval", ["ANY", VARCHAR])
def _interval_of_units(count: Value, name: Value) -> Value:
    """INTERVAL count unit. Only seconds and milliseconds keep a fraction."""
    unit = part_named(name)
    if unit not in MICROS and unit not in MONTHS:
        raise ConversionException(f"Conversion Error: {unit} is not a unit of intervals")
    if unit in ("second", "millisecond"):
        count = cast(count, DOUBLE)
    else:
        count = cast(
            count if count.type.is_integer else apply("trunc", cast(count, DOUBLE)), BIGINT
        )
    plural = {"century": "centuries", "millennium": "millennia"}.get(unit, f"{unit}s")
    return apply(f"to_{plural}", count)
