"""A child can use everything that its parent had, whatever the parent's threads were doing."""

from pathlib import Path

import numpy as np
import pandas
import pytest


def test_fork_while_other_threads_run_queries(run_program, tmp_path):
    run_program("fork_during", tmp_path, 8)


def test_results_that_were_open(run_program):
    run_program("fork_in_result")


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_pools(run_program, tmp_path, method):
    numbers = np.arange(30_000)
    pandas.DataFrame({"n": numbers, "key": numbers % 7}).to_parquet(tmp_path / "t.parquet")
    run_program("pools", method, tmp_path / "t.parquet")


def test_no_binding_lets_go_of_the_gil_unseen():
    """A fork or an exit waits only for the threads that bindings/gil.h knows of."""
    sources = list((Path(__file__).parents[2] / "bindings").rglob("*.*"))
    assert sources and not [it.name for it in sources if "gil_scoped" in it.read_text("utf-8")]
