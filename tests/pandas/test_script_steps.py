"""Offsets of months, single groups, skews, sorting by a function, and frames that are reused."""

import numpy as np
import pandas
import pytest

import kote
from kote.pandas.face.state import is_lazy


def _frame():
    random = np.random.default_rng(2)
    days = ["2024-01-31", "2024-02-29 13:30", "2023-03-01", "1969-12-31 23:00", None, "2023-05-17"]
    return pandas.DataFrame(
        {
            "k": [*random.choice(["a", "B", "c"], 28), "rare", None],
            "n": random.permutation(30) - 12,
            "f": np.where(random.random(30) < 0.1, np.nan, random.exponential(4, 30)),
            "t": pandas.to_datetime(days * 5, format="ISO8601"),
        }
    )


FRAME = _frame()


@pytest.mark.parametrize("unit", ["s", "us", "ns"])
@pytest.mark.parametrize(
    "offset",
    [
        *(f"offsets.{name}({n})" for name in ("MonthEnd", "MonthBegin") for n in (0, 1, -2)),
        "DateOffset(months=1)",
        "DateOffset(2, years=1, months=-1, weeks=1, days=3)",
        "DateOffset(days=1)",
    ],
)
def test_offsets_of_months(check_code, offset, unit):
    frame = FRAME.astype({"t": f"M8[{unit}]"})
    check_code(f"o = pd.{offset}; x.t + o, x.t - o", frame)


@pytest.mark.parametrize(
    "code",
    [
        "x.groupby('k').get_group('a'), x.groupby('n')[['f', 'n']].get_group(3)",
        "x.groupby(x.n % 2).get_group(1), x[:9].groupby(x.n[:9] * 0).get_group(0)",
        "x.groupby('k').f.skew(), x.groupby('k', dropna=False)[['f', 'n']].agg(['mean', 'skew'])",
        "x.groupby('k').n.transform('skew'), x.pivot_table('f', 'k', aggfunc='skew')",
        "x.sort_values('n', key=abs, kind='stable', ascending=False)",
        "x.sort_values(['k'], key=lambda s: s.str.lower(), kind='stable', ignore_index=True)",
        "x.sort_values(['f', 'n'], key=lambda s: -s if s.name == 'n' else s.round())",
        "x.sort_values('n', key=lambda s: -s, inplace=True); x",
        "[x[x.k == key].n.sum() for x in [x] for key in ['a', 'B', 'c', 'none'] * 5], x.k",
    ],
)
def test_native_forms(check_code, code):
    check_code(code, FRAME, rtol=1e-10)


@pytest.mark.parametrize(
    "code",
    [
        "pd.DateOffset(months=1) + x.t, x.t + pd.DateOffset(), x.t + pd.DateOffset(day=1)",
        "x.t.dt.tz_localize('Asia/Tokyo') + pd.DateOffset(months=1)",
        "x.t.astype('M8[ns]') + pd.DateOffset(years=300)",
        "(x.t - x.t) + pd.DateOffset(months=1)",
        "x.groupby('k').get_group('none')",
        "x.groupby(['k']).get_group(('a',)), x.groupby('n').get_group(3.0)",
        "g = x.groupby('n'); list(map(g.get_group, range(12)))",
        "g = x.groupby('k'); x['k'] = 'z'; g.get_group('a')",
        "x.assign(f=0.1).groupby('k').f.skew(), x.assign(f=np.inf).groupby('k').f.skew()",
        "x.resample('YE', on='t').f.agg('skew')",
        "x.sort_values('n', key=lambda s: s[:3])",
        "x.sort_values('n', key=lambda s: -s.to_numpy(), inplace=True); x",
    ],
)
def test_other_forms_agree(check_code, code):
    check_code(code, FRAME, native=None, rtol=1e-10)


def test_a_key_function_runs_once_even_if_pandas_sorts(check):
    def sort(x):
        seen = []
        return x.sort_values("n", key=lambda s: seen.append(s.name) or -s.to_numpy()), seen

    check(sort, FRAME, native=False)


def test_a_sample_is_gathered_once_for_its_summaries(lazy):
    train = lazy(FRAME[["n", "f"]]).sample(frac=0.8, random_state=1)
    assert is_lazy(train)
    train.mean()
    assert not is_lazy(train)


def test_a_short_frame_is_correlated_natively_if_it_is_wide(assert_same, monkeypatch):
    monkeypatch.setattr(kote.options, "min_rows", 1000)
    values = np.random.default_rng(4).normal(size=(100, 64))
    with kote.profile() as profile:
        found = kote.pandas.DataFrame(values).corr()
    assert profile.plans == 1
    assert_same(found, pandas.DataFrame(values).corr(), rtol=1e-9)
