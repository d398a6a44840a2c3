"""`merge`, `join` and `merge_asof`."""

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from kote.pandas.face.state import is_lazy, plan_of

HOWS = ["inner", "left", "right", "outer", "left_anti", "right_anti"]


@pytest.fixture
def orders():
    return pandas.DataFrame(
        {
            "k": [3, 1, 7, 3, 2, 9, 8],
            "v": [0.5, np.nan, 1.5, 2.0, 2.5, 3.0, 3.5],
            "note": pandas.Series([(1,), None, "x", 2, 3.5, b"y", 0], dtype=object),
            "paid": [True, False, True, True, False, False, True],
        }
    )


@pytest.fixture
def users():
    return pandas.DataFrame(
        {
            "k": [2, 3, 5, 3],
            "v": np.array([20, 30, 50, 31], "int8"),
            "tier": pandas.Categorical(["b", None, "a", "b"]),
            "since": pandas.period_range("2020-01", periods=4, freq="M"),
            "active": [True, False, True, True],
        }
    )


def function(name, left, *args, **kwargs):
    """The function of the library that `left` belongs to."""
    return getattr(pandas if type(left) is pandas.DataFrame else pd, name)(left, *args, **kwargs)


@pytest.mark.parametrize("sort", [False, True])
@pytest.mark.parametrize("how", HOWS)
def test_rows_order_and_dtypes(check, orders, users, how, sort):
    check(lambda a, b: a.merge(b, how, "k", sort=sort, indicator=True), orders, users)


@pytest.mark.parametrize(
    "dtype", ["float32", "Int16", "str", "M8[s]", "m8[ns]", "category", "int64[pyarrow]"]
)
def test_missing_keys_match_and_sort_as_in_pandas(check, dtype):
    keys = pandas.Series([2, None, 1, 4, None, 1, 3, 2], dtype="Int64").astype(dtype)
    both = pandas.DataFrame({"k": keys, "n": range(8)})
    check(lambda a, b: a.merge(b, "outer", "k"), both[:4], both[4:])


@pytest.mark.parametrize(
    "call",
    [
        lambda a, b: function("merge", a, b, on="k", suffixes=("", "_r"), validate="m:m"),
        lambda a, b: a.merge(b, "cross"),
        lambda a, b: a.merge(b.drop(columns="v"), "left"),
        lambda a, b: a.merge(b, "outer", left_on="k", right_on="v"),
        lambda a, b: a.merge(b["k"], "right", "k"),
        lambda a, b: a[a.k > 2].merge(b[b.k > 100], "left", "k"),
        lambda a, b: a.merge(b, "left", "k").merge(b, "right", "k", suffixes=("1", "2")),
        lambda a, b: a.merge(a, on=["k", "paid"]),
        lambda a, b: a.join(b[["tier", "active"]]),
        lambda a, b: a.join(b, lsuffix="_l"),
        lambda a, b: a.join(b.groupby("k").v.sum().rename("total"), on="k", how="inner"),
        lambda a, b: a.groupby("k")[["v"]].sum().join(b.groupby("k").active.sum(), how="outer"),
        lambda a, b: a.groupby("k")[["v"]].sum().merge(b.groupby("k")[["v"]].max(), on="k")[1:],
    ],
)
def test_ways_to_name_keys(check, orders, users, call):
    check(call, orders, users)


@pytest.mark.parametrize("how", HOWS[:4])
@pytest.mark.parametrize("dtype", ["int8", "float64", "Int32"])
def test_keys_of_two_dtypes(check, orders, users, how, dtype):
    check(lambda a, b: a.merge(b, how, "k"), orders, users.astype({"k": dtype}))


@pytest.mark.parametrize(
    "call",
    [
        lambda a, b: a.merge(b, on="k", validate="m:1"),
        lambda a, b: a.merge(b, on="k", validate="1:m"),
        lambda a, b: a.merge(b, on="k", validate="some"),
        lambda a, b: a.merge(b.astype({"k": "str"}), on="k"),
        lambda a, b: a.merge(b.astype({"k": "M8[s]"}), on="k"),
        lambda a, b: a.merge(b, on="absent"),
        lambda a, b: a.merge(b, on="k", suffixes=(None, "")),
        lambda a, b: a.merge(b, on="k", indicator="v"),
        lambda a, b: a.merge(b, on="k", left_index=True),
        lambda a, b: a.merge(b, "cross", "k"),
        lambda a, b: a.merge([1], on="k"),
        lambda a, b: a.join(b),
        lambda a, b: function("merge_asof", a, b.sort_values("k"), on="k"),
        lambda a, b: function("merge_asof", a.sort_values("v"), a.sort_values("v"), on="v"),
    ],
)
def test_bad_input_raises_at_the_call(check, orders, users, call):
    with pytest.raises((KeyError, TypeError, ValueError)):
        call(orders, users)
    check(lambda a, b: call(a, b) is None, orders, users)


def test_fractional_keys_warn(check, orders):
    check(lambda a: a.merge(a, left_on="k", right_on="v"), orders, native=False)


def test_inner_join_as_long_as_its_left_side(check):
    left, right = (pandas.DataFrame({"k": keys}) for keys in ([0, 2, 0, 3], [0, 3, 1, 3]))
    check(lambda a, b: a.merge(b), left.assign(n=range(4)), right, native=None)


def test_attrs_survive_only_if_shared(check, orders, users):
    orders.attrs = {"unit": "kg"}
    check(lambda a, b: a.merge(b, on="k"), orders, users)
    users.attrs = {"unit": "kg"}
    check(lambda a, b: a.merge(b, on="k"), orders, users)


@pytest.mark.parametrize(("columns", "plans"), [(["k", "tier"], 1), (["k", "v", "active"], 2)])
def test_left_join_probes_once_and_only_for_open_dtypes(lazy, orders, users, columns, plans):
    with kote.profile() as profile:
        result = lazy(orders).merge(lazy(users[columns]), "left", "k")
        result = result.merge(lazy(users[["k", "since"]]), "left", "k")
        assert profile.plans == 0
        pandas.DataFrame(result)
    assert profile.plans == plans


def test_result_keeps_the_data_it_was_made_from(assert_same, orders, users):
    left, right = pd.DataFrame(orders.copy()), pd.DataFrame(users.copy())
    result = left.merge(right, "left", "k")
    left.iloc[0, 0], right.iloc[0, 1] = 5, 0
    assert_same(result, orders.merge(users, "left", "k"))


def test_loop_of_self_joins_stays_small(lazy):
    frame = lazy(pandas.DataFrame({"k": range(5), "n": 1.0}))
    for _ in range(40):
        frame = frame.merge(frame, "left", "k")
        frame = frame.assign(n=frame.n_x + frame.n_y)[["k", "n"]]
        assert not is_lazy(frame) or plan_of(frame).rows.plan.size <= 1024
    assert frame.n.tolist() == [2.0**40] * 5


@pytest.mark.parametrize("how", ["inner", "left", "right", "outer"])
def test_join_that_cannot_fit_raises_memory_error(lazy, native, how):
    frame = lazy(pandas.DataFrame({"k": np.zeros(100_000, "int64"), "n": 1.0, "m": 2}))
    with (
        native(),
        pytest.raises(MemoryError, match="10000000000 rows"),
    ):
        pandas.DataFrame(frame.merge(frame, how, "k"))


@pytest.mark.parametrize(
    "then", [lambda x: x.sort_values("m_x"), lambda x: x.assign(total=x.n_x.cumsum())]
)
def test_what_follows_a_join_that_cannot_fit_is_refused_before_it_spills(lazy, native, then):
    frame = lazy(pandas.DataFrame({"k": np.zeros(100_000, "int64"), "n": 1.0, "m": 2}))
    with native(), pytest.raises(MemoryError, match="10000000000 rows"):
        pandas.DataFrame(then(frame.merge(frame, on="k")))


def test_a_count_does_not_ask_whether_a_join_left_gaps(check, lazy, native):
    def counts(a, b):
        return a.merge(b, "left", "k").groupby("k").agg(n=("n", "count"), flags=("flag", "count"))

    left = pandas.DataFrame({"k": [3, 1, 2, 1]})
    right = pandas.DataFrame({"k": [1, 1, 3], "n": [5, 0, 7], "flag": [True, False, False]})
    check(counts, left, right)
    with native() as profile:
        pandas.DataFrame(counts(lazy(left), lazy(right)))
    assert profile.plans == 1


@pytest.mark.parametrize("direction", ["backward", "forward", "nearest"])
@pytest.mark.parametrize(
    "named",
    [{}, {"by": "who"}, {"tolerance": pandas.Timedelta("1s")}, {"allow_exact_matches": False}],
)
def test_as_of(check, direction, named):
    def events(seconds, people):
        times = pandas.to_datetime(seconds, unit="s", utc=True)
        return pandas.DataFrame({"at": times, "who": list(people), "n": range(len(seconds))})

    check(
        lambda a, b: function("merge_asof", a, b, on="at", direction=direction, **named),
        events([0, 2, 3, 6, 20], "abaca"),
        events([1, 3, 3, 5, 7], "aabba"),
    )


def test_labels_that_a_join_repeats(check, orders, users):
    def assign(a, b):
        result = a.join(b.set_index("k")[["tier"]], on="k")
        result.loc[result.k > 2, "v"] = result.loc[result.k > 2, "v"] * 2
        return result

    check(assign, orders, users, native=None)
    by_two = ["paid", "k"]
    check(
        lambda a, b: a.groupby(by_two).agg(m=("k", "max")).join(b, on="m", how="inner"),
        orders,
        users.set_index("k"),
    )


@pytest.mark.parametrize("how", HOWS[:4])
def test_time_series_keep_their_freq(check, how):
    def series(start, name):
        return pandas.DataFrame({name: range(4)}, pandas.date_range(start, periods=4))

    check(lambda a, b: a.join(b, how=how), series("2024-01-01", "a"), series("2024-01-03", "b"))


@pytest.mark.parametrize("how", ["left", "right"])
def test_indexes_whose_categories_differ_in_order(check, how):
    left, right = (
        pandas.DataFrame({name: [1, 2, 3]}, pandas.CategoricalIndex([*"bba"], [*order], name="k"))
        for name, order in [("x", "ab"), ("y", "ba")]
    )
    check(
        lambda a, b: a.merge(b, how, left_index=True, right_index=True), left, right, native=False
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda short, long: short.merge(long, on="k"),
        lambda short, long: short.merge(right=long, how="left", on="k"),
        lambda short, long: short.join(long[["v"]], on="k"),
    ],
)
def test_a_short_frame_joins_a_long_one_in_the_engine(assert_same, native, call):
    short = pandas.DataFrame({"k": [3, 1, 7000], "w": 1.5})
    long = pandas.DataFrame({"k": np.arange(2000) % 9, "v": np.arange(2000)})
    with kote.options.override(min_rows=1000), native():
        joined = call(pd.DataFrame(short), pd.DataFrame(long))
        assert is_lazy(joined)
    assert_same(joined, call(short, long))


def test_a_declined_merge_is_listed_by_its_longer_side():
    short, long = pd.DataFrame({"k": [(1,)]}), pd.DataFrame({"k": [(1,), (2,)] * 1000})
    with kote.options.override(min_rows=1000), kote.profile() as profile:
        assert len(short.merge(long, on="k")) == 1000
    assert [(it.call, it.rows) for it in profile.fallbacks] == [("DataFrame.merge", 2000)]
