"""A frame of 10,000 columns, from memory, Parquet and CSV, in both faces."""

import warnings

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from benchmarks.rough_use import wide
from tests.rough_use.sizes import sized

WIDTH = 10_000
# Past the depth that a plan may have.
LESSER_WIDTH = sized(WIDTH, 2100)
AT_FULL_WIDTH = [
    ("memory", "arithmetic"),
    ("parquet", "sum"),
    ("csv", "groupby"),
]


@pytest.fixture(scope="module")
def widest(tmp_path_factory):
    plain, folder = wide.table(10, WIDTH), tmp_path_factory.mktemp("wide")
    for source in wide.SOURCES:
        wide.save(plain, folder, source)
    return plain, folder


def assert_same_cells(got, want):
    """pandas' own comparison takes a millisecond for each column."""
    if isinstance(want, pandas.DataFrame):
        assert got.columns.equals(want.columns) and got.index.equals(want.index)
        assert got.dtypes.equals(want.dtypes)
    np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize(("source", "name"), AT_FULL_WIDTH)
def test_ten_thousand_columns(widest, source, name, native):
    plain, folder = widest
    with native() as profile:
        got = wide.CALLS[name](wide.SOURCES[source](pd, plain, folder), folder)
        got.to_numpy()
    assert_same_cells(got, wide.CALLS[name](plain, folder))
    assert profile.plans <= 2


@pytest.mark.parametrize("name", [name for name in wide.CALLS if name != "add_each"])
def test_each_call(name, tmp_path):
    plain = wide.table(10, LESSER_WIDTH if name == "cumsum" else sized(WIDTH, 100))
    got = wide.CALLS[name](pd.DataFrame(plain.copy()), tmp_path)
    if name.startswith("to_"):
        (written,) = tmp_path.iterdir()
        is_csv = name == "to_csv"
        got = pandas.read_csv(written, index_col=0) if is_csv else pandas.read_parquet(written)
        return assert_same_cells(got, plain)
    with warnings.catch_warnings(action="ignore", category=pandas.errors.PerformanceWarning):
        return assert_same_cells(got, wide.CALLS[name](plain, tmp_path))


def test_columns_added_one_at_a_time(native):
    plain = wide.table(10, LESSER_WIDTH)
    with native() as profile:
        got = wide.CALLS["add_each"](pd.DataFrame(plain), None).to_numpy()
    np.testing.assert_array_equal(got[:, 2:], plain[["c1"]].to_numpy() + np.arange(LESSER_WIDTH))
    assert profile.plans == 1


def cells(rows):
    return np.array(rows, dtype=float)


def test_ten_thousand_columns_in_sql(widest):
    plain, folder = widest
    query = f"from '{folder}/t.parquet' except from plain where c0 > 0"
    got = kote.sql(f"from ({query}) order by c1").fetchall()
    np.testing.assert_array_equal(cells(got), plain[plain.c0 == 0].sort_values("c1"))


QUERIES = {
    "select count(distinct columns(*)) from t": lambda t: [t.nunique()],
    "select count(distinct columns(*)) from t group by c0 order by c0": lambda t: t.groupby(
        t.c0.to_numpy()
    ).nunique(),
    "select max(columns(*)) over (partition by c0) from t order by c0": lambda t: (
        t.groupby(t.c0.to_numpy()).transform("max").sort_values("c0")
    ),
    "select count(columns(*)) over (order by c0) from t order by c0 limit 1": lambda t: [
        t[t.c0 == 0].count()
    ],
    "select count(*) from (from t intersect all from t)": lambda t: [[len(t)]],
    "select count(*) from t a natural join t b": lambda t: [[len(t.dropna())]],
}


@pytest.mark.parametrize("query", QUERIES)
def test_an_operator_for_each_column(query):
    t = wide.table(10, LESSER_WIDTH)
    np.testing.assert_array_equal(cells(kote.sql(query).fetchall()), QUERIES[query](t))
