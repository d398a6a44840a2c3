"""A time zone's offsets from UTC, as tables for the engine.

They are read off pandas' own conversions. That makes them pandas' for every kind of tzinfo, and in
the years for which that kind has no rules.
"""

import datetime
import functools
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas
from numpy.typing import NDArray

from kote._engine import Function
from kote.pandas.elementwise.times.ticks import PER_SECOND, Unit
from kote.pandas.plans import Decline

Reading = Literal["earlier", "later", "none"]
"""What to make of a local time that occurs twice."""

_DAY = 86_400
_MARGIN = 3 * _DAY
_KNOWN_LIBRARIES = ("zoneinfo", "pytz", "dateutil")


class Span(NamedTuple):
    """Seconds since 1970."""

    start: int
    stop: int


def _years(start: int, stop: int) -> Span:
    return Span(*(int(np.datetime64(str(year), "s").astype(np.int64)) for year in (start, stop)))


SPANS = (_years(1969, 2040), _years(1678, 2262))
"""A table takes time to make, so the first covers only the years that most data is from."""


class _Identity:
    """A tzinfo as the key of a cache: some have no hash, and some equal others of their name."""

    def __init__(self, zone: Any) -> None:
        self.zone = zone

    def __hash__(self) -> int:
        return id(self.zone)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.zone is self.zone


def to_local(zone: Any, span: Span, unit: Unit) -> Function:
    """Holds for the times in `span`."""
    return _table(_Identity(zone), span, unit, None)


def to_utc(zone: Any, span: Span, unit: Unit, reading: Reading) -> Function:
    """The same, from local times. One that the clocks skipped gives NaT."""
    return _table(_Identity(zone), span, unit, reading)


@functools.lru_cache(maxsize=256)
def _table(key: _Identity, span: Span, unit: Unit, reading: Reading | None) -> Function:
    changes, offsets = (array * PER_SECOND[unit] for array in _changes(key, span))
    if reading is None:
        return Function.shifting_time(changes.tolist(), offsets.tolist())
    # On the local clock a change has a length: the times that it skips or repeats.
    before, after = offsets[:-1], offsets[1:]
    edges = changes[:, None] + np.sort(np.column_stack([before, after]))
    shifts: list[int | None] = [-int(offsets[0])]
    for old, new in zip(before.tolist(), after.tolist(), strict=True):
        repeated = {"earlier": -old, "later": -new, "none": None}[reading]
        shifts += [repeated if new < old else None, -new]
    return Function.shifting_time(edges.ravel().tolist(), shifts)


@functools.lru_cache(maxsize=64)
def _changes(key: _Identity, span: Span) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """When the offset changes, and the offsets before, between and after, all in seconds."""
    zone = key.zone
    if not type(zone).__module__.startswith(_KNOWN_LIBRARIES) or type(zone).__name__ == "tzlocal":
        raise Decline(f"the rules of a {type(zone).__name__} may change")
    days = np.arange(span.start - _MARGIN, span.stop + _MARGIN, _DAY)
    daily = _offsets_at(days, zone)
    changed = np.flatnonzero(np.diff(daily))
    before, after = days[changed], days[changed + 1]
    while (after - before > 1).any():
        middle = (before + after) // 2
        is_early = _offsets_at(middle, zone) == daily[changed]
        before, after = np.where(is_early, middle, before), np.where(is_early, after, middle)
    if (_offsets_at(after, zone) != daily[changed + 1]).any() or (np.diff(after) < _MARGIN).any():
        raise Decline("the zone changes its offset twice within days")
    return after, np.concatenate([daily[:1], daily[changed + 1]])


def _offsets_at(seconds: NDArray[np.int64], zone: Any) -> NDArray[np.int64]:
    instants = pandas.DatetimeIndex(seconds.view("M8[s]")).tz_localize(datetime.UTC)
    try:
        local: NDArray[np.int64] = instants.tz_convert(zone).tz_localize(None).asi8
    except (ValueError, TypeError, AttributeError, OverflowError):
        raise Decline("pandas cannot convert every time to this zone") from None
    return local - seconds
