"""Order statistics, distinct counts, products, truth tests and pairs: whole and by group."""

import numpy as np
import pandas
import pytest

RANKS = [2, None, 0, 2, 1, None, 7, 3]
NUMBERS = {
    "int": pandas.Series([5, 2, 7, 1, 0, 3, 6, 2], dtype="int32"),
    "float": pandas.Series(RANKS, dtype="float64") / 4,
    "masked": pandas.Series(RANKS, dtype="Int64"),
}
OTHERS = {
    "str": pandas.Series(["b", None, "a", "b", "é", None, "", "a"]),
    "category": pandas.Series(RANKS, dtype=pandas.CategoricalDtype([7, 3, 2, 1, 0, 9], True)),
    "zoned": pandas.Series(np.array(RANKS, "M8[ms]")).dt.tz_localize("Asia/Tokyo"),
}
OF_NUMBERS = ["median", "quantile", "prod", "any", "all", "idxmin", "idxmax"]


@pytest.fixture
def orders():
    return pandas.DataFrame(
        {
            "shop": ["n", "e", "n", None, "e", "n", "e", "n"],
            "day": [2, 1, 1, 9, 1, 2, 1, 1],
            "qty": [5, 2, 7, 1, 8, 3, 6, 4],
            "price": [2.5, 4.0, None, 1.25, 3.5, 6.0, 0.75, 0.5],
        },
        index=list("stuvwxyz"),
    )


@pytest.mark.parametrize("function", [*OF_NUMBERS, "nunique"])
@pytest.mark.parametrize("values", NUMBERS)
def test_aggregates_of_numbers(check, orders, values, function):
    def aggregates(df):
        targets = df.x, df[["x", "qty"]], df.groupby("shop").x, df.groupby(["shop", "day"])[["qty"]]
        return [getattr(target, function)() for target in targets]

    check(aggregates, orders.assign(x=NUMBERS[values].array))


@pytest.mark.parametrize("values", OTHERS)
def test_aggregates_of_any_dtype(check, orders, values):
    def aggregates(df):
        groups = df.groupby("day", sort=False).x
        counts = df.x.nunique(), df.x.nunique(dropna=False), groups.nunique(dropna=False)
        return counts, groups.agg(["first", "last", "nunique"])

    check(aggregates, orders.assign(x=OTHERS[values].array))


def test_missing_values_and_too_few(check, orders):
    def aggregates(df):
        groups = df.groupby(["shop", "day"], dropna=False, as_index=False).price
        firsts = groups.first(skipna=False), groups.last(min_count=2)
        return firsts, groups.prod(min_count=2), groups.median(skipna=False)

    check(aggregates, orders)


@pytest.mark.parametrize("function", ["prod", "any", "all", "nunique", "median", "first"])
def test_unobserved_groups(check, orders, function):
    orders["shop"] = orders.shop.astype(pandas.CategoricalDtype(["w", "n", "e"]))
    check(lambda df: df.groupby("shop", observed=False).qty.agg(function), orders)


@pytest.mark.parametrize("how", ["linear", "lower", "higher", "midpoint"])
def test_quantiles_have_pandas_very_bits(check, orders, how):
    def quantiles(df):
        targets = df.price, df[["qty", "price"]], df.groupby("shop")[["qty", "price"]]
        return [t.quantile(q, interpolation=how) for t in targets for q in (0.3, [0.9, 0, 0.55])]

    check(quantiles, orders.assign(price=orders.price / 3))


def test_describe(check, orders):
    def summaries(df):
        groups = df.groupby("shop")
        whole = df.describe(), df.price.describe([0.1, 0.5]), df.shop.describe()
        return whole, groups.price.describe(), groups.describe()

    check(summaries, orders, rtol=1e-13)


@pytest.mark.parametrize("function", ["corr", "cov"])
def test_pairs(check, orders, function):
    def pairs(df):
        groups = df.groupby("shop", sort=False)
        frames = getattr(df, function)(numeric_only=True, min_periods=8)
        series = getattr(df.qty, function)(df.price), getattr(groups.qty, function)(df.price)
        return frames, series, getattr(groups[["qty", "price"]], function)()

    check(pairs, orders, rtol=1e-13)


@pytest.mark.parametrize(
    "call",
    [
        lambda df: df.assign(x=np.inf)[["qty", "x"]].corr(),
        lambda df: df.groupby("day")[["qty", "price"]].cov(),
        lambda df: df.qty.corr(df.qty * 0),
        lambda df: (df.price * 1e200).prod(),
        lambda df: (df.price * 1e-200).groupby(df.shop).prod(),
    ],
)
def test_overflows_and_warnings_are_left_to_pandas(check, orders, call):
    check(call, orders, native=False)


@pytest.mark.parametrize(
    "call",
    [
        lambda df: df.price.quantile(1.5),
        lambda df: df.shop.median(),
        lambda df: df.corr(),
        lambda df: df.price.idxmax(skipna=False),
        lambda df: df[df.qty > 9].price.idxmin(),
        lambda df: df.groupby("qty").price.idxmax(),
    ],
)
def test_errors_come_at_the_call(lazy, orders, call):
    with pytest.raises((ValueError, TypeError)) as wanted:
        call(orders)
    with pytest.raises(wanted.type):
        call(lazy(orders))


def test_attrs_follow_pandas(check, orders):
    def results(df):
        numbers = df[["qty", "price"]]
        names = "median", "nunique", "quantile", "describe", "idxmax", "corr", "cov", "any", "prod"
        of_series = df.qty.quantile([0.5]), df.qty.describe(), df.qty.value_counts()
        others = numbers.value_counts(), numbers.duplicated(), numbers.quantile([0.5])
        return [getattr(numbers, name)() for name in names], of_series, others

    orders.attrs = {"unit": "m"}
    check(results, orders, rtol=1e-13)


def test_keys_out_of_a_range_keep_their_type_in_a_fallback(check):
    def labels(df):
        return df.groupby([0, 1, 3], as_index=False).agg(total=(2, "skew")).columns.tolist()

    check(labels, pandas.DataFrame(np.ones((2, 5))), native=False)


@pytest.mark.parametrize("function", ["any", "all"])
@pytest.mark.parametrize("other", ["int64", "Int64", "int64[pyarrow]"])
def test_truth_of_mixed_kinds_of_columns(check, function, other):
    frame = pandas.DataFrame({"a": [0, 1], "b": [0, 0]}).astype({"a": "Int64", "b": other})
    check(lambda df: getattr(df, function)(), frame)
