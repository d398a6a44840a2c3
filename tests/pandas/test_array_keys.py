"""Group-bys whose keys are arrays, Indexes and lists."""

import numpy as np
import pandas
import pytest

FRAME = pandas.DataFrame({"a": [3, 1, 4, 1, 5], "b": [0.5, np.nan, 2.0, 4.0, 8.0]})
KEYS = {
    "integers": np.array([2, 1, 2, 1, 0], np.int8),
    "floats": np.array([2.5, np.nan, 2.5, 1, 0]),
    "text": np.array(["x", "yy", "x", "", "yy"]),
    "list": ["x", "y", "x", "a", "y"],
    "list of integers": [1, 0, 1, 1, 0],
    "index": pandas.Index([7, 7, 3, 3, 7], name="month"),
    "index with a column's name": pandas.Index([7, 7, 3, 3, 7], name="a"),
    "categorical": pandas.Categorical(list("xyxxy"), categories=list("zyx")),
    "nullable": pandas.array([1, None, 1, 2, 2]),
    "with a label": ["a", np.array([True, False, True, False, False])],
}


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("options", [{}, {"as_index": False}, {"sort": False, "dropna": False}])
def test_keys(check, key, options):
    def grouped(df):
        return df.groupby(KEYS[key], **options)

    check(lambda df: (grouped(df).b.sum(), grouped(df).max(), grouped(df).b.cumsum()), FRAME)
    check(lambda df: [(name, group) for name, group in grouped(df)], FRAME, native=None)


@pytest.mark.parametrize(
    "key", [np.arange(4), ["x", "y"], np.ones((5, 2)), list("ababa"), FRAME.a.array]
)
def test_keys_that_pandas_refuses_or_takes_for_labels(check, key):
    check(lambda df: df.groupby(key).size(), FRAME, native=None)


def test_the_key_is_copied_at_the_call(lazy):
    key = np.array([0, 0, 1, 1, 1])
    sums = lazy(FRAME).groupby(key).a.sum()
    key[:] = 9
    assert sums.to_dict() == {0: 4, 1: 10}
