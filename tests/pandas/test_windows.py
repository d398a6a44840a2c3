import gc
import weakref

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from kote.pandas.face.state import plan_of


@pytest.fixture(scope="module")
def orders():
    random = np.random.default_rng(3)
    size = 60
    price = pandas.Series(random.lognormal(0, 2, size)).mask(random.random(size) < 0.2)
    return pandas.DataFrame(
        {
            "user": random.integers(0, 6, size),
            "shop": pandas.array(random.choice(["east", "west", None], size), "str"),
            "placed": np.cumsum(random.integers(0, 3, size)).astype("datetime64[s]"),
            "price": price,
            "narrow": price.astype("float32"),
            "count": random.integers(-3, 9, size),
            "small": random.integers(0, 100, size).astype("int8"),
            "paid": random.random(size) < 0.5,
            "stock": pandas.array(random.choice([1, 2, 5, None], size), "Int64"),
            "tier": pandas.Categorical(random.choice(["a", "b", None], size)),
        }
    )


NUMBERS = ["price", "narrow", "count", "small"]
SUBJECTS = {
    "series": lambda df, labels: df[labels[0]],
    "frame": lambda df, labels: df[labels],
    "groups": lambda df, labels: df.groupby("user")[labels],
    "missing keys": lambda df, labels: df.groupby(["shop", "user"])[labels],
    "kept missing keys": lambda df, labels: df.groupby("shop", dropna=False)[labels],
    "no rows": lambda df, labels: df[df.user > 9].groupby("shop")[labels],
}


@pytest.mark.parametrize("subject", SUBJECTS)
@pytest.mark.parametrize(
    ("method", "options", "others"),
    [
        ("cumsum", {}, ["paid"]),
        ("cumsum", {"skipna": False}, []),
        ("cumprod", {}, []),
        ("cummin", {}, ["paid"]),
        ("cummax", {"skipna": False}, []),
        ("shift", {}, ["paid", "stock", "tier", "placed"]),
        ("shift", {"periods": 0}, ["paid"]),
        ("shift", {"periods": 0, "fill_value": 7}, ["stock"]),
        ("shift", {"periods": -2, "fill_value": 7}, ["stock"]),
        ("diff", {"periods": 2}, ["stock", "placed"]),
        ("pct_change", {}, ["stock"]),
        ("ffill", {"limit": 1}, ["paid", "stock", "tier"]),
        ("bfill", {}, ["placed"]),
        ("rank", {}, []),
        ("rank", {"method": "first", "ascending": False, "na_option": "top"}, []),
        ("rank", {"method": "dense", "pct": True}, []),
        ("rank", {"method": "max", "pct": True, "na_option": "bottom"}, []),
    ],
)
def test_each_column_has_pandas_very_bits(check, orders, subject, method, options, others):
    check(lambda df: getattr(SUBJECTS[subject](df, NUMBERS + others), method)(**options), orders)


@pytest.mark.parametrize("key", ["user", "shop", "tier"])
@pytest.mark.parametrize(
    "function",
    [
        "sum",
        "prod",
        "mean",
        "min",
        "max",
        "count",
        "size",
        "var",
        "std",
        "median",
        "quantile",
        "nunique",
        "first",
        "last",
        "any",
        "idxmax",
        "cumsum",
        "cumcount",
    ],
)
def test_transform(check, orders, key, function):
    check(lambda df: df.groupby(key)[["price", "count"]].transform(function), orders, rtol=1e-12)


@pytest.mark.parametrize("n", [2, 0, -1])
def test_head_and_tail(check, orders, n):
    check(lambda df: df.groupby("shop").head(n), orders)
    check(lambda df: df.sort_values("count", kind="stable").groupby("user").price.tail(n), orders)


def test_integers_wrap_and_round_where_pandas_does(check):
    frame = pandas.DataFrame({"k": [1, 1, 1, np.nan], "x": [2**62 + 1, 2**62 + 4, -(2**63), 5]})
    check(lambda df: (df.x.diff(), df.x.cumsum(), df.x.rank()), frame)
    check(
        lambda df: (df.groupby("k").diff(), df.groupby("k").cummax(), df.groupby("k").rank()), frame
    )


@pytest.mark.parametrize("function", ["sum", "mean", "min", "max", "count", "median", "std"])
@pytest.mark.parametrize(
    "window",
    [
        lambda df: df[["count", "stock", "paid"]].rolling(4, 1, center=True, closed="both"),
        lambda df: df[["stock", "placed", "count"]].rolling("3s", on="placed", closed="left"),
        lambda df: df.rolling("4s", center=True, on="placed")[["stock"]],
        lambda df: df.set_index("placed")[::-1].stock.rolling("5s", center=True),
        lambda df: df.expanding(3).stock,
        lambda df: df.groupby(["shop", "user"]).stock.rolling(2),
        lambda df: df.set_index("placed").groupby("user", sort=False)[["stock"]].rolling("9s"),
        lambda df: df.groupby("shop").expanding()["count"],
    ],
)
def test_moving_aggregates(check, orders, window, function):
    profile = check(lambda df: getattr(window(df), function)(), orders, rtol=1e-7, native=None)
    assert {fallback.call for fallback in profile.fallbacks} <= {
        "DataFrame.set_index",
        "DataFrame.__getitem__",
    }


def test_an_infinity_is_missing_in_a_moving_window(check):
    values = pandas.Series([1, np.inf, 2, -np.inf, np.nan, 4])
    check(lambda s: (s.rolling(2, 1).max(), s.rolling(2, 0).sum(), s.rolling(2).count()), values)


@pytest.mark.parametrize(
    "bad",
    [
        lambda df: df.price.rolling(-1),
        lambda df: df.price.rolling(2, min_periods=3),
        lambda df: df.price.rolling("2s"),
        lambda df: df.price.rolling(2, closed="open"),
        lambda df: df.sort_values("price").rolling("2s", on="placed"),
        lambda df: df.rolling("1ME", on="placed"),
        lambda df: df.rolling(2)["absent"],
        lambda df: df.shop.rolling(2).sum(),
        lambda df: df.price.rank(method="median"),
        lambda df: df.price.ffill(limit=0),
        lambda df: df.price.diff(1.5),
        lambda df: df.groupby("user").tier.shift(0, fill_value="absent"),
        lambda df: df.placed.cumsum(),
        lambda df: df.groupby("user").price.transform("absent"),
    ],
)
def test_bad_input_raises_at_the_call(orders, lazy, bad):
    with pytest.raises(Exception) as expected:
        bad(orders)
    with pytest.raises(expected.type):
        bad(lazy(orders))


def test_other_methods_of_a_window_fall_back(check, orders):
    check(lambda df: df.rolling(4)["count"].quantile(0.3, "nearest"), orders, native=False)
    check(lambda df: df.groupby("user").rolling(4)["count"].sem(), orders, native=False)


def test_windows_are_lazy_and_see_the_rows_before_a_filter(orders, lazy, native, assert_same):
    def chain(df):
        groups = df.groupby("user")
        df = df.assign(total=groups.price.cumsum(), top=groups.price.transform("max"))
        return df.assign(before=df.total.shift())[df["count"] > 3]

    with native() as profile:
        result = chain(lazy(orders))
        assert profile.plans == 0
        assert_same(result, chain(orders))
    assert profile.plans == 1


def test_a_window_goes_with_the_last_object_that_uses_it():
    bystander = plan_of(pd.Series(np.zeros(77)))
    depth = bystander.rows.plan.depth
    values = pd.Series(np.ones(77))
    memory = weakref.ref(values.to_numpy().base)
    result = values.cumsum().shift() + 1
    assert bystander.rows.plan.depth > depth
    del values, result
    gc.collect()
    assert bystander.rows.plan.depth == depth
    assert memory() is None


def test_long_chains_and_many_windows(orders, lazy, assert_same):
    def chain(df):
        values = df["count"]
        for _ in range(150):
            values = values.cummax() - 1
        return [values, *(df.price.shift(n) for n in range(150))]

    assert_same(chain(lazy(orders)), chain(orders))


def test_a_kept_result_does_not_see_later_writes():
    values = pd.Series(np.arange(9.0))
    filled = values.ffill()
    assert filled.sum() == 36
    values.array[0] = 100
    assert filled.tolist() == list(range(9))


def test_the_first_rows_of_sorted_groups_need_no_full_sort(orders, lazy):
    best = lazy(orders).sort_values("price", ascending=False).groupby("user", sort=False).head(2)
    assert "may_lead" in kote.explain(best)


def test_every_key_missing(check):
    frame = pandas.DataFrame({"key": [np.nan] * 3, "value": [1.0, 2.0, 3.0]})
    check(lambda df: df.groupby("key")[["key"]].transform("max"), frame, native=False)
    check(lambda df: df.groupby("key").value.transform("sum"), frame, native=False)
    check(lambda df: df.groupby("key").value.rolling(2).sum(), frame, native=False)
