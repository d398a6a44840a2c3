"""One cell or row of a lazy object: pandas' answer, without computing the whole of it."""

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from kote.pandas.face.state import is_lazy


@pytest.fixture
def table():
    n = np.arange(40)
    return pandas.DataFrame(
        {
            "n": n * 7 % 40,
            "x": n / 4,
            "flag": n % 3 == 0,
            "text": [None if k % 9 == 0 else f"t{k}" for k in n],
            "day": pandas.date_range("2024-01-01", periods=40),
            "kind": pandas.Categorical.from_codes(n % 3 - 1, ["a", "b"]),
            "thing": [(k,) for k in n],
        }
    )


SHAPES = [
    lambda df: df,
    lambda df: df[df.n > 3].sort_values("n"),
    lambda df: df.set_index("n", drop=False),
    lambda df: df.set_index("day", drop=False),
    lambda df: df[df.text.notna()].set_index("text", drop=False),
    lambda df: df.set_index("flag", drop=False),
]


def described(value):
    return value if isinstance(value, pandas.Series | pandas.DataFrame) else repr(value)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("turns", [1, 9])
def test_reading(check, table, shape, turns):
    labels = shape(table).index[-turns:]
    reads = [
        lambda df, n, label: df.iloc[-n],
        lambda df, n, label: df.loc[label],
        lambda df, n, label: df.iat[n, -n % 7],
        lambda df, n, label: df.iloc[-n - 1, n % 7 - 7],
        lambda df, n, label: df.at[label, "text"],
        lambda df, n, label: df.loc[label, "x"],
        lambda df, n, label: df["day"].iloc[n],
        lambda df, n, label: df["n"][label],
        lambda df, n, label: df.kind.at[label],
    ]
    for read in reads:

        def loop(df, read=read):
            df = shape(df)
            return [described(read(df, n, label)) for n, label in enumerate(labels)]

        check(loop, table, native=None)


@pytest.mark.parametrize(
    "read",
    [
        lambda df: df.iloc[40],
        lambda df: df.iat[-41, 0],
        lambda df: df.iat[0, 7],
        lambda df: df.at[40, "n"],
        lambda df: df.at[0, "absent"],
        lambda df: df.at[0],
        lambda df: df.loc["n"],
        lambda df: df.n[-1],
        lambda df: df.iloc[True],
    ],
)
def test_bad_keys(check, table, read):
    check(read, table)


@pytest.mark.parametrize("label", ["n", "x", "flag", "text", "day", "new"])
@pytest.mark.parametrize("value", [3, 2.5, np.nan, True, "é", None, 2**63, np.int64(-4)])
def test_writing(check, table, label, value):
    def write(df):
        df = df[df.n != 7]
        df.at[5, label] = value
        df.loc[6, label] = value
        return repr(df.at[5, label]), df

    check(write, table, native=None)


def test_each_result_keeps_the_cells_of_its_time(check, table):
    def write(df):
        versions = []
        for n in range(12):
            df.iat[n % 5, 0] = df.iat[n + 1, 0] + n
            versions += [df.n, df[df.n > 9], df.copy(deep=False)]
            versions[-1].iloc[n, 0] = -n
            versions[-2].iloc[0, 3] = f"turn {n}"
        return versions, df

    check(write, table)


def test_a_loop_over_cells_leaves_the_frame_lazy(table, tmp_path):
    table.drop(columns="thing").to_parquet(tmp_path / "file")
    df = pd.read_parquet(tmp_path / "file")
    with kote.profile() as profile:
        for n in range(40):
            df.at[n, "text"] = f"{df.at[n, 'n']}/{df.loc[n, 'x']}"
    assert is_lazy(df)
    assert profile.plans < 10
    assert df.text.tolist() == [f"{n}/{x}" for n, x in zip(table.n, table.x, strict=True)]


def test_one_row_is_not_the_whole_frame_but_many_are(lazy, table):
    df = lazy(table).assign(twice=lambda df: df.n * 2).sort_values("n")
    assert df.iloc[3].twice == 6
    assert is_lazy(df)
    assert [df.iloc[n].twice for n in range(20)] == list(range(0, 40, 2))
    assert not is_lazy(df)


def test_a_label_for_several_rows(check, lazy, table):
    check(lambda df: df.set_index("day").loc["2024-02"], table)
    check(lambda df: df.set_index("day").loc["2024-02-03", "x"], table)
    check(lambda df: df.assign(k=df.n % 21).set_index("k").loc[3], table)
    check(lambda df: df.assign(k=df.n % 21).set_index("k").loc[20, "x"], table)
    df = lazy(table).set_index("day")
    assert len(df.loc["2024-02"]) == 9
    assert is_lazy(df)


def test_chained_assignment_warns(check, table):
    def write(df):
        df["n"].at[0] = 5
        df[df.n > 3].iat[0, 0] = 5
        return df

    check(write, table)
