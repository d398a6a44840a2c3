import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile

import pandas
import pyarrow as pa
import pytest

import kote
import kote.pandas as pd
from kote.errors import IOException

COMPRESSORS = {
    "tar": bytes,
    "tar.gz": gzip.compress,
    "tar.bz2": bz2.compress,
    "tar.xz": lzma.compress,
    "tar.zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}
KINDS = [*COMPRESSORS, "zip"]
MEMBERS = {
    "users_2.csv": b"town,id\nEly,3\n",
    "./users_1.csv": b"id,town\n1,Bath\n2,Hull\n",
    "._users_1.csv": b"\0",
    "old/users_0.csv.gz": gzip.compress(b"id,town\n0,Rye\n"),
    "readme.txt": b"hello",
}


def packed(kind, members):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return buffer.getvalue()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(data, tuple):
                member.type, member.linkname = data
                archive.addfile(member)
            else:
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return COMPRESSORS[kind](buffer.getvalue())


@pytest.mark.parametrize("kind", KINDS)
def test_members_come_in_order_of_name(site, kind, native, assert_same):
    (path := site.folder / f"crm.{kind}").write_bytes(packed(kind, MEMBERS))
    expected = pandas.DataFrame({"id": [1, 2, 3], "town": ["Bath", "Hull", "Ely"]})
    for archive in (path, site.url(path.name)):
        with native():
            assert_same(pd.read_csv(f"{archive} :: *users_*.csv"), expected)
        assert pd.read_csv(f"{archive} :: **/users_*").id.tolist() == [0, 1, 2, 3]
        assert pd.read_csv(f"{archive} :: users_2.csv").id.tolist() == [3]
        assert_same(kote.sql(f"from '{archive} :: users_*.csv'").df(), expected)


def test_parquet_in_several_archives_on_s3(bucket, sales, assert_same):
    halves = [sales[:50], sales[50:100].reset_index(drop=True)]
    bucket.put({f"{n}.zip": packed("zip", {"a.parquet": halves[n].to_parquet()}) for n in (0, 1)})
    for keywords in ({}, {"memory_map": True}):
        assert_same(pd.read_parquet(bucket.url("*.zip :: *.parquet"), **keywords), sales[:100])


@pytest.mark.parametrize("kind", ["tar", "zip"])
def test_other_members_are_not_fetched(site, kind):
    members = {"a.bin": os.urandom(4 << 20), "b.csv": b"x\n1\n", "c.bin": os.urandom(4 << 20)}
    (site.folder / "big").write_bytes(packed(kind, members))
    assert pd.read_csv(site.url("big :: *.csv")).x.tolist() == [1]
    assert site.nginx.take_bytes_sent() < 400_000


def test_nothing_is_made_under_a_members_name(tmp_path, monkeypatch):
    (work := tmp_path / "work").mkdir()
    (tmp_path / "private.csv").write_text("x\n9\n")
    members = {
        "../up.csv": b"x\n1\n",
        f"{tmp_path}/absolute.csv": b"x\n2\n",
        "link.csv": (tarfile.SYMTYPE, str(tmp_path / "private.csv")),
    }
    (tmp_path / "a.tar").write_bytes(packed("tar", members))
    monkeypatch.chdir(work)
    with kote.options.override(temp_directory=work):
        assert pd.read_csv("../a.tar :: ../up.csv").x.tolist() == [1]
        assert pd.read_csv("../a.tar :: **/*.csv").x.tolist() == [2]
    assert sorted(it.name for it in tmp_path.rglob("*")) == ["a.tar", "private.csv", "work"]


def test_a_hard_link_is_its_target(tmp_path):
    members = {"a.csv": b"x\n1\n", "b.csv": (tarfile.LNKTYPE, "a.csv")}
    (tmp_path / "a.tgz").write_bytes(packed("tar.gz", members))
    assert pd.read_csv(f"{tmp_path}/a.tgz :: *.csv").x.tolist() == [1, 1]
    with pytest.raises(OSError, match=r"b\.csv is a link to 'a\.csv'"):
        pd.read_csv(f"{tmp_path}/a.tgz :: b.csv")


def test_a_name_that_has_the_separator(site):
    (site.folder / "a.tar").write_bytes(packed("tar", {"b.csv": b"x\n1\n"}))
    (site.folder / "a.tar :: b.csv").write_text("x\n2\n")
    (site.folder / "c :: d.csv").write_text("x\n3\n")
    (site.folder / "e :: f.zip").write_bytes(packed("zip", {"g.csv": b"x\n4\n"}))
    assert pd.read_csv(site.folder / "a.tar :: b.csv").x.tolist() == [2]
    for folder in (f"{site.folder}/", site.url("")):
        assert kote.sql(f"from '{folder}c :: d.csv'").fetchall() == [(3,)]
        assert pd.read_csv(f"{folder}e :: f.zip :: *.csv").x.tolist() == [4]


def test_a_frame_outlives_its_archive(tmp_path, sales, assert_same):
    (path := tmp_path / "a.tar").write_bytes(packed("tar", {"a.parquet": sales.to_parquet()}))
    frame = pd.read_parquet(f"{path} :: a.parquet")
    path.write_bytes(b"")
    assert_same(frame, sales)


@pytest.mark.parametrize("kind", KINDS)
def test_damage_is_an_error_that_names_the_archive(tmp_path, kind):
    members = {f"{n}.csv": b"x\n" + os.urandom(2_000).hex().encode() + b"\n" for n in range(3)}
    data, path = packed(kind, members), tmp_path / f"bad.{kind}"
    header = 512 + 4096
    spoilt = [b"", b"not an archive", data[: len(data) // 3], data[:header], data[: header + 99]]
    # A plain tar has checksums only for its headers, and this zstd has none.
    if kind != "tar.zst":
        spoilt.append(data[:header] + bytes([data[header] ^ 1]) + data[header + 1 :])
    if kind != "zip":
        plain = packed("tar", members)
        spoilt.append(COMPRESSORS[kind](plain[:header] + bytes(4096) + plain[header + 4096 :]))
    for contents in spoilt:
        path.write_bytes(contents)
        with pytest.raises(OSError, match=f"bad.{kind} is damaged"):
            pd.read_csv(f"{path} :: *.csv")
    with pytest.raises(IOException, match=f"bad.{kind} is damaged"):
        kote.sql(f"from '{path} :: *.csv'")


def test_what_is_missing_is_named(tmp_path):
    (tmp_path / "a.zip").write_bytes(packed("zip", MEMBERS))
    with pytest.raises(FileNotFoundError, match=r"a\.zip matches '\*\.json'.*users_2\.csv"):
        pd.read_json(f"{tmp_path}/a.zip :: *.json")
    with pytest.raises(IOException, match=r"a\.zip matches"):
        kote.sql(f"from '{tmp_path}/a.zip :: *.json'")
    with pytest.raises(FileNotFoundError, match=r"b\.zip"):
        pd.read_parquet(f"{tmp_path}/b.zip :: *")
