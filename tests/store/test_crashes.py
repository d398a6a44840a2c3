"""Writers that are killed or interrupted."""

import os
import random
import sqlite3
import time

import pytest

import kote
from kote.store import database
from tests.store.scenes import Child, Signpost, afresh, in_child, interrupted_after, rows, segments

_KILLS = 200
_KEPT_STEPS = 12


def count_of(step):
    return (1, 1, 5, 30)[step % 4]


def take_step(con, step):
    """Each kind of step leaves a state that follows from its number alone."""
    if count_of(step) == 1:
        con.execute("insert into t values (?, 0, ?, 0)", [step, f"written in step {step}"])
        return
    con.begin()
    con.execute(
        "insert into t select $1, range, 'written in step ' || $1, 0 from range($2)",
        [step, count_of(step)],
    )
    if step % 4 == 3:
        con.execute("delete from t where step <= ?", [step - _KEPT_STEPS])
        con.execute("update t set seen = ? where n % 2 = 0", [step])
    con.commit()


def state_after(last):
    swept = last - (last + 1) % 4
    return [
        (step, n, f"written in step {step}", swept if n % 2 == 0 and step <= swept else 0)
        for step in range(max(swept - _KEPT_STEPS + 1, 0), last + 1)
        for n in range(count_of(step))
    ]


def created(path):
    con = afresh(path)
    con.execute("create table t (step int, n int, note text, seen int, primary key (step, n))")
    return con


def checked_last_step(con, acknowledged):
    found = rows(con, "from t")
    last = found[-1][0] if found else -1
    assert last in (acknowledged, acknowledged + 1)
    assert found == state_after(last)
    return last


def assert_no_strays(path):
    with sqlite3.connect(path / "catalog.sqlite") as catalog:
        listed = catalog.execute("select segment from parts where segment != ''").fetchall()
    catalog.close()
    assert [it.name for it in segments(path)] == sorted(name for (name,) in listed)


def test_a_killed_writer_loses_no_acknowledged_row_and_leaves_no_half_statement(path, tiny):
    def write(step, pipe):
        con = kote.connect(path)
        while True:
            os.write(pipe, b"s")
            take_step(con, step)
            os.write(pipe, b"a")
            if step % 3 == 0:
                os.write(pipe, b"c")
                con.execute("checkpoint")
            step += 1

    con = created(path)
    for step in range(7):
        take_step(con, step)
    started = time.perf_counter()
    take_step(con, last := 7)
    step_seconds, chance, moments = time.perf_counter() - started, random.Random(0), []
    con.close()
    for _ in range(_KILLS):
        reading, writing = os.pipe()
        child = Child(write, last + 1, writing)
        os.close(writing)
        with open(reading, "rb", buffering=0) as pipe:
            # The kill comes a little after some event, so that a slow machine changes nothing.
            said = b"".join(pipe.read(1) for _ in range(chance.randint(1, 5)))
            time.sleep(chance.random() ** 2 * min(step_seconds, 0.02))
            child.kill()
            said += pipe.read()
        moments.append(said[-1:])
        with afresh(path) as con:
            last = checked_last_step(con, last + said.count(b"a"))
    assert moments.count(b"c") >= 5, "too few kills came during a compaction"
    with afresh(path) as con:
        take_step(con, last + 1)
    assert_no_strays(path)


def test_a_writer_that_dies_between_any_two_of_its_calls_to_the_system(path, tiny):
    """This reaches the moments that are too short for a random kill."""

    def write(step, calls_left):
        def dying(function):
            def counted(*arguments):
                nonlocal calls_left
                calls_left -= 1
                if calls_left < 0:
                    os._exit(0)
                return function(*arguments)

            return counted

        con = kote.connect(path)
        rows(con, "from t")
        os.fsync, os.unlink = dying(os.fsync), dying(os.unlink)
        database.CatalogFile.execute = dying(database.CatalogFile.execute)
        take_step(con, step)
        con.execute("checkpoint")
        (path.parent / "finished").touch()

    last = -1
    created(path).close()
    for calls in range(1000):
        with afresh(path) as con:
            while last % 4 != 2 or last < _KEPT_STEPS:
                take_step(con, last := last + 1)
        in_child(write, last + 1, calls)
        with afresh(path) as con:
            last = checked_last_step(con, last)
        if (path.parent / "finished").exists():
            break
    assert 20 < calls < 999


def test_a_commit_that_nobody_saw_does_not_come_back_without_its_segments(path, tiny):
    """SQLite writes a commit to its log, and only then tells others of it in the log's index."""

    def die_before_telling():
        con = afresh(path)
        rows(con, "from t")
        index = os.open(path / "catalog.sqlite-shm", os.O_RDWR)
        header = os.pread(index, 96, 0)

        def die(*_):
            os.pwrite(index, header, 0)
            os._exit(0)

        database.Store._sweep = die
        con.execute("update t set a = a + 1")

    def look_on_and_die():
        con = kote.connect(path)
        rows(con, "from t")
        opened.reach()
        written.wait()
        con.execute("delete from t where a < 0")
        os._exit(0)

    kote.connect(path).execute("create table t as select range as a from range(200)").close()
    opened, written = Signpost(path.parent / "opened"), Signpost(path.parent / "written")
    onlooker = Child(look_on_and_die)
    opened.wait()
    in_child(die_before_telling)
    written.reach()
    onlooker.wait()
    assert rows(afresh(path), "select min(a), count(*) from t") == [(0, 200)]
    assert_no_strays(path)


def test_segments_and_then_their_folder_are_synced_before_the_commit(path, tiny, monkeypatch):
    events, fsync, execute = [], os.fsync, database.CatalogFile.execute

    def noted_sync(descriptor):
        events.append(os.fstat(descriptor).st_ino)
        fsync(descriptor)

    def noted_execute(file, sql, *parameters):
        events.append(sql)
        return execute(file, sql, *parameters)

    con = kote.connect(path)
    monkeypatch.setattr(os, "fsync", noted_sync)
    monkeypatch.setattr(database.CatalogFile, "execute", noted_execute)
    con.execute("create table t as from range(200)")
    *files, folder = [
        it for it in events[: len(events) - events[::-1].index("COMMIT")] if isinstance(it, int)
    ]
    assert set(files) == {it.stat().st_ino for it in segments(path)}
    assert folder == (path / "segments").stat().st_ino
    assert con._session.database.store._file.execute("pragma synchronous") == [(2,)]


def test_a_creation_that_was_cut_short_is_begun_again(path):
    def create():
        os.rename = lambda *_: os._exit(0)
        kote.connect(path)

    in_child(create)
    assert os.listdir(path) and not (path / "catalog.sqlite").exists()
    kote.connect(path).execute("create table t (a int)").close()
    assert sorted(os.listdir(path)) == ["catalog.sqlite", "segments"]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_an_interrupted_writer_can_go_on(path, tiny):
    def run():
        con, chance, last = created(path), random.Random(1), -1
        for _ in range(150):
            try:
                with interrupted_after(chance.random() * 0.004 + 1e-5):
                    take_step(con, last + 1)
            except KeyboardInterrupt:
                pass
            if con._session.in_transaction:
                con.rollback()
            last = checked_last_step(con, last)
            if chance.random() < 0.5:
                take_step(con, last := last + 1)
        assert rows(afresh(path), "from t") == state_after(last)
        take_step(afresh(path), last + 1)

    in_child(run)
