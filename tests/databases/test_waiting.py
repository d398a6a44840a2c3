"""A database that is slow or silent holds nobody up for ever."""

import signal
import socket
import threading

import pytest
import sqlalchemy

import kote
import kote.pandas as pd
from kote.errors import IOException
from tests.servers.programs import HOST

SLOW = "select pg_sleep(20) is null as slept"
SLEEPERS = "select count(*) from pg_stat_activity where wait_event = 'PgSleep'"


@pytest.mark.parametrize("connect", [str, sqlalchemy.create_engine])
def test_ctrl_c_ends_a_query_and_it_is_not_run_again(postgresql, connect):
    over, was_deaf = threading.Event(), threading.Event()

    def interrupt():
        while not over.wait(0.05):
            if postgresql.execute(SLEEPERS) == [(1,)]:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
                if not over.wait(15):
                    was_deaf.set()
                return

    con = connect(postgresql.url)
    signal.siginterrupt(signal.SIGINT, False)  # As importing Polars does.
    threading.Thread(target=interrupt).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            pd.read_sql(SLOW, con)
    finally:
        over.set()
    assert not was_deaf.is_set()
    assert pd.read_sql("select 1 as one", con).one.tolist() == [1]


def test_a_silent_server_times_out():
    with socket.create_server((HOST, 0)) as silent, kote.options.override(request_timeout=1):
        url = f"postgresql://ann@{HOST}:{silent.getsockname()[1]}/shop"
        with pytest.raises(IOException, match=r"/shop: .*timeout expired"):
            kote.sql(f"from postgresql('{url}', 'orders')")
