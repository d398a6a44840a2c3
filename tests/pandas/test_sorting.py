"""`sort_values`, `nlargest` and `nsmallest`."""

import warnings

import numpy as np
import pandas
import pyarrow as pa
import pytest

import kote

nan, inf = np.nan, np.inf
RANKS = [2, None, 0, 2, 1, None, 0, 3]
DATES = pandas.Series(np.array(RANKS, "M8[s]"))
WORDS = [None if rank is None else ["", "B", "a", "é"][rank] for rank in RANKS]
NUMBERS = {
    "int8": pandas.Series([2, -128, 0, 2, 127, -128, 0, 3], dtype="int8"),
    "uint64": pandas.Series([2, 2**64 - 1, 0, 2, 2**63, 1, 0, 3], dtype="uint64"),
    "bool": pandas.Series([True, False, False, True, True, False, True, False]),
    "float64": pandas.Series([2, nan, -0.0, 2, inf, nan, 0.0, -inf]),
    "float32": pandas.Series(RANKS, dtype="float32"),
    "Int16": pandas.Series(RANKS, dtype="Int16"),
    "Float64": pandas.Series(RANKS, dtype="Float64"),
    "arrow int": pandas.Series(RANKS, dtype="int32[pyarrow]"),
    "datetime": DATES,
    "zoned": DATES.dt.tz_localize("Asia/Tokyo"),
    "timedelta": DATES - DATES[0],
}
KEYS = NUMBERS | {
    "str": pandas.Series(WORDS, dtype="str"),
    "arrow string": pandas.Series(WORDS, dtype=pandas.ArrowDtype(pa.string())),
    "category": pandas.Series(WORDS, dtype=pandas.CategoricalDtype(["é", "a", "z", "", "B"])),
}


def table(key):
    return pandas.DataFrame({"key": key, "n": [1, 0, 1, 0, 1, 1, 0, 0], "o": [{}, 1] * 4})


@pytest.mark.parametrize("na_position", ["first", "last"])
@pytest.mark.parametrize("ascending", [True, False])
@pytest.mark.parametrize("key", KEYS)
def test_every_key_dtype_sorts_alone_and_among_others(check, key, ascending, na_position):
    def sorts(df):
        options = {"na_position": na_position, "kind": "stable"}
        return (
            df.key.sort_values(ascending=ascending, **options),
            df.sort_values("key", ascending=ascending, **options),
            df.sort_values(["key", "n"], ascending=[ascending, True], **options),
            df.sort_values(["n", "key"], ascending=[False, ascending], **options).head(3),
        )

    check(sorts, table(KEYS[key]))


def test_ties_keep_their_order_under_the_default_kind(lazy):
    ties = lazy(pandas.Series(np.arange(1000) % 2))
    assert ties.sort_values(ascending=False).index.tolist()[:500] == list(range(1, 1000, 2))


@pytest.mark.parametrize("values", [[1, 2, 3, 4], [4, 3, 2, 1], [2, 4, 1, 3]])
@pytest.mark.parametrize(
    "index", [pandas.RangeIndex(10, 18, 2), pandas.date_range("2024-01-01", periods=4)]
)
def test_a_range_or_a_freq_survives_as_in_pandas(check, index, values):
    def sorts(df):
        return df.sort_values("x"), df.x.sort_values(), df.x.nlargest(2), df.nsmallest(9, "x")

    check(sorts, pandas.DataFrame({"x": values}, index))


def test_index_levels_are_keys_too(check):
    df = table(KEYS["str"]).set_index(["key", pandas.Index(RANKS, name="rank")])
    check(lambda df: df.sort_values(["n", "rank"], ascending=False, ignore_index=True), df)
    check(lambda df: df.sort_values("key", kind="stable"), df)


def test_ignore_index_on_a_series(check):
    series = pandas.Series([1, 2, 3], index=[7, 8, 9])
    check(lambda s: s.sort_values(ascending=False, ignore_index=True), series)
    check(lambda s: s.sort_values(ignore_index=True), series, native=None)


def test_in_place_changes_only_that_object(check):
    def sorts(df):
        column = df["n"]
        returned = df.sort_values(["n", "key"], inplace=True)
        return returned, df, column

    check(sorts, table(KEYS["int8"]))


def test_a_warning_about_inplace_blames_the_caller(lazy):
    with warnings.catch_warnings(record=True, action="always") as caught:
        table(KEYS["int8"]).sort_values("n", inplace=True)
        lazy(table(KEYS["int8"])).sort_values("n", inplace=True)
    seen = [(warning.filename, str(warning.message)) for warning in caught]
    assert seen == seen[:1] * 2


def test_attrs_are_kept(check):
    df = table(KEYS["int8"])
    df.attrs = {"unit": "m"}
    check(lambda df: (df.sort_values(["n", "key"]), df.nlargest(2, "key")), df)


def test_a_sort_and_a_head_run_once_as_a_top_k(lazy):
    df = lazy(pandas.DataFrame({"x": np.arange(1000) * 7919 % 1000}))
    with kote.profile() as profile:
        top = df.sort_values("x").head(5)
        assert profile.plans == 0
        assert "top" in kote.explain(top).lower()
        assert top.to_numpy().ravel().tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    "sort",
    [
        lambda df: df.sort_values("absent"),
        lambda df: df.sort_values(["key", "n"], ascending=[True]),
        lambda df: df.sort_values("n", na_position="middle"),
        lambda df: df.sort_values("n", ascending="yes"),
        lambda df: df.sort_values("o"),
        lambda df: df.rename_axis("n").sort_values("n"),
        lambda df: df.n.sort_values(axis=1),
        lambda df: df.n.sort_values(by="n"),
        lambda df: df.nlargest(2, "key"),
        lambda df: df.nlargest(2, "absent"),
        lambda df: df.n.nlargest(2, keep="some"),
    ],
)
def test_bad_input_raises_at_the_call(check, sort):
    df = table(KEYS["str"])
    with pytest.raises((KeyError, TypeError, ValueError)):
        sort(df)
    check(sort, df)


def test_a_key_function_and_unmasked_nan_are_left_to_pandas(check):
    check(lambda s: s.sort_values(key=abs), pandas.Series([1, -3, 2]), native=False)
    values = pandas.arrays.ArrowExtensionArray(pa.array([nan, 1.0, None, 0.0]))
    check(lambda s: s.sort_values(ascending=False), pandas.Series(values), native=False)


@pytest.mark.parametrize("keep", ["first", "last", "all"])
@pytest.mark.parametrize("key", NUMBERS)
def test_extremes_with_ties_and_missing_values(check, key, keep):
    def extremes(df):
        return [
            (df.key.nlargest(n, keep), df.nsmallest(n, "key", keep=keep)) for n in (1, 2, 6, 7, 8)
        ]

    check(extremes, table(NUMBERS[key]))


def test_extremes_by_several_columns(check):
    df = table(KEYS["float32"])
    check(lambda df: (df.nlargest(4, ["key", "n"]), df.nsmallest(5, ["n", "key"])), df)
    check(lambda df: df.nlargest(7, ["key", "n"]), df, native=False)
