"""Work follows the change, not the table. These count files and bytes, never time."""

import pyarrow as pa
import pytest

import kote
from kote import _engine
from kote.store.segments import SegmentFolder
from tests.store.scenes import afresh, rows, segments


@pytest.fixture
def con(path, set_limits):
    set_limits(fresh_rows=500, segment_rows=20_000, zone_rows=1000)
    con = kote.connect(path)
    con.execute("create table t (id bigint primary key, kind text, note text)")
    con.execute("insert into t select range, range % 5, 'note ' || range from range(100000)")
    return con


def bytes_read(con, sql, *parameters):
    with kote.profile() as profile:
        rows(con, sql, *parameters)
    return profile.bytes_read


@pytest.mark.parametrize(
    "sql",
    [
        "insert into t values (-1, 'a', 'b')",
        "insert into t values (-1, 'a', 'b'), (-2, 'c', 'd')",
        "insert or replace into t values (50000, 'a', 'b')",
        "update t set note = 'x' where id = 50000",
        "update t set id = -1 where id = 50000",
        "delete from t where id between 50000 and 50010",
        "alter table t add more text default 'same'",
        "alter table t drop note",
        "alter table t rename to u",
        "select count(*) from t",
        "select note from t where id = 99999",
    ],
)
def test_a_small_change_reads_little_and_rewrites_nothing(con, path, sql):
    before, whole = segments(path), bytes_read(con, "select max(id), max(kind), max(note) from t")
    assert bytes_read(afresh(path), sql) < whole / 30
    assert segments(path) == before


def test_explain_names_the_columns(con):
    assert "note" in kote.explain(con.sql("select id from t where note = 'x'"))


def test_one_row_runs_no_plan(con):
    con.execute("alter table t add seen timestamp default now()")
    con.execute("alter table t alter kind set not null")
    with kote.profile() as profile:
        for id in range(-3, 0):
            con.execute("insert into t (id, kind) values (?, 'a')", [id])
    assert profile.plans == 0


def test_segments_are_arrow_files_and_repeated_text_is_a_dictionary(con, path):
    tables = [pa.ipc.open_file(it).read_all() for it in segments(path)]
    for table in tables:
        table.validate(full=True)
        coded = pa.dictionary(pa.int32(), pa.large_binary())
        assert table.schema.types == [pa.int64(), coded, pa.large_binary()]
    assert sum(map(len, tables)) == 100_000


@pytest.mark.parametrize("step", [1, 37])
def test_rows_that_trickle_in_are_written_a_few_times_into_few_parts(
    path, set_limits, monkeypatch, step
):
    def counted(folder, taken, types):
        written.append(len(taken))
        return write(folder, taken, types)

    set_limits(fresh_rows=32, segment_rows=512)
    written, write, con = [], SegmentFolder._write, kote.connect(path)
    monkeypatch.setattr(SegmentFolder, "_write", counted)
    con.execute("create table t (a int); begin")
    for first in range(0, 4000, step):
        if step == 1:
            con.execute("insert into t values (?)", [first])
        else:
            con.execute("insert into t from range(?, ?)", [first, first + step])
    found = rows(con.commit(), "from t")
    assert found == [(a,) for a in range(len(found))]
    assert sum(written) < 4 * len(found)
    assert len(segments(path)) < 2 * len(found) / 512 + 4


def test_edits_do_not_pile_up(path, tiny):
    con = kote.connect(path).execute("create table t as select range as a, 0 as n from range(20)")
    for _ in range(30):
        con.execute("update t set n = n + 1 where a = 3")
    assert con._session.database.store._file.execute("select count(*) from edits")[0][0] <= 4
    assert rows(afresh(path), "select n from t where n > 0") == [(30,)]


def test_a_table_larger_than_the_budget_is_written_in_pieces(tmp_path, monkeypatch):
    path = tmp_path / "db"

    def measured(folder, taken, types):
        in_use.append(_engine.memory_in_use() - before)
        return write(folder, taken, types)

    in_use, write, before = [], SegmentFolder._write, _engine.memory_in_use()
    monkeypatch.setattr(SegmentFolder, "_write", measured)
    with kote.options.override(memory_limit=before + (32 << 20)), kote.connect(path) as con:
        con.execute(
            "create table t as select range as a, a * 2 as b, a * 3 as c from range(3000000)"
        )
        con.execute("delete from t where a % 1000 = 0; checkpoint")
        assert rows(con, "select count(*), max(c) from t") == [(2_997_000, 8_999_997)]
    assert max(in_use) < 32 << 20 < sum(it.stat().st_size for it in segments(path)) / 2
