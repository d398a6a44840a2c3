"""`concat`."""

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd


@pytest.fixture
def first():
    notes = pandas.Series([None, (1, 2), "x"], dtype=object)
    return pandas.DataFrame({"z": [1, 2, 3], "n": np.int8([5, 6, 7]), "note": notes})


@pytest.fixture
def second():
    return pandas.DataFrame({"flag": [True, False], "z": [0.5, np.nan], "s": ["a", None]}, [7, 4])


def concat(objects, **named):
    sample = next(iter(objects.values())) if isinstance(objects, dict) else objects[-1]
    is_plain = type(sample) is pandas.DataFrame or type(sample) is pandas.Series
    return (pandas if is_plain else pd).concat(objects, **named)


@pytest.mark.parametrize(
    "call",
    [
        lambda a, b: concat([a, b]),
        lambda a, b: concat([a, None, b, a], ignore_index=True, sort=True),
        lambda a, b: concat([a, b], join="inner"),
        lambda a, b: concat([pandas.DataFrame(), a]),
        lambda a, b: concat([a[:1], a[1:]]),
        lambda a, b: concat([a[:1], a[1:]])[::-1][1:],
        lambda a, b: concat([a, b]).sort_values("z", ascending=False).reset_index(),
        lambda a, b: concat({"old": a, "new": b}, names=["source", "row"]).dropna(subset="z"),
        lambda a, b: concat([a.z, b.z]),
        lambda a, b: concat([a.z, a.n], keys=[2, 1]),
        lambda a, b: concat([a, a.z * 2, a.n.rename(None)], axis=1),
        lambda a, b: concat([a, a], axis="columns", keys=["x", "y"]),
    ],
)
def test_labels_and_dtypes(check, first, second, call):
    check(call, first, second)


@pytest.mark.parametrize(
    ("left", "right", "native"),
    [
        ("int8", "uint8", True),
        ("int64", "uint64", True),
        ("Int8", "int32", True),
        ("M8[s]", "M8[ns]", True),
        (pandas.CategoricalDtype([0, 1]), pandas.CategoricalDtype([1, 0]), True),
        ("bool", "int64", False),
        ("str", "int64", False),
    ],
)
def test_common_dtype(check, left, right, native):
    values = pandas.Series([1, 0, 1])
    check(lambda a, b: concat([a, b]), values.astype(left), values.astype(right), native=native)


def test_time_that_overflows_the_finer_unit(check):
    far, near = (pandas.Series(np.array([10**11], f"M8[{unit}]")) for unit in ("s", "ns"))
    check(lambda a, b: concat([a, b]) is None, far, near)


def test_rows_that_need_aligning_decline(check, first, second):
    check(lambda a, b: concat([a, b], axis=1), first, second, native=False)


def test_generator_is_read_once(lazy, native, assert_same, first):
    with native():
        assert_same(pd.concat(lazy(first) for _ in range(2)), pandas.concat([first, first]))
    result = pd.concat((lazy(first[n : n + 1]) for n in range(3)), verify_integrity=True)
    assert_same(result, first)


def test_runs_nothing_until_needed(lazy, first, second):
    with kote.profile() as profile:
        result = pd.concat([lazy(first), lazy(second)])
        assert (len(result), result.dtypes["n"]) == (5, "float64")
    assert profile.plans == 0


def test_loop_computes_only_now_and_then(lazy, native, assert_same, first):
    result = lazy(first)
    with native() as profile:
        for _ in range(200):
            result = pd.concat([result, lazy(first[["z", "n"]])]).drop(
                columns="note", errors="ignore"
            )
        assert_same(result, pandas.concat([first[["z", "n"]]] * 201))
    assert profile.plans < 20
