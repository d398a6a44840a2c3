"""Choosing rows and columns, changing labels, assigning columns, and printing."""

import itertools

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd

ROW_STEPS = {
    "all": lambda d: d[d.n >= 0],
    "none": lambda d: d[d.n < 0],
    "even": lambda d: d[d.n % 2 == 0],
    "uneven": lambda d: d.loc[d.n.isin([0, 1, 2, 4, 6])],
    "one": lambda d: d[d.n == 2],
    "head": lambda d: d.head(3),
    "tail": lambda d: d.tail(2),
    "reversed": lambda d: d.iloc[::-2],
    "renumbered": lambda d: d.reset_index(drop=True),
    "dropna": lambda d: d.dropna(),
}


def test_labels_after_any_two_steps(check, indexed):
    for first, second in itertools.product(ROW_STEPS.values(), repeat=2):
        check(lambda d, first=first, second=second: second(first(d)), indexed)


def test_labels_of_a_masked_series(check, indexed):
    for wanted in ([], [3], [2, 3, 4], [0, 2, 4], [0, 1, 5], range(8)):
        check(lambda d, w=wanted: (d.x[d.n.isin(w)], d.x.loc[d.n.isin(w)], d.x.dropna()), indexed)


def test_slices(check, orders):
    bounds = [None, 0, 2, -2, 9, -9]
    for start, stop, step in itertools.product(bounds, bounds, [None, 2, -1]):
        key = slice(start, stop, step)
        check(lambda d, key=key: (d.id[key], d[d.qty > 2].id.iloc[key]), orders)
    check(lambda d: [(d.head(n), d[d.qty > 2].tail(n)) for n in (0, 2, -2, 99)], orders)


def test_every_dtype_passes_through(check, columns):
    profile = check(lambda d: (d[d.int64 > 0], d[d.int64 > 999], d.copy(), d[::-1]), columns)
    assert profile.plans >= 4


@pytest.mark.parametrize(
    "layout",
    [np.ascontiguousarray, np.asfortranarray, lambda a: a[::-1], lambda a: a[::2, ::-2]],
)
def test_blocks_in_any_layout(native, assert_same, layout):
    plain = pandas.DataFrame(layout(np.arange(40.0).reshape(10, 4)), copy=False)
    plain.insert(1, "gap", "text")
    df = pd.DataFrame(plain)
    with native():
        assert_same(df[df[1] > 9], plain[plain[1] > 9])


def test_reset_index(check, indexed):
    check(lambda d: (d[d.n > 2].reset_index(), d.x.reset_index(name="y")), indexed)
    check(lambda d: d.reset_index().reset_index(), indexed)


def test_reset_index_with_levels_named_by_numbers(check):
    index = pandas.MultiIndex.from_arrays([[1, 2], [5, 6]], names=[1, 0])
    check(lambda d: d.reset_index(), pandas.DataFrame({"a": [1, 2]}, index))


@pytest.mark.parametrize(
    "call",
    [
        lambda d: (d["id"], d.qty, d[["qty", "id", "qty"]], d[[]], d[d.columns[1:]]),
        lambda d: (d.loc[d.qty > 2, "shop"], d.loc[d.qty > 2, ["id"]], d.loc[:, "price":"qty"]),
        lambda d: (d.iloc[1:, 0], d.iloc[:3, [2, 0]], d.iloc[:, 1:3], d[np.arange(7) > 3]),
        lambda d: (d[lambda f: f.qty > 2], d.loc[pandas.col("qty") > 2, lambda f: ["id"]]),
        lambda d: (d.drop(columns="id"), d.drop(["id", "z"], axis=1, errors="ignore")),
        lambda d: d.drop(columns=list(d.columns)),
        lambda d: (d.rename(columns={"id": "qty"}), d.rename(columns=str.upper)),
        lambda d: (d.rename(columns={"id": 1}), d.qty.rename("n"), d.qty.rename().to_frame()),
        lambda d: d.assign(a=1, b="x", c=None, d=lambda f: f.a + f.qty, id=pandas.col("d") / 2),
        lambda d: d.assign(
            t=pandas.Timestamp("2024-01-01", tz="UTC"), u=np.float32(2), v=pandas.NA
        ),
        lambda d: d[d.qty > 5].assign(a=[1, 2, 3], b=np.ones(3), c=pandas.Categorical(list("xyx"))),
        lambda d: (len(d[d.qty > 2]), d[d.qty > 2].shape, d[d.qty > 99].empty, d[[]].empty, d.size),
        lambda d: d["nope"],
        lambda d: d[["id", "nope"]],
        lambda d: d.drop(columns="nope"),
        lambda d: d.nope,
        lambda d: d.assign(a=[1, 2]),
        lambda d: d[np.ones(3, bool)],
        lambda d: d.iloc[::0],
    ],
)
def test_calls(check, orders, call):
    check(call, orders)


@pytest.mark.parametrize(
    "labels",
    [
        ["a", "a", "b", "c"],
        [1, "1", 2.5, None],
        pandas.RangeIndex(4, name="k"),
        pandas.MultiIndex.from_tuples([("a", "x"), ("a", "y"), ("b", ""), ("c", "x")]),
    ],
)
def test_unusual_labels(check, orders, labels):
    orders.columns = labels
    for key in (*labels, "a", "b", 1, [labels[3], labels[0]]):
        check(lambda d, key=key: d[key], orders)
        check(lambda d, key=key: d.drop(columns=key), orders, native=None)
    for key in ("a", 1, 4):
        check(lambda d, key=key: (d.__setitem__(key, 0), d), orders, native=None)


def test_changes_in_place(check, orders):
    def change(df):
        df["cost"] = df.qty * df.price
        df.qty = df.qty + 1
        del df["shop"]
        df.insert(1, "flag", df.pop("id") > 3)
        df.columns = list("abcd")
        df.index = list("tuvwxyz")
        return df

    check(change, orders)


def test_assigning_a_series_with_other_labels_leaves_the_rest_lazy(lazy, orders, assert_same):
    df = lazy(orders)
    with kote.profile() as profile:
        df["north"] = df.qty[df.shop == "north"]
    assert not profile.fallbacks
    assert_same(df, orders.assign(north=orders.qty[orders.shop == "north"]))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"display.max_rows": 7, "display.min_rows": None},
        {"display.max_rows": 1},
        {"display.max_rows": None},
        {"display.show_dimensions": False},
    ],
)
def test_text_and_html(check, indexed, options):
    long = pandas.concat([indexed] * 20)

    def show(d):
        part = d[d.n > 0]
        return repr(part), part._repr_html_(), str(part.x), repr(d.head(70)), repr(d[d.n < 0])

    with pandas.option_context({"display.width": 80, **options}):
        check(show, long)


def test_text_of_every_dtype(check, columns):
    long = pandas.concat([columns.drop(columns="float16")] * 20, ignore_index=True)
    long.index = pandas.date_range("2024", periods=len(long))
    check(lambda d: [repr(d[name].head(100)) for name in d], long)


def test_printing_leaves_a_long_frame_lazy(lazy):
    df = lazy(pandas.DataFrame({"n": range(1000)})) * 2
    assert "[1000 rows x 1 columns]" in repr(df)
    with kote.profile() as profile:
        df.to_numpy()
    assert profile.plans == 1


def test_a_chain_of_five_thousand_steps(native):
    df = pd.DataFrame({"n": np.arange(10), "m": 0})
    with native():
        for _ in range(2500):
            df["m"] = df["m"] + 1
            df = df[df["n"] != 3].copy()
        assert df["m"].tolist() == [2500] * 9


def test_ten_thousand_columns(check):
    wide = pandas.DataFrame(np.arange(30_000.0).reshape(3, -1)).add_prefix("c")
    check(lambda d: ((d[d.c7 > 7] + 1).dropna().to_numpy(), d.assign(z=1).shape), wide)
