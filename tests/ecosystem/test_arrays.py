"""NumPy, pyarrow and Polars take lazy objects as they take pandas' own."""

import numpy as np
import polars as pl
import polars.testing
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote.pandas as pd

NUMPY = {
    "asarray": lambda df: np.asarray(df[["units", "total"]]),
    "ufunc": lambda df: np.log1p(df.total),
    "ufunc with out": lambda df: np.add(df.units, 1, out=np.zeros(len(df), int)),
    "reduce": lambda df: np.add.reduce(df.units),
    "array on the left": lambda df: np.arange(len(df)) * df.units,
    "where": lambda df: np.where(df.is_bulk, df.total, 0),
    "select": lambda df: np.select([df.units < 3, df.units < 6], ["few", "some"], "many"),
    "delegated": lambda df: (np.sum(df.units), np.max(df.price), np.round(df.total, 1)),
    "percentile": lambda df: np.nanpercentile(df.price, [10, 90]),
    "unique": lambda df: np.unique(df.shop, return_counts=True),
    "matrix": lambda df: df[["units", "total"]].to_numpy().T @ df.units,
    "polyfit": lambda df: np.polyfit(df.units, df.total, 1),
    "stack": lambda df: np.column_stack([df.units, df.total]),
}
ARROW = {
    "from_pandas": pa.Table.from_pandas,
    "table": pa.table,
    "stream": lambda df: pa.RecordBatchReader.from_stream(df).read_all(),
    "schema": lambda df: pa.Schema.from_pandas(df).empty_table(),
    "arrays": lambda df: pa.table({name: pa.array(df[name]) for name in df}),
    "grouped": lambda df: pa.Table.from_pandas(df.groupby(["shop", "size"]).total.agg(["sum"])),
}
POLARS = {
    "from_pandas": pl.from_pandas,
    "with the index": lambda df: pl.from_pandas(df.rename_axis("row"), include_index=True),
    "constructor": pl.DataFrame,
    "series": lambda df: pl.DataFrame([pl.from_pandas(df.shop), pl.Series(df.price * 2)]),
}


@pytest.mark.parametrize("call", NUMPY)
def test_numpy(both, assert_same, call):
    assert_same(*both(NUMPY[call]))


@pytest.mark.parametrize("call", ARROW)
def test_pyarrow(both, call):
    got, want = both(ARROW[call])
    assert got.equals(want, check_metadata=True)


@pytest.mark.parametrize("call", POLARS)
def test_polars(both, call):
    polars.testing.assert_frame_equal(*both(POLARS[call]), check_exact=True)


def test_a_file_that_pyarrow_writes_reads_back(both, assert_same, tmp_path):
    lazy, plain = both(lambda df: df)
    pq.write_table(pa.Table.from_pandas(lazy), tmp_path / "sales")
    assert_same(pd.read_parquet(tmp_path / "sales"), plain)


@pytest.mark.parametrize("convert", [pa.Table.from_pandas, pl.from_pandas])
def test_frames_that_come_back_are_native_again(both, assert_same, native, convert):
    back, plain = both(lambda df: convert(df).to_pandas())
    with native() as profile:
        assert_same(
            pd.DataFrame(back).groupby("shop").total.sum(), plain.groupby("shop").total.sum()
        )
    assert profile.plans
