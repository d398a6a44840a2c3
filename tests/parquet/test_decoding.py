"""Whatever wrote a file, and however, the engine decodes what pandas reads."""

import duckdb
import numpy as np
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote
from kote import _engine
from kote.settings import tuned

ROWS = 5000
INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
NULL_PATTERNS = {
    "none": lambda row, random: row < 0,
    "all": lambda row, random: row >= 0,
    "first": lambda row, random: row == 0,
    "last": lambda row, random: row == len(row) - 1,
    "alternate": lambda row, random: row % 2 == 0,
    "runs": lambda row, random: row // 700 % 2 == 1,
    "few": lambda row, random: random.random(len(row)) < 0.01,
    "most": lambda row, random: random.random(len(row)) < 0.95,
}


def every_type(nulls="none", distinct=50, rows=ROWS):
    """Columns that reach both ends of their types, with about `distinct` values each."""
    random = np.random.default_rng(distinct)
    pools = {"bool": np.array([False, True])}
    for name in INTEGERS:
        bounds = np.iinfo(name)
        drawn = random.integers(bounds.min, bounds.max, distinct, dtype=name)
        pools[name] = np.append(np.array([bounds.min, bounds.max], name), drawn)
    for name in "float32", "float64":
        specials = [np.nan, -0.0, np.inf, -np.inf]
        pools[name] = np.append(specials, random.normal(0, 1e6, distinct)).astype(name)
    pools["text"] = np.array(["", "ü" * 40, *(f"{n:x}" * (n % 7) for n in range(distinct))])
    for unit in "ms", "us", "ns":
        pools[unit] = random.integers(-(10**12), 10**12, distinct).astype(f"datetime64[{unit}]")
    columns = {"row": np.arange(rows)}
    for name, pool in pools.items():
        mask = NULL_PATTERNS[nulls](columns["row"], random)
        columns[name] = pa.array(random.choice(pool, rows), mask=mask)
    return pa.table(columns)


def scattered(frame):
    """Columns are decoded only for the rows that pass, which is a path of its own."""
    return frame[(frame.row % 11 == 3) | frame.row.between(1000, 1300)]


@pytest.fixture
def same_decoding(same_read, path):
    def compare():
        assert same_read(path).plans
        same_read(path, scattered)
        same_read(path, dtype_backend="numpy_nullable")

    return compare


@pytest.mark.parametrize("nulls", NULL_PATTERNS)
@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("dictionary", [True, False])
def test_pages(same_decoding, path, nulls, version, dictionary):
    pq.write_table(
        every_type(nulls),
        path,
        use_dictionary=dictionary,
        data_page_version=version,
        row_group_size=3001,
        data_page_size=2000,
    )
    same_decoding()


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_codecs(same_decoding, path, codec, version):
    pq.write_table(every_type("few"), path, compression=codec, data_page_version=version)
    same_decoding()


@pytest.mark.parametrize("nulls", ["none", "alternate", "most"])
@pytest.mark.parametrize("page_rows", [1, 7])
def test_tiny_pages(same_decoding, path, nulls, page_rows):
    table = every_type(nulls, rows=300)
    pq.write_table(table, path, data_page_size=1, write_batch_size=page_rows)
    same_decoding()


@pytest.mark.parametrize("nulls", ["none", "few", "runs"])
def test_dictionary_overflows_to_plain(same_decoding, same_read, path, nulls):
    table = every_type(nulls, distinct=3000)
    pq.write_table(table, path, dictionary_pagesize_limit=2000, write_batch_size=100)
    same_decoding()
    same_read(path, lambda frame: frame[frame.text > "8"].groupby("text")[["row"]].sum())


@pytest.mark.parametrize("level", _engine.cpu_levels())
def test_every_code_width(same_read, path, level):
    random = np.random.default_rng(0)
    codes = {f"bits{n}": random.permutation(70_000) % 2**n for n in range(18)}
    pq.write_table(pa.table(codes), path, compression="none")
    with tuned(cpu_level=level):
        same_read(path)


def test_long_runs_between_packed_codes(same_decoding, path):
    random = np.random.default_rng(1)
    values = np.repeat(random.integers(0, 20, 400), random.choice([1, 1, 2, 9, 300], 400))
    pq.write_table(pa.table({"row": np.arange(len(values)), "value": values}), path)
    same_decoding()


@pytest.mark.parametrize("nulls", ["none", "few"])
@pytest.mark.parametrize(
    "encodings",
    [
        {"int32": "DELTA_BINARY_PACKED", "uint64": "DELTA_BINARY_PACKED"},
        {"text": "DELTA_BYTE_ARRAY", "bool": "RLE"},
        {"text": "DELTA_LENGTH_BYTE_ARRAY", "us": "DELTA_BINARY_PACKED"},
        dict.fromkeys(["float32", "float64", "int16", "int64"], "BYTE_STREAM_SPLIT"),
    ],
    ids=lambda encodings: next(iter(encodings.values())),
)
def test_rare_encodings(same_decoding, path, encodings, nulls):
    table = every_type(nulls)
    pq.write_table(table, path, use_dictionary=False, column_encoding=encodings)
    same_decoding()


def test_required_columns(same_decoding, path):
    table = every_type()
    pq.write_table(table.cast(pa.schema(f.with_nullable(False) for f in table.schema)), path)
    same_decoding()


@pytest.mark.parametrize("nulls", ["none", "last", "all"])
def test_without_statistics(same_decoding, path, nulls):
    pq.write_table(every_type(nulls), path, write_statistics=False)
    same_decoding()


def test_int96_timestamps(same_decoding, path):
    pq.write_table(every_type("few"), path, use_deprecated_int96_timestamps=True)
    same_decoding()


def test_empty_row_groups(same_decoding, path):
    table = every_type("few")
    with pq.ParquetWriter(path, table.schema) as writer:
        for part in table[:0], table[:10], table[:0], table[10:], table[:0]:
            writer.write_table(part)
    same_decoding()


@pytest.mark.parametrize("nulls", ["none", "few", "all"])
@pytest.mark.parametrize("distinct", [5, 4000])
class TestOtherWriters:
    def test_polars(self, same_decoding, path, nulls, distinct):
        polars.from_arrow(every_type(nulls, distinct)).write_parquet(path, row_group_size=2000)
        same_decoding()

    @pytest.mark.parametrize("version", ["V1", "V2"])
    def test_duckdb(self, same_decoding, path, nulls, distinct, version):
        # Arrow, and so pandas, cannot read DuckDB's deltas of numbers that span all 32 bits.
        unreadable = ["int32", "uint32"] if version == "V2" else []
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            connection.register("source", every_type(nulls, distinct).drop_columns(unreadable))
            connection.execute(f"copy source to '{path}' (parquet_version {version})")
        same_decoding()


@pytest.mark.parametrize("threads", [1, 2, 8])
@pytest.mark.parametrize(("morsel_rows", "batch_rows"), [(64, 7), (999, 64)])
def test_morsels_that_split_pages(same_decoding, path, threads, morsel_rows, batch_rows):
    pq.write_table(every_type("few"), path, data_page_size=500, write_batch_size=130)
    with (
        kote.options.override(threads=threads),
        tuned(morsel_rows=morsel_rows, batch_rows=batch_rows),
    ):
        same_decoding()
