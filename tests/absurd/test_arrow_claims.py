import io
import struct

import numpy as np
import pyarrow as pa
import pytest

import kote
from kote.errors import IOException

ROWS = 777
NUMBERS = pa.array(range(ROWS))


def forged(path, values, true, false, open_writer=pa.ipc.new_file, compression=None):
    """A file that has one 64-bit number wherever it should have another."""
    table, sink = pa.table({"c": values}), io.BytesIO()
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with open_writer(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    path.write_bytes(sink.getvalue().replace(struct.pack("<q", true), struct.pack("<q", false)))
    return path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "absurd.arrow"


@pytest.mark.parametrize(
    ("values", "rows"),
    [(NUMBERS, 10**7), (NUMBERS, 2**40), (pa.nulls(ROWS), 2**44)],
    ids=["many", "more", "nulls"],
)
def test_rows(refused, path, values, rows):
    refused(forged(path, values, ROWS, rows), "read_feather", f"claims {rows} rows")


@pytest.mark.parametrize("codec", ["lz4", "zstd"])
def test_size_of_a_compressed_buffer(refused, path, codec):
    forged(path, NUMBERS, 8 * ROWS, 2**55, compression=codec)
    refused(path, "read_feather", f"claims a buffer of {2**55} bytes")


@pytest.mark.parametrize(("true", "cause"), [(ROWS, "claims .* rows"), (8 * ROWS, "message body")])
def test_a_stream(path, true, cause):
    forged(path, NUMBERS, true, 2**40, pa.ipc.new_stream)
    with pytest.raises(IOException, match=f"absurd.arrow.*{cause}"):
        kote.sql(f"select count(*) from '{path}'").fetchall()


def test_an_honest_file_that_compresses_extremely_well(read, path):
    rows = 4_000_000
    forged(path, pa.array(np.zeros(rows, np.int64)), 0, 0, compression="zstd")
    assert rows > 500 * path.stat().st_size
    assert (read(path, "read_feather").c == 0).sum() == rows
