"""Results that stay in PostgreSQL: what is asked of it, and that a frame keeps its data."""

import gc
import os
import time

import pandas
import pytest

import kote
import kote.pandas as pd

pytestmark = pytest.mark.usefixtures("in_the_server")

ORDERS = """
drop table if exists orders;
create table orders as select
    n as id,
    nullif(n % 7, 0) as items,
    (array[1.5, 'NaN', null, '-0', 'Infinity', 0.1]::float8[])[1 + n % 6] as price,
    (array['a', 'B', 'é', '', null, 'it''s', 'z\\'])[1 + n / 3 % 7] as town,
    n % 3 = 0 as paid,
    case when n % 5 > 0 then timestamp '2024-01-01' + n * interval '1 hour' end as placed,
    date '2024-01-01' + n % 40 as day
from generate_series(1, 2000) n
"""


@pytest.fixture
def url(postgresql):
    postgresql.execute(ORDERS)
    yield postgresql.url
    gc.collect()


def sessions_settle_at(postgresql, most):
    """A server process outlives its connection for a moment."""
    query = "select count(*) - 1 from pg_stat_activity where backend_type = 'client backend'"
    for _ in range(500):
        if postgresql.execute(query)[0][0] <= most:
            return True
        time.sleep(0.02)
    return False


def test_filters_and_limits_run_in_the_database_with_pandas_meaning(url, assert_same):
    whole = pandas.read_sql_table("orders", url)
    for chain, asked in [
        (
            lambda df: df[["town"]].head(3),
            "SELECT c3 FROM (SELECT * FROM pg_temp.kote_rows LIMIT 3",
        ),
        (lambda df: df.tail(2), "OFFSET 1998"),
        (lambda df: df[df.price > 1], "WHERE"),
        (lambda df: df[~(df.price >= 0)], "WHERE"),
        (lambda df: df[df.price != 0].head(9), "LIMIT 9"),
        (lambda df: df[df.price.isna() | (df["items"] == 3)], "WHERE"),
        (lambda df: df[df.town < "a"], "WHERE"),
        (lambda df: df[df.town != "it's"], "WHERE"),
        (lambda df: df[~df.town.isin(["z\\", "é"])], "WHERE"),
        (lambda df: df[df.paid & (df.placed != "2024-01-01 03:00")], "WHERE"),
        (lambda df: df[df.day > "2024-02-01 12:00"].iloc[5:9], "LIMIT 9"),
        (lambda df: df.iloc[100:200].loc[lambda df: df.id > 150.5].price, "WHERE"),
        (lambda df: df[(df.id % 9 == 0) & (df.id > 50)].head(4), "WHERE"),
        (lambda df: df[df.id > 1990].groupby("town").id.sum(), "WHERE"),
        (lambda df: df[df.id < 9].merge(df[df.id > 1995], on="paid"), "WHERE"),
    ]:
        result = chain(pd.read_sql_table("orders", url))
        assert asked in kote.explain(result)
        assert_same(result, chain(whole))


def test_only_what_is_needed_is_sent_and_only_once(url):
    with kote.profile() as profile:
        orders = pd.read_sql("select * from orders", url)
        assert (len(orders), orders.dtypes["items"], profile.bytes_read) == (2000, "float64", 0)
        assert orders[orders.id > 1990].id.sum() == sum(range(1991, 2001))
        assert profile.bytes_read < 100
        assert orders.id.max() == 2000
        sent = profile.bytes_read
        assert orders[orders.id < 9].id.sum() == 36
    assert profile.bytes_read == sent < 9000


@pytest.mark.parametrize("limit", [1, "1GB"])
def test_a_frame_keeps_its_data_and_holds_no_lock(url, postgresql, assert_same, limit):
    want = pandas.read_sql("orders", url)
    with kote.options.override(database_read_limit=limit):
        orders = pd.read_sql("orders", url)
    for change in ("update orders set id = 0", "truncate orders", "drop table orders"):
        postgresql.execute(change)
        assert_same(orders[orders.id > 1990], want[want.id > 1990])
    assert postgresql.execute("select 1 from pg_stat_activity where state like 'idle in%'") == []
    assert_same(orders, want)
    assert sessions_settle_at(postgresql, 0)


def test_connections_are_few_and_end_with_their_frames(url, postgresql):
    frames = [pd.read_sql(f"select id + {n} as n from orders", url) for n in range(10)]
    assert sessions_settle_at(postgresql, 8)
    assert [frame[frame.n < 12].n.min() for frame in frames] == list(range(1, 11))
    del frames
    gc.collect()
    assert sessions_settle_at(postgresql, 0)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_has_the_rows_too(url):
    orders = pd.read_sql("orders", url)
    if (child := os.fork()) == 0:
        try:
            os._exit(int(orders.id.sum() != 2001000))
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    assert orders.paid.sum() == 666


def test_a_lost_connection_is_an_error_that_names_the_database(url, postgresql):
    orders = pd.read_sql("orders", url)
    postgresql.execute(
        "select pg_terminate_backend(pid, 5000) from pg_stat_activity"
        " where backend_type = 'client backend' and pid <> pg_backend_pid()"
    )
    with pytest.raises(OSError, match=f"postgresql://127.0.0.1:{postgresql.port}/postgres"):
        orders.id.sum()


def test_an_error_in_a_late_row_comes_at_the_call(url):
    with pytest.raises(pandas.errors.DatabaseError, match="division by zero"):
        pd.read_sql("select 1 / (id - 2000) from orders", url)


def test_what_a_query_writes_is_rolled_back_as_in_pandas(url, postgresql):
    postgresql.execute(
        "create or replace function wipe() returns int language sql"
        " as 'delete from orders; select 1'"
    )
    assert pd.read_sql("select wipe() as n", url).n.tolist() == [1]
    assert postgresql.execute("select count(*) from orders") == [(2000,)]


def test_without_the_right_to_make_a_copy_all_is_read_at_once(url, native):
    read_only = f"{url}?options=-c+default_transaction_read_only%3Don"
    with native() as profile:
        orders = pd.read_sql("orders", read_only)
    assert profile.bytes_read > 2000
    assert orders.id.sum() == 2001000
