"""What makes a run of pandas' tests fail."""

import pytest

from tests.pandas_suite import verdict
from tests.pandas_suite.verdict import Result


def passing(count=200, **plans):
    """So many tests in each folder that has a required rate, half of them with a plan."""
    return [
        Result(f"{folder}/test.py::test[{n}]", "passed", plans=int(n < plans.get(folder, 100)))
        for folder in verdict.REQUIRED_ENGINE_RATES
        for n in range(count)
    ]


def failure(name="frame/test.py::test[int64]", without_kote="passed"):
    return Result(name, "failed", without_kote=without_kote)


@pytest.mark.parametrize(
    ("without_kote", "is_reported"),
    [("passed", True), ("xfailed", True), (None, True), ("failed", False)],
)
def test_a_failure_is_reported_unless_pandas_fails_too(without_kote, is_reported):
    assert bool(verdict.unlisted_failures([failure(without_kote=without_kote)], [])) == is_reported


@pytest.mark.parametrize(
    ("name", "matches"),
    [("test[int64]", True), ("test[*]", True), ("test[i]", False), ("test", False)],
)
def test_a_listed_name_matches_whole_names(name, matches):
    known = [f"frame/test.py::{name}"]
    assert bool(verdict.unlisted_failures([failure()], known)) != matches
    assert bool(verdict.needless_entries([failure()], known)) != matches


def test_listed_failures_count_against_the_pass_rate():
    assert verdict.missed_rates(passing() + [failure()] * 3) == []
    assert verdict.missed_rates(passing() + [failure()] * 4) == ["Under 99.5% of the tests pass."]


def test_too_few_plans():
    (missed,) = verdict.missed_rates(passing(strings=99))
    assert "strings" in missed


def test_a_run_of_no_tests_misses_every_rate():
    assert len(verdict.missed_rates([])) == 1 + len(verdict.REQUIRED_ENGINE_RATES)
