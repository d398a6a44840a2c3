"""Results with a MultiIndex, `sort_index` and `set_index`."""

import copy
import pickle

import numpy as np
import pandas
import pytest

import kote


@pytest.fixture
def orders():
    return pandas.DataFrame(
        {
            "shop": ["n", "e", "n", None, "e", "n", "s", "e"],
            "day": [2, 1, 1, 9, 1, 2, 3, 2],
            "qty": [5, 2, 7, 1, 8, 3, 6, 4],
            "price": [2.5, 4.0, 1.5, 1.25, 3.5, 6.0, None, 0.5],
        }
    )


@pytest.fixture(scope="module")
def hits():
    rng = np.random.default_rng(0)
    return pandas.DataFrame({key: rng.integers(0, 300, 100_000) for key in ("user", "page")})


def busiest(df):
    return df.groupby(["user", "page"]).size().nlargest(3)


@pytest.mark.parametrize("sort", [True, False])
@pytest.mark.parametrize(
    "call",
    [
        lambda r: r.xs("n"),
        lambda r: r.qty.xs(2, level="day", drop_level=False),
        lambda r: (r.qty * r.price / r.qty).nlargest(2),
        lambda r: r.reset_index("day"),
        lambda r: r.qty.reset_index(level=0, drop=True),
        lambda r: r.swaplevel().sort_index(),
        lambda r: r.sort_index(level="day", ascending=False),
        lambda r: r.sort_index(ascending=[False, True]).reset_index(),
    ],
)
def test_grouped_results_stay_native(check, orders, call, sort):
    check(lambda df: call(df.groupby(["shop", "day"], sort=sort).sum()), orders)


def test_reset_index_under_columns_with_levels(check, orders):
    check(lambda df: df.groupby(["shop", "day"]).agg({"qty": ["min", "max"]}).reset_index(), orders)


def test_an_index_in_memory(check, orders):
    def results(df):
        return df.xs("e"), df.xs(1, level=1), df.sort_index(na_position="first")

    check(results, orders.dropna().set_index(["shop", "day"]))


def test_different_levels_of_one_index_are_aligned(check):
    series = pandas.Series([1, 10], pandas.MultiIndex.from_arrays([[0, 1], [1, 0]]))
    check(lambda s: s.droplevel(0) + s.droplevel(1), series, native=None)


@pytest.mark.parametrize("keys", ["shop", "day", "price", ["shop", "day"]])
def test_set_index_and_sort_index(check, orders, keys):
    check(lambda df: df.set_index(keys).sort_index(ascending=False, kind="stable"), orders)


def test_a_missing_label_raises_at_the_call(lazy, orders):
    with pytest.raises(KeyError):
        lazy(orders).groupby(["shop", "day"]).sum().xs(9, level="day")


def test_a_section_of_correlations_runs_one_aggregation(check, lazy, orders):
    def section(df):
        return df.groupby("shop")[["qty", "day"]].corr().xs("qty", level=1)["day"] ** 2

    check(section, orders, rtol=1e-13)
    assert kote.explain(section(lazy(orders))).count("corr(") == 1


def test_a_few_groups_are_shown_without_finding_the_levels(lazy, hits):
    want = busiest(hits)
    with kote.profile() as profile:
        got = pandas.Series(busiest(lazy(hits)))
        assert repr(got) == repr(want)
        assert got.to_dict() == want.to_dict()
        assert got.index.get_level_values("page").equals(want.index.get_level_values("page"))
    assert profile.plans == 1


@pytest.mark.parametrize(
    "use",
    [
        lambda top: top,
        lambda top: [len(level) for level in top.index.levels],
        lambda top: top.index.codes[1],
        lambda top: top.index[::-1],
        lambda top: top.unstack(),
        lambda top: top.rename_axis(["a", "b"]).reset_index(),
        lambda top: pickle.loads(pickle.dumps(top)),
        lambda top: copy.deepcopy(top.index),
    ],
)
def test_a_few_groups_still_have_every_level_value(assert_same, lazy, hits, use):
    assert_same(use(pandas.Series(busiest(lazy(hits)))), use(busiest(hits)))


def test_late_levels_are_those_of_the_data_at_the_call(assert_same, hits):
    df = kote.pandas.DataFrame(hits.copy())
    top = pandas.Series(busiest(df))
    top.index.names = ["a", "b"]
    df.loc[:, "user"] = -1
    assert_same(top, busiest(hits).rename_axis(["a", "b"]))


@pytest.mark.parametrize(
    "drop",
    [
        lambda df: df.groupby("shop").qty.rolling(2).sum().reset_index(level=0, drop=True),
        lambda df: df.groupby(["shop", "till"]).qty.expanding().max().reset_index("till"),
        lambda df: df.groupby("shop")[["qty"]].rolling(2).sum().tail(3).reset_index(level=1),
    ],
)
def test_a_level_leaves_the_result_of_a_window_by_groups(check, drop):
    sales = {"shop": list("babab"), "till": [1, 1, 2, 1, 1], "qty": [5, 2, 7, 1, 8]}
    check(drop, pandas.DataFrame(sales))


@pytest.mark.parametrize("options", [{"sort": False}, {"dropna": False}], ids=str)
@pytest.mark.parametrize("keys", ["n text", "n real flag", "when n small kind"])
def test_the_codes_of_many_groups(check, keys, options):
    random = np.random.default_rng(5)

    def draw(values, dtype):
        return pandas.array(values, dtype=dtype).take(random.integers(0, len(values), 150_000))

    columns = {
        "n": random.integers(0, 2**62, 150_000),
        "text": draw([None, *(f"name {n}" * (n % 3) + str(n) for n in range(127))], "str"),
        "real": draw([-0.0, 0.0, 1.5, 2.5, 4.0, np.inf, np.nan], "float64").to_numpy(),
        "flag": draw([True, False], "bool").to_numpy(),
        "when": draw([*pandas.date_range("2024-01-01", periods=9), None], "M8[s]"),
        "small": draw([*range(20), None], "Int8"),
        "kind": draw(["b", "a"], "category"),
    }

    def levels_and_codes(frame):
        index = frame.groupby(keys.split(), **options).size().index
        assert len(index) > 100_000
        return pandas.concat(map(pandas.Series, index.codes), axis=1).set_axis(index)

    check(levels_and_codes, pandas.DataFrame(columns))
