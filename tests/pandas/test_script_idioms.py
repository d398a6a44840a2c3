"""Forms of calls that scripts for cleaning and feature engineering often use."""

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from kote.pandas.face.state import is_lazy

FRAME = pandas.DataFrame(
    {
        "k": ["b", "a", "b", None, "a", "b"],
        "t": ["x", "a", None, None, "x", "b"],
        "n": [1, 0, -3, 4, 9, 2],
        "small": np.array([1, 0, 7, 4, 100, 2], "int8"),
        "f": [1.0, -0.0, np.nan, 2.5, np.nan, 7.0],
        "g": [2.0, 0.0, 1.0, 2.5, -4.0, 7.0],
    },
    index=pandas.Index([7, 5, 6, 8, 1, 3], name="row"),
)


@pytest.mark.parametrize(
    "code",
    [
        "c = x.columns[2:]; x[c] = x[c].fillna(x[c].median()); x",
        "x[pd.Index(['new', 'n'])] = 0; x",
        "y = x.iloc[:, 2:]; y.clip(y.quantile(0.1), y.quantile(0.9), axis=1)",
        "y = x.iloc[:, 2:]; y.clip(y.min() + 1, y.max() - 1, axis='columns')",
        "y = x.iloc[:, 2:]; y.clip(y.min() - 0.5, axis=1), y.clip(upper=y.mean(), axis=1)",
        "y = x.iloc[:, 2:]; y.clip(y.max(), y.min(), axis=1)",
        "x[['n', 'f']].clip(0, 2, axis=1), x.f.clip(0, x.g, axis=0)",
        "x.iloc[:, 2:].nunique(axis=1), x[['k', 't']].nunique(axis=1), x[['f']].nunique(axis=1)",
        "x[['f', 'f', 'g']].nunique(axis=1, dropna=False)",
        "x[['k', 't']].nunique(axis=1, dropna=False)",
        "x.iloc[:, 2:].idxmax(axis=1), x.idxmin(axis='columns', numeric_only=True)",
        "(x.iloc[:, 2:] > 1).idxmax(axis=1), x[['n', 'small']].idxmin(axis=1)",
        "x.infer_objects(), x.t.infer_objects()",
        "x.f.apply(np.log), x.n.apply(np.sqrt), x[['n', 'f']].apply(np.log1p)",
        "x.groupby('k').nth(0), x.groupby('k').nth(-1), x.groupby('k', dropna=False).nth(1)",
        "x.groupby('k').f.nth(-2), x.groupby('k')[['n']].nth(5)",
        "x.groupby('k').agg({'t': pd.Series.nunique, 'f': pd.Series.nunique, 'n': np.median})",
        "x.groupby('k').g.agg([min, max, np.median]), x.groupby('k').t.agg(len)",
        "x.pivot_table(index='k', values='n', aggfunc=pd.Series.nunique)",
        "x.g.autocorr(), x.n.autocorr(2)",
    ],
)
def test_native_forms(check_code, code):
    check_code(code, FRAME, rtol=1e-12)


@pytest.mark.parametrize(
    "code",
    [
        "x[['f']].idxmax(axis=1)",
        "x[['f', 'g']].idxmax(axis=1, skipna=False)",
        "x[['f']].assign(g=-np.inf).idxmax(axis=1)",
        "x[['k', 'n']].nunique(axis=1), x[:0].nunique(axis=1), x[['n', 'f']][:0].idxmax(axis=1)",
        "x[['n', 'small']].clip(pd.Series({'n': 0.0, 'small': 300.0}), axis=1)",
        "x[['n', 'f']].clip(pd.Series({'f': 0.0, 'n': np.nan}), axis=1)",
        "x.f.clip(0, 1, axis=1)",
        "x.groupby('k').f.agg([min, max, np.median]), x[:0].groupby('k').t.agg(pd.Series.nunique)",
        "x.groupby('k').nth([0, -1]), x.groupby('k').nth(0, dropna='any')",
        "x.groupby('k').t.unique().map(repr)",
        "x.groupby('k').nth[:1]",
        "x.t.apply(np.log)",
        "x.astype({'n': object}).infer_objects()",
    ],
)
def test_forms_left_to_pandas(check_code, code):
    check_code(code, FRAME, native=None)


def test_times_of_day_are_local(check_code):
    times = pandas.date_range("2024-03-30", periods=40, freq="97min", tz="Europe/Berlin")
    series = pandas.Series(range(40), pandas.DatetimeIndex(times, freq=None))
    check_code("x.between_time('22:00', '03:30')", series)


def test_pandas_joins_many_short_parts(monkeypatch, lazy, assert_same):
    monkeypatch.setattr(kote.options, "min_rows", 100)
    parts = [lazy(FRAME), *(pd.DataFrame(FRAME) for _ in range(20))]
    with kote.profile() as profile:
        joined = pd.concat(parts)
    assert "_mgr" in vars(joined)
    assert not profile.fallbacks
    assert_same(joined, pandas.concat([FRAME] * 21))


@pytest.fixture(scope="module")
def readings():
    random = np.random.default_rng(3)
    minutes = pandas.to_timedelta(np.sort(random.integers(0, 6000, 150)), unit="min")
    values = random.integers(0, 30, (4, 150)) / 7
    values[random.random(values.shape) < 0.3] = np.nan
    levels = pandas.CategoricalDtype(["low", "unused", "high"])
    return pandas.DataFrame(
        {
            "time": pandas.Timestamp("2024-03-29 22:10") + minutes,
            "k": random.choice(["a", "b", "c", None], 150),
            "n": random.integers(0, 3, 150),
            "level": pandas.array(random.choice(["low", "high", None], 150), levels),
            **dict(zip("pqrs", values, strict=True)),
        }
    )


@pytest.mark.parametrize("q", [0, 0.1, 0.5, 0.75, 1])
def test_moving_quantiles(check_code, readings, q):
    for window in ("rolling(11, 1)", "rolling(4, center=True)", "expanding()"):
        check_code(f"x[['p', 'n']].{window}.quantile({q})", readings)
    check_code(f"x.groupby('k').p.rolling(6, 2).quantile({q})", readings)
    check_code(f"x.rolling('3h', on='time').p.quantile({q})", readings)


def test_windows_of_groups_on_a_column(check_code, readings):
    check_code("x.groupby('k').rolling('5h', on='time')['p'].mean()", readings, rtol=1e-12)
    check_code("x.groupby(['k', 'n']).rolling(3, on='time').n.max()", readings, native=None)
    check_code("x.groupby(['k', 'n']).rolling(3, on='time').q.max()", readings)
    for code in ("[['p']].max()", "['time'].count()", "p.skew()"):
        window = "x.groupby('k').rolling('5h', on='time')" + "." * code.startswith("p")
        check_code(window + code, readings, native=False)
    check_code(
        "x.sort_values('q').groupby('k').rolling('5h', on='time').p.max()", readings, native=None
    )


@pytest.mark.parametrize("zone", ["UTC", "Europe/Berlin", "Asia/Kathmandu"])
@pytest.mark.parametrize("rule", ["1h", "6h", "D", "W"])
def test_resampling_groups_in_a_zone(check_code, readings, zone, rule):
    times = readings.time.dt.tz_localize("UTC").dt.tz_convert(zone)
    is_native = (zone, rule) != ("Europe/Berlin", "6h")
    code = f"x.groupby('k').p.resample('{rule}').max()"
    check_code(code, readings.set_index(times), native=is_native)
    late = readings.assign(k=np.arange(150) // 80).set_index(times)
    check_code(code, late, native=is_native)


def test_medians_of_rows(check_code, readings):
    for labels in ("p", "pq", "pqr", "pqrsn", "nn"):
        for skipna in (True, False):
            check_code(f"x[{list(labels)}].median(axis=1, skipna={skipna})", readings)
    check_code("x[['p', 'q']].assign(r=np.inf).median(axis=1)", readings, native=False)


@pytest.mark.parametrize("grouping", ["", "sort=False", "observed=False"])
@pytest.mark.parametrize("options", ["", "normalize=True", "sort=False", "ascending=True"])
def test_counts_of_categories_in_groups(check_code, readings, grouping, options):
    for by, chosen in [
        ("k", "level"),
        ("level", "k"),
        (["n", "level"], "k"),
        ("n", ["level", "k"]),
    ]:
        check_code(f"x.groupby({by!r}, {grouping})[{chosen!r}].value_counts({options})", readings)


@pytest.mark.parametrize(
    "assignment",
    [
        "x.loc[m, 'f'] = np.array([5.0, 6, 7])",
        "x.loc[m, 'n'] = [5, 6, 7]",
        "x.loc[m, 'n'] = [5.5, 6, 7]",
        "x.loc[m, 'n'] = [5, 6]",
        "x.loc[m, 't'] = x.k[m].to_numpy()",
        "x.loc[m, 'new'] = np.array([5, 6, 7])",
        "x.loc[m, 'new'] = ['a', 'b', 'c']",
    ],
)
def test_assigning_an_array_to_the_rows_of_a_mask(check_code, assignment):
    check_code(f"m = x.n > 1; {assignment}; x", FRAME, native=None)
    check_code(f"m = x.n > 1; {assignment}; x", FRAME.set_axis([1, 1, 0, 0, 2, 2]), native=None)


def test_that_assignment_computes_one_column(lazy):
    df = lazy(FRAME)
    df.loc[df.n > 1, "f"] = np.array([5.0, 6, 7])
    assert is_lazy(df)
    assert df.f.tolist()[3:] == [5, 6, 7]


@pytest.mark.parametrize("window", ["rolling(2)", "expanding()"])
def test_a_window_of_groups_sees_new_columns(check_code, window):
    steps = "x = x[['k', 'n']]; g = x.groupby('k'); x['new'] = g.cumsum().n; x['n'] = 5"
    check_code(f"{steps}; g.{window}.max()", FRAME)


def test_grouping_by_an_array_of_objects(check_code, readings):
    timed = readings.set_index("time")
    check_code("x.groupby(x.index.date).p.max(), x.groupby([x.index.date, 'n']).size()", timed)
    for key in ("x.k.to_numpy()", "x.index.time", "np.array([1, 'a', None] * 50, object)"):
        check_code(
            f"x.groupby({key}).p.max(), x.groupby({key}, dropna=False).size()", timed, native=None
        )
