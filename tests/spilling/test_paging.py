"""Work that cannot be divided goes on in memory that is a file's."""

import os

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from kote import _engine

ROWS = 10_000_000


@pytest.fixture(scope="module")
def frame():
    return pandas.DataFrame({"key": np.zeros(ROWS, "int8"), "n": np.arange(ROWS)})


@pytest.fixture(autouse=True)
def small_budget():
    before = _engine.bytes_spilled()
    with kote.options.override(memory_limit="8MB"):
        yield
    assert _engine.bytes_spilled() > before


def test_the_median_of_one_huge_group(frame):
    assert pd.DataFrame(frame).groupby("key")["n"].median().to_dict() == {0: (ROWS - 1) / 2}


def test_a_join_in_which_one_key_has_every_row(frame):
    pairs = pd.DataFrame({"key": np.array([1, 0], "int8")}).merge(pd.DataFrame(frame), on="key")
    assert pairs["n"].diff().agg(["min", "max", "count"]).tolist() == [1, 1, ROWS - 1]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_paged_result_becomes_the_users_own_memory(frame):
    totals = pandas.Series((pd.DataFrame(frame)["n"] + 1).cumsum())
    assert totals.iloc[-1] == ROWS * (ROWS + 1) // 2
    if (child := os.fork()) == 0:
        totals.array[0] = -1
        os._exit(0)
    os.waitpid(child, 0)
    assert totals.iloc[0] == 1
