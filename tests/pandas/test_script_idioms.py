"""Forms of calls that scripts for cleaning and feature engineering often use."""

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd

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
