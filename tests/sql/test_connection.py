import datetime
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pandas
import pytest

import kote


def test_each_face_is_loaded_only_when_it_is_used():
    program = """
import sys, kote
assert not {"pandas", "sqlglot"} & set(sys.modules)
import kote.pandas
from kote import sinks
assert "sqlglot" not in sys.modules
from kote.sql.connection import Connection
from kote import sql
assert sql("select 1").fetchall() == kote.sql("select 1").fetchall() == [(1,)]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_module_is_a_connection(con):
    df = pandas.DataFrame({"a": [1, 2]})
    kote.execute("create table t as from df")
    assert kote.connect(":default:").table("t").fetchall() == [(1,), (2,)]
    kote.execute("select max(a) from t")
    assert (kote.description()[0][0], kote.fetchone()) == ("max(a)", (2,))
    assert kote.filter(df, "a > 1").fetchall() == [(2,)]
    assert kote.sql("show tables", connection=con).fetchall() == []
    kote.close()
    assert kote.sql("show tables").fetchall() == []
    assert not hasattr(kote, "no_such_name")


def test_pep_249(con):
    assert (kote.apilevel, kote.paramstyle, con.rowcount, con.description) == (
        "2.0",
        "qmark",
        -1,
        None,
    )
    with pytest.raises(kote.ProgrammingError, match="No open result"):
        con.fetchone()
    assert con.execute("select 1 as a, 'x' as b, now() as c, interval 1 day") is con
    assert con.description[0] == ("a", "INTEGER", None, None, None, None, None)
    groups = [kote.NUMBER, kote.STRING, kote.DATETIME]
    assert [[it[1] == group for group in groups] for it in con.description] == [
        [True, False, False],
        [False, True, False],
        [False, False, True],
        [False, False, False],
    ]


def test_named_databases_are_shared_while_they_are_open():
    with kote.connect(":memory:shared") as first, kote.connect(":memory:shared", True) as second:
        first.execute("create table t as select 1")
        assert second.execute("from t").fetchall() == [(1,)]
        with pytest.raises(kote.InvalidInputException, match="read-only"):
            second.cursor().execute("drop table t")
    assert kote.connect(":memory:shared").execute("show tables").fetchall() == []


def test_closing_ends_cursors_and_relations(con):
    cursor, relation = con.cursor(), con.sql("select 1")
    nested = cursor.cursor()
    con.cursor().close()
    cursor.execute("select 1")
    con.close()
    for call in (cursor.fetchall, relation.fetchall, con.cursor, nested.begin, con.commit):
        with pytest.raises(kote.ConnectionException):
            call()


def test_transactions(con):
    con.execute("create table t (a int)").commit()
    con.begin().execute("insert into t values (1)")
    assert con.cursor().execute("from t").fetchall() == []
    con.rollback().begin().execute("insert into t values (2)").commit()
    assert con.cursor().execute("from t").fetchall() == [(2,)]
    with pytest.raises(kote.TransactionException):
        con.rollback()


def test_a_script_stops_at_a_query_that_fails(con):
    with pytest.raises(kote.ConversionException):
        con.execute("select ('x' || range)::int from range(2); create table t (a int)")
    assert con.execute("show tables").fetchall() == []


@pytest.mark.parametrize("marks", ["?, ?, ?", "?, coalesce(?), ?"])
def test_executemany_is_like_one_execute_for_each_set(con, marks):
    sets = [
        (1, "2020-01-02", Decimal("1.005")),
        (2**40, datetime.date(2020, 1, 3), 2.5),
        (None, None, "7"),
    ]
    con.execute("create table a (n bigint, d date, m decimal(5, 2)); create table b as from a")
    con.executemany(f"insert into a values ({marks})", iter(sets))
    for each in sets:
        con.execute(f"insert into b values ({marks})", each)
    assert con.execute("from a").fetchall() == con.execute("from b").fetchall()


@pytest.mark.parametrize("marks", ["$k", "coalesce($k)"])
@pytest.mark.parametrize("bad", [{"k": 1}, {"k": "x"}, {"k": 2**40}, {"other": 3}])
@pytest.mark.parametrize("start", ["", "begin"])
def test_executemany_is_atomic(con, marks, bad, start):
    con.execute(f"create table t (k int primary key); {start}; insert into t values (0)")
    with pytest.raises(kote.Error):
        con.executemany(f"insert into t values ({marks})", [{"k": 1}, {"k": 2}, bad])
    assert con.commit().cursor().execute("from t").fetchall() == [(0,)]


def test_executemany_of_an_insert_is_one_statement(con):
    con.execute("create table t (a int, b text)")
    with kote.profile() as profile:
        con.executemany("insert into t values (?, ?)", [(n, str(n)) for n in range(1000)])
    assert profile.plans < 5
    assert con.execute("select sum(a), max(b) from t").fetchall() == [(499500, "999")]


@pytest.mark.parametrize(
    "insert",
    [
        "insert or ignore into {} values (?, ?)",
        "insert or replace into {} values (?, ?)",
        "insert into {} values (?, ?) on conflict do update set n = 2 * n + excluded.n where n < 9",
    ],
)
def test_executemany_resolves_conflicts_in_turn(con, insert):
    sets = [(1, 1), (2, 2), (1, 3), (None, 4), (0, 5), (1, 6), (None, 7), (1, 8), (2, 9)]
    for name in "ab":
        con.execute(f"create table {name} (k int unique, n int); insert into {name} values (0, 1)")
    con.executemany(insert.format("a"), sets)
    for each in sets:
        con.execute(insert.format("b"), each)
    assert con.sql("from a order by all").fetchall() == con.sql("from b order by all").fetchall()


@pytest.mark.filterwarnings("ignore:pandas only supports")
def test_pandas_writes_and_reads_through_a_connection(con):
    frame = pandas.DataFrame({"a": [1, 2], "s": ["x", None]})
    for way in ("fail", "replace", "append"):
        frame.to_sql("t", con, index=False, if_exists=way)
    assert pandas.read_sql("select count(s) as n from t", con).n.tolist() == [2]


def test_a_parameter_cannot_choose_the_order(con):
    with pytest.raises(kote.BinderException, match="parameter"):
        con.execute("from range(3) order by ?", ["range"])


def test_integer_division_reaches_queries_that_are_already_bound(con):
    cursor, relation = con.cursor(), con.sql("select 7 / 2")
    assert cursor.execute("select 7 / 2").fetchall() == relation.fetchall() == [(3.5,)]
    con.execute("set integer_division = true")
    assert cursor.execute("select 7 / 2").fetchall() == relation.fetchall() == [(3,)]


def test_a_registered_object_hides_a_table_from_describe_too(con):
    con.execute("create table t (stored int)").register("t", con.sql("select 1 as registered"))
    assert con.execute("select column_name from (describe t)").fetchall() == [("registered",)]


def test_settings(con):
    before = kote.options.threads
    with kote.options.override(threads=before, memory_limit=kote.options.memory_limit):
        con.execute("set threads = 7; set memory_limit = '1GB'; set timezone = 'UTC'")
        assert (kote.options.threads, kote.options.memory_limit) == (7, 10**9)
        con.execute("reset threads; reset memory_limit")
        assert kote.options.threads == before
    for statement, error in [
        ("set threads = 0", kote.InvalidInputException),
        ("set timezone = 'CET'", kote.NotImplementedException),
        ("set default_order = 'desc'", kote.NotImplementedException),
    ]:
        with pytest.raises(error, match=statement.split()[1]):
            con.execute(statement)


def test_threads_may_share_a_connection(con):
    con.execute("create table t (a int)")

    def work(number):
        con.execute("insert into t values (?)", [number])
        return con.execute("select ?", [number]).fetchall()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(100))) == [[(n,)] for n in range(100)]
        threads.submit(con.execute, "select count(*) from t").result()
    assert con.fetchall() == [(100,)]
