"""Frames of so many columns that they are computed a block at a time."""

import numpy as np
import pandas
import pytest

import kote.pandas as pd

WIDTH = 70


def wide(order="C"):
    cells = np.arange(9 * WIDTH).reshape(9, WIDTH) * 37 % 101
    floats = np.asarray(np.where(cells % 7, cells / 4, np.nan), order=order)
    parts = [
        pandas.DataFrame({"key": np.arange(9) % 3, "text": list("abcdefghi")}),
        pandas.DataFrame(floats, copy=False).add_prefix("x"),
        pandas.DataFrame(np.asarray(cells, order=order), copy=False).add_prefix("n"),
    ]
    return pandas.concat(parts, axis=1)


CALLS = {
    "filter": lambda df: df[df.key > 0],
    "nothing": lambda df: df[df.key > 5],
    "sort": lambda df: df.sort_values("n3").iloc[1:, ::-1],
    "gaps among the columns": lambda df: df[df.key > 0].drop(columns=["x0", "x9", "n69"]),
    "one replaced": lambda df: df.assign(x5=df.x6 + 1)[df.key > 0],
    "computed": lambda df: df.drop(columns="text") * 2,
    "inner join": lambda df: df.merge(df, on="key"),
    "left join": lambda df: df[["key"]].merge(df[df.key > 0], on="key", how="left"),
    "outer join": lambda df: df[df.key < 2].merge(df[df.key > 0], on="key", how="outer"),
    "reindex": lambda df: df.reindex([3, 20, 1]),
    "sum": lambda df: df.drop(columns="text").sum(min_count=9),
    "mean": lambda df: df.drop(columns="text").mean(skipna=False),
}


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("name", CALLS)
def test_the_answer_is_pandas(name, order, assert_same, native):
    with native():
        got = CALLS[name](pd.DataFrame(wide(order)))
        got.to_numpy()
    assert_same(got, CALLS[name](wide(order)))


@pytest.mark.parametrize("name", ["filter", "computed"])
def test_a_write_reaches_no_other_object(name, assert_same):
    df = pd.DataFrame(wide())
    first = CALLS[name](df)
    second, column = first.copy(deep=False), first["x3"]
    first.to_numpy()
    first.iloc[0, 4:6] = -1.0
    first["x3"].array[1] = -2.0
    want = CALLS[name](wide())
    assert_same(
        (df, column.iloc[:1], second.iloc[:1]), (wide(), want["x3"].iloc[:1], want.iloc[:1])
    )


@pytest.mark.parametrize("step", [lambda df: df, lambda df: df.iloc[:, 2:] + 1])
def test_casts_share_one_search_for_faults(step, native, check, assert_same):
    numbers = wide().drop(columns="text")
    with native() as profile:
        got = step(pd.DataFrame(numbers.copy())).astype("float32")
        got.to_numpy()
    assert profile.plans <= 2
    assert_same(got, step(numbers).astype("float32"))
    numbers.loc[8, "x69"] = 1e300
    check(lambda df: step(df).astype("float32"), numbers, native=False)
    check(lambda df: step(df).astype({"n1": "int8", "x69": "int64"}), numbers, native=False)
