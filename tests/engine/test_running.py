"""Memory, caches, threads and processes."""

import os
import signal
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import pytest

import kote
from kote import _engine as engine
from tests.engine.plans import INT, SETTINGS, above, operators, run, scan_file, scan_memory

ROWS = 200_000


@pytest.fixture(scope="module")
def frame():
    return pandas.DataFrame({"key": np.arange(ROWS)[::-1], "value": np.arange(ROWS) % 7})


def is_cached(plan, values):
    return not any(line.startswith("Aggregate") for line in operators(plan, values))


def cached_sums(frame):
    plan, columns = scan_memory(frame)
    calls = [("sum", [columns["value"]], 0), ("max", [columns["value"]], 0)]
    return plan.aggregate([columns["key"]], calls, keep_order=True).cache()


def test_a_cache_keeps_what_was_needed_and_then_everything(frame):
    sums = cached_sums(frame)
    key, total, most = sums.columns
    assert run(sums.limit(2), [total]) == [[0, 1]]
    assert is_cached(sums, [total])
    assert not is_cached(sums, [most])
    assert run(sums.limit(2), [most]) == [[0, 1]]
    assert is_cached(sums, [key, total, most])


def test_writing_to_a_result_leaves_the_cache_alone(frame):
    sums = cached_sums(frame)
    total = sums.columns[1]
    engine.run(sums, [total], SETTINGS["default"]).take_numpy(0)[0][:] = -1
    assert is_cached(sums, [total])
    assert run(sums.limit(2), [total]) == [[0, 1]]


def test_caches_give_way_before_anything_spills(frame):
    sums = cached_sums(frame)
    run(sums.limit(1), sums.columns)
    plan, columns = scan_memory(frame)
    ordered = plan.sort([(columns["key"], False, False)])
    spilled = engine.bytes_spilled()
    with kote.options.override(memory_limit=engine.memory_in_use() + 40 * ROWS):
        assert is_cached(sums, sums.columns)
        assert run(ordered, [columns["row"]])[0][0] == ROWS - 1
        assert not is_cached(sums, sums.columns)
    assert engine.bytes_spilled() == spilled


def test_results_leave_the_budget(frame):
    plan, columns = scan_memory(frame)
    before = engine.memory_in_use()
    values, _ = engine.run(plan, [columns["key"]], SETTINGS["default"]).take_numpy(0)
    assert values.flags.writeable
    assert engine.memory_in_use() <= before


def test_pages_are_kept_from_the_second_scan(frame, tmp_path):
    frame.to_parquet(tmp_path / "t.parquet")
    plan, columns = scan_file(tmp_path / "t.parquet")
    settings = engine.Settings(threads=1)
    first, second, third = (
        engine.run(plan, [columns["key"]], settings).bytes_read for _ in range(3)
    )
    assert first == second
    assert third < first / 20


def test_top_k_skips_what_cannot_win(frame, tmp_path):
    frame.to_parquet(tmp_path / "t.parquet", row_group_size=ROWS // 20)
    plan, columns = scan_file(tmp_path / "t.parquet")
    top = plan.sort([(columns["key"], False, False)]).limit(3)
    result = engine.run(top, [columns["key"], columns["value"]], engine.Settings(threads=1))
    assert result.take_numpy(0)[0].tolist() == [0, 1, 2]
    assert result.bytes_read < (tmp_path / "t.parquet").stat().st_size / 5


def test_python_threads_share_a_plan(frame):
    sums = cached_sums(frame.head(5000))
    large = sums.filter(above(sums.columns[1], 5))
    with ThreadPoolExecutor(8) as pool:
        counts = pool.map(lambda _: engine.run(large, [], SETTINGS["tiny morsels"]).rows, range(32))
    assert set(counts) == {714}


def test_a_forked_child_runs_plans(frame):
    plan, columns = scan_memory(frame)
    large = plan.filter(above(columns["value"], 5))
    want = engine.run(large, [], SETTINGS["default"]).rows
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        os._exit(engine.run(large, [], SETTINGS["default"]).rows != want)
    assert os.waitpid(child, 0)[1] == 0


def test_a_signal_stops_a_run():
    plan = engine.Plan.scan(engine.Table.of_length(10**11))
    endless = plan.filter(above(plan.columns[0], 0))
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            engine.run(endless, [], engine.Settings(threads=2, morsel_rows=10**9))
    finally:
        signal.signal(signal.SIGALRM, previous)


def test_depth_is_limited_but_the_limit_runs():
    plan = engine.Plan.scan(engine.Table.of_length(2))
    value = plan.columns[0]
    while value.depth < engine.MAX_DEPTH:
        value = engine.call("add", value, engine.literal(1, INT))
    assert run(plan, [value]) == [[engine.MAX_DEPTH - 1, engine.MAX_DEPTH]]
    with pytest.raises(engine.PlanError, match="deep"):
        engine.call("neg", value)
