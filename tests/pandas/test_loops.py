"""A loop does not make the engine repeat more work with every turn."""

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from kote.pandas.face.state import is_lazy, plan_of


@pytest.fixture
def numbers():
    return pandas.DataFrame({"n": np.arange(300), "x": np.arange(300.0) % 7})


def test_a_filter_that_is_sliced_many_times_is_computed(check, lazy, numbers):
    def totals(df):
        return [df.iloc[start : start + 4].n.sum() for start in range(0, 200, 4)], df

    check(lambda df: totals(df[df.x > 0]), numbers)
    df = lazy(numbers)
    assert not is_lazy(totals(df[df.x > 0])[1])


def test_a_scan_that_is_filtered_many_times_stays_lazy(numbers, tmp_path):
    numbers.to_parquet(tmp_path / "file")
    df = pd.read_parquet(tmp_path / "file")
    assert [len(df[df.n == n]) for n in range(50)] == [1] * 50
    assert is_lazy(df)


def test_a_shrinking_frame_keeps_a_short_plan(lazy, numbers, assert_same):
    df, depths = lazy(numbers), []
    while len(df) > 260:
        df = df[df.n < df.n.max()]
        depths.append(plan_of(df).rows.plan.depth)
    assert max(depths) <= 12
    assert_same(df, numbers[numbers.n < 260])


def test_an_iterated_column_keeps_a_short_expression(lazy, numbers, assert_same):
    df, want, depths = lazy(numbers), numbers.x, []
    for _ in range(60):
        df["x"] = df.x - df.x.max()
        want = want - want.max()
        depths.append(plan_of(df.x).depth)
    assert max(depths) <= 20
    assert_same(df.x, want)


def test_what_would_not_fit_stays_lazy(tmp_path):
    pandas.DataFrame({"n": np.arange(400_000) % 100}).to_parquet(tmp_path / "file")
    df = pd.read_parquet(tmp_path / "file")
    part = df[df.n > 0]
    with kote.options.override(memory_limit=kote._engine.memory_in_use() + 4_000_000):
        assert [len(part[part.n == n]) for n in range(1, 41)] == [4000] * 40
    assert is_lazy(part)


def test_small_parts_that_are_asked_much_take_one_run_each(lazy, numbers, assert_same):
    def summaries(df):
        parts = (df[df.key == key] for key in range(20))
        return [(p.x.max(), p.n.sum(), p.x.nunique(), p.n.min(), len(p), p) for p in parts]

    numbers["key"] = np.random.default_rng(0).permutation(numbers.n % 20)
    for df in (lazy(numbers), pd.DataFrame(numbers)):
        with kote.options.override(min_rows=100), kote.profile() as profile:
            got = summaries(df)
            large = df[df.n > 50]
            assert large.n.min() == 51
        assert profile.plans < 45
        assert is_lazy(large)
        assert_same(got, summaries(numbers))


def test_a_frame_that_is_sliced_very_many_times_is_computed(lazy, numbers):
    df = lazy(numbers)
    assert [len(df.head()) for _ in range(200)] == [5] * 200
    assert is_lazy(df)
    assert [df.iloc[n : n + 1].n.sum() for n in range(200)] == list(range(200))
    assert not is_lazy(df)
    other = lazy(numbers)
    assert other.iloc[5].n == other.n.iloc[5:].min() == 5
    assert is_lazy(other)


def test_a_frame_in_memory_may_be_filtered_and_written_in_turn(check, numbers):
    def loop(df):
        parts = []
        for n in range(30):
            parts.append(df[df.n >= 290 - n].x)
            if n % 12 == 11:
                df.loc[295, "x"] = -n
                df.iloc[296:298, 1] = n
        return parts, df

    check(loop, numbers, native=None)


def test_a_much_filtered_frame_still_shows_the_array_that_it_shares():
    values = np.zeros((50, 2))
    df = pd.DataFrame(values, columns=["a", "b"], copy=False)
    for n in range(30):
        values[n, 0] = 1
        assert len(df[df.a > 0]) == n + 1


def test_a_long_chain_of_assignments_is_kept_at_intervals(lazy, numbers, assert_same):
    def chain(df):
        for step in range(30):
            df["x"] = df.x * 0.5 + step
        return df.x.max(), df[df.x > 56].n

    df = lazy(numbers)
    assert_same(chain(df), chain(numbers.copy()))
    assert kote.explain(df.x).count("kept(") == 2


def test_appending_to_one_frame_leaves_the_labels_of_another(check, numbers):
    def branch(df):
        df["a"] = df.n + 1
        other = df.copy(deep=False)
        df["b"] = df.a + 1
        missing = "b" not in other and other.get("b") is None
        other["c"] = other.a + 2
        other["b"] = other.c + 3
        return missing, df, other, df.b, other.b

    check(branch, numbers)
