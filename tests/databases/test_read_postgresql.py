"""`read_sql` and its kin against pandas with SQLAlchemy, on a real server."""

import contextlib
import datetime
import decimal
import traceback

import pandas
import pytest
import sqlalchemy
from adbc_driver_postgresql import dbapi

import kote
import kote.pandas as pd
from tests.servers.postgresql import PASSWORD
from tests.servers.programs import free_port

KINDS = r"""
drop table if exists kinds, no_rows, no_values, others cascade;
drop type if exists mood;
create type mood as enum ('sad', 'glad');
create table kinds (
    id int primary key, small smallint, big bigint, gappy int, single real, double float8,
    money numeric(10, 2), exact numeric, yes bool, maybe bool, words text, short varchar(9),
    padded char(4), mood mood, day date, moment timestamp, instant timestamptz, key uuid, doc jsonb,
    "Odd ""name"" 100%" int
);
insert into kinds values
    (1, -32768, 9223372036854775807, 1, 0.1, 0.1, 1.10, 0.1234567890123456789012, true, true,
     E'é,"\n\\.', '', 'a', 'glad', '0001-01-01', '2024-02-29 01:02:03.000004',
     '2024-07-01 12:00+02', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [1, null]}', 1),
    (2, 7, -1, null, 'NaN', '-Infinity', null, 'NaN', false, null, null, null, null, null, null,
     null, null, null, null, 2),
    (3, 0, 0, 3, null, 'NaN', -5, 1e30, true, false, 'NULL', '%', 'abcd', 'sad', '9999-12-31',
     '1600-01-01', '2024-01-01Z', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12', '7', 3);
create table no_rows as select * from kinds limit 0;
create table no_values as select k.* from (select) one left join no_rows k on true;
create table others as select array[1, 2] list, interval '1 day' span, time '10:00' clock;
create schema if not exists "Other";
create or replace view "Other".kinds as select 1 as only_here;
"""


@pytest.fixture(scope="module")
def url(postgresql):
    postgresql.execute(KINDS)
    return postgresql.url


@pytest.fixture(scope="module", params=["psycopg", "psycopg2"])
def engine(request, url):
    engine = sqlalchemy.create_engine(url.replace(":", f"+{request.param}:", 1))
    yield engine
    engine.dispose()


@pytest.fixture(params=["URL", "copy in the server", "psycopg", "psycopg2"])
def con(request, url):
    if request.param == "copy in the server":
        request.getfixturevalue("in_the_server")
    if not request.param.startswith("psycopg"):
        yield url
        return
    engine = sqlalchemy.create_engine(url.replace(":", f"+{request.param}:", 1))
    yield engine
    engine.dispose()


def test_every_type_has_pandas_dtype(con, same_reading):
    for table in ("kinds", "no_rows", "no_values"):
        same_reading(lambda pd, table=table: pd.read_sql(f"select * from {table}", con))
        same_reading(lambda pd, table=table: pd.read_sql_table(table, con))


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_dtype_backends(url, same_reading, backend):
    chosen = "id, gappy, single, double, money, yes, maybe, words, day, moment, instant"
    for table in ("kinds", "no_rows", "no_values"):
        query = f"select {chosen} from {table}"
        same_reading(lambda pd, q=query: pd.read_sql_query(q, url, dtype_backend=backend))
    names = chosen.replace("day, ", "").split(", ")
    same_reading(lambda pd: pd.read_sql_table("kinds", url, columns=names, dtype_backend=backend))


@pytest.mark.parametrize(
    "read",
    [
        lambda pd, con: pd.read_sql("kinds", con, columns=["words", "big"], index_col="id"),
        lambda pd, con: pd.read_sql_table("kinds", con, schema="Other"),
        lambda pd, con: pd.read_sql("select id, big, yes from kinds;", con, ["yes", "id"]),
        lambda pd, con: pd.read_sql("select id, id, 1 + 1 from kinds order by 1 desc -- so", con),
        lambda pd, con: pd.read_sql("select id, big from kinds", con, dtype={"id": "int8"}),
        lambda pd, con: pd.read_sql("select id, '2024-05-06' t from kinds", con, parse_dates=["t"]),
        lambda pd, con: pd.read_sql("select id, day from kinds", con, parse_dates={"id": "D"}),
        lambda pd, con: pd.read_sql("select 'a%%' as x", con),
        lambda pd, con: pd.read_sql("select null as x union all select 'a'", con),
    ],
)
def test_arguments(url, same_reading, read):
    same_reading(lambda pd: read(pd, url))


def test_parameters(engine, same_reading):
    hostile = "'; drop table kinds; -- \\ é %s"
    for query, params in [
        ("select id from kinds where day > %s and big < %s", ("2000-01-01", 2**40)),
        ("select %(a)s as a, 1 -%(b)s as b, 7 / %(c)s as c", {"a": hostile, "b": -5, "c": 0.3}),
        ("select id from kinds where id = any(%s) order by id desc", ([1, 3],)),
        ("select id from kinds where words = any(%s)", (['é,"\n\\.', "NULL"],)),
        ("select id from kinds where moment < %s", (pandas.Timestamp("2000-01-01"),)),
        ("select %s as a, %s as b, %s as c", (datetime.date(2020, 1, 2), None, True)),
        ("select id from kinds where money = %s", (decimal.Decimal("1.1"),)),
        (sqlalchemy.text("select id from kinds where id > :n and 'a%' like 'a%'"), {"n": 1}),
    ]:
        same_reading(lambda pd, q=query, p=params: pd.read_sql(q, engine, params=p))
    url = engine.url.render_as_string(hide_password=False)
    same_reading(lambda pd: pd.read_sql("select %s as a", url, params=(hostile,)))


@pytest.mark.parametrize(
    "read",
    [
        lambda pd, con: pd.read_sql("others", con),
        lambda pd, con: pd.read_sql("select money from kinds", con, coerce_float=False),
        lambda pd, con: pd.read_sql("show server_encoding", con),
        lambda pd, con: pd.read_sql("select %s", con, params=(1,)),
        lambda pd, con: pd.read_sql("select 1 as a -- %s", con, params=("\n, 2 as b --",)),
        lambda pd, con: pd.read_sql("select 'a%' as a", con),
        lambda pd, con: pd.read_sql("select date 'infinity'", con),
        lambda pd, con: pd.read_sql("select 1 / (id - 3) from kinds", con),
        lambda pd, con: pd.read_sql("select * from absent", con),
        lambda pd, con: pd.read_sql_table("absent", con),
        lambda pd, con: pd.read_sql_table("kinds", con, columns=["absent"]),
        lambda pd, con: pd.read_sql("select id from kinds", con, index_col="absent"),
    ],
)
def test_what_is_in_doubt_or_wrong_is_left_to_pandas(url, same_reading, read):
    same_reading(lambda pd: read(pd, url), native=False)


def test_a_connection_shows_its_own_uncommitted_rows_and_goes_on(engine, same_reading):
    with engine.connect() as connection:
        connection.exec_driver_sql("create temporary table mine as select 1 as n")
        connection.exec_driver_sql("set local timezone = 'Asia/Kolkata'")
        connection.exec_driver_sql("insert into kinds (id) values (4)")
        same_reading(lambda pd: pd.read_sql("select id, n from kinds, mine", connection))
        same_reading(lambda pd: pd.read_sql_table("kinds", connection), engine.driver == "psycopg")
        same_reading(lambda pd: pd.read_sql("select * from others", connection), native=False)
        same_reading(lambda pd: pd.read_sql("select E'\\uFEFFa' a", connection), native=False)
        connection.exec_driver_sql("insert into mine values (2)")
        assert len(pd.read_sql("select * from mine", connection)) == 2
        with pytest.raises(pandas.errors.DatabaseError, match="division by zero"):
            pd.read_sql("select 1 / (id - 3) from kinds", connection)


def test_many_rows_on_a_connection_that_commits_by_itself(engine, same_reading):
    query = "select n, repeat('ab', n %% 7) as text from generate_series(1, 30000) n"
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        same_reading(lambda pd: pd.read_sql(query, connection))


def test_an_adapter_of_the_users_is_respected(url, same_reading):
    from psycopg.types.string import TextLoader

    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.connect() as connection:
        connection.connection.driver_connection.adapters.register_loader("date", TextLoader)
        same_reading(lambda pd: pd.read_sql("select day from kinds", connection), native=False)


def test_an_adbc_connection_keeps_its_own_dtypes(url, same_reading):
    with dbapi.connect(url) as connection:
        same_reading(lambda pd: pd.read_sql("select id, money, day from kinds", connection))


@pytest.mark.parametrize("has_sqlalchemy", [True, False])
def test_errors_name_the_source_but_never_the_password(
    url, postgresql, monkeypatch, has_sqlalchemy
):
    if not has_sqlalchemy:
        monkeypatch.setattr(
            "kote.pandas.lowerings.reading.sql.connections._has_driver", lambda _: False
        )
    port = free_port()
    for con, query, cause in [
        (url.replace(str(postgresql.port), str(port)), "select 1", f"{port}.*refused"),
        (url.replace(PASSWORD, f"not-{PASSWORD}"), "select 1", "authentication failed"),
        (url, "select * from absent", '"absent" does not exist'),
        (url.replace(PASSWORD, f"a@{PASSWORD}"), "select 1", "write @ as %40"),
    ]:
        with pytest.raises(Exception, match=cause) as raised:
            pd.read_sql(query, con)
        error = raised.value
        while error:
            assert PASSWORD not in "".join(traceback.format_exception_only(error)) + repr(error)
            error = error.__cause__ or error.__context__
    with kote.profile() as profile:
        frame = pd.read_sql("kinds", f"{url}?password={PASSWORD}")
        with contextlib.suppress(pandas.errors.DatabaseError):
            pd.read_sql("show server_encoding", url)
    shown = kote.explain(frame) + kote.sql_text(frame[["id"]], "postgres") + repr(profile)
    assert '"kinds"' in shown
    assert PASSWORD not in shown
