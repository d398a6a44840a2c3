import gzip

import pandas
import pytest

import kote.pandas as pd

MEBIBYTE = 1 << 20


@pytest.fixture
def path(tmp_path):
    return tmp_path / "absurd.csv"


@pytest.mark.parametrize(
    "start", [b"", b"a,b\n" + b"1,2\n" * 200, b'a,b\n1,"2\n'], ids=["header", "row", "quote"]
)
def test_an_endless_record(refused, path, start):
    with open(path, "wb") as sparse:
        sparse.write(start)
        sparse.truncate(3 << 30)
    refused(path, "read_csv", r"line \d+: a record is over 256 MiB long")


def test_an_endless_record_is_not_decompressed_to_its_end(refused, tmp_path):
    path = tmp_path / "absurd.csv.gz"
    path.write_bytes(gzip.compress(b"x" * MEBIBYTE) * 20_000)
    refused(path, "read_csv", "a record is over 256 MiB long")


@pytest.mark.parametrize("start", [b"", b"a,b\n" + b"1,2\n" * 200], ids=["header", "row"])
@pytest.mark.parametrize("columns", [1_000_001, 12_000_000])
def test_millions_of_columns(refused, path, start, columns):
    path.write_bytes(start + b"," * (columns - 1) + b"x\n1\n")
    refused(path, "read_csv", "a record has over a million columns")


def wide_header(width):
    return ",".join(f"c{number}" for number in range(width)).encode() + b"\n"


def test_short_rows_under_a_wide_header(path):
    path.write_bytes(wide_header(2000) + b"1\n" * 5_000_000)
    with pytest.raises(pandas.errors.ParserError, match="padded to over 4 billion cells"):
        pd.read_csv(path)


def test_fewer_such_rows_are_padded(path, native, assert_same):
    path.write_bytes(wide_header(300) + b"1\n\n1,2\n" * 700)
    with native():
        frame = pd.read_csv(path)
    assert_same(frame, pandas.read_csv(path))


def test_an_honest_long_field(read, path):
    text = "x" * (3 * MEBIBYTE)
    path.write_text(f"a,b\n1,{text}\n2,y\n")
    assert read(path, "read_csv").b.tolist() == [text, "y"]
