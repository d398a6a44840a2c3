"""The group-by as an object: its class, its fallbacks, and a frame that changes under it."""

import pickle

import numpy as np
import pandas
import pytest

import kote
from kote.pandas.face.state import is_lazy, is_own


@pytest.fixture
def orders():
    return pandas.DataFrame(
        {
            "shop": ["n", "e", "n", None, "e", "n"],
            "qty": [5, 2, 7, 1, 8, 3],
            "price": [2.5, 4.0, None, 1.25, 3.5, 6.0],
            "when": pandas.date_range("2024-01-01", periods=6, freq="12h"),
        }
    )


def test_grouping_and_selecting_run_nothing(lazy, orders):
    df = lazy(orders)
    df = df[df.qty > 1]
    with kote.profile() as profile:
        groups = df.groupby("shop")
        assert isinstance(groups, pandas.api.typing.DataFrameGroupBy)
        assert isinstance(groups[["qty"]], pandas.api.typing.DataFrameGroupBy)
        assert isinstance(groups.qty, pandas.api.typing.SeriesGroupBy)
        assert groups.price.agg(["sum", "max"]).columns.tolist() == ["sum", "max"]
    assert (profile.plans, profile.fallbacks) == (0, [])


@pytest.mark.parametrize(
    "call",
    [
        lambda df: df.groupby("shop").nth([0, -1]),
        lambda df: df.groupby("shop", as_index=False).qty.kurt(),
        lambda df: df.groupby("shop").price.transform(lambda part: part - part.iloc[0]),
        lambda df: df.groupby(df.shop)[["qty", "price"]].sample(1, random_state=0),
        lambda df: df.groupby(df.qty % 2).nth(slice(1)),
        lambda df: df.groupby("shop")[["qty"]].apply(lambda part: part.sum()),
        lambda df: df.groupby("shop").qty.agg(["sum", "kurt"]),
        lambda df: df.groupby("shop")[["qty"]].ewm(span=2).mean(),
        lambda df: df.groupby("shop").qty.rolling(2).skew(),
        lambda df: df.groupby("shop").resample("D", on="when").qty.first(),
        lambda df: df.groupby(["shop"]).get_group(("n",)),
        lambda df: df.qty.groupby(df.shop).ewm(span=2).mean(),
        lambda df: df.groupby(df.shop.astype(object)).qty.kurt(),
        lambda df: df.groupby(np.arange(6) % 2).qty.kurt(),
        lambda df: df.groupby(pandas.Grouper(key="when", freq="D")).qty.kurt(),
    ],
)
def test_everything_else_falls_back(check, lazy, orders, call):
    check(call, orders, native=False)
    assert is_own(call(lazy(orders)))


def test_attributes_iteration_and_pickling(check, orders):
    def look(df):
        groups = df.groupby(["shop"], sort=False)
        restored = pickle.loads(pickle.dumps(groups))
        return len(groups), groups.ngroups, groups.keys, list(groups), restored.qty.sum()

    check(look, orders, native=None)


def test_a_fallback_on_a_selection_leaves_the_frame_lazy(lazy, orders):
    df = lazy(orders).assign(total=lambda df: df.qty * df.price)
    with kote.profile() as profile:
        df.groupby("shop").qty.kurt()
        df.groupby("shop")[["qty", "price"]].kurt()
    assert is_lazy(df)
    calls = [fallback.call for fallback in profile.fallbacks]
    assert calls == ["SeriesGroupBy.kurt", "DataFrameGroupBy.kurt"]


def test_keys_are_fixed_but_values_follow_the_frame(check, orders):
    def aggregates(df):
        df = df[df.qty > 1]
        groups = df.groupby("shop")
        before = groups.qty
        df["shop"] = "all"
        df["qty"] = df.qty * 10
        df["new"] = df.price + 1
        results = [before.sum(), groups.qty.sum(), groups.new.max(), groups.qty.kurt()]
        df.to_numpy()
        return results, groups.new.sum(), groups.count()

    check(aggregates, orders, native=None)


def test_a_key_series_is_excluded_only_if_it_is_the_column(check, orders):
    def counts(df):
        df = df[df.qty > 1]
        looked_at = df.qty
        looked_at.to_numpy()
        return [df.groupby(key).count() for key in (df.qty, df.qty.copy(), df.qty + 0, looked_at)]

    check(counts, orders, native=None)


def test_attrs_follow_pandas(check, orders):
    orders.attrs = {"unit": "m"}
    check(
        lambda df: (df.groupby("shop").qty.sum(), df.groupby("shop")[["qty"]].mean()),
        orders,
        native=None,
    )
