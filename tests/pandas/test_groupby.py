"""Aggregates of groups: keys, options, dtypes and the forms of `agg`."""

import itertools

import numpy as np
import pandas
import pyarrow as pa
import pytest

import kote

FUNCTIONS = ["sum", "mean", "min", "max", "count", "size", "std", "var"]
RANKS = [2, None, 0, 2, 1, None, 0, 2]
WORDS = [None if rank is None else ["B", "a", "é"][rank] for rank in RANKS]
KEYS = {
    "int": pandas.Series([2, -(2**63), 0, 2, 2**63 - 1, 0, 0, 2]),
    "bool": pandas.Series([True, False] * 4),
    "float": pandas.Series(RANKS, dtype="float64"),
    "masked": pandas.Series(RANKS, dtype="UInt8"),
    "arrow": pandas.Series(RANKS, dtype="int16[pyarrow]"),
    "str": pandas.Series(WORDS),
    "arrow string": pandas.Series(WORDS, dtype=pandas.ArrowDtype(pa.string())),
    "category": pandas.Series(WORDS, dtype=pandas.CategoricalDtype(["é", "z", "a", "B"])),
    "zoned": pandas.Series(np.array(RANKS, "M8[ms]")).dt.tz_localize("Asia/Tokyo"),
    "timedelta": pandas.Series(np.array(RANKS, "m8[s]")),
}


@pytest.fixture
def orders():
    return pandas.DataFrame(
        {
            "shop": ["n", "e", "n", None, "e", "n", "s", "n"],
            "day": [2, 1, 1, 9, 1, 2, 3, 2],
            "qty": [5, 2, 7, 1, 8, 3, 6, 4],
            "price": [2.5, 4.0, None, 1.25, 3.5, 6.0, None, 0.5],
        }
    )


@pytest.mark.parametrize(("sort", "dropna"), list(itertools.product([True, False], repeat=2)))
@pytest.mark.parametrize("key", KEYS)
def test_every_key_dtype_alone_and_among_others(check, orders, key, sort, dropna):
    def sums(df):
        return [
            df.groupby(by, sort=sort, dropna=dropna, as_index=as_index).qty.sum()
            for by in ("key", ["key", "shop"], ["day", "key"])
            for as_index in (True, False)
        ]

    check(sums, orders.assign(key=KEYS[key]))


@pytest.mark.parametrize(("sort", "dropna"), list(itertools.product([True, False], repeat=2)))
@pytest.mark.parametrize("by", ["key", ["key", "day"], ["shop", "key"]])
def test_unobserved_categories_are_empty_groups(check, orders, by, sort, dropna):
    def aggregates(df):
        groups = df.groupby(by, sort=sort, dropna=dropna, observed=False)
        return groups[["qty", "price"]].agg(FUNCTIONS), groups.size()

    check(aggregates, orders.assign(key=KEYS["category"]), rtol=1e-12)


@pytest.mark.parametrize("rows", [8, 0])
@pytest.mark.parametrize(
    "dtype",
    [
        *["int8", "uint16", "int64", "bool", "float32", "float64"],
        *["Int8", "UInt64", "Float32", "boolean", "int32[pyarrow]", "double[pyarrow]"],
    ],
)
def test_result_dtypes(check, orders, dtype, rows):
    values = pandas.Series([1, 0, 1, 1, 1, 0, 1, 1]).astype(dtype)
    if not isinstance(values.dtype, np.dtype) or values.dtype.kind == "f":
        values[[2, 6]] = None
    check(
        lambda df: df.groupby("shop").x.agg(FUNCTIONS),
        orders.assign(x=values).head(rows),
        native=True if rows else None,
        rtol=1e-6,
    )


@pytest.mark.parametrize("key", ["str", "category", "zoned", "timedelta", "arrow string"])
def test_ordered_values(check, orders, key):
    values = KEYS[key].cat.as_ordered() if key == "category" else KEYS[key]
    check(lambda df: df.groupby("day").x.agg(["min", "max", "count"]), orders.assign(x=values))


@pytest.mark.parametrize("dtype", ["float64", "Float64", "double[pyarrow]"])
def test_options_of_the_aggregates(check, orders, dtype):
    def aggregates(df):
        groups = df.groupby("shop").price
        return (
            [getattr(groups, f)(skipna=False) for f in ("sum", "mean", "min", "std")],
            [groups.sum(min_count=1), groups.max(min_count=3), groups.agg("var", ddof=0)],
            df.groupby("day").mean(numeric_only=True),
        )

    check(aggregates, orders.astype({"price": dtype}), rtol=1e-12)


def test_narrow_sums_widen_only_if_one_does_not_fit(check):
    df = pandas.DataFrame({"k": [0, 1, 0], "a": np.int8([100, 1, 100]), "b": np.int8([1, 2, 3])})
    check(lambda df: df.groupby("k").agg({"a": "sum", "b": "sum"}), df)
    check(lambda df: df.groupby("k").a.sum().tail(1), df)
    check(lambda df: df.groupby("k").sum(), df, native=False)


def test_float32_results_widen_as_in_pandas(check):
    df = pandas.DataFrame({"k": [0, 1, 0, 1], "x": np.float32([1e6, 3.3, 7e7, 1])})
    check(lambda df: df.groupby("k").x.agg(["std", "mean"]), df, rtol=1e-6)
    check(lambda df: df.groupby("k").x.mean(), df.sort_values("k"), native=None, rtol=1e-6)


def test_timedelta_sums_overflow_at_the_call(check, orders):
    check(lambda df: df.groupby("day").x.agg(["sum", "mean"]), orders.assign(x=KEYS["timedelta"]))
    huge = orders.assign(x=np.array([2**62] * 8, "m8[ns]"))
    check(lambda df: df.groupby("day").x.sum(), huge, native=False)


@pytest.mark.parametrize("as_index", [True, False])
@pytest.mark.parametrize(
    "agg",
    [
        lambda groups: groups.sum(),
        lambda groups: groups.size(),
        lambda groups: groups.qty.size(),
        lambda groups: groups[["price", "qty"]].max(),
        lambda groups: groups[["day", "qty"]].count(),
        lambda groups: groups[["day", "qty"]].agg(["max"]),
        lambda groups: groups.agg("mean"),
        lambda groups: groups.agg(["sum", "min"]),
        lambda groups: groups.agg({"qty": "max", "price": "count"}),
        lambda groups: groups.agg({"qty": ["sum", "max"], "price": "count", "day": ["size"]}),
        lambda groups: groups.agg(a=("qty", "sum"), b=pandas.NamedAgg("price", "min")),
        lambda groups: groups["price"].agg(["mean", "size"]),
        lambda groups: groups.price.aggregate(low="min", high="max"),
        lambda groups: groups.price.agg([("low", "min"), "max"]),
    ],
)
def test_every_form_of_agg(check, orders, agg, as_index):
    check(lambda df: agg(df.groupby(["shop", "day"], as_index=as_index)), orders)


def test_index_levels_and_series_are_keys(check, orders):
    def sums(df):
        indexed = df.groupby(["shop", "day"]).qty.sum()
        return (
            indexed.groupby("shop").max(),
            indexed.groupby(level=[1, 0]).sum(),
            df.qty.groupby(df.shop).sum(),
            df.groupby([df.shop, df.day % 2]).sum(),
            df.groupby((df.qty > 3).rename(None), as_index=False).price.count(),
        )

    check(sums, orders)
    check(lambda df: df.groupby(level=0).qty.sum(), orders.set_index("day"))
    check(lambda df: df.groupby(level=0).qty.sum(), orders, native=False)


def test_numbers_as_key_names(check):
    df = pandas.DataFrame([[1, 2, 3], [4, 5, 6], [1, 2, 9]])
    check(lambda df: df.groupby([1, 0]).sum(), df)
    check(lambda df: df.groupby([1, 0]).sum().reset_index(), df, native=None)
    check(lambda df: df.groupby([1, 0], as_index=False).sum(), df, native=False)


def test_levels_outlive_dropped_groups_and_later_steps(check, orders):
    def top(df):
        sums = df.groupby(["shop", "day"]).qty.sum()
        return sums[sums > 6].sort_values(ascending=False).head(2), sums.reset_index()

    check(top, orders)


def test_the_top_groups_are_one_plan(lazy, orders):
    with kote.profile() as profile:
        df = lazy(orders)
        top = df[df.qty > 1].groupby("day").price.sum().sort_values(ascending=False).head(2)
        assert profile.plans == 0
        assert "top" in kote.explain(top).lower()
        assert top.to_dict() == {2: 9.0, 1: 7.5}
    assert (profile.plans, profile.fallbacks) == (1, [])


@pytest.mark.parametrize(
    "bad",
    [
        lambda df: df.groupby("absent"),
        lambda df: df.groupby([]),
        lambda df: df.groupby(),
        lambda df: df.groupby(level=1),
        lambda df: df.rename_axis("day").groupby("day"),
        lambda df: df.qty.groupby(df.day, as_index=False),
        lambda df: df.groupby("day")["absent"],
        lambda df: df.groupby("day")[["qty", "absent"]],
        lambda df: df.groupby("day")[["qty"]]["qty"],
        lambda df: df.groupby("day").absent,
        lambda df: df.groupby("day").mean(),
        lambda df: df.groupby("day").qty.sum(ddof=1),
        lambda df: df.groupby("day").agg({"absent": "sum"}),
        lambda df: df.groupby("day").agg(["sum", "sum"]),
        lambda df: df.groupby("day").qty.agg({"a": "sum"}),
        lambda df: df.groupby("day").qty.agg(),
        lambda df: df.groupby("day", as_index=False).qty.agg(day="sum"),
    ],
)
def test_bad_input_raises_at_the_call(check, orders, bad):
    errors = AttributeError, LookupError, TypeError, ValueError, pandas.errors.SpecificationError
    with pytest.raises(errors):
        bad(orders)
    check(bad, orders)
