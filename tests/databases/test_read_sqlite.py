"""`read_sql` and its kin on SQLite, against pandas with SQLAlchemy."""

import contextlib
import sqlite3

import pytest

import kote.pandas as pd

KINDS = """
create table kinds (
    id INTEGER primary key, gappy BIGINT, price FLOAT, words TEXT, yes BOOLEAN, maybe BOOLEAN,
    day DATE, moment DATETIME
);
insert into kinds values
    (1, 9007199254740993, 0.1, 'é''', 1, 1, '2024-02-29', '2024-02-29 01:02:03.000004'),
    (2, null, null, null, 0, null, null, null),
    (3, 3, 2, '12', 1, 0, '1600-01-01', '1600-01-01 00:00:00');
create table no_rows (
    id INTEGER, price FLOAT, words TEXT, yes BOOLEAN, day DATE, moment DATETIME
);
create table no_values (
    id INTEGER, price FLOAT, words TEXT, yes BOOLEAN, day DATE, moment DATETIME
);
insert into no_values (id) values (null);
create table mixed (n INTEGER, money NUMERIC(5, 2));
insert into mixed values (1, 1), ('one', 1.5);
"""


@pytest.fixture
def path(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "a b.db")) as connection:
        connection.executescript(KINDS)
    return tmp_path / "a b.db"


@pytest.mark.parametrize("table", ["kinds", "no_rows", "no_values"])
def test_dtypes_follow_the_values_or_for_a_table_its_declarations(path, same_reading, table):
    same_reading(lambda pd: pd.read_sql(f"select * from {table}", f"sqlite:///{path}"))
    same_reading(lambda pd: pd.read_sql(table, f"sqlite:///{path}"))


@pytest.mark.parametrize(
    ("query", "arguments"),
    [
        ("select ID, k.id, count(*), rowid, true from kinds k group by 1 order by 1 desc;", {}),
        ("select * from kinds order by id desc limit 2", {"index_col": "id"}),
        ("select id from kinds where words = ? or id = ?", {"params": ("é'", 2)}),
        ("select :a as a, :b as b", {"params": {"b": 0.1, "a": None}}),
        ("select id from kinds where id > ?", {"params": (9,)}),
        ("select 1 as n union all select 2.5", {}),
        ("with t as (select * from kinds) select moment from t", {"parse_dates": ["moment"]}),
        ("select * from kinds", {"dtype_backend": "numpy_nullable"}),
        ("select * from kinds", {"dtype_backend": "pyarrow"}),
        ("kinds", {"columns": ["day", "price"], "index_col": "id"}),
    ],
)
def test_queries(path, same_reading, query, arguments):
    same_reading(lambda pd: pd.read_sql(query, f"sqlite:///{path}", **arguments))


@pytest.mark.parametrize(
    "query",
    [
        "select n from mixed",
        "mixed",
        "select x'00'",
        "pragma table_info(kinds)",
        "select * from absent",
    ],
)
def test_what_is_in_doubt_or_wrong_is_left_to_pandas(path, same_reading, query):
    same_reading(lambda pd: pd.read_sql(query, f"sqlite:///{path}"), native=False)


def test_a_late_value_of_another_type_is_not_converted(path, same_reading, monkeypatch):
    monkeypatch.setattr(
        "kote.sources.databases.sqlite._BATCH", {"adbc.sqlite.query.batch_rows": "1"}
    )
    for first, later in [
        ("'a'", "1"),
        ("1", "2.5"),
        ("'a'", "x'61'"),
        ("null", "'a'"),
        ("0.5", "'a'"),
    ]:
        query = f"select {first} as x union all select {first} union all select {later}"
        same_reading(lambda pd, query=query: pd.read_sql(query, f"sqlite:///{path}"), native=False)


def test_a_database_that_the_process_has_open_is_read_through_that_library(path, same_reading):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute("insert into kinds (id) values (4)")
        same_reading(lambda pd: pd.read_sql("select * from kinds", connection), native=False)
        same_reading(lambda pd: pd.read_sql("kinds", f"sqlite:///{path}"), native=False)


def test_a_frame_keeps_its_data_and_holds_no_lock(path):
    kinds = pd.read_sql("kinds", f"sqlite:///{path}")
    with contextlib.closing(sqlite3.connect(path, timeout=0)) as connection:
        connection.executescript("drop table kinds")
    path.unlink()
    assert kinds.id.tolist() == [1, 2, 3]
