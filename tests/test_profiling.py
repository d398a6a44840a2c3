import threading

import pytest

import kote
from kote import profiling


def test_work_counts_in_every_open_profile():
    with kote.profile() as outer:
        profiling.record_plan(0.5, 100)
        with kote.profile() as inner:
            profiling.record_plan(0.25, 10)
            profiling.record_fallback("Series.apply", "not lowered", 7, 0.125)
    profiling.record_plan(1.0, 1)
    assert (outer.plans, outer.bytes_read, inner.plans, inner.bytes_read) == (2, 110, 1, 10)
    fallback = profiling.Fallback(call="Series.apply", reason="not lowered", rows=7, seconds=0.125)
    assert outer.fallbacks == inner.fallbacks == [fallback]


def test_other_threads_are_counted():
    with kote.profile() as profile:
        thread = threading.Thread(target=profiling.record_plan, args=(0.0, 3))
        thread.start()
        thread.join()
    assert profile.plans == 1


def test_an_error_closes_the_profile():
    with pytest.raises(KeyError), kote.profile() as profile:
        raise KeyError
    profiling.record_plan(0.0, 0)
    assert profile.plans == 0


def test_table_groups_fallbacks_slowest_first():
    with kote.profile() as profile:
        profiling.record_plan(0.004, 2048)
        profiling.record_fallback("Series.map", "a function", 10, 0.001)
        profiling.record_fallback("DataFrame.apply", "not lowered", 1000, 0.002)
        profiling.record_fallback("DataFrame.apply", "not lowered", 2000, 0.003)
    assert str(profile).splitlines() == [
        "engine: 1 plan in 4.0 ms, 2,048 bytes read",
        "pandas: 3 fallbacks in 6.0 ms",
        "",
        "call             times   rows   ms  reason",
        "DataFrame.apply      2  3,000  5.0  not lowered",
        "Series.map           1     10  1.0  a function",
    ]
