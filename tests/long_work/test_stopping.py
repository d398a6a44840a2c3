"""Each query here would take hours. It is stopped once the engine has looked up from it."""

import signal
import threading

import numpy as np
import pytest

import kote
import kote.pandas as pd
from kote import progress

PAIRS = "range(3000000) a, range(3000000) b"
ENDLESS = f"select count(*) n from {PAIRS} where (a.range ^ b.range) = 0.5"


@pytest.fixture
def when_busy(monkeypatch):
    """Sets what to do, once, when some work has gone on for a while."""

    def arrange(action):
        pending = [action]
        monkeypatch.setattr(progress.Meter, "update", lambda *_: pending and pending.pop()())

    return arrange


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def in_another_thread(action):
    def run():
        thread = threading.Thread(target=action)
        thread.start()
        thread.join()

    return run


@pytest.mark.parametrize(
    "query",
    [
        ENDLESS,
        "select levenshtein(repeat('a', 3000000), repeat('b', 3000000))",
        "select max(levenshtein(repeat('a', 3000000 + range), repeat('b', 3000000))) from range(2)",
    ],
)
def test_ctrl_c_leaves_the_transaction(query, when_busy):
    connection = kote.connect()
    connection.execute("create table t(n bigint); begin; insert into t values (1)")
    when_busy(ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        connection.execute(f"insert into t {query}")
    assert connection.execute("commit; from t").fetchall() == [(1,)]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_ctrl_c_leaves_the_file(name, tmp_path, when_busy):
    (path := tmp_path / name).write_text("old")
    when_busy(ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        kote.sql(f"copy (select a.range from {PAIRS}) to '{path}'")
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [(name, "old")]


def test_ctrl_c_leaves_the_frame(when_busy):
    left = pd.DataFrame({"a": np.arange(2_000_000.0)})
    pairs = left.merge(left, how="cross")
    when_busy(ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        (pairs["a_x"] * pairs["a_y"]).max()
    assert pairs.head(2).to_numpy().tolist() == [[0, 0], [0, 1]]


@pytest.mark.parametrize(
    "run",
    [
        lambda connection: connection.execute(ENDLESS),
        lambda connection: connection.execute(f"create table t as {ENDLESS}"),
        lambda connection: connection.sql(ENDLESS).fetchall(),
        lambda connection: connection.sql(ENDLESS).df(),
        lambda connection: connection.sql(ENDLESS).show(),
    ],
)
def test_interrupt(run, when_busy):
    connection = kote.connect()
    when_busy(in_another_thread(connection.interrupt))
    with pytest.raises(kote.InterruptException, match="INTERRUPT Error"):
        run(connection)
    assert connection.execute("show tables").fetchall() == []


def test_interrupt_stops_a_query_on_another_thread(when_busy):
    connection, is_busy, raised = kote.connect(), threading.Event(), []
    when_busy(is_busy.set)

    def work():
        with pytest.raises(kote.InterruptException) as caught:
            connection.execute(ENDLESS)
        raised.append(caught.value)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    assert is_busy.wait(60)
    connection.interrupt()
    worker.join(60)
    assert len(raised) == 1


def test_interrupt_between_fetches():
    connection = kote.connect()
    connection.execute("from range(100000000)").fetchmany(5)
    connection.interrupt()
    with pytest.raises(kote.InterruptException):
        connection.fetchmany(5)


def test_interrupt_spares_other_work():
    connection = kote.connect()
    cursor = connection.cursor().execute("from range(9)")
    cursor.fetchmany(1)
    connection.execute("select 1")
    connection.interrupt()
    assert (connection.fetchall(), cursor.fetchmany(1)) == ([(1,)], [(1,)])
    assert connection.execute("select 2").fetchall() == [(2,)]
