"""`drop_duplicates`, `duplicated`, `unique` and `value_counts`."""

import numpy as np
import pandas
import pytest

RANKS = [2, None, 0, 2, 1, None, 0, 2]
COLUMNS = {
    "int": pandas.Series([2, -(2**63), 0, 2, 5, 0, 0, 2]),
    "float": pandas.Series(RANKS, dtype="float64"),
    "masked": pandas.Series(RANKS, dtype="UInt8"),
    "arrow": pandas.Series(RANKS, dtype="int16[pyarrow]"),
    "str": pandas.Series(["b", None, "a", "b", "é", None, "a", "b"]),
    "category": pandas.Series(RANKS, dtype=pandas.CategoricalDtype([2, 9, 1, 0])),
    "zoned": pandas.Series(np.array(RANKS, "M8[ms]")).dt.tz_localize("Asia/Tokyo"),
}


@pytest.fixture(params=COLUMNS)
def table(request):
    return pandas.DataFrame({"x": COLUMNS[request.param], "y": list("ppqpqpqq"), "n": range(8)})


@pytest.mark.parametrize("keep", ["first", "last", False])
def test_duplicates(check, table, keep):
    def results(df):
        dropped = df.drop_duplicates(["x", "y"], keep=keep), df.x.drop_duplicates(keep=keep)
        return dropped, df[~df.duplicated("x", keep)], df.x.duplicated(keep)

    check(results, table)


def test_unique_and_value_counts(check, table):
    def results(df):
        shares = df.x.value_counts(normalize=True, ascending=True, dropna=False)
        return df.x.unique(), df.x.value_counts(), shares, df.value_counts(["x", "y"])

    check(results, table)


def test_value_counts_by_group(check):
    df = pandas.DataFrame({"k": list("babbaab"), "v": [3, 1, 2, 2, None, 3, 1]})
    check(lambda df: df.groupby("k").v.value_counts(normalize=True), df)
    check(lambda df: df.groupby("k", sort=False).value_counts(), df)


def test_the_first_zero_keeps_its_sign(check):
    check(lambda s: np.signbit(s.unique()), pandas.Series([-0.0, 0.0, 1.0]))


def test_rows_are_picked_before_a_later_filter(check):
    df = pandas.DataFrame({"k": [1, 1, 2, 2], "v": [0, 5, 5, 0]})
    check(lambda df: df.drop_duplicates("k").loc[lambda d: d.v > 1], df)


def test_bad_arguments_raise_at_the_call(lazy):
    df = lazy(pandas.DataFrame({"k": [1, 1]}))
    with pytest.raises(KeyError):
        df.drop_duplicates("absent")
    with pytest.raises(ValueError, match="keep"):
        df.duplicated(keep="both")


def test_counts_of_nullable_text_have_pandas_dtype(check):
    check(lambda s: s.value_counts(), pandas.Series(["a", None], dtype="string"))
