"""20,000 small files, in a process that may open 1,024."""

import io
import struct

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.rough_use.sizes import sized

COUNT = 20_000
# Still more than may be open. Their names, and no others, start with 00 or 01.
FEWER = sized(COUNT, 1100)
FIRST_NAME = 900


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    found = {kind: tmp_path_factory.mktemp(kind) for kind in ("parquet", "csv")}
    mark, model = 0x1122334455667788, io.BytesIO()
    pq.write_table(pa.table({"n": [mark], "text": ["a"]}), model, compression="none")
    for n in range(COUNT):
        contents = model.getvalue().replace(struct.pack("<q", mark), struct.pack("<q", n))
        (found["parquet"] / f"{FIRST_NAME + n:05}.parquet").write_bytes(contents)
    for n in range(FEWER):
        (found["csv"] / f"{FIRST_NAME + n:05}.csv").write_bytes(b"n,text\n%d,a\n" % n)
    return found


@pytest.mark.parametrize(
    ("kind", "way", "count"),
    [
        ("parquet", "folder", COUNT),
        ("parquet", "glob, no room", FEWER),
        ("parquet", "list", FEWER),
        ("parquet", "concat", FEWER),
        ("parquet", "sql glob", COUNT),
        ("parquet", "sql list", FEWER),
        ("csv", "glob", FEWER),
        ("csv", "concat", FEWER),
        ("csv", "sql glob", FEWER),
        ("csv", "sql list, no room", FEWER),
    ],
)
def test_many_files(run_program, folders, kind, way, count):
    run_program("many_files", folders[kind], kind, way, count)
