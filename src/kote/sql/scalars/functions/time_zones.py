"""AT TIME ZONE. A zone is a table of its changes of offset, read off `zoneinfo`."""

import bisect
import datetime as dt
import functools
import zoneinfo

from kote import _engine
from kote.errors import NotImplementedException
from kote.sql.scalars.functions.time_arithmetic import SECOND
from kote.sql.scalars.kernels import converted, holds, is_present, needed_text, null, unless
from kote.sql.scalars.registry import function
from kote.sql.value import Value
from kote.sql_types import TIMESTAMP, TIMESTAMP_TZ, VARCHAR

_WITH_NAT = _engine.Type("timestamp", sentinel=True, unit="us")
_YEAR = 31_556_952
_PROBES = range(-130 * _YEAR, 230 * _YEAR, 5 * 86_400)
"""Seconds from 1840 to 2200. No zone has changed its offset and back within one step."""


@function("timezone", [VARCHAR, TIMESTAMP], [VARCHAR, TIMESTAMP_TZ])
def _at_time_zone(zone: Value, moment: Value) -> Value:
    name = needed_text(zone, "a time zone")
    type = TIMESTAMP if moment.type == TIMESTAMP_TZ else TIMESTAMP_TZ
    if name is None:
        return null(type)
    if name.upper() == "UTC":
        return converted(moment, type)
    shifted = _shifter(name, type == TIMESTAMP).apply([_engine.cast(moment.expr, _WITH_NAT)])
    result = converted(Value(shifted, TIMESTAMP), type)
    is_bad = holds("and", holds("is_missing", result), is_present(moment))
    return unless(is_bad, result, "range", "Time zones are known until 2200, not at {}", moment)


def _zone_named(name: str) -> zoneinfo.ZoneInfo:
    try:
        return zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        for known in zoneinfo.available_timezones():
            if known.lower() == name.lower():
                return zoneinfo.ZoneInfo(known)
    raise NotImplementedException(f"Not implemented Error: Unknown TimeZone '{name}'")


@functools.lru_cache(maxsize=64)
def _shifter(name: str, to_local: bool) -> _engine.Function:
    zone = _zone_named(name)
    epoch = dt.datetime(1970, 1, 1, tzinfo=zone)

    def offset_at(second: int) -> int:
        moment = epoch + dt.timedelta(0, second)
        return int((zone.fromutc(moment) - moment).total_seconds())

    changes: list[int] = []
    offsets = [offset_at(_PROBES.start)]
    for probe in _PROBES:
        if offset_at(probe) != offsets[-1]:
            seconds = range(probe - _PROBES.step, probe + 1)
            first = bisect.bisect(seconds, False, key=lambda each: offset_at(each) != offsets[-1])
            changes.append(seconds[first])
            offsets.append(offset_at(probe))
    if not to_local:
        # A local time that occurs twice is the later one; one that is skipped has the old offset.
        changes = [change + offset for change, offset in zip(changes, offsets[1:], strict=True)]
    shifts = [offset * SECOND if to_local else -offset * SECOND for offset in offsets]
    ticks = [change * SECOND for change in (*changes, _PROBES[-1])]
    return _engine.Function.shifting_time(ticks, [*shifts, None])
