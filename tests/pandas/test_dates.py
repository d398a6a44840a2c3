"""The `dt` accessor, time zones and arithmetic on times."""

import datetime
import operator
import zoneinfo

import numpy as np
import pandas
import pytest
from dateutil import tz

import kote
import kote.pandas as pd

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
NAT = np.iinfo(np.int64).min
YEAR = 31_556_952
FIELDS = [
    *("year", "quarter", "month", "day", "hour", "minute", "second", "microsecond", "nanosecond"),
    *("day_of_week", "day_of_year", "days_in_month", "dayofweek", "is_leap_year"),
    *(f"is_{span}_{end}" for span in ("month", "quarter", "year") for end in ("start", "end")),
]
ZONES = [
    zoneinfo.ZoneInfo("Europe/Berlin"),
    zoneinfo.ZoneInfo("Australia/Lord_Howe"),
    zoneinfo.ZoneInfo("Pacific/Apia"),
    tz.gettz("America/New_York"),
    datetime.timezone(datetime.timedelta(hours=-3, minutes=-30)),
]


def times(dtype, years=280, missing=False, seed=0):
    """Random ticks, with some on, just before and just after a midnight."""
    per_second = PER_SECOND[np.datetime_data(dtype)[0]]
    most = min(years * YEAR * per_second, 2**63 - 2**50)
    ticks = np.random.default_rng(seed).integers(-most, most, 1500)
    ticks[:600] -= ticks[:600] % (86_400 * per_second) + np.arange(600) % 3 - 1
    ticks[-3:] = -1, 0, NAT if missing else 1
    return pandas.Series(ticks.view(dtype), name="t")


def in_zone(series, zone):
    return series.dt.tz_localize("UTC").dt.tz_convert(zone)


def every_field(series):
    named = [series.dt.day_name(), series.dt.month_name(), series.dt.isocalendar()]
    return [*(getattr(series.dt, field) for field in FIELDS), *named]


@pytest.mark.parametrize("unit", PER_SECOND)
@pytest.mark.parametrize(("years", "missing"), [(280, False), (200_000, True)])
def test_fields(check, unit, years, missing):
    check(every_field, times(f"M8[{unit}]", years, missing))


def test_fields_millions_of_years_away(check):
    check(lambda s: [s.dt.year, s.dt.month, s.dt.day, s.dt.hour], times("M8[s]", 5_000_000))
    check(lambda s: s.dt.year, times("M8[s]", 2**32), native=False)


@pytest.mark.parametrize("unit", PER_SECOND)
@pytest.mark.parametrize("missing", [False, True])
def test_timedelta_fields(check, unit, missing):
    def fields(s):
        return s.dt.days, s.dt.seconds, s.dt.microseconds, s.dt.nanoseconds, s.dt.total_seconds()

    for years in (1, 200_000):
        check(fields, times(f"m8[{unit}]", years, missing))


def test_a_field_is_float_only_in_rows_that_lack_a_time(check):
    def fields(s):
        return s.dt.day.dropna(), s.dropna().dt.day, s.dt.day + 1, s.dt.day.dtype

    check(fields, times("M8[us]", missing=True))


@pytest.mark.parametrize("missing", [False, True])
def test_a_field_needs_no_probe(tmp_path, lazy, assert_same, missing):
    plain = times("M8[us]", missing=missing).to_frame()
    plain.to_parquet(tmp_path / "times.parquet")
    for frame in (lazy(plain), pd.read_parquet(tmp_path / "times.parquet")):
        with kote.profile() as profile:
            assert_same(frame.assign(m=frame.t.dt.month), plain.assign(m=plain.t.dt.month))
        assert profile.plans == 1


def test_statistics_settle_the_checks_at_the_call(tmp_path):
    (times("M8[us]", years=25) + pandas.Timedelta(days=11_000)).to_frame().to_parquet(
        tmp_path / "t"
    )
    with kote.profile() as profile:
        later = (pd.read_parquet(tmp_path / "t").t + pd.Timedelta(days=1)).dt.floor("h")
        assert in_zone(later, "Europe/Berlin").dt.hour.dtype == np.int32
    assert profile.plans == 0


@pytest.mark.parametrize("dtype", ["M8[s]", "M8[us]", "M8[ns]", "m8[ms]", "m8[ns]"])
@pytest.mark.parametrize("method", ["floor", "ceil", "round"])
def test_rounding(check, dtype, method):
    series = times(dtype, missing=True)
    series[:100] = (np.arange(-50, 50) * PER_SECOND[series.dt.unit]).view(dtype)
    for freq in ("D", "15min", "2s", "7s", "s", pandas.Timedelta(hours=5)):
        check(lambda s, freq=freq: getattr(s.dt, method)(freq), series)
    for freq in ("ME", "nonsense", "1500us", "3ns", "-1s", "d"):
        check(lambda s, freq=freq: getattr(s.dt, method)(freq), series, native=None)


@pytest.mark.parametrize("zone", ZONES, ids=str)
@pytest.mark.parametrize("unit", ["s", "ns"])
def test_local_times(check, zone, unit):
    def local(s):
        s = in_zone(s, zone)
        return s, s.dt.hour, s.dt.tz_localize(None), s.dt.tz_convert(None), s.dt.tz, s.dt.unit

    check(local, times(f"M8[{unit}]", missing=True))


@pytest.mark.parametrize("zone", ZONES, ids=str)
def test_clock_changes(check, zone):
    year = pandas.Series(pandas.date_range("2011-01-01", "2012-01-02", freq="30min"))
    for ambiguous in (True, False, "NaT"):
        check(lambda s, rule=ambiguous: s.dt.tz_localize(zone, rule, "NaT"), year)
    for rules in [("raise", "NaT"), ("NaT", "raise"), (True, "shift_forward"), ("infer", "NaT")]:
        check(lambda s, rules=rules: s.dt.tz_localize(zone, *rules), year, native=None)
    check(lambda s: s.dt.tz_localize(zone), year[:1000])
    check(lambda s: in_zone(s, zone).dt.normalize(), year)
    check(lambda s: in_zone(s, zone).dt.floor("h"), year, native=None)
    check(lambda s: in_zone(s, zone).dt.ceil("h", "NaT", "NaT"), year)


def test_distant_local_times_are_left_to_pandas(check):
    check(lambda s: in_zone(s, "Europe/Berlin").dt.hour, times("M8[s]", 1500), native=False)


@pytest.mark.parametrize(
    "call",
    [
        lambda s: s.dt.tz_convert("UTC"),
        lambda s: s.dt.tz_localize("Nowhere/City"),
        lambda s: s.dt.tz_localize("UTC").dt.tz_localize("UTC"),
        lambda s: s.dt.tz_localize("UTC", nonexistent="guess"),
        lambda s: s.dt.tz_localize("UTC") - s,
        lambda s: s.dt.as_unit("ns"),
        lambda s: s.dt.as_unit("D"),
        lambda s: s.dt.days,
        lambda s: s.dt.year.dt,
        lambda s: s.dt.floor(),
        lambda s: s + s,
        lambda s: s + 1,
        lambda s: s + pandas.Timedelta(1, "ns"),
        lambda s: s + pandas.Timedelta(np.timedelta64(2**63 - 5, "us")),
        lambda s: pandas.Timedelta(days=1) - s,
    ],
)
def test_errors_come_at_the_call(lazy, call):
    series = times("M8[us]", 1000)
    with pytest.raises(Exception) as wanted:
        call(series)
    with pytest.raises(wanted.type):
        call(lazy(series))


@pytest.mark.parametrize("unit", ["s", "us", "ns"])
def test_arithmetic(check, unit):
    frame = pandas.DataFrame(
        {
            "t": times("M8[ms]", 60, missing=True),
            "u": times(f"M8[{unit}]", 60, seed=1),
            "d": times(f"m8[{unit}]", 3, missing=True, seed=2)[::-1].array,
            "n": np.arange(1500) % 7 - 3,
        }
    )
    hour, noon = pandas.Timedelta(hours=1), pandas.Timestamp("2020-01-01 12:00")

    def sums(df):
        t, u, d = df.t, df.u, df.d
        offsets = pandas.offsets.Minute(3), pandas.offsets.Day(2), np.timedelta64(1, "D")
        zoned = in_zone(t, "Asia/Tokyo")
        return [
            *(
                t - u,
                t + d,
                d + t,
                t - d,
                d + d,
                d - hour,
                hour - d,
                noon - t,
                noon + d,
                -d,
                abs(d),
            ),
            *(t + offset for offset in offsets),
            *(t - datetime.datetime(2001, 2, 3), t - datetime.timedelta(1), noon.asm8 - t),
            *(zoned + d, zoned - in_zone(u, "UTC"), d + noon.tz_localize("Asia/Tokyo")),
            *(t.dt.as_unit("s"), t.dt.as_unit("ns"), d.dt.as_unit("ms")),
        ]

    def products(df):
        d = df.d
        scaled = [d * 3, -2 * d, d * 0.3, d * df.n, d * (df.n / 4), d / 7, d / -2, d / 0.7]
        return [*scaled, df.n * hour, d / hour, hour / d, d / (df.t - df.u), d // hour]

    check(sums, frame)
    check(products, frame)
    for call in (lambda df: df.d * 2**50, lambda df: df.d / 0, lambda df: df.d * 2.0):
        check(call, frame, native=None)


@pytest.mark.parametrize("name", ["eq", "ne", "lt", "le", "gt", "ge"])
def test_comparison_across_units(check, name):
    coarse = np.array([0, 1, 1, 1, -1, NAT, 5, 10**11, -(10**11)]).view("M8[s]")
    fine = np.array([0, 10**9 - 1, 10**9, 10**9 + 1, -1, 0, NAT, 7, 7]).view("M8[ns]")
    compare = getattr(operator, name)
    frame = pandas.DataFrame({"a": coarse, "b": fine})
    check(lambda df: (compare(df.a, df.b), compare(df.b, df.a)), frame)


def test_the_accessor_keeps_attrs_and_follows_its_series(check):
    series = times("M8[us]")
    series.attrs = {"source": "log"}

    def use(s):
        accessor = s.dt
        s[s > "2000"] = pandas.NaT
        return accessor.year, accessor.floor("h")

    check(use, series)
    check(lambda s: (s.dt.strftime("%Y"), s.dt.date), series)
    check(lambda s: s.dt.time, series, native=False)
