"""Dummies, pivot tables, `unstack`, `melt` and `stack`."""

import numpy as np
import pandas
import pytest

import kote
import kote.pandas


def library(obj):
    """The module whose functions a user of this object would call."""
    return pandas if type(obj) is pandas.DataFrame else kote.pandas


@pytest.fixture
def sales():
    random = np.random.default_rng(3)
    size = 60
    return pandas.DataFrame(
        {
            "id": np.arange(size) * 3 + random.integers(0, 3, size),
            "shop": random.choice(["north", "east", "south"], size),
            "note": pandas.array(random.choice(np.array(["x", "y", None]), size), "str"),
            "qty": random.integers(0, 4, size),
            "price": np.where(random.random(size) < 0.1, np.nan, random.integers(1, 40, size) / 4),
            "paid": random.random(size) < 0.5,
            "size": pandas.Categorical(random.choice(["s", "l"], size), ["s", "m", "l"]),
            "day": pandas.Timestamp("2024-01-20") + pandas.to_timedelta(np.arange(size), "D"),
        }
    )


NATIVE = [
    "pd.get_dummies(df)",
    "pd.get_dummies(df.note, prefix='p', dummy_na=True, dtype=int)",
    "pd.get_dummies(df['size'], drop_first=True)",
    "pd.get_dummies(df[df.paid], columns=['qty', 'shop'], prefix={'qty': 'q', 'shop': 's'})",
    "df.pivot_table('price', 'shop', 'note')",
    "df.pivot_table(['price', 'qty'], ['shop', 'paid'], 'size', ['sum', 'max'], 0, True)",
    "df.pivot_table(['price', 'qty'], 'shop', aggfunc={'price': 'min', 'qty': 'nunique'})",
    "df.pivot_table(index='shop', columns='qty', aggfunc='size', fill_value=0)",
    "df.pivot_table('qty', 'note', 'size', 'sum', dropna=False, observed=False, sort=False)",
    "df.pivot_table('qty', pd.Grouper(key='day', freq='MS'), df.qty.rename('k') % 2, 'sum')",
    "pd.pivot_table(data=df[['shop', 'qty', 'price']], columns='shop', aggfunc='median')",
    "df.pivot_table('qty', 'shop', 'paid', len, margins=True)",
    "pd.concat([df.id, df.qty[df.paid]], axis=1, keys=['all', 'paid'])",
    "pd.crosstab(df.shop, df.note, margins=True)",
    "pd.crosstab([df.shop, df.paid], df['size'], margins=True, normalize='index')",
    "pd.crosstab(df.shop, df.shop, dropna=False, normalize=True, colnames=['again'])",
    "pd.crosstab(df.shop, df.qty, values=df.price, aggfunc='sum', margins=True)",
    "df.pivot(index='id', columns='shop', values='qty')",
    "df.pivot(index=['day', 'paid'], columns='qty', values=['id', 'qty'])",
    "pd.pivot(df[['id', 'shop', 'note', 'day']], index='id', columns='shop')",
    "df.pivot(columns='shop', values='price')",
    "df.groupby(['shop', 'qty']).price.sum().unstack()",
    "df.groupby(['shop', 'day']).size().unstack(0, fill_value=0)",
    "df.groupby(['shop', 'paid', 'qty'])[['id', 'note']].max().unstack('paid')",
    "df.melt(['id', 'size'], ['qty', 'price'], 'what', 'amount')",
    "df[df.paid].melt('day', ['shop', 'note'], ignore_index=False)",
    "pd.melt(df[['qty', 'id']]).groupby('variable').value.sum()",
    "df.groupby([df.day.dt.to_period('M'), 'shop']).qty.sum().unstack(0)",
    "df.assign(day=df.day.dt.date).pivot(index='day', columns='shop', values='qty')",
    "df.assign(shop=df.shop.str.split('t').str[0]).pivot(index='id', columns='shop', values='qty')",
    "pd.get_dummies(df.assign(shop=df.shop.str.split('t').str[0]))",
    "pd.get_dummies(df.shop.str.split('t').str[0])",
    "df.assign(shop=df.shop.str.split('t').str[0]).set_index(['shop', 'id']).qty.unstack(0)",
    "pd.get_dummies(df.day.dt.to_period('M'), prefix='month')",
    "df.shop.str.split('t').str[0].describe()",
    "df[['qty', 'price']].stack()",
    "df.set_index('shop')[['qty', 'id']].stack().reset_index()",
]
OTHERS = [
    "pd.get_dummies(df, columns=['absent'])",
    "pd.get_dummies(df, prefix=['too few'])",
    "pd.get_dummies(df.shop, sparse=True)",
    "pd.get_dummies(df[df.qty > 9].shop)",
    "df.pivot_table('absent', 'shop')",
    "df.pivot_table('shop', 'qty')",
    "df.pivot_table('qty', 'shop', 'note', margins=True, margins_name='east')",
    "df.pivot_table('qty', 'shop', 'note', lambda values: values.max() - values.min())",
    "df[df.qty > 9].pivot_table('qty', 'shop', 'note')",
    "pd.crosstab(df.shop, df.note[df.paid])",
    "pd.crosstab(df.shop, df.note, values=df.qty)",
    "pd.crosstab(df.shop, df.note, normalize='sideways')",
    "df.pivot(index='shop', columns='qty', values='price')",
    "df.pivot(index='id', columns='note', values='paid')",
    "df.pivot(index='id', columns='size', values='qty')",
    "df.groupby(['shop', 'qty']).id.sum().iloc[3:].unstack(0, fill_value=0.5)",
    "df.groupby(['shop', 'qty']).id.sum().iloc[5:].unstack(0)",
    "df.groupby(['note', 'qty'], dropna=False).id.sum().unstack()",
    "df.melt('id', ['qty', 'shop'])",
    "df.melt('id', value_name='qty')",
    "df[['qty', 'paid']].stack()",
]


def running(code):
    return lambda df: eval(code, {"df": df, "pd": library(df)})


@pytest.mark.parametrize("code", NATIVE)
def test_reshaping_is_native(check, sales, code):
    check(running(code), sales, rtol=1e-12)


@pytest.mark.parametrize("code", OTHERS)
def test_odd_and_bad_input_gives_pandas_answer(check, sales, code):
    check(running(code), sales, native=None, rtol=1e-12)


def test_each_dtype_as_key_and_as_value(check, series):
    frame = pandas.DataFrame({"x": series, "row": [0, 0, 1, 1, 2, 3, 3, 4], "n": range(8)})
    frame["side"] = list("ababbaba")
    for code in (
        "pd.get_dummies(df.x, dummy_na=True)",
        "df.pivot(index='row', columns='side', values='x')",
        "df.melt('x', ['row', 'n'])",
        "df[['x']].stack()",
    ):
        check(running(code), frame, native=None)


def test_dummies_and_melt_compute_no_column_at_the_call(lazy, sales):
    df = lazy(sales)
    with kote.profile() as profile:
        df.melt("id", ["qty", "price"])
        assert profile.plans == 0
        dummies = kote.pandas.get_dummies(df, columns=["shop"])
        assert dummies.shape == (60, 10)
    assert profile.plans == 1


def test_a_function_runs_once_for_each_cell(lazy, sales):
    seen = []
    table = lazy(sales).pivot_table("qty", "shop", "paid", lambda values: seen.append(1) or 1)
    assert len(seen) == table.size == 6
