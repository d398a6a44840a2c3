"""A pytest plugin that computes the lazy results of a test that looked at none of them.

Thousands of pandas' tests only check that a call does not raise. A recorded call would pass those
even if its plan could never run.
"""

import functools

import pytest

import kote.pandas  # noqa: F401
from kote import profiling
from kote.pandas.face.registry import calls
from kote.pandas.face.state import is_lazy, plan_of
from kote.pandas.internals import part_of_pandas
from kote.pandas.plans import ObjectPlan

# A plan that is held makes pandas copy before it writes, which these tests would notice.
_WATCH_SHARING = "tests/copy_view/"
# These count stack frames to reach their caller's variables.
_UNWATCHED = ("DataFrame.query", "DataFrame.eval")

_held = None
"""The plans that the running test has recorded, until it runs one."""


def _holding_results(lowering):
    @functools.wraps(lowering)
    @part_of_pandas
    def lower(*args, **kwargs):
        outcome = lowering(*args, **kwargs)
        if _held is not None:
            plan = plan_of(outcome) if is_lazy(outcome) else outcome
            if isinstance(plan, ObjectPlan):
                _held.append(plan)
        return outcome

    return lower


def _record_plan(*figures, record=profiling.record_plan):
    global _held
    _held = None
    record(*figures)


def pytest_configure():
    profiling.record_plan = _record_plan
    for name, call in calls.items():
        if call.lowering is not None and name not in _UNWATCHED:
            call.lowering = _holding_results(call.lowering)


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item):
    global _held
    _held = None if item.nodeid.startswith(_WATCH_SHARING) else []
    try:
        yield
        plans, _held = _held, None
        if plans:
            item.user_properties.append(("forced", True))
            for plan in plans:
                plan.to_manager()
    finally:
        _held = None
