"""`to_parquet` and the Arrow stream hold the table that pandas would give to pyarrow."""

import io
import os

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote
import kote.pandas as pd

DECLINED = {"string[python]", "object", "period", "interval", "complex"}


def written(frame, **keywords):
    """The schema with its metadata, and what pandas reads back."""
    data = frame.to_parquet(**keywords)
    schema = pq.read_schema(io.BytesIO(data))
    return str(schema), schema.metadata, pandas.read_parquet(io.BytesIO(data))


def streamed(frame):
    table = pa.RecordBatchReader.from_stream(frame).read_all()
    return str(table.schema), table.schema.metadata, table.to_pandas()


def tree(frame, root, **keywords):
    """Each folder's schema and rows."""
    root = root / str(len(list(root.iterdir())))
    frame.to_parquet(root, **keywords)
    files = {str(path.parent.relative_to(root)): path for path in root.rglob("*.parquet")}
    tables = {name: pq.ParquetFile(files[name]).read() for name in sorted(files)}
    return root.exists(), {name: (str(t.schema), t.to_pydict()) for name, t in tables.items()}


def test_every_dtype(series, check):
    is_native = series.name not in DECLINED
    check(lambda df: written(df, row_group_size=3), series.to_frame(), native=is_native)
    check(lambda df: written(df.head(0)), series.to_frame(), native=is_native)
    check(lambda df: streamed(df.head(7)), series.to_frame())


@pytest.mark.parametrize("index", [None, True, False])
@pytest.mark.parametrize("chosen", [range(8), [0, 1, 5], [1, 3, 5], []], ids=str)
def test_every_index(indexed, check, index, chosen):
    is_native = index is False or indexed.index.dtype != "period[M]"
    check(
        lambda df: written(df[df["n"].isin(list(chosen))], index=index), indexed, native=is_native
    )


def test_groups_labels_and_attrs(check, orders):
    check(lambda df: written(df.groupby(["shop", "qty"]).agg({"price": ["min", "max"]})), orders)
    check(lambda df: written(df[df["qty"] > 2].reset_index(drop=True)), orders)
    check(lambda df: streamed(df.groupby("shop").max()), orders)
    check(lambda df: written(df[["id", "id"]]), orders)
    orders.attrs = {"source": ["till", 3]}
    check(written, orders)


@pytest.mark.parametrize("codec", [None, "snappy", "gzip", "brotli", "lz4", "ZSTD"])
def test_codecs(check, orders, codec):
    def codec_used(frame):
        metadata = pq.read_metadata(io.BytesIO(frame.to_parquet(compression=codec)))
        return metadata.row_group(0).column(0).compression

    check(codec_used, orders)


@pytest.mark.parametrize(
    "keywords", [{"compression": "zip"}, {"compression_level": 3}, {"engine": "none"}], ids=str
)
def test_bad_arguments_leave_the_file(check, orders, tmp_path, keywords):
    check(lambda df: df.to_parquet(**keywords), orders)
    (tmp_path / "out").write_text("old")
    with pytest.raises((ValueError, pa.ArrowException)):
        pd.DataFrame(orders).to_parquet(tmp_path / "out", **keywords)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_partitions_by_every_dtype(series, check, tmp_path):
    frame = pandas.DataFrame({"key": series, "n": range(8)})
    is_native = series.name not in {*DECLINED, "zoned"} and series.dtype.kind not in "fm"
    check(lambda df: tree(df, tmp_path, partition_cols=["key"]), frame, native=is_native)


def test_partitions_by_two_keys(check, orders, tmp_path):
    orders["shop"] = ["a/b", "..", "a/b", None, "", "50% é=", "a/b"]
    orders["odd"] = orders["id"] % 2
    keywords = {"partition_cols": ["odd", "shop"]}
    check(lambda df: tree(df[df["qty"] != 7], tmp_path, **keywords), orders)
    check(lambda df: tree(df[df["qty"] > 100], tmp_path, **keywords), orders)
    check(lambda df: tree(df, tmp_path, partition_cols=["nothing"]), orders)


def test_partitions_over_many_pieces_read_back(lazy, native, assert_same, tmp_path, monkeypatch):
    monkeypatch.setattr("kote.sinks.streaming._MAX_PIECE_BYTES", 1)
    frame = pandas.DataFrame({"key": np.arange(5000) % 3, "n": np.arange(5000)})
    frame["kind"] = pandas.Categorical.from_codes(frame["n"] % 2, ["z", "a", "unused"])
    frame.to_parquet(tmp_path / "want", partition_cols="key")
    with native():
        lazy(frame).to_parquet(tmp_path / "got", partition_cols="key")
    assert_same(pandas.read_parquet(tmp_path / "got"), pandas.read_parquet(tmp_path / "want"))


def test_a_failed_tree_is_taken_away(lazy, orders, tmp_path):
    (tmp_path / "shop=north").write_text("in the way")
    with pytest.raises(OSError, match="north"):
        lazy(orders).to_parquet(tmp_path, partition_cols=["shop"])
    assert os.listdir(tmp_path) == ["shop=north"]


@pytest.mark.parametrize("opens", [False, True])
def test_writing_over_the_source(tmp_path, orders, native, assert_same, monkeypatch, opens):
    monkeypatch.setattr("kote.sources.snapshot.SMALL_FILE_BYTES", 0)
    path = tmp_path / "orders.parquet"
    orders.to_parquet(path)
    with native():
        frame = pd.read_parquet(path)
        if opens:
            with open(path, "wb") as file:
                frame[frame["qty"] > 4].to_parquet(file)
        else:
            frame[frame["qty"] > 4].to_parquet(path)
    assert_same(pandas.read_parquet(path), orders[orders["qty"] > 4])
    assert_same(frame, orders)


def test_the_stream_computes_as_it_is_read(lazy, orders):
    with kote.profile() as profile:
        reader = pa.RecordBatchReader.from_stream(lazy(orders).assign(one=1))
        assert profile.plans == 0
        assert reader.read_all()["one"].to_pylist() == [1] * 7
    assert profile.plans == 1


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("dtype", ["str", "string", pandas.ArrowDtype(pa.string())])
@pytest.mark.parametrize("keys", [None, ["kind"]])
def test_text_of_few_values(lazy, tmp_path, assert_same, threads, dtype, keys):
    few = ["b", None, "a text longer than twelve bytes", "é"] * 300
    frame = pandas.DataFrame({"few": few + list(map(str, range(1200)))}, dtype=dtype)
    frame["kind"] = ["x", "y", "z"] * 800
    frame["gap_first"] = pandas.array([None, "a", "b"] * 800, dtype)
    options = {"partition_cols": keys} if keys else {"row_group_size": 1200}
    with kote.options.override(threads=threads):
        lazy(frame).to_parquet(tmp_path / "ours", **options)
    frame.to_parquet(tmp_path / "theirs", **options)
    assert_same(*(pandas.read_parquet(tmp_path / name) for name in ("ours", "theirs")))
