"""Laziness shows only as speed, and the profile says what pandas had to do."""

import gc
import weakref

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from kote.pandas.face.state import is_lazy


def calls(profile):
    return [fallback.call for fallback in profile.fallbacks]


def test_looking_at_the_schema_runs_nothing(lazy, orders):
    df = lazy(orders)
    with kote.profile() as profile:
        part = df[df.qty > 2].assign(cost=lambda d: d.qty * d.price)
        assert list(iter(part)) == list(part.columns) == [*orders.columns, "cost"]
        assert part.dtypes.tolist() == [*orders.dtypes, np.dtype(float)]
        assert (len(df), df.shape, part.cost.name, "id" in part) == (7, (7, 4), "cost", True)
        assert not hasattr(part, "_ipython_display_") and not hasattr(part.cost, "nope")
        assert df.index.equals(orders.index) and "qty" in dir(part)
    assert (profile.plans, profile.fallbacks) == (0, [])


def test_an_open_dtype_is_probed_once_and_only_when_needed(lazy, orders):
    qty = lazy(orders).qty
    with kote.profile() as profile:
        kept = qty.where(qty > 0)
        assert profile.plans == 0
        assert kept.dtype == kept.copy().dtype == np.float64
    assert profile.plans == 1


def test_a_result_is_one_run_and_is_not_computed_twice(lazy, orders):
    df = lazy(orders)
    part = df[df.qty > 2].assign(cost=df.price[df.qty > 2])[["id", "cost"]] * 2
    with kote.profile() as profile:
        first = pandas.Series(part.id)
        assert profile.plans <= 1
        assert np.shares_memory(part.id.to_numpy(), first.to_numpy())
        assert profile.plans <= 1


def test_a_fallback_computes_only_its_own_column(lazy, orders):
    df = lazy(orders).assign(double=lambda d: d.qty * 2)
    with kote.profile() as profile:
        df["name"] = df.shop.map(str)
    assert (profile.plans, calls(profile)) == (1, ["Series.map"])
    assert is_lazy(df)
    assert df.double.tolist() == (orders.qty * 2).tolist()


def test_accessors_leave_the_other_columns_lazy(lazy, columns):
    df = lazy(columns).assign(double=lambda d: d.int64 * 2)
    with kote.profile() as profile:
        df.category.cat.codes, df.category.str.upper(), df.nanoseconds.dt.year, df.zoned.dt.tz
    assert profile.plans == 0


def test_only_the_outermost_fallback_is_recorded(lazy, orders):
    df = lazy(orders)
    with kote.profile() as profile:
        df.apply(lambda row: df.shop.map(str), axis=1)
        df.qty.rolling(2).apply(max)
        df.shop.str.cat()
        df.loc[df.qty.to_numpy().argsort().tolist(), "qty"] = range(7)
        pd.lreshape(df, {"value": ["qty"]})
    want = ["DataFrame.apply", "Rolling.apply", "StringMethods.cat", "DataFrame.loc[]="]
    assert calls(profile) == [*want, "lreshape"]
    assert all(f.rows == 7 and f.reason and f.seconds > 0 for f in profile.fallbacks)


def test_constructors_and_hand_outs_are_not_fallbacks(native, orders):
    with native():
        df = pd.DataFrame({"a": pd.Series([1, 2], index=[1, 0]), "b": orders.qty})
        df.to_numpy(), df.a.tolist(), df.to_dict("records"), list(df.itertuples()), df.values
        df.loc[0, "a"], df.iloc[0, 0], df.a[0], df.at[0, "a"], np.asarray(df.a), repr(df)
        df.loc[0, "a"] = df.iloc[1, 1] = 5
        column = df.a
        column[0] = pd.isna(column[1]) + 1


def test_small_data_goes_straight_to_pandas(orders, assert_same):
    with kote.options.override(min_rows=8), kote.profile() as profile:
        df = pd.DataFrame(orders)
        assert_same(df[df.qty > 2].describe(), orders[orders.qty > 2].describe())
    assert (profile.plans, profile.fallbacks) == (0, [])


def test_an_engine_error_is_not_a_fallback(lazy, orders, monkeypatch):
    def fail(*arguments):
        raise MemoryError

    df = lazy(orders)
    part = df[df.qty > 2]
    with monkeypatch.context() as patch, kote.profile() as profile:
        patch.setattr("kote.pandas.plans.rows._engine.run", fail)
        with pytest.raises(MemoryError):
            part.iloc[:-1]
    assert profile.fallbacks == []
    assert len(part) == 5


def test_a_function_runs_once_even_if_the_call_is_declined(lazy, orders):
    df, seen = lazy(orders), []
    df.loc[lambda d: seen.append(1) or [0, 1]]
    df.qty.where(lambda s: seen.append(2) or s > 2, "few")
    df.assign(a=lambda d: seen.append(3) or {0: 1})
    assert seen == [1, 2, 3]


@pytest.mark.parametrize("method", ["where", "mask"])
def test_functions_run_in_the_order_of_pandas(check, orders, method):
    def order(df):
        seen = []
        getattr(df.qty, method)(
            lambda s: seen.append("cond") or s > 2, lambda s: seen.append(0) or 0
        )
        return seen

    check(order, orders)


def test_memory_is_read_in_place_and_let_go(orders):
    plain = orders.copy()
    df = pd.DataFrame(plain)
    selected = df[["qty"]].assign(b=df.qty + 1)
    assert np.shares_memory(selected.qty.to_numpy(), plain.qty.to_numpy())
    memory = weakref.ref(plain.qty.to_numpy().base)
    gc.disable()
    try:
        del plain, df, selected
        assert memory() is None
    finally:
        gc.enable()


def test_later_writes_are_not_seen(check, orders):
    def write(df):
        early = df[df.qty > 2], df.qty + 1, df.copy(), df[["id", "qty"]]
        df.iloc[0, 3] = -1
        df.loc[df.id > 2, "id"] = -2
        return early, df

    check(write, orders, native=None)


@pytest.mark.parametrize("maker", [pd, pandas])
def test_memory_that_the_user_holds_is_not_deferred(maker):
    raw, masked = np.arange(6.0).reshape(3, 2), pandas.array([1, None, 3])
    df = pd.DataFrame(maker.DataFrame(raw, copy=False))
    series = pd.Series(maker.Series(masked, copy=False))
    results = df[df[0] > 0][1], df[0] * 2, series.fillna(0)
    raw[:], masked[:] = -1, -1
    assert [result.tolist() for result in results] == [[3, 5], [0, 4, 8], [1, 0, 3]]
    df["sum"] = df[0] + df[1]
    raw[:] = 4
    assert df.to_numpy().tolist() == [[4, 4, -2]] * 3


@pytest.mark.parametrize(
    ("name", "hand_out"),
    [("int64", "array"), ("Int64", "values"), ("ordered", "values"), ("zoned", "array")],
)
def test_a_writable_array_reaches_its_frame_and_no_earlier_result(check, columns, name, hand_out):
    def write(df):
        df = df[df.uint8 < 255].copy()
        df.to_numpy()
        before = df[df.uint8 > 0], df[name].notna(), df.copy()
        array = getattr(df[name], hand_out)
        array[0] = array[3]
        between = df[df.uint8 > 0]
        array[0] = array[6]
        return before, between, df

    check(write, columns)


def test_a_writable_array_reaches_a_lazy_frame(check, orders):
    def write(df):
        df = df.assign(more=df.qty + 1)
        df["more"].array[0] = -1
        return df

    check(write, orders)


def test_axes_can_be_renamed_in_place(check, indexed):
    def rename(df):
        before, part = df.head(5), df[df.n > 1]
        part.index.names = list("pq")[: part.index.nlevels]
        part.columns.name = "field"
        index = part.index
        part["more"] = part.n + 1
        return before, df, part.head(3), part.n, part.reset_index(), part.index is index, part

    check(rename, indexed)
