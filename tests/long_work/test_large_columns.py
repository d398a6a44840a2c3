"""Under a budget that makes these files large, the ways that stream give pandas' answers."""

import io

import duckdb
import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote
import kote.pandas as pd
from kote.pandas.lowerings.indexing import drawing
from kote.pandas.lowerings.writing import arrow_tables
from kote.settings import tuned
from kote.sources import csv

ROWS = 20_000
SHOPS = pandas.DataFrame({"shop": range(30), "owner": [("x", n) for n in range(30)]})
CHAINS = {
    "whole": lambda df: df,
    "filtered": lambda df: df[df["price"] > 30].assign(twice=lambda it: it["price"] * 2),
    "early": lambda df: df[df["id"] < 6000],
    "spaced": lambda df: df[df["id"] % 2 == 1][["id", "day"]].iloc[5:],
    "once uneven": lambda df: df[df["id"] != 17_000][["id"]].query("id < 9000"),
    "sorted": lambda df: df.sort_values("id", ascending=False),
    "only gaps": lambda df: df[df["price"].isna()],
    "nothing": lambda df: df[df["id"] < 0],
    "by city": lambda df: df.set_index("city")[["id", "tax"]],
    "merged": lambda df: df[["id", "shop", "shipped"]].merge(SHOPS[["shop"]], on="shop"),
}


@pytest.fixture(scope="module")
def path(tmp_path_factory, orders):
    path = tmp_path_factory.mktemp("orders") / "orders.parquet"
    pq.write_table(orders(ROWS), path, row_group_size=7000)
    return path


@pytest.fixture(scope="module")
def whole(path):
    return pandas.read_parquet(path)


@pytest.fixture(autouse=True)
def _small_budget():
    with kote.options.override(memory_limit="500KB"):
        yield


def assert_same_frame(got, want):
    """Much quicker on lists than pandas' own comparison, and it also sees their dtypes."""
    got, want = pandas.DataFrame(got), want.copy()
    for frame in (got, want):
        if "parts" in frame:
            frame["parts"] = [(it.dtype.name, it.tobytes()) for it in frame["parts"]]
        if "buyer" in frame:
            frame["buyer"] = list(map(repr, frame["buyer"]))
    pandas.testing.assert_frame_equal(got, want, check_exact=True, check_index_type=True)


@pytest.mark.parametrize("chain", CHAINS.values(), ids=CHAINS)
def test_to_parquet(path, whole, chain):
    with kote.profile() as profile:
        got = io.BytesIO(chain(pd.read_parquet(path)).to_parquet())
    assert not any(fallback.rows for fallback in profile.fallbacks)
    want = io.BytesIO(chain(whole).to_parquet())
    assert pq.read_schema(got) == pq.read_schema(want)
    assert pq.read_schema(got).pandas_metadata == pq.read_schema(want).pandas_metadata
    assert_same_frame(pandas.read_parquet(got), pandas.read_parquet(want))


@pytest.mark.parametrize("name", ["filtered", "nothing", "by city", "merged"])
def test_to_csv(path, whole, name):
    chain = CHAINS[name]
    got = chain(pd.read_parquet(path).head(9000)).to_csv(chunksize=700)
    assert got == chain(whole.head(9000)).to_csv(chunksize=700)


def test_pandas_spells_a_large_frame_in_pieces(path, whole):
    frame, options = pd.read_parquet(path)[["price", "placed"]], {"float_format": "{:,.1f}".format}
    with kote.profile() as profile:
        assert frame.to_csv(**options) == whole[["price", "placed"]].to_csv(**options)
    assert [(it.call, it.rows) for it in profile.fallbacks] == [("DataFrame.to_csv", ROWS)]
    assert "Scan" in kote.explain(frame)


def test_objects_of_a_small_table_ride_along(path, whole):
    shops = SHOPS.assign(owner=[[n] if n % 7 else None for n in range(30)])
    got = pa.table(pd.read_parquet(path, columns=["shop"]).merge(shops, how="left"))
    assert got == pa.table(whole[["shop"]].merge(shops, how="left"))


@pytest.mark.parametrize(
    "pick",
    [
        lambda df: df.head(3),
        lambda df: df.tail(3),
        lambda df: df.nlargest(5, "price"),
        lambda df: df.sample(9, random_state=3),
        lambda df: df.sample(frac=0.01, random_state=np.random.RandomState(4)),
        lambda df: df.take([5, 5, 19_000, 2]),
    ],
)
def test_a_few_rows(path, whole, pick):
    assert_same_frame(pick(pd.read_parquet(path)), pick(whole))


def test_a_column_that_some_files_lack(tmp_path, orders):
    table = orders(5000)
    pq.write_table(table, tmp_path / "a.parquet")
    pq.write_table(table.drop_columns(["tax", "kind"]), tmp_path / "b.parquet")
    columns = ["id", "tax", "kind"]
    got, want = (library.read_parquet(tmp_path, columns=columns) for library in (pd, pandas))
    assert_same_frame(got, want)


def test_an_index_of_objects(tmp_path, whole, native):
    frame = whole.set_index("shipped")[["id", "day"]]
    frame.to_parquet(path := tmp_path / "by_day.parquet")
    with native():
        assert pa.table(pd.read_parquet(path)).equals(pa.table(frame), check_metadata=True)


def test_rows_are_numbered_in_two_passes(path, whole):
    def chain(df):
        kept = df[["id", "shop", "price"]].dropna().merge(SHOPS[["shop"]]).reset_index()
        return kept[kept["price"] > 20]

    with tuned(morsel_rows=300):
        assert chain(pd.read_parquet(path)).to_csv() == chain(whole).to_csv()


def test_partitions_are_not_cut_into_many_row_groups(path, whole, tmp_path, monkeypatch):
    monkeypatch.setattr(arrow_tables, "_MOST_PARTS", 100)
    columns = ["id", "shop", "city", "price"]
    pd.read_parquet(path, columns=columns).to_parquet(tmp_path / "got", partition_cols=["shop"])
    whole[columns].to_parquet(tmp_path / "want", partition_cols=["shop"])
    assert_same_frame(*(pandas.read_parquet(tmp_path / name) for name in ("got", "want")))
    assert max(pq.read_metadata(it).num_row_groups for it in tmp_path.glob("got/*/*")) <= 3


def test_long_text_comes_in_short_pieces(tmp_path):
    texts = pandas.DataFrame({"text": [f"{n:>5000}" for n in range(1000)]})
    frame, out = pd.DataFrame(texts).iloc[1:], tmp_path / "out.parquet"
    with kote.options.override(memory_limit="20MB"):
        kote.sql(f"copy (from frame) to '{out}'")
        assert frame.to_csv() == texts[1:].to_csv()
        for file in out, io.BytesIO(frame.to_parquet()):
            assert pq.read_metadata(file).num_row_groups == 4
            assert pq.read_table(file)["text"].to_pylist() == texts["text"].tolist()[1:]
        assert (
            pq.read_metadata(io.BytesIO(frame.to_parquet(row_group_size=999))).num_row_groups == 1
        )
        assert [len(batch) for batch in kote.sql("from frame").arrow(600)] == [600, 399]


@pytest.mark.parametrize("keys", [["id", "city"], ["shop", "kind", "placed"], ["price", "shop"]])
@pytest.mark.parametrize("dropna", [True, False])
def test_the_keys_of_groups_are_written_from_the_plan(path, whole, keys, dropna):
    got, want = (
        pa.table(frame.head(2000).groupby(keys, dropna=dropna).agg(n=("id", "sum")))
        for frame in (pd.read_parquet(path), whole)
    )
    assert got.schema.equals(want.schema, check_metadata=True)
    assert got.to_pylist() == want.to_pylist()


def test_arrow_dtypes(path):
    got, want = (library.read_parquet(path, dtype_backend="pyarrow") for library in (pd, pandas))
    assert pa.table(got[got["shop"] > 3]) == pa.table(want[want["shop"] > 3])


@pytest.mark.parametrize("length", [1, 2, 999, 5000])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
def test_drawing_is_numpys(length, share, monkeypatch):
    monkeypatch.setattr(drawing, "_BLOCK_ROWS", 300)
    count, ours, theirs = round(length * share), *map(np.random.RandomState, (7, 7))
    got = drawing.start_of_permutation(length, count, ours)
    assert got.tolist() == theirs.permutation(length)[:count].tolist()
    assert ours.random() == theirs.random()


def test_describe(path, whole, assert_same, native):
    columns = ["id", "price", "shop", "placed"]
    with native():
        got = pd.read_parquet(path)[columns].describe(percentiles=[0, 0.001, 0.5, 0.77, 1])
    assert_same(got, whole[columns].describe(percentiles=[0, 0.001, 0.5, 0.77, 1]), rtol=1e-12)


@pytest.mark.parametrize(
    "values",
    [
        np.random.default_rng(1).standard_cauchy(ROWS),
        np.where(np.arange(ROWS) % 9, 1.5, -1e100),
        np.random.default_rng(2).integers(-(2**63), 2**63, ROWS),
        np.append(np.arange(ROWS, dtype=np.uint64), np.uint64(2**64 - 1)),
        np.full(ROWS, np.nan),
    ],
)
def test_quantiles_by_passes(values, check):
    fractions = [0, 0.1, 0.11, 0.5, 0.99999, 1]
    check(lambda s: s.quantile(fractions, interpolation="higher"), pandas.Series(values))


@pytest.mark.parametrize(
    "query",
    [
        "select parts, buyer from t where id % 1001 = 0",
        "select buyer, parts from t order by price desc nulls last limit 5",
        "select buyer.home, sum(parts[2]) from t group by all order by all",
        "select median(price), quantile_disc(id, 0.3), count(*) from t where shop > 2",
    ],
)
def test_sql(path, query):
    query = query.replace("from t", f"from '{path}'")
    peer = duckdb.connect(config={"autoinstall_known_extensions": False})
    assert kote.sql(query).fetchall() == peer.sql(query).fetchall()


def test_much_csv_is_not_held_whatever_the_budget(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("n,m\n" + "1,2\n" * 1000)
    monkeypatch.setattr(csv, "MOST_KEPT_BYTES", 5000)

    def bytes_read_again(pattern):
        relation = kote.sql(f"select sum(n) from '{tmp_path}/{pattern}.csv'")
        with kote.profile() as profile:
            relation.fetchall()
        return profile.bytes_read

    with kote.options.override(memory_limit="10GB"):
        assert (bytes_read_again("a"), bytes_read_again("*")) == (0, 8000)
