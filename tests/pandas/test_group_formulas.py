"""Functions on groups that are formulas, and so run on all the groups at once."""

import numpy as np
import pandas
import pytest


def _frame():
    random = np.random.default_rng(5)
    values = np.where(random.random(50) < 0.2, np.nan, random.normal(9, 3, 50))
    keys = [*random.choice(["a", "b", "c"], 49), "alone"]
    columns = {"k": keys, "f": [*values[:-1], 1.5], "n": random.integers(1, 30, 50)}
    frame = pandas.DataFrame(columns, pandas.date_range("2024-01-01", periods=50, freq="h"))
    return frame.assign(gapped=frame.k.where(frame.n % 5 > 0))


FRAME = _frame()
FORMULAS = [
    "(s - s.mean()) / s.std()",
    "s / s.sum() * 100 + s.var(ddof=0)",
    "s - s.min()",
    "s.max() - s.min()",
    "s.count()",
    "s.median() + s.quantile(0.3)",
    "s.quantile(1)",
    "1 - 2 / -s",
    "s",
    "s.shift(1).rolling(3, min_periods=1).mean()",
    "s.shift(-2, fill_value=0).cumsum()",
    "s.rolling('5h').sum() + s.rolling(window=3, center=True).max()",
    "s.expanding().std()",
    "s.ewm(span=4, adjust=False).mean() - s.ewm(alpha=0.3).std()",
    "s.diff().abs() + s.pct_change(2)",
    "s.cummax() - s.cummin()",
    "s.ffill().bfill()",
    "s.interpolate(limit=1)",
    "s.rank(pct=True) + s.rank(method='dense', ascending=False)",
    "(s / 2).fillna(s.mean()).clip(s.quantile(0.1) / 9, 6.5).clip(upper=6)",
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_formulas_are_native(check_code, formula):
    pairs = [("k", "f"), ("k", "n"), ("gapped", "n")]
    calls = [f"x.groupby({key!r}).{name}.transform(lambda s: {formula})" for key, name in pairs]
    check_code(", ".join(calls), FRAME, rtol=1e-11)


def test_constants_from_outside_are_read_at_the_call(check):
    def averages(x):
        width = 2
        first = x.groupby("k").f.transform(lambda s, least=1: s.rolling(width, least).max())
        width = 4
        return first, x.groupby("k").f.transform(lambda s: s.rolling(width).max())

    check(averages, FRAME)


def test_a_function_with_an_effect_sees_every_group(check):
    def sizes(x):
        seen = []

        def note(s):
            seen.append(len(s))
            return s - s.min()

        return x.groupby("k").n.transform(note), seen

    check(sizes, FRAME, native=False)


def test_a_change_in_place_shows_under_another_name(check):
    def doubled(s):
        alias = s = s + 0
        s *= 2
        return alias

    check(lambda x: x.groupby("k").n.transform(doubled), FRAME, native=False)


@pytest.mark.parametrize(
    "code",
    [
        "x.assign(f=0.1).groupby('k').f.transform(lambda s: (s - s.mean()) / s.std())",
        "x.assign(f=np.nan).groupby('k').f.transform(lambda s: s.fillna(s.median()))",
        "x.assign(f=np.inf).groupby('k').f.transform(lambda s: s.max() - s.min())",
        "x.assign(f=0.0).groupby('k').f.transform(lambda s: s.sum() / s.max())",
        "x.groupby('k').f.transform(lambda s: s.clip(s.max(), s.min()))",
        "x.groupby('k').n.transform(lambda s: s.clip(2.5, 40))",
        "x.groupby('k').f.transform(lambda s: s.rolling(-1).mean())",
        "x.groupby('k').f.transform(lambda s: s.mean().shift())",
        "x.groupby('k').f.transform(lambda s: s + undefined)",
        "x.groupby('k').f.transform(lambda s: s if s.count() > 1 else 0)",
        "x.groupby('k').f.transform(lambda s: 1)",
        "x[:0].groupby('k').n.transform(lambda s: s / s.sum())",
        "x.astype({'k': 'category'})[:9].groupby('k', observed=False).n.transform(lambda s: s + 1)",
        "x.set_index('n').groupby('k').f.transform(lambda s: s - s.shift())",
        "x.groupby(['gapped', 'k'], dropna=False, sort=False).n.transform(lambda s: s.cumsum())",
        "x.groupby('k', as_index=False).n.transform(lambda s: s.cumsum())",
    ],
)
def test_doubtful_cases_agree(check_code, code):
    check_code(code, FRAME, native=None)


@pytest.mark.parametrize(
    "code",
    [
        "x.groupby('k').f.agg(lambda s: s.max() - s.min())",
        "x.groupby('k', as_index=False).n.agg(lambda s: s.max() - s.min())",
        "x.groupby('gapped').f.agg(['sum', lambda s: (s > 9).mean(), lambda s: s.isna().sum()])",
        "x.groupby('k', sort=False).agg(a=('f', 'min'), b=('n', lambda s: s.quantile(0.9)))",
        "x.groupby('n').agg({'k': lambda s: (s == 'a').sum(), 'gapped': lambda s: s.nunique()})",
        "x.groupby('k').n.agg(lambda s: ((s > 3) & (s <= s.max()) | (s == 1)).sum() / len(s))",
        "x.groupby('k').f.apply(lambda s: (s / s.cummax() - 1).min())",
        "x.groupby('k').apply(lambda g: (g.f * g['n']).sum() / g.n.sum())",
        "x.groupby(['k', 'gapped'], dropna=False)[['n']].apply(lambda g: len(g) + g.n.min())",
        "x.groupby('k').apply(lambda g: pd.Series({'a': g.f.sum(), 'b': (g.n > 4).sum()}))",
        "x.groupby('gapped').apply(lambda g: pd.Series({'a': len(g), 'b': g.k.notna().sum()}))",
    ],
)
def test_formulas_that_give_a_number(check_code, code):
    check_code(code, FRAME, rtol=1e-12)


@pytest.mark.parametrize(
    "code",
    [
        "x.groupby('k').f.agg(lambda s: (s > s.mean()).sum())",
        "x.groupby('k').f.agg(lambda s: (s - s.mean() > 0).sum())",
        "x.groupby('k').f.agg(lambda s: s.max() > 9)",
        "x.groupby('k').f.agg(lambda s: s + 1)",
        "x.groupby('k').n.agg(lambda s: len(s) / 0)",
        "x.groupby('k').gapped.agg(lambda s: s.max())",
        "x.groupby('k').apply(lambda g: g.k.count())",
        "x.rename(columns={'f': 'name'}).groupby('n').apply(lambda g: g.name + g['name'].count())",
        "x.groupby('k', as_index=False).apply(lambda g: g.n.sum())",
        "x.groupby('k').n.apply(lambda s: pd.Series({'a': s.sum()}))",
        "x.groupby('k').apply(lambda g: pd.Series({'a': g.n.sum(), 'b': 'text'}))",
    ],
)
def test_other_functions_are_called_on_each_group(check_code, code):
    check_code(code, FRAME, native=False)


@pytest.mark.parametrize(
    "code",
    [
        "x.groupby('k').filter(lambda g: len(g) > 1)",
        "x.groupby('k').filter(lambda g: len(g) > 0)",
        "x.groupby('k').filter(lambda g: len(g) > 99)",
        "x.groupby('gapped', sort=False).filter(lambda g: g.f.max() != 1.5)",
        "x.groupby(['gapped', 'n'], as_index=False).filter(lambda g: 2 <= g['k'].count())",
        "x.groupby('n').filter(lambda g: (g.n.sum() > 30) & (g.k.nunique() < len(g)))",
        "x.groupby('n')[['f']].filter(lambda g: (g.f.min() < 8) | ((g.f > 9).mean() == 1))",
        "x.groupby('f').n.filter(lambda s: s.max() > 9)",
        "x.reset_index().groupby(['k']).n.filter(lambda s: len(s) > 1)",
        "x.set_index('k').n.groupby(level=0).filter(lambda s: s.sum() / len(s) > 15)",
        "x.groupby('k').n.agg(lambda s: ((s > 3) & (s.sum() > 200)).sum())",
    ],
)
def test_formulas_that_give_a_condition(check_code, code):
    check_code(code, FRAME)


@pytest.mark.parametrize(
    "code",
    [
        "x.groupby('k').filter(lambda g: g.f.sum() > 100)",
        "x.groupby('k').filter(lambda g: g.n > 1)",
        "x.groupby('k').filter(lambda g: len(g))",
        "x.groupby('k').filter(lambda g: len(g) > 1, dropna=False)",
        "x.groupby('gapped', dropna=False).filter(lambda g: len(g) > 1)",
        "x.groupby('k').f.filter(lambda s: s.fillna(len(s) > 1).count() > 1)",
        "x.groupby('k').f.filter(lambda s: (s.max() > s).sum() > 1)",
    ],
)
def test_other_filters_are_called_on_each_group(check_code, code):
    check_code(code, FRAME, native=False)
