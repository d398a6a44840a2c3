"""What SQL does to a stored database, and what is there afterwards."""

import datetime
import decimal
import os
import subprocess
import sys
import time

import numpy as np
import pandas
import pyarrow as pa
import pytest

import kote
from kote.sql.command import main
from kote.sql.statements import stored_views
from kote.sql.syntax import nodes
from kote.sql.syntax.dialect import parse
from tests.sql import test_logic
from tests.store.scenes import afresh, files_holding, rows, segments

_WITH_TABLES = [it for it in test_logic.FILES if it.stem in ("catalog", "conflicts", "tables")]


@pytest.mark.parametrize("script", _WITH_TABLES, ids=lambda script: script.stem)
def test_scripts_hold_when_the_database_is_reopened_at_every_step(script, path, set_limits):
    set_limits(fresh_rows=2, segment_rows=8, zone_rows=2, spare_edits=1)
    con = afresh(path)
    for record in test_logic.records(script, "kote"):
        with kote.options.override(threads=1):  # An error then names the first bad value.
            test_logic.check(kote, con, record)
        session = con._session
        is_held = session.in_transaction or any(it.is_temporary for it in session.catalog.values())
        if not is_held and record.header[0] == "statement":
            con.close()
            con = afresh(path)


def test_rules_and_views_last(path):
    with kote.connect(path) as con:
        con.execute("""
            create table t (
                a int primary key, b text not null default upper('x'), c int check (c > 0)
            );
            create unique index by_c on t (c);
            alter table t rename c to d;
            insert into t (a, d) values (1, 1);
            create view v (n) as with w as (select a + d as s from t) select sum(s) over () from w
        """)
    with afresh(path) as con:
        for values in ["1, 'y', 2", "2, null, 2", "2, 'y', 0", "2, 'y', 1"]:
            with pytest.raises(kote.ConstraintException):
                con.execute(f"insert into t values ({values})")
        con.execute("insert into t (a, d) values (2, 2); drop index by_c")
        assert rows(con, "from t") == [(1, "X", 1), (2, "X", 2)]
        assert rows(con, "select n from v") == [(6,), (6,)]


def test_a_transaction_lasts_only_once_committed(path, tiny):
    con = kote.connect(path)
    con.execute("create table t (a int); begin; insert into t from range(100); rollback")
    assert segments(path) == []
    con.execute("begin; insert into t from range(100); create table u as from t; commit")
    con.execute("begin; delete from t where a > 5; drop table u; insert into t values (7)")
    assert rows(afresh(path), "select count(*) from t join u using (a)") == [(100,)]
    con.close()
    assert rows(afresh(path), "select count(*) from t join u using (a)") == [(100,)]


def test_a_failed_statement_leaves_nothing(path, tiny):
    con = kote.connect(path)
    con.execute("create table t (a int primary key); insert into t values (500)")
    with pytest.raises(kote.ConstraintException):
        con.execute("insert into t from range(501)")
    with pytest.raises(kote.ConstraintException):
        con.executemany("insert into t values (? + 0)", [[1], [2], [500]])
    assert segments(path) == []
    con.execute("insert into t values (3)")
    assert rows(afresh(path), "from t") == [(500,), (3,)]


def test_temporary_things_are_never_stored(path, tiny):
    con = kote.connect(path)
    con.register("given", pa.table({"a": ["private"]}))
    con.execute("""
        create temp table t as select 'private' as a from range(100);
        create table temp.u (a text); insert into u values ('private');
        create temp view v as select 'private';
        create table kept (a int)
    """)
    con.sql("select ? as a", params=["private"]).create_view("of_parameter")
    con.from_arrow(pa.table({"a": ["private"]})).create_view("of_arrow")
    for name in ["t", "u", "v", "given", "of_parameter", "of_arrow"]:
        assert con.execute(f"from {name}").fetchone() == ("private",)
    with pytest.raises(kote.CatalogException, match="stored"):
        con.execute("create or replace temp table kept (a int)")
    assert rows(kote.connect(path), "show tables") == [("kept",)]
    assert files_holding(path, b"private") == []


def test_a_temporary_table_hides_one_that_is_stored_later(path):
    con, other = kote.connect(path), kote.connect(path)
    con.execute("create temp table t as select 1")
    other.execute("create table t as select 2")
    with pytest.raises(kote.TransactionException):
        con.execute("create or replace table t as select 3")
    con.execute("insert into t values (4)")
    assert rows(con, "from t") == [(1,), (4,)]
    assert rows(con.execute("drop table t"), "from t") == [(2,)]


def test_a_relation_over_tables_becomes_a_stored_view(path):
    with kote.connect(path) as con:
        con.execute("create table t as from range(5)")
        con.table("t").filter("range > 1").aggregate("sum(range)").create_view("v")
    assert rows(afresh(path), "from v") == [(9,)]


@pytest.mark.parametrize(
    "source",
    [
        "'http://me:hunter2@127.0.0.1:1/a.csv'",
        "read_parquet('http://127.0.0.1:1/a.parquet?token=hunter2')",
        "read_csv('a.csv', storage_options = {'secret': 'hunter2'})",
        "postgresql('postgresql://me:hunter2@127.0.0.1:1/db', 't')",
        "postgresql('127.0.0.1:1', 'db', 't', 'me', 'hunter2')",
        "s3('http://127.0.0.1:1/bucket/a.csv', 'me', 'hunter2')",
        "s3('http://127.0.0.1:1/bucket/a', 'me', 'hunter2', 'token', 'CSV', header = true)",
    ],
)
def test_a_view_with_credentials_is_refused_before_it_is_read(path, source):
    with pytest.raises(kote.InvalidInputException, match="TEMP view") as raised:
        kote.connect(path).execute(f"create view v as from {source}")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("more", ["", ", 'NOSIGN', 'CSV'", ", 'CSV', header = true"])
def test_an_s3_view_without_keys_holds_no_secret(more):
    (query,) = parse(f"from s3('s3://bucket/a.csv'{more})")
    assert not any(map(stored_views._holds_secret, nodes.walk(query)))


def test_a_frame_of_any_dtypes_lasts(path, tiny):
    numbers = np.arange(40)
    times = pandas.to_datetime(numbers, unit="D")
    frame = pandas.DataFrame(
        {
            "half": numbers.astype("float16"),
            "gaps": np.where(numbers % 3, numbers, np.nan),
            "nullable": pandas.array([1, None] * 20, "UInt8"),
            "zoned": times.tz_localize("Asia/Tokyo").as_unit("ns"),
            "seconds": times.as_unit("s"),
            "spans": times - times[3],
            "kind": pandas.Categorical(["a", None] * 20),
            "empty": ["", ""] * 20,
            "nothing": [None] * 40,
            "vector": list(np.ones((40, 5), np.float32)),
        }
    )
    con = kote.connect(path).register("frame", frame).execute("create table t as from frame")
    assert rows(afresh(path), "from t") == rows(con, "from frame")


def test_a_deep_view_lasts(path):
    kote.connect(path).execute(f"create view v as select {'abs(' * 400}-1{')' * 400} as a")
    assert rows(afresh(path), "from v") == [(1,)]


def test_read_only(path):
    with pytest.raises(kote.IOException, match="no database"):
        kote.connect(path, read_only=True)
    assert not path.exists()
    writer = kote.connect(path).execute("create table t (a int)")
    reader = afresh(path, read_only=True)
    for sql in ["insert into t values (1)", "drop table t", "checkpoint", "begin immediate"]:
        with pytest.raises(kote.InvalidInputException, match="read-only"):
            reader.cursor().execute(sql)
    writer.execute("insert into t values (2)")
    assert rows(reader, "from t") == [(2,)]


@pytest.mark.parametrize("name", ["a b?c#d%41", "ünï", os.fsdecode(b"\xff")])
def test_any_name_will_do_for_the_folder(tmp_path, name, tiny):
    kote.connect(tmp_path / name).execute("create table t as from range(20)").close()
    assert rows(afresh(tmp_path / name), "select count(*) from t") == [(20,)]
    assert os.listdir(tmp_path) == [name]


def test_a_connection_stays_with_its_folder_when_the_directory_changes(tmp_path, monkeypatch, tiny):
    monkeypatch.chdir(tmp_path)
    con = kote.connect("db")
    monkeypatch.chdir("/")
    con.execute("create table t as from range(20)").close()
    assert sorted(os.listdir(tmp_path / "db")) == ["catalog.sqlite", "segments"]


def test_the_command(path, capsysbinary):
    assert main(["-d", str(path), "create table t as select 1 as a"]) == 0
    assert main(["-d", str(path), "--read-only", "drop table t"]) == 1
    assert main(["-d", str(path / "catalog.sqlite"), "select 1"]) == 1
    assert b"not a kote database" in capsysbinary.readouterr().err
    command = [sys.executable, "-m", "kote", "--csv", "--database", path, "from t"]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"a\n1\n"


_PARAMETERS = [
    *(
        None,
        True,
        1,
        -1,
        300,
        2**31,
        2**63,
        2**70,
        1.5,
        float("nan"),
        "7",
        "é",
        "\ud800",
        b"\0\xff",
    ),
    *(decimal.Decimal("1.25"), datetime.date(2020, 1, 2), np.int64(3), [1, 2], [1.0, None]),
    *(np.array(it, np.float32) for it in ([1, 2], [1, np.nan], [1, 2, 3], [[1, 2]])),
    np.arange(4, dtype=np.float32)[::2],
    np.array([1, 2], ">f4"),
]


@pytest.mark.parametrize(
    "type", ["boolean", "utinyint", "int", "hugeint", "double", "text", "blob", "date", "float[2]"]
)
def test_one_prepared_row_is_what_any_insert_would_give(type):
    def outcome(sql, given):
        try:
            con.execute(sql, [given])
        except kote.Error as error:
            return repr(error)
        return repr(rows(con, "delete from t returning a"))

    con = kote.connect().execute(f"create table t (a {type})")
    for given in _PARAMETERS:
        general = outcome("insert into t values (?) returning 1", given)
        assert outcome("insert into t values (?)", given) == general, given


def test_a_prepared_row_follows_its_table(path):
    con, insert = kote.connect(path), "insert into t (a) values (?)"
    con.execute("""
        create table t (a int, b int default 1 + 1, c uuid default uuid());
        create table times (a timestamp default now(), b timestamptz default now(), c int default 1)
    """)
    con.execute(insert, [1]).execute(insert, [1])
    afresh(path).execute("alter table t alter b set default 3; delete from t where rowid = 0")
    con.execute("alter table t add primary key (a)").execute(insert, [2])
    with pytest.raises(kote.ConstraintException):
        con.execute(insert, [2])
    with pytest.raises(kote.InvalidInputException, match="does not use"):
        con.execute(insert, [3, 4])
    assert rows(con, "select list(b), count(distinct c) from t") == [([2, 3], 2)]
    for _ in range(3):
        con.execute("insert into times (c) values (default)")
    same = "select count(distinct a) from times where a = b and a <= now() and a > today() - 1"
    assert rows(con, same) == [(3,)]


@pytest.mark.parametrize(
    "values",
    [
        "(1, current_timestamp)",
        "(1, localtimestamp)",
        "(1, default)",
        "(default, current_timestamp + interval '1 day')",
    ],
)
def test_a_prepared_row_reads_the_clock_each_time(values):
    con = kote.connect().execute("create table t (a int, b timestamp default current_timestamp)")
    for _ in range(3):
        con.execute(f"insert into t values {values}")
        time.sleep(0.001)
    assert rows(con, "select count(distinct b) from t") == [(3,)]


@pytest.mark.parametrize(
    ("type", "first", "equal"),
    [
        ("double", "0.0", "'-0.0'"),
        ("double", "'nan'", "'-nan'"),
        ("interval", "'1 month'", "'30 days'"),
        ("float[1]", "[0.0]", "['-0.0']"),
        ("text", f"'{'a' * 60}z'", f"'{'a' * 60}z'"),
    ],
)
def test_equal_keys_conflict_whatever_their_bytes(path, type, first, equal):
    con = kote.connect(path)
    con.execute(f"create table t (k {type} unique); insert into t select null from range(20)")
    con.execute(f"insert into t values ({first})")
    for _ in range(2):
        with pytest.raises(kote.ConstraintException):
            con.execute(f"insert into t values ({equal})")
        con.execute("checkpoint")


@pytest.mark.parametrize("count", [3, 40, 2000], ids=["fresh", "dictionary", "segments"])
@pytest.mark.parametrize(
    "change",
    [
        "delete from t where id = 1",
        "update t set note = null, v = null, n = null where id = 1",
        "update t set note = 'zzz-secret-again' where id = 2; delete from t where id in (1, 2)",
        "alter table t drop note; alter table t drop v; alter table t drop n",
        "drop table t",
    ],
)
def test_what_is_deleted_is_in_no_file_after_a_checkpoint(path, set_limits, count, change):
    set_limits(fresh_rows=8, segment_rows=512)
    vector, number = np.array([1234.5, 6789.25, 42.125], np.float32), 0x1234567890ABCDEF
    needles = [b"zzz-secret", vector.tobytes(), number.to_bytes(8, "little"), b"%d" % number]
    needles += [it.hex().encode() for it in needles[:2]]
    con = kote.connect(path)
    con.execute("create table t (id int primary key, note text, v float[3], n bigint)")
    con.execute("insert into t values (1, ?, ?, ?)", ["zzz-secret" * 1000, vector, number])
    con.execute(f"insert into t select range, 'a', [0, 0, 0], 0 from range(2, {count})")
    assert all(files_holding(path, it) for it in needles[:3])
    con.execute(change).execute("vacuum")
    assert [it for it in needles if files_holding(path, it)] == []


def test_a_checkpoint_is_refused_inside_a_transaction(path):
    with pytest.raises(kote.TransactionException, match="inside a transaction"):
        kote.connect(path).execute("begin; checkpoint")
