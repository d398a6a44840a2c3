import fsspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote
import kote.pandas as pd
from tests.parquet import thrift
from tests.parquet.forging import Forgery, trailer
from tests.parquet.thrift import Raw, varint

LARGEST = 2**31 - 1
NUMBERS = pa.array(range(100))
WORDS = pa.array([f"word {number}" for number in range(100)])
LISTS = pa.array([[number] for number in range(100)])
CODECS = ["snappy", "gzip", "brotli", "zstd", "lz4"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "absurd.parquet"


def deltas(*values):
    """Delta-packed integers with an even step, which take no bits."""
    step = values[1] - values[0]
    head = varint(128) + varint(4) + varint(len(values)) + thrift.written(values[0], thrift.I64)
    return head + thrift.written(step, thrift.I64) + bytes(4)


@pytest.mark.parametrize("values", [NUMBERS, LISTS], ids=["flat", "nested"])
@pytest.mark.parametrize("rows", [-1, 10**7, 2**40, 2**47, 2**62])
def test_rows(refused, path, values, rows):
    file = Forgery(values)
    file.claim_rows(rows)
    refused(file.write(path), "read_parquet", "claims .* rows")


def test_a_false_row_count_is_no_answer(path):
    file = Forgery(NUMBERS)
    file.claim_rows(2**40)
    with pytest.raises(OSError, match="claims 1099511627776 rows"):
        len(pd.read_parquet(file.write(path)))
    with pytest.raises(kote.errors.IOException, match="claims 1099511627776 rows"):
        kote.sql(f"select count(*) from '{path}'").fetchall()


def test_row_groups_that_share_their_pages(refused, path):
    file = Forgery(pa.array(range(5000)))
    file.claim_values(LARGEST)
    file.footer[4][1][1] *= 1000
    refused(file.write(path), "read_parquet", "claims .* rows")


@pytest.mark.parametrize(
    ("values", "writing"),
    [
        (pa.array([1, None] * 50), {}),
        (NUMBERS, {"is_nullable": False}),
        (NUMBERS, {"is_nullable": False, "use_dictionary": True}),
        (WORDS, {"is_nullable": False}),
        (pa.array([True, False] * 50), {"is_nullable": False, "column_encoding": "RLE"}),
        (NUMBERS, {"is_nullable": False, "column_encoding": "DELTA_BINARY_PACKED"}),
        (NUMBERS, {"is_nullable": False, "column_encoding": "BYTE_STREAM_SPLIT"}),
        (WORDS, {"is_nullable": False, "column_encoding": "DELTA_LENGTH_BYTE_ARRAY"}),
        (WORDS, {"is_nullable": False, "column_encoding": "DELTA_BYTE_ARRAY"}),
    ],
)
def test_values_in_a_page(refused, path, values, writing):
    file = Forgery(values, **writing)
    file.claim_values(200_000_000)
    refused(file.write(path), "read_parquet", "fewer values|damaged in column 'c'")


@pytest.mark.parametrize("codec", CODECS)
def test_size_of_a_page(refused, path, codec):
    file = Forgery(NUMBERS, compression=codec)
    file.pages[0].header[2][1] = LARGEST
    refused(file.write(path), "read_parquet", f"a page claims {LARGEST} bytes")


def test_stored_size_of_a_page(refused, path):
    file = Forgery(NUMBERS)
    file.pages[0].header[3][1] = LARGEST
    refused(file.write(path), "read_parquet", "past the end of the file")


@pytest.mark.parametrize("values", [NUMBERS, WORDS], ids=["numbers", "words"])
def test_entries_of_a_dictionary(refused, path, values):
    file = Forgery(values, use_dictionary=True)
    file.pages[0].own[1][1] = LARGEST
    refused(file.write(path), "read_parquet", "fewer values than its header says")


@pytest.mark.parametrize("claim", ["page", "dictionary", "values", "chunk"])
def test_a_column_that_arrow_decodes(refused, path, claim):
    file = Forgery(LISTS, compression="zstd", use_dictionary=True)
    field = {
        "page": file.pages[1].header[2],
        "dictionary": file.pages[0].own[1],
        "values": file.pages[1].own[1],
        "chunk": file.chunk[5],
    }[claim]
    field[1] = 2**44 if claim == "chunk" else LARGEST
    if claim == "chunk":
        file.group[3][1] += 1
    refused(file.write(path), "read_parquet", "column 'c'")


@pytest.mark.parametrize(
    ("encoding", "body", "cause"),
    [
        ("PLAIN", b"\xff\xff\xff\xff" + bytes(8), "fewer values"),
        ("DELTA_LENGTH_BYTE_ARRAY", deltas(1, LARGEST) + b"ab", "impossible length"),
        ("DELTA_LENGTH_BYTE_ARRAY", deltas(1, -1) + b"ab", "impossible length"),
        ("DELTA_BYTE_ARRAY", deltas(0, LARGEST - 9) + deltas(1, 1) + b"ab", "impossible length"),
        ("DELTA_BYTE_ARRAY", b"\x80\x01\x04" + varint(LARGEST) + bytes(9), "fewer values"),
        ("DELTA_BYTE_ARRAY", varint(2**30) + varint(2**25) + b"\2" + bytes(9), "impossible size"),
    ],
    ids=range(6),
)
def test_length_of_a_string(refused, path, encoding, body, cause):
    file = Forgery(WORDS[:2], is_nullable=False, column_encoding=encoding)
    file.pages[0].replace_body(body)
    refused(file.write(path), "read_parquet", cause)


@pytest.mark.parametrize("size", [900 << 20, 3 << 30])
def test_size_of_the_footer(refused, path, size):
    with open(path, "wb") as sparse:
        sparse.write(b"PAR1")
        sparse.seek(size + 4)
        sparse.write(trailer(size))
    refused(path, "read_parquet", f"claims a footer of {size} bytes")


@pytest.mark.parametrize("count", [999_999, LARGEST])
@pytest.mark.parametrize("what", ["columns", "row groups", "chunks", "name"])
def test_lists_and_texts_in_the_footer(refused, path, what, count):
    file = Forgery(NUMBERS)
    field = {
        "columns": file.footer[2],
        "row groups": file.footer[4],
        "chunks": file.group[1],
        "name": file.footer[2][1][1][1][4],
    }[what]
    field[1] = Raw(b"\xfc" * (what != "name") + varint(count))
    refused(file.write(path), "read_parquet", "claims .* longer than its footer")


@pytest.mark.parametrize("claim", ["depth", "children"])
def test_shape_of_the_schema(read, path, claim):
    file = Forgery(NUMBERS)
    nodes = file.footer[2][1][1]
    if claim == "depth":
        group = {3: [thrift.I32, 1], 4: [thrift.BINARY, b"g"], 5: [thrift.I32, 1]}
        nodes[1:1] = [group] * 30_000
    else:
        nodes[0][5][1] = LARGEST
    with pytest.raises((OSError, ValueError, kote.errors.IOException), match=r"(?i)schema"):
        read(file.write(path), "read_parquet")


@pytest.mark.parametrize("codec", ["none", *CODECS])
def test_an_honest_page_that_compresses_extremely_well(read, path, codec):
    text = "x" * (20 << 20)
    pq.write_table(pa.table({"c": [text, "y"]}), path, compression=codec, use_dictionary=False)
    assert read(path, "read_parquet").c.tolist() == [text, "y"]


@pytest.mark.parametrize(
    "writing",
    [{}, {"use_dictionary": False, "column_encoding": "DELTA_BINARY_PACKED"}],
    ids=["dictionary", "deltas"],
)
def test_honest_rows_that_take_almost_no_room(read, path, writing):
    rows = 3_000_000
    values = pa.array(np.full(rows, 7, np.int32), mask=np.arange(rows) >= rows - 5)
    options = {"row_group_size": 2_000_000, "max_rows_per_page": rows, "compression": "zstd"}
    pq.write_table(pa.table({"c": values}), path, **options, **writing)
    assert rows > 1000 * path.stat().st_size
    column = read(path, "read_parquet").c
    assert (len(column), column.count(), column.sum()) == (rows, rows - 5, 7 * (rows - 5))


def test_rows_of_a_remote_file_are_checked_against_fetched_pages(path):
    rows, store = 3_000_000, fsspec.filesystem("memory")
    pq.write_table(pa.table({"c": np.zeros(rows, np.int8)}), path, max_rows_per_page=rows)
    store.pipe("/claims/honest.parquet", path.read_bytes())
    file = Forgery(pa.array(range(50_000)))
    file.claim_rows(2**40)
    store.pipe("/claims/absurd.parquet", file.write(path).read_bytes())
    assert len(pd.read_parquet("memory://claims/honest.parquet")) == rows
    with pytest.raises(OSError, match="claims 1099511627776 rows"):
        pd.read_parquet("memory://claims/absurd.parquet")
