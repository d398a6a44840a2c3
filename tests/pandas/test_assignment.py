"""Assignment to masked rows, and `inplace=True`."""

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd

NOON = pandas.Timestamp("2020-01-01 12:00")
VALUES = [7, 2.0, 2.5, 300, np.nan, None, pandas.NA, pandas.NaT, True, "b", "new", NOON]


@pytest.fixture
def frame():
    return pandas.DataFrame(
        {
            "n": [5, 2, 7, 1, 8, 3],
            "small": np.array([1, 2, 3, 4, 5, 6], "int8"),
            "x": [2.5, 4.0, np.nan, 1.25, 3.5, -6.0],
            "flag": [True, False, True, True, False, False],
            "text": ["a", "b", None, "a", "c", "b"],
            "count": pandas.array([1, None, 3, 4, None, 6], "Int64"),
            "kind": pandas.Categorical(["a", "b", "a", None, "b", "a"]),
            "time": pandas.to_datetime([0, 10, None, 30, 40, 50], unit="D"),
        }
    )


def running(code):
    def run(df):
        names = {"df": df, "np": np, "returned": None}
        exec(code, names)
        return df, names.get("s"), names["returned"] is df, names["returned"] is None

    return run


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_any_scalar_in_any_column(check, frame, value):
    def by_loc(df, label, least):
        df.loc[df["n"] > least, label] = value
        return df[label]

    def by_item(df, label, least):
        series = df[label]
        series[df["n"] > least] = value
        return series

    for least in (4, 100):
        for label in frame.columns:
            for assign in (by_loc, by_item):
                check(lambda df, a=(label, least), f=assign: f(df, *a), frame, native=None)
        check(lambda df, least=least: by_loc(df, "added", least), frame, native=None)


@pytest.mark.parametrize(
    "code",
    [
        "df.loc[df.x > 3, 'x'] = 3",
        "df.loc[df.x > 3, 'n'] = np.nan",
        "df.loc[df['count'] > 3, ['n', 'x']] = 0",
        "df.loc[np.arange(6) % 2 == 0, 'text'] = 'even'",
        "df.loc[lambda d: d.n > 3, 'kind'] = 'b'",
        "df.loc[df.flag, 'x'] = df.n",
        "df.loc[df.flag, 'n'] = df.n / 1",
        "df.loc[df.flag, 'x'] *= -1",
        "df.loc[df.flag, 'n'] += df.loc[df.flag, 'n']",
        "df.loc[df.n > 5, 'x'] = df.loc[df.n > 3, 'x'] + 1",
        "df.loc[df.flag, 'added'] = 1",
        "df.loc[df.flag, 'added'] = 'yes'; df.loc[df.n > 6, 'added'] = 'no'",
        "df.loc[df.flag, 'added'] = df.n",
        "df.loc[df.flag, 'added'] = df.time",
        "df.loc[df.flag, 'added'] = df.loc[df.flag, 'count']",
        "s = df.x; s[s < 0] = 0",
        "s = df.n; s[s > 3] += 1",
        "s = df.n; s.loc[s > 3] *= 2",
        "s = df.x; s[df.flag] = df.n",
        "for n in range(300): df.loc[df.x > n, 'small'] = n % 100",
    ],
)
def test_native_assignment(check, frame, code):
    check(running(code), frame)
    check(running(code), frame.set_axis(list("fedcba")))


@pytest.mark.parametrize(
    "code",
    [
        "df.loc[df.flag, 'n'] *= 1.5",
        "df.loc[df.flag, 'small'] = df.n",
        "df.loc[df.n > 3, 'x'] = df.loc[df.n > 5, 'x']",
        "df.loc[df.flag, 'x'] = df.x.sort_values()",
        "df.loc[df.flag, 'x'] = df.x[df.flag].reset_index(drop=True)",
        "df.loc[df.flag, 'x'] = df.x[df.flag].cumsum()",
        "df.loc[df.flag, 'x'] = [1, 2, 3]",
        "df.loc[df.flag, 'added'] = df.flag",
        "df = df[df.n > 1]; m = df.flag; a = df.x[m]; df['c'] = df.n.cumsum(); s = a + df.c[m]",
        "s = df.n + 2**60; s[df.flag] += 1",
    ],
)
def test_assignment_that_depends_on_labels_or_data(check, frame, code):
    check(running(code), frame, native=None)
    check(running(code), frame.set_axis([0, 0, 1, 1, 2, 2]), native=None)


def test_a_refused_value_leaves_the_frame(frame, lazy, assert_same):
    df = lazy(frame)
    with pytest.raises(TypeError):
        df.loc[df.flag, "n"] = "many"
    assert_same(df, frame)


def test_assignment_runs_one_plan(frame, lazy):
    df = lazy(frame)
    with kote.profile() as profile:
        df.loc[df.x > 3, "x"] = 3.0
        df.loc[df.flag, "x"] *= 2
        df["x"] = df["x"].fillna(0)
        assert df["x"].tolist() == [5.0, 3.0, 0.0, 2.5, 3.0, -6.0]
    assert profile.plans <= 2


def test_a_write_reaches_an_array_that_the_series_shares():
    array = np.array([1.0, np.nan, 3.0])
    series = pd.Series(array, copy=False)
    series[series > 2] = 0
    assert array[2] == 0


@pytest.mark.parametrize(
    "call",
    [
        "df.dropna({})",
        "df.fillna({{'x': 0, 'text': '?'}}, {})",
        "df.replace({{'text': {{'a': 'z'}}, 'n': {{5: np.nan}}}}, {})",
        "df.sort_values('n', {})",
        "df.reset_index({})",
        "df.drop(columns='n', {})",
        "df.rename(columns=str.upper, {})",
        "s.dropna({})",
        "s.clip(0, 3, {})",
        "s.where(s > 2, 0, {})",
        "s.mask(s > 2, {})",
        "s.reset_index(drop=True, {})",
    ],
)
@pytest.mark.parametrize("flag", [True, False])
def test_in_place(check, frame, call, flag):
    check(running(f"s = df.x; returned = {call.format(f'inplace={flag}')}"), frame)


@pytest.mark.parametrize(
    "code",
    [
        "s = df.n; s.where(s > 2, 0.5, inplace=True)",
        "s = df.n; s.where(s > 2, inplace=True)",
        "s = df.n; s.clip(2.5, inplace=True)",
        "s = df.n; s.where(df['count'] > 2, 0, inplace=True)",
        "s = df.n; s.reset_index(inplace=True)",
        "s = df.n; s.rename('other', inplace=True)",
        "df.dropna(inplace=1)",
        "df['x'].fillna(0, inplace=True)",
    ],
)
def test_in_place_where_it_differs_from_a_copy(check, frame, code):
    check(running(code), frame, native=None)
