"""Behaviour at the edges of pandas' API, which its own tests insist on."""

import warnings

import numpy as np
import pandas
import pytest

import kote.pandas as pd


def warnings_of(action, module):
    with warnings.catch_warnings(record=True, action="always") as caught:
        action(module)
    return [(item.category, str(item.message), item.filename) for item in caught]


def unsorted_levels(pd):
    columns = pd.MultiIndex.from_tuples([("b", "x"), ("a", "y"), ("b", "z")])
    return pd.DataFrame([[1, 2, 3]], columns=columns) + 1


WARNED = {
    "join": lambda pd: pd.DataFrame({"a": [1]}).join(pd.DataFrame({"a": [2]}), lsuffix="_"),
    "drop": lambda pd: unsorted_levels(pd).drop(columns="b"),
    "constructor": lambda pd: pd.Series(pd.Series([1])._mgr),
    "groups": lambda pd: pd.Series(["a"]).str.contains("(a)"),
    "by value": lambda pd: pd.Series(["a"], dtype=object).str.contains("(a)"),
}


@pytest.mark.parametrize("action", WARNED)
def test_warnings_have_pandas_words_and_blame_the_caller(action):
    assert warnings_of(WARNED[action], pd) == warnings_of(WARNED[action], pandas)


@pytest.mark.parametrize(("value", "name"), [("a", "str"), (pandas.Timestamp(0), "dt")])
def test_accessors_take_no_new_attributes(lazy, value, name):
    with pytest.raises(AttributeError, match="cannot add any new attribute"):
        getattr(lazy(pandas.Series([value])), name).extra = 1


@pytest.mark.parametrize(("dtype", "bad"), [("int64", 0), ("m8[s]", "NaT")])
def test_a_bad_divisor_widens_the_whole_block_of_a_concatenation(assert_same, dtype, bad):
    def quotient(pd):
        frame = pd.DataFrame(pd.Series([4, bad], dtype=dtype).to_numpy().reshape(1, 2))
        twice = pd.concat([frame, frame], ignore_index=True)
        return twice // twice

    assert_same(quotient(pd), quotient(pandas))


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float[pyarrow]"])
def test_a_scalar_takes_the_width_of_narrow_floats(check, dtype):
    check(lambda s: s.fillna(0.5), pandas.Series([1, None], dtype=dtype))


def test_an_array_without_dimensions_is_one_label(check):
    frame, key = pandas.DataFrame({"a": [1, 2]}), np.array(0)
    check(lambda df: (df.loc[key], df.iloc[key], df.a[key], df.a.loc[key]), frame, native=None)


def test_a_quantile_falls_back_after_a_function_has_had_the_groups(check):
    def quantiles(df):
        groups = df.groupby("key").value
        return groups.agg(lambda s: s.max()), groups.agg("quantile", 0.3)

    check(quantiles, pandas.DataFrame({"key": [1, 2, 1], "value": [3.0, 4, 5]}), native=False)


def test_a_frame_with_fewer_levels_is_not_assigned_as_missing_values():
    index = pandas.MultiIndex.from_tuples([("b", 1, 0), ("a", 2, 0), ("a", 1, 0)])
    df = pd.DataFrame(np.ones((3, 2)), index=index).sort_index()
    with pytest.raises(TypeError, match="cannot align"):
        df.loc["a"] *= 2


@pytest.mark.parametrize("function", [len, [len], np.sum, pandas.Series.nunique])
@pytest.mark.parametrize("column", ["key", "value"])
def test_a_function_keeps_the_name_of_its_column_beside_the_keys(check, function, column):
    df = pandas.DataFrame({"key": [1, 2, 1], "value": [3, 4, 5]})
    check(lambda df: df.groupby("key", as_index=False)[column].agg(function), df, native=None)


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
def test_a_picked_quantile_of_the_greatest_integers_overflows_as_in_pandas(lazy, assert_same):
    frame = pandas.DataFrame({"key": [1, 2], "value": [2**63 - 1, 5]})
    ours, theirs = (
        each.groupby("key").value.quantile(interpolation="lower") for each in (lazy(frame), frame)
    )
    assert_same(ours, theirs)


def test_the_skew_of_no_groups_keeps_integers(check):
    frame = pandas.DataFrame({"key": [1, 2], "value": [3, 5]})
    check(lambda df: df[df.key > 2].groupby("key").value.skew(), frame, native=False)
