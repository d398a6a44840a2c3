"""Pieces of split text, dates and periods: objects to pandas, and plain values to the engine."""

import numpy as np
import pandas
import pytest

FRAME = pandas.DataFrame(
    {
        "text": ["a@X y", "b@ß;z", None, "c", "", "d@X y", "e@ 7 "],
        "time": np.array([10**8, "NaT", -1, 10**8 + 5, 0, 10**9, 10**9], "M8[s]"),
        "key": [1, 1, 2, 2, 3, 1, 3],
    },
    index=[3, 1, 4, 1, 5, 9, 2],
)
MADE = {
    "text": "x['v'] = x['text'].str.split('@').str[1]",
    "date": "x['v'] = x['time'].dt.date",
    "period": "x['v'] = x['time'].dt.to_period('M')",
}


@pytest.mark.parametrize("kind", MADE)
@pytest.mark.parametrize(
    "code",
    [
        "x",
        "x.isna().sum(), x.dropna(), x['v'].count(), x['v'].nunique(), x['v'].unique().tolist()",
        "x.groupby('v')['key'].sum(), x.groupby(['v', 'key'], sort=False).size()",
        "x.groupby('v', as_index=False)['key'].mean(), x.groupby('v')['key'].transform('max')",
        "x.groupby('key')['v'].agg(['count', 'nunique'])",
        "x['v'].value_counts(), x['v'].value_counts(dropna=False), x.value_counts(['key', 'v'])",
        "x['v'].value_counts().sort_index()",
        "x.sort_values(['v', 'key'], ascending=False)",
        "x.drop_duplicates('v'), x.duplicated(['key', 'v'])",
        "one = x['v'].tolist()[0]; x[x['v'] == one], x['v'] != one, x['v'] >= one",
        "x['v'] == x['v'], x['v'].isin(x['v'].tolist()[:3])",
        "x['v'].astype(str), x['v'].astype('category'), x['v'].map({x['v'].tolist()[0]: 1})",
        "x['v'].dropna().min(), x['v'].dropna().max()",
    ],
)
def test_native(check_code, kind, code):
    check_code(f"{MADE[kind]}; {code}", FRAME)


@pytest.mark.parametrize("kind", MADE)
@pytest.mark.parametrize(
    "code",
    [
        "x['v'].min()",
        "x[['v', 'key']].dropna().max()",
        "x['v'].idxmax()",
        "x['v'].describe()",
        "x['v'].rank()",
        "x['v'].sort_values(kind='stable')",
        "x['v'].mode()",
        "x['v'].shift()",
        "x['v'].ffill()",
        "x['v'].where(x['key'] > 1)",
        "x['v'].where(x['key'] > 1, None)",
        "x['v'].fillna(0)",
        "x.groupby('v', dropna=False).size()",
        "x[x['v'].isna()].groupby('v').size()",
        "x.groupby('key')['v'].first()",
        "x.groupby('time')['v'].last()",
        "x.groupby('key')['v'].max()",
        "x.dropna().groupby('key')['v'].min()",
        "x.groupby('key')['v'].transform('first')",
        "x.groupby('time')['v'].transform('first')",
        "x.groupby('key')['v'].shift(-1)",
        "x.groupby('key')['v'].shift(fill_value='a')",
        "x.groupby('key')[['v']].shift()",
        "x.groupby('key')['v'].ffill()",
        "x.groupby('key')['v'].rank()",
        "x.groupby('key')['v'].value_counts()",
        "x.groupby('v')['key'].describe()",
        "x.groupby('v')['key'].idxmax()",
        "x.groupby('v')['key'].rolling(2).sum()",
        "x.groupby('v').size().reset_index().merge(x, on='v')",
        "x[['key']].merge(x[x['key'] > 1], on='key', how='left')",
        "x.merge(x[['key']] + 1, on='key', how='outer')",
        "x.set_index('v').sort_index(kind='stable')",
        "x.set_index(['v', 'key'])",
        "x.reset_index().reindex([0, 99])",
        "x.pivot_table(index='v', columns='key', values='time', aggfunc='count')",
        "x.groupby(['key', 'v']).size().unstack()",
        "pd.crosstab(x['key'].reset_index(drop=True), x['v'].reset_index(drop=True))",
        "pd.get_dummies(x['v'])",
        "pd.concat([x, x[['key']], x])",
        "x.melt('key', ['v'])",
        "x.to_csv(), repr(x)",
        "x['v'].apply(repr)",
        "x['v'] == 'a'",
        "x['v'] < x['time']",
        "pd.to_datetime(x['v'])",
        "x['v'].str.len()",
    ],
)
def test_exact(check_code, kind, code):
    check_code(f"{MADE[kind]}; {code}", FRAME, native=None)


@pytest.mark.parametrize(
    "code",
    [
        "v.str.strip(), v.str[0], v.str[1:], v.str.len(), v.str.upper(), v.str.title()",
        "v.str.contains('x'), v.str.contains(r'\\d', na=False), v.dropna().str.startswith('X')",
        "v.str.contains('x', case=False, regex=False), v.str.extract('(y)')",
        "v.str.replace(r'\\w', '-', regex=True), v.str.replace(' ', '')",
        "v.str.split().str[-1], v.str.split(';').explode(), v.str.split(' ', expand=True)",
        "v + '!', v + v, v + x['text'], x['text'] + v, v == x['text']",
        "v.fillna('none'), v.fillna(x['text']), x['text'].fillna(v), v.replace('X y', 'w')",
        "x.groupby('key')['v'].shift(-1).fillna('end'), x.dropna().groupby('key')['v'].first()",
        "pd.to_numeric(v, errors='coerce')",
        "x.loc[x['key'] == 2, 'v'] = 'two'; x",
    ],
)
def test_text(check_code, code):
    check_code(f"{MADE['text']}; v = x['v']; {code}", FRAME)


@pytest.mark.parametrize("freq", ["Y", "Y-JUN", "Q", "Q-FEB", "M", "W", "W-WED", "D", "h", "min"])
def test_periods(check_code, freq):
    times = pandas.Series(pandas.date_range("1968-01-01", periods=60, freq="1567891s")).shift()
    code = f"p = x.dt.to_period({freq!r}); p, p >= '1969-06', p.dt.start_time, p.dt.year"
    check_code(code, times, native=None if freq[0] == "W" else True)
    code = (
        f"p = x.dt.to_period({freq!r}); p.dt.to_timestamp(), p.dt.strftime('%Y'), p.dt.asfreq('D')"
    )
    check_code(code, times.dt.tz_localize("Asia/Tokyo"))


@pytest.mark.parametrize(
    "code",
    [
        "x['text'].str.split('@').explode()",
        "x['text'].str.split().explode(ignore_index=True)",
        "x['text'].str.rsplit(' ', n=1).explode().str.strip().value_counts()",
        "x['text'].reset_index(drop=True).str.split('#').explode()",
        "x['text'].reset_index(drop=True).str.split('@').explode()",
        "x.assign(text=x['text'].str.split('@')).explode('text')",
        "x.reset_index(drop=True).assign(text=lambda d: d['text'].str.split('#')).explode('text')",
        "x['v'] = x['text'].str.split('@'); x[x['key'] < 3].explode('v', ignore_index=True)",
    ],
)
def test_explode(check_code, code):
    check_code(code, FRAME)
