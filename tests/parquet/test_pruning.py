"""Skipping row groups by their statistics saves reading, and never changes an answer."""

import operator

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote
import kote.pandas as pd

NAN = float("nan")
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
# Three values to a row group, then the values to compare with.
COLUMNS = {
    "floats": (
        pa.array([1, 1, NAN, NAN, NAN, NAN, None, None, None, -0.0, 0, 0, 2, None, 3, 1, 1, 1.0]),
        [0.0, -0.0, 1.0, 2.5, NAN, np.inf],
    ),
    "float32": (pa.array([0.1, 0.1, 0.1, 0.2, NAN, 7], pa.float32()), [0.1, 0.2, 7]),
    "integers": (pa.array([-5, -5, -5, 0, 1, 2, 2, 3, 9]), [-5, 2, 2.5, 10]),
    "integers with nulls": (pa.array([4, 4, None, None, None, None, 5, 6, 7]), [4, 5]),
    "uint32": (pa.array([1, 2, 2**32 - 1, 2**31, 2**31, 2**31], pa.uint32()), [2, 2**31]),
    "uint64": (pa.array([1, 2, 2**64 - 1, 2**63, 2**63, 2**63], pa.uint64()), [2, 2**63]),
    "text": (
        pa.array(["a", "a", None, "", "z", "é", "é", "日", "🙂", "q" * 9000, "q" * 9001, "r"]),
        ["a", "", "z", "é", "q" * 9000],
    ),
    "times": (
        pa.array([0, 0, None, 1000, 2000, 3000], pa.timestamp("ms")),
        [pandas.Timestamp("1970-01-01"), pandas.Timestamp("1970-01-01 00:00:02")],
    ),
}


@pytest.mark.parametrize("statistics", [True, False])
@pytest.mark.parametrize("name", COLUMNS)
def test_comparisons_at_the_bounds(same_read, path, name, statistics):
    values, bounds = COLUMNS[name]
    pq.write_table(pa.table({"x": values}), path, row_group_size=3, write_statistics=statistics)
    for compare in COMPARISONS:
        for bound in bounds:
            same_read(path, lambda frame, c=compare, b=bound: frame[c(frame.x, b)])
            same_read(path, lambda frame, c=compare, b=bound: frame[~c(frame.x, b)])
    same_read(path, lambda frame: frame[frame.x.isna()])
    same_read(path, lambda frame: frame[frame.x.notna()])


def test_only_the_needed_row_groups_and_columns_are_read(path):
    rows = np.arange(100_000)
    pq.write_table(pa.table({"n": rows, "a": rows * 2, "b": rows * 3}), path, row_group_size=5000)

    def bytes_read(least):
        frame = pd.read_parquet(path)
        with kote.profile() as profile:
            assert frame[frame.n >= least].a.sum() == 2 * rows[least:].sum()
        return profile.bytes_read

    assert 0 < 10 * bytes_read(97_000) < bytes_read(1) < 0.75 * path.stat().st_size
