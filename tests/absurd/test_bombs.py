import bz2
import functools
import gzip
import io
import lzma
import struct
import tarfile
import zipfile

import pyarrow as pa
import pytest

import kote
from kote.sources import expansion

ROWS = b"7,some words that are the same in every row of the file\n" * 20_000
COMPRESS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda text: pa.compress(text, "zstd", asbytes=True),
}
TOO_MUCH = "expands to over 2,000 times its"


@pytest.fixture
def low_allowance(monkeypatch):
    """In place of the gibibyte that any file may become."""
    monkeypatch.setattr(expansion, "_ALWAYS_ALLOWED", len(ROWS))


def tar_header(name, size, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo(name)
    member.size, member.type = size, kind
    return member.tobuf(tarfile.GNU_FORMAT)


@functools.cache
def zipped(contents, method, repeats=1):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", method) as archive:
        archive.writestr("a.csv", contents * repeats)
    return sink.getvalue()


@pytest.mark.usefixtures("low_allowance")
@pytest.mark.parametrize("suffix", ["bz2", "zst"])
@pytest.mark.parametrize("min_rows", [0, 50_000])
def test_compressed_text(refused, tmp_path, suffix, min_rows):
    path = tmp_path / f"bomb.csv.{suffix}"
    path.write_bytes(COMPRESS[suffix]((b"7" * 99_999 + b"\n") * 30) * 3)
    with kote.options.override(min_rows=min_rows):
        refused(path, "read_csv", TOO_MUCH)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "zst"])
def test_honest_text_that_compresses_extremely_well(read, tmp_path, suffix):
    path = tmp_path / f"same.csv.{suffix}"
    path.write_bytes(COMPRESS[suffix](b"a,b\n" + ROWS))
    assert read(path, "read_csv").a.sum() == 7 * 20_000


@pytest.mark.usefixtures("low_allowance")
def test_gzip_never_expands_too_much(read, tmp_path):
    path = tmp_path / "same.csv.gz"
    path.write_bytes(gzip.compress(b"a\n" + b"7\n" * 1_000_000))
    assert len(read(path, "read_csv")) == 1_000_000


@pytest.mark.parametrize("suffix", COMPRESS)
def test_size_of_a_tar_member(refused, tmp_path, suffix):
    path = tmp_path / f"bomb.tar.{suffix}"
    path.write_bytes(COMPRESS[suffix](tar_header("a.csv", 2**45) + ROWS[:20_000]))
    refused(f"{path} :: a.csv", "read_csv", TOO_MUCH)


@pytest.mark.usefixtures("low_allowance")
def test_a_tar_member_that_is_only_stepped_over(refused, tmp_path):
    path = tmp_path / "bomb.tar.zst"
    path.write_bytes(COMPRESS["zst"](tar_header("other", 2**45) + bytes(8 << 20)))
    refused(f"{path} :: a.csv", "read_csv", TOO_MUCH)


@pytest.mark.parametrize("kind", [tarfile.GNUTYPE_LONGNAME, tarfile.XHDTYPE])
def test_size_of_a_tar_header(refused, tmp_path, kind):
    path = tmp_path / "bomb.tar"
    with open(path, "wb") as sparse:
        sparse.write(tar_header("a.csv", 1 << 30, kind))
        sparse.truncate(2 << 30)
    refused(f"{path} :: a.csv", "read_csv", f"a header claims {1 << 30} bytes")


def test_size_of_a_zip_member(refused, tmp_path):
    stored, path = zipped(ROWS, zipfile.ZIP_DEFLATED), tmp_path / "bomb.zip"
    path.write_bytes(stored.replace(struct.pack("<I", len(ROWS)), struct.pack("<I", 4 * 10**9)))
    refused(f"{path} :: a.csv", "read_csv", TOO_MUCH)


def test_a_zip_member_that_is_larger_than_it_claims(refused, tmp_path):
    size, path = 150 << 20, tmp_path / "bomb.zip"
    stored = zipped(b"\0", zipfile.ZIP_BZIP2, size)
    path.write_bytes(stored.replace(struct.pack("<I", size), struct.pack("<I", 1000)))
    refused(f"{path} :: a.csv", "read_csv", "Bad CRC")


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_an_honest_zip(read, tmp_path, method):
    path = tmp_path / "same.zip"
    path.write_bytes(zipped(b"a,b\n" + ROWS, method))
    assert read(f"{path} :: a.csv", "read_csv").a.sum() == 7 * 20_000
