"""Several connections, threads and processes at one database."""

import gc
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import kote
from kote.store import loading
from tests.store.scenes import Child, Signpost, afresh, in_child, interrupted_after, rows, segments

_WRITES = 40


def write_and_count(con, writer):
    con.execute("create table if not exists t (writer int, n int, primary key (writer, n))")
    con.execute("create table if not exists counters as select 0 as a, 0 as b, 0 as c")
    for n in range(_WRITES):
        con.execute("insert into t values (?, ?)", [writer, n])
        if n % 4:
            continue
        con.execute("update counters set a = a + 1")
        con.execute("begin immediate")
        con.execute("update counters set b = ?", [rows(con, "select b from counters")[0][0] + 1])
        con.commit()
        for attempt in range(2):
            con.begin()
            con.execute(
                "update counters set c = ?", [rows(con, "select c from counters")[0][0] + 1]
            )
            try:
                con.commit()
                break
            except kote.TransactionException:
                assert attempt == 0
        if n == 8 * writer:
            con.execute("checkpoint")
        assert rows(con, "select count(*) from t where writer = ?", writer) == [(n + 1,)]


def assert_nothing_lost(path):
    con = afresh(path)
    assert rows(con, "from t order by all") == [(w, n) for w in range(4) for n in range(_WRITES)]
    assert rows(con, "from counters") == [(_WRITES,) * 3]


def test_four_processes_create_one_database_and_write_at_once(path, tiny):
    start = Signpost(path.parent / "start")

    def work(writer):
        start.wait()
        write_and_count(kote.connect(path), writer)

    children = [Child(work, writer) for writer in range(4)]
    start.reach()
    for child in children:
        child.wait()
    assert_nothing_lost(path)


def test_four_threads_write_at_once(path, tiny):
    con = kote.connect(path)
    connections = [con, con.cursor(), kote.connect(path), afresh(path)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_and_count, connections, range(4)))
    assert_nothing_lost(path)


def test_forks_go_on_with_the_connection_of_their_parent(path, tiny):
    con = kote.connect(path).execute("create table first as from range(20)")
    children = [Child(write_and_count, con, writer) for writer in range(3)]
    write_and_count(con, 3)
    con.close()
    for child in children:
        child.wait()
    assert_nothing_lost(path)


def test_a_fork_does_not_inherit_a_transaction(path):
    def work():
        with pytest.raises(kote.TransactionException, match="fork"):
            con.commit()
        refused.reach()
        con.execute("insert into t select a + 1 from t")

    con, refused = kote.connect(path), Signpost(path.parent / "refused")
    con.execute("create table t (a int); begin; insert into t values (1)")
    child = Child(work)
    refused.wait()
    con.commit()
    child.wait()
    assert rows(con, "from t") == [(1,), (2,)]


def test_only_one_of_two_processes_gets_a_key(path, tiny):
    def work(writer):
        for key in range(40):
            con.execute("insert or ignore into t values (?, ?)", [key, writer])

    con = kote.connect(path).execute("create table t (k int primary key, writer int)")
    for child in [Child(work, writer) for writer in range(2)]:
        child.wait()
    assert rows(con, "select k from t order by k") == [(key,) for key in range(40)]


def test_readers_keep_their_rows_while_another_process_removes_the_files(path, set_limits):
    set_limits(fresh_rows=100, segment_rows=5000)
    total = 60_000
    with kote.connect(path) as con:
        con.execute(
            f"create table t as select range as a, 'row number ' || a as b from range({total})"
        )
    expected, before, con = (
        [(a, f"row number {a}") for a in range(total)],
        segments(path),
        afresh(path),
    )
    transaction = con.cursor().begin()
    result = con.cursor().execute("from t")
    first = result.fetchone()
    reader = con.cursor().execute("from t").to_arrow_reader(100)
    frame = con.sql("from t").df()
    in_child(lambda: afresh(path).execute("update t set b = ''; delete from t where a > 0; vacuum"))
    assert not set(before) & set(segments(path))
    assert rows(con, "from t") == [(0, "")]
    assert [first, *result.fetchall()] == rows(transaction, "from t") == expected
    assert reader.read_all()["b"].to_pylist() == frame.b.tolist() == [b for _, b in expected]


def test_a_segment_that_goes_while_the_catalog_is_read_is_no_damage(path, tiny, monkeypatch):
    writer = kote.connect(path).execute("create table t as from range(20)")
    reader, segment = afresh(path), loading.Segment

    def too_late(*arguments):
        monkeypatch.undo()
        writer.execute("create or replace table t as from range(30)")
        return segment(*arguments)

    monkeypatch.setattr(loading, "Segment", too_late)
    assert rows(reader, "select count(*) from t") == [(30,)]


def test_a_transaction_that_has_read_fails_only_if_its_table_has_changed(path):
    con, other = kote.connect(path), afresh(path)
    con.execute("create table t as select 1 as a; create table u as from t")
    con.execute("begin; from t")
    other.execute("update u set a = 2")
    assert rows(con, "from u") == [(1,)]
    con.execute("update t set a = 3; commit; begin")
    other.execute("update t set a = a + 1")
    con.execute("update t set a = a + 1; commit; begin; from t")
    other.execute("update t set a = a + 1")
    with pytest.raises(kote.TransactionException, match='"t"'):
        con.execute("update t set a = 0; commit")
    assert rows(con, "from t, u") == [(6, 2)]


def test_a_thread_never_waits_for_itself(path):
    con, other = kote.connect(path), kote.connect(path)
    con.execute("create table t (a int); begin; insert into t values (1)")
    with pytest.raises(kote.TransactionException, match="wait for itself"):
        other.execute("insert into t values (2)")
    con.execute("commit; begin; from t")
    other.execute("insert into t values (3)")
    with pytest.raises(kote.TransactionException):
        con.execute("delete from t; commit")
    con.begin()
    other.execute("insert into t values (4)")
    assert rows(other, "from t") == [(1,), (3,), (4,)]


@pytest.mark.parametrize("ending", ["closed", "dropped"])
def test_an_abandoned_transaction_gives_up_its_turn(path, ending):
    con = kote.connect(path).execute("create table t (a int); begin; insert into t values (1)")
    if ending == "closed":
        con.close()
    else:
        del con
        gc.collect()
    in_child(lambda: kote.connect(path).execute("insert into t values (2)"))
    assert rows(kote.connect(path), "from t") == [(2,)]


def behind_another_writer(path):
    """A connection, and the child that has the turn."""

    def hold():
        con.execute("begin; insert into t values (1)")
        holding.reach()
        threading.Event().wait()

    con, holding = kote.connect(path), Signpost(path.parent / "holding")
    con.execute("create table t (a int)")
    child = Child(hold)
    holding.wait()
    return con, child


def test_ctrl_c_ends_a_wait_that_the_system_would_resume(path):
    con, child = behind_another_writer(path)
    signal.siginterrupt(signal.SIGINT, False)  # As importing Polars does.
    threading.Timer(0.2, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        con.execute("insert into t values (2)")
    child.kill()  # Fails if the wait lasted until the child gave up by itself.


def test_a_waiting_writer_can_be_interrupted_and_outlasts_a_killed_one(path):
    con, child = behind_another_writer(path)
    with pytest.raises(KeyboardInterrupt), interrupted_after(0.1):
        con.execute("insert into t values (2)")
    assert rows(con, "from t") == []
    killer = threading.Timer(0.05, child.kill)
    killer.start()
    con.execute("insert into t values (3)")
    killer.join()
    assert rows(con, "from t") == [(3,)]


def test_a_busy_writer_starves_no_other(path):
    def hog():
        while True:
            con.execute("begin; insert into t values (0); insert into t values (0); commit")
            busy.reach()

    con, busy = kote.connect(path), Signpost(path.parent / "busy")
    con.execute("create table t (a int)")
    child = Child(hog)
    busy.wait()
    for _ in range(20):
        con.execute("insert into t values (1)")
    child.kill()
    assert rows(con, "select sum(a), count(*) % 2 from t") == [(20, 0)]


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")
def test_descriptors_do_not_grow_with_segments_or_connections(path, tiny):
    gc.collect()
    before = len(os.listdir("/proc/self/fd"))
    connections = [kote.connect(path) for _ in range(20)]
    connections[0].execute("create table t as from range(3000)")
    assert {rows(con, "select count(range) from t")[0] for con in connections} == {(3000,)}
    assert len(segments(path)) > 40
    assert len(os.listdir("/proc/self/fd")) <= before + 5
