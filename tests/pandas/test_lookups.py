"""`Series.map` and `isin`, with the values of a dict or of another Series."""

import collections

import numpy as np
import pandas
import pytest

import kote
from kote.pandas.face.state import is_lazy, plan_of


@pytest.fixture
def frame():
    texts = ["b", "a", None, "b", "c"]
    return pandas.DataFrame(
        {
            "n": [2, 1, 3, 2, 5],
            "x": [2.0, np.nan, 0.5, 1.0, 2.0],
            "s": texts,
            "c": pandas.Categorical(texts),
            "m": pandas.array([1, None, 3, 3, 8], "Int64"),
        },
        index=[9, 8, 7, 6, 5],
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda df: df.n.map({1: 10, 2: 20, 3: 30, 5: 50}),
        lambda df: df.n.map({1: 10, 2: 20}),
        lambda df: df.n.map({1.0: True, 2.5: False}),
        lambda df: df.x.map({2: "two", np.nan: "none"}),
        lambda df: (df.x * -0.0).map({0.0: 1}),
        lambda df: df.x.map({2: "two", np.nan: "none"}, na_action="ignore"),
        lambda df: df.s.map({"a": 1, "b": 2, "c": 3, None: 4}),
        lambda df: df.s.map({"q": True}),
        lambda df: df[df.n > 9].s.map({"a": 1.5}),
        lambda df: df.c.map({"a": 3, "b": 2, "c": 1}),
        lambda df: df.c.map({"a": "x", "b": "x"}),
        lambda df: df.assign(mean=df.s.map(df.groupby("s").x.mean()))[df.n > 1],
        lambda df: df.n.isin(df.x),
        lambda df: df.n.isin(df.m),
        lambda df: df[df.s.isin(df[df.n > 2].s)],
        lambda df: df.s.isin(df[df.n > 2].c),
    ],
)
def test_results(check, frame, call):
    check(call, frame)


@pytest.mark.parametrize("mapping", [collections.Counter({2: 7}), {1: "a", 2: 0}, {}, str])
def test_other_mappings_decline(check, frame, mapping):
    check(lambda df: df.n.map(mapping), frame, native=False)


def test_repeated_labels_raise_at_the_call(check, frame):
    table = pandas.Series([1, 2], [2, 2])
    with pytest.raises(pandas.errors.InvalidIndexError):
        frame.n.map(table)
    check(lambda df, other: df.n.map(other) is None, frame, table)


def test_mapping_is_copied_at_the_call(lazy, frame):
    mapping = {2: 1.5}
    result = lazy(frame).n.map(mapping)
    mapping[2] = 0.0
    assert result.sum() == 3.0


def test_result_has_the_same_rows(lazy, frame):
    df = lazy(frame)
    before = plan_of(df).rows.plan
    df["y"] = df.n.map({2: 1.5})
    with kote.profile() as profile:
        assert df.y.dtype == "float64"
    assert profile.plans == 0
    assert plan_of(df).rows.plan is before


def test_long_mapping(check):
    keys = pandas.Series(np.arange(10_000) * 3)
    check(lambda a, b: a.map(b), keys, keys.set_axis(keys.index[::-1] * 2))
    check(lambda a, b: a.map(b) is None, keys, keys.set_axis(keys.index // 2))


LONG = np.arange(300_000)
LEAST, GREATEST = np.iinfo(np.int64).min, np.iinfo(np.int64).max
LONG_CANDIDATES = {
    "rising": LONG * 3,
    "falling": 1000 - LONG * 2,
    "shuffled": np.random.default_rng(0).integers(-(10**6), 10**6, len(LONG)),
    "few": LONG % 70 * 64 - 129,
    "narrow": (LONG % 100).astype("int8"),
    "least": LEAST + LONG[::-1] * 2,
    "greatest": GREATEST - LONG[::-1] * 2,
    "few at the end": GREATEST - LONG % 5,
    "scattered": np.random.default_rng(0).integers(LEAST, GREATEST, len(LONG)),
    "one stray": np.append(LONG, GREATEST),
    "two clusters": LONG + (LONG >= 1 << 17) * 10**15,
}


@pytest.mark.parametrize("name", LONG_CANDIDATES)
@pytest.mark.parametrize("dtype", ["int64", "int16"])
def test_isin_with_a_long_lazy_series(check, name, dtype):
    candidates = LONG_CANDIDATES[name]
    near = [candidates[::97].astype("int64") + step for step in (-64, -1, 0, 1, 64)]
    values = np.concatenate([*near, candidates[-9:], [LEAST, GREATEST, 0]]).astype(dtype)
    table = pandas.DataFrame({"n": candidates, "row": np.arange(len(candidates))})

    def find(own, other):
        return [own.isin(other[other.row % 7 > bar].n) for bar in (-1, 2, 7)]

    check(find, pandas.Series(values), table)


def test_isin_does_not_hold_a_long_series_of_close_integers(lazy):
    table = lazy(pandas.DataFrame({"n": LONG}))
    candidates = table[table.n % 2 == 0].n
    assert lazy(pandas.Series([1, 2])).isin(candidates).tolist() == [False, True]
    assert is_lazy(candidates)


def test_long_chain(lazy, native):
    values = lazy(pandas.Series([0, 1, 2]))
    with native():
        for _ in range(100):
            values = values.map({0: 1, 1: 2, 2: 0})
        assert values.tolist() == [1, 2, 0]
