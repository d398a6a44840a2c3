"""Damaged files, full disks, and paths that are no database."""

import contextlib
import os
import random
import resource
import shutil
import signal
import sqlite3
import tempfile

import duckdb
import pytest

import kote
from tests.store.scenes import afresh, in_child, rows, segments

_WIDE = """
    select range as a, 'kind ' || a % 3 as b, 'text that differs ' || a as c,
        nullif(a % 3, 0) > 1 as d, repeat('x', 600) || a as e
    from range(600)
"""


def contents(top):
    return {it: it.is_file() and it.read_bytes() for it in top.rglob("*")}


def on_catalog(path, sql):
    with contextlib.closing(sqlite3.connect(path / "catalog.sqlite")) as catalog:
        catalog.executescript(sql)


def flip(file, offset):
    with open(file, "r+b") as opened:
        opened.seek(offset)
        byte = opened.read(1)[0]
        opened.seek(offset)
        opened.write(bytes([byte ^ 0x10]))


@pytest.fixture
def segment(path):
    with kote.connect(path) as con:
        con.execute(f"create table t as {_WIDE}; checkpoint; create table sound as select 1")
    (only,) = segments(path)
    return only


def test_any_flipped_byte_of_a_segment_is_an_error(path, segment):
    size = segment.stat().st_size
    for offset in [0, 9, 200, size - 20, size - 1, *random.Random(0).sample(range(size), 30)]:
        flip(segment, offset)
        with (
            afresh(path) as con,
            pytest.raises(kote.IOException, match=f"{segment.name} is damaged"),
        ):
            rows(con, "from t")
        flip(segment, offset)
    assert len(rows(afresh(path), "from t")) == 600


def test_a_value_is_checked_however_few_rows_are_read(path, segment):
    flip(segment, segment.read_bytes().index(b"x" * 600 + b"300") + 300)
    con = afresh(path)
    assert rows(con, "select length(e) from t where a = 1") == [(601,)]
    for sql in ["select e from t where a = 300", "select e from t order by abs(a - 300) limit 1"]:
        with pytest.raises(kote.IOException, match="checksum"):
            rows(con, sql)
    with pytest.raises(kote.IOException, match="checksum"):
        con.execute("delete from t where a = 1; checkpoint")
    assert segments(path) == [segment]


@pytest.mark.parametrize("is_open", [False, True], ids=["before opening", "while open"])
@pytest.mark.parametrize("harm", ["cut", "emptied", "overwritten"])
def test_a_damaged_segment_spoils_only_its_table(path, segment, harm, is_open):
    con = afresh(path)
    if is_open:
        rows(con, "from t")
    whole = segment.read_bytes()
    segment.write_bytes({"cut": whole[:5000], "emptied": b"", "overwritten": whole[::-1]}[harm])
    os.utime(segment, (0, 0))
    with pytest.raises(kote.IOException, match=f"{segment.name} is damaged"):
        rows(con, "from t")
    assert rows(con, "from sound") == [(1,)]
    con.execute("drop table t")
    assert segments(path) == []


def test_a_segment_may_be_dated_beyond_what_nanoseconds_count(path, segment):
    os.utime(segment, (10**10, 10**10))
    assert len(rows(afresh(path), "from t")) == 600


def test_a_missing_segment_may_be_put_back(path, segment):
    aside = segment.rename(path.parent / "aside")
    con = afresh(path)
    with pytest.raises(kote.IOException, match=f"{segment.name} is missing"):
        rows(con, "from t")
    aside.rename(segment)
    assert len(rows(con, "from t")) == 600


def test_a_new_connection_does_not_read_what_a_closed_one_had_mapped(path, segment):
    with kote.connect(path) as con:
        relation = con.table("t").filter("a > 0")
        assert len(relation.fetchall()) == 599
    segment.unlink()
    with pytest.raises(kote.IOException, match="is missing"):
        rows(kote.connect(path), "from t")


@pytest.mark.parametrize(
    "harm",
    [
        "update edits set data = zeroblob(length(data))",
        "update edits set part = part + 1",
        "update parts set layout = replace(layout, '599', '598')",
        "update entries set definition = replace(definition, 'BIGINT', 'DOUBLE')",
        "delete from parts",
        "delete from state",
        "drop table edits",
    ],
)
def test_a_damaged_catalog_is_an_error_and_costs_no_segment(path, segment, harm):
    on_catalog(path, harm)
    for sql in ["from t", "create table u (a int)", "checkpoint"]:
        with pytest.raises(kote.IOException, match="is damaged"):
            afresh(path).execute(sql)
    assert segments(path) == [segment]


def test_flipped_bytes_of_the_catalog_never_change_a_table(path, segment):
    with afresh(path) as con:
        con.execute("delete from t where a = 5; insert into t (a) values (1), (2)")
        con.execute("update t set b = 'other' where a = 7")
        expected = rows(con, "select a, b, d from t")
    catalog = path / "catalog.sqlite"
    whole = catalog.read_bytes()
    heads = [page + at for page in range(0, len(whole), 4096) for at in range(14)]
    used = [offset for offset, byte in enumerate(whole) if byte]
    for offset in heads + random.Random(0).sample(used, 100):
        flip(catalog, offset)
        with contextlib.suppress(kote.IOException), afresh(path) as con:
            assert rows(con, "select a, b, d from t") == expected, offset
        catalog.write_bytes(whole)


def make_sqlite(file):
    with contextlib.closing(sqlite3.connect(file)) as other:
        other.execute("create table t (a)")


def in_folder(make):
    return lambda path: (path.mkdir(), make(path / "catalog.sqlite"))


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_text("a,b\n"),
        lambda path: path.touch(),
        make_sqlite,
        lambda path: duckdb.connect(path, config={"autoinstall_known_extensions": False}).close(),
        lambda path: (path.mkdir(), (path / "notes.txt").touch()),
        lambda path: (path / "segments" / "mine").mkdir(parents=True),
        in_folder(make_sqlite),
        in_folder(lambda file: file.touch()),
        in_folder(lambda file: file.write_text("no database" * 100)),
    ],
)
def test_what_is_not_a_database_is_left_alone(path, make):
    make(path)
    before = contents(path.parent)
    with pytest.raises(kote.IOException, match="is not a kote database"):
        kote.connect(path)
    assert contents(path.parent) == before


@pytest.mark.parametrize("name", ["no/such/folder", "a\0b"])
def test_a_path_that_cannot_be_made(tmp_path, name):
    with pytest.raises(kote.IOException, match="cannot open"):
        kote.connect(f"{tmp_path}/{name}")
    assert contents(tmp_path) == {}


def test_a_newer_format_is_left_alone(path, segment):
    on_catalog(path, "pragma user_version = 2")
    before = contents(path)
    with pytest.raises(kote.IOException, match=r"format version 2.*reads version 1"):
        kote.connect(path)
    assert contents(path) == before


def test_only_segments_are_swept(path, segment):
    stray, mine = path / "segments" / f"{'0' * 32}.arrow", path / "segments" / "mine.arrow"
    for file in (stray, mine):
        file.touch()
    con = afresh(path)
    assert rows(con, "from sound") and stray.exists()
    con.execute("insert into sound values (2)")
    assert set(segments(path)) == {segment, mine}


def test_a_database_that_was_removed_takes_no_more_rows(path):
    con = kote.connect(path).execute("create table t (a int); insert into t values (1)")
    shutil.rmtree(path)
    with pytest.raises(kote.IOException, match="removed"):
        con.execute("insert into t values (2)")
    assert rows(kote.connect(path), "show tables") == []
    with pytest.raises(kote.IOException, match="removed"):
        con.execute("insert into t values (2)")


def test_a_folder_that_cannot_be_written_can_be_read():
    def read():
        if os.geteuid() == 0:
            os.seteuid(65534)
            os.setreuid(65534, 65534)
        con = afresh(path)
        assert rows(con, "select count(*) from t") == [(601,)]
        with pytest.raises(kote.IOException):
            con.execute("insert into t (a) values (1)")

    with tempfile.TemporaryDirectory() as path:
        with kote.connect(path) as con:
            con.execute(f"create table t as {_WIDE}; checkpoint; insert into t (a) values (1)")
            rows(con, "select count(*) from t")
        os.chmod(path, 0o555)
        in_child(read)
        os.chmod(path, 0o755)


@pytest.mark.parametrize(
    "statement",
    [
        "insert into t select range, repeat('x', 1000) || range from range(20000)",
        "insert into t values (1, repeat('x', 500000))",
        "begin; delete from t where a = 1; insert into t values (1, repeat('x', 500000)); commit",
        "update t set b = repeat('x', 100) || a",
        "alter table t alter b type text using repeat('x', 99) || a",
    ],
)
def test_a_full_disk_fails_the_statement_and_keeps_earlier_data(path, statement):
    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, usual[1]))
        with pytest.raises(kote.IOException, match=r"too large|disk"):
            con.execute(statement)
        assert rows(con, "from t") == expected
        assert segments(path) == before
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        con.execute("insert into t values (-2, 'later')")

    con = kote.connect(path)
    con.execute("create table t as select range as a, 'b' as b from range(20000)")
    con.execute("insert into t values (-1, 'fresh')")
    expected, before = rows(con, "from t"), segments(path)
    in_child(fill)
    assert rows(afresh(path), "from t") == [*expected, (-2, "later")]


def test_rows_can_be_deleted_when_no_segment_can_be_written(path):
    def delete():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
        con.execute("delete from t where a % 2 = 0")
        with pytest.raises(kote.IOException, match="too large"):
            con.execute("checkpoint")

    con = kote.connect(path)
    con.execute("create table t as select range as a, repeat('x', 99) || a from range(20000)")
    in_child(delete)
    assert rows(con, "select count(*), min(a) from t") == [(10000, 1)]


@pytest.mark.parametrize(
    "sql", ["create table u (e Array(Float32)) engine = Memory", "insert into t (a) values (1)"]
)
def test_query_says_that_it_only_reads(path, sql):
    kote.connect(path).execute("create table t (a int)").close()
    with pytest.raises(kote.NotImplementedException, match="anything but one SELECT"):
        kote.query(sql, path=path)
