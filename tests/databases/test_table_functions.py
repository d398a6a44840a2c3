"""`postgresql` and `sqlite` in FROM."""

import contextlib
import datetime
import decimal
import sqlite3

import pytest

import kote
from tests.servers.postgresql import PASSWORD, USER
from tests.servers.programs import free_port

SALES = """
drop table if exists sales;
create table sales as select
    n as id,
    (array[1.5, 'NaN', null, '-0', 0.1]::float8[])[1 + n % 5] as price,
    (array['a', 'B', 'é', '', null, 'it''s', 'z\\'])[1 + n % 7] as town,
    (n / 4.0)::numeric(6, 2) as money,
    nullif(n % 3, 2) = 0 as paid,
    date '2024-01-01' + n % 40 as day
from generate_series(1, 200) n
"""
CONDITIONS = [
    "price > 1",
    "not price <= 0.0",
    "price <> 1.5 or town is null",
    "town < 'a'",
    "town not in ('a', 'z\\', 'it''s', 'é', '')",
    "id between 10 and 19 and town = 'b'",
    "not paid",
]


@pytest.fixture(scope="module")
def sales(postgresql):
    postgresql.execute(SALES)
    return f"postgresql('{postgresql.url}', 'sales')"


@pytest.fixture
def path(tmp_path, sales):
    rows = kote.sql(f"select id, price, town, paid, day::text from {sales}").fetchall()
    with contextlib.closing(sqlite3.connect(tmp_path / "shop.db")) as connection, connection:
        columns = "id int, price real, town text collate nocase, paid boolean, day date"
        connection.execute(f"create table sales ({columns})")
        connection.executemany("insert into sales values (?, ?, ?, ?, ?)", rows)
    return tmp_path / "shop.db"


def comparing(table):
    """Checks a query against a stored copy, with which no database helps, and gives its plan."""
    connection = kote.connect()
    connection.execute(f"create table stored as from {table}")

    def plan_of(query):
        explained = connection.execute(f"explain {query.format(table)}").fetchall()
        found, wanted = (
            connection.execute(query.format(it)).fetchall() for it in (table, "stored")
        )
        assert repr(found) == repr(wanted)
        return explained[0][1]

    return plan_of


def test_postgresqls_types(postgresql):
    postgresql.execute(
        """create schema if not exists "S"; create or replace view "S"."It's" as select
        1::int2 a, 0.5::real b, 1.25::numeric(30, 2) c, 1.5::numeric d, 'x'::bytea e,
        time '01:02' f, interval '1 day' g, timestamp '2024-01-02' h, array[1] i, 'a'::char(2) j"""
    )
    server = f"127.0.0.1:{postgresql.port}"
    found = kote.sql(
        f"from postgresql('{server}', 'postgres', 'It''s', '{USER}', '{PASSWORD}', 'S')"
    )
    assert ", ".join(map(str, found.types)) == (
        "SMALLINT, FLOAT, DECIMAL(30,2), DOUBLE, BLOB, TIME, INTERVAL, TIMESTAMP, VARCHAR, VARCHAR"
    )
    times = datetime.time(1, 2), datetime.timedelta(1), datetime.datetime(2024, 1, 2)
    assert found.fetchall() == [(1, 0.5, decimal.Decimal("1.25"), 1.5, b"x", *times, "{1}", "a ")]


def test_conditions_run_in_postgresql_with_kotes_meaning(sales):
    plan_of = comparing(sales)
    for condition in [*CONDITIONS, "money >= 49.5", "day = '2024-01-05'"]:
        assert "WHERE" in plan_of(f"select id from {{}} where {condition}")


def test_conditions_run_in_sqlite_with_kotes_meaning(path):
    plan_of = comparing(f"sqlite('{path}', 'sales')")
    for condition in CONDITIONS[:-1]:
        query = f"select id, paid, day from {{}} where {condition}"
        assert "WHERE" in plan_of(query)


def test_columns_and_limits_are_asked_for(sales):
    plan_of = comparing(sales)
    plan = plan_of("select town from {} where id > 5 limit 3 offset 2")
    assert 'SELECT "id", "town" FROM "sales" WHERE ("id" > 5) LIMIT 5' in plan
    assert "LIMIT 3" in plan_of("from {} limit 3")
    assert "LIMIT" not in plan_of("from {} where id % 50 = 0 limit 3")
    assert "count(*)" in plan_of("select count(*) from {}")
    plan_of("select id, row_number() over () from {} qualify id > 198")
    plan_of("select id from {} order by town, id limit 3")
    plan_of(
        "with t as (from {} where id < 9) select a.id, b.id"
        " from t a join t b using (paid) order by all",
    )


def test_each_query_sees_the_table_as_it_is_then(postgresql):
    postgresql.execute("drop table if exists counts; create table counts as select 1 as n")
    connection = kote.connect()
    connection.execute(f"create view v as from postgresql('{postgresql.url}', 'counts')")
    assert connection.sql("select sum(n) from v").fetchall() == [(1,)]
    postgresql.execute("truncate counts; insert into counts values (2), (3)")
    assert connection.sql("select sum(n) from v").fetchall() == [(5,)]


def test_a_sqlite_file_that_the_process_has_open(path):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript("pragma journal_mode = wal; delete from sales where id > 3")
        assert kote.sql(f"select max(id) from sqlite('{path}', 'sales')").fetchall() == [(3,)]
        connection.executescript("insert into sales (id) values ('four')")
        with pytest.raises(kote.IOException, match=r"shop\.db.*not int64"):
            kote.sql(f"select id from sqlite('{path}', 'sales')").fetchall()


def test_errors_name_the_source_but_never_the_password(postgresql, tmp_path):
    url, port = postgresql.url, free_port()
    for source, kind, cause in [
        (f"postgresql('{url}', 'absent')", kote.CatalogException, 'has no table "absent"'),
        (
            f"postgresql('{url.replace(str(postgresql.port), str(port))}', 't')",
            kote.IOException,
            f"{port}.*refused",
        ),
        (f"postgresql('{url}?colour=red', 't')", kote.IOException, "colour"),
        (f"postgresql('{url}')", kote.BinderException, "url, table"),
        (f"postgresql('{url}' 5)", kote.ParserException, "5"),
        (f"postgresql('h', 'd', 't', 'u', '{PASSWORD}') 5", kote.ParserException, "5"),
        (f"sqlite('{tmp_path}/absent.db', 't')", kote.IOException, r"absent\.db"),
    ]:
        with pytest.raises(kind, match=cause) as raised:
            kote.sql(f"from {source}")
        error = raised.value
        while error:
            assert PASSWORD not in repr(error)
            error = error.__cause__ or error.__context__
    assert not (tmp_path / "absent.db").exists()


def test_clickhouses_dialect_has_them_too(sales):
    assert str(kote.query(f"select max(id) from {sales} where town = 'a'")) == "196\n"


def test_a_column_named_after_a_subquery_shows_no_password(postgresql):
    postgresql.execute("create table if not exists named as select 1 as a")
    password = postgresql.url.split(":")[2].partition("@")[0]
    place = f"'127.0.0.1:{postgresql.port}', 'postgres', 'named', 'ann', '{password}'"
    for arguments in (place, f"'{postgresql.url}', 'named'"):
        assert password not in str(kote.sql(f"select (from postgresql({arguments}))").columns)


def test_a_plan_shows_no_password(sales):
    assert PASSWORD not in kote.sql(f"from {sales}").explain("analyze")
