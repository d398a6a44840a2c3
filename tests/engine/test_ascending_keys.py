"""Groups whose keys come in order are numbered without a table, until the order breaks."""

import numpy as np
import pandas
import pytest

from tests.engine.plans import run

ASCENDING = np.repeat(np.arange(-300, 300) * 7, np.arange(600) % 4 + 1)


@pytest.mark.parametrize(
    "key",
    [
        ASCENDING,
        ASCENDING.astype("int16"),
        np.concatenate([ASCENDING, ASCENDING[100:400]]),
        np.concatenate([np.full(900, -(2**63)), ASCENDING, np.full(3, 2**63 - 1)]),
        ASCENDING.astype("uint64"),
        pandas.Series(ASCENDING, dtype="Int64").mask(ASCENDING == 700),
    ],
    ids=["in order", "narrow", "starts again", "extremes", "unsigned", "masked"],
)
@pytest.mark.parametrize("keep_order", [False, True])
def test_results_are_those_of_any_grouping(scan, settings, key, keep_order):
    frame = pandas.DataFrame({"key": key, "x": np.arange(len(key)) % 11})
    plan, columns = scan(frame)
    calls = [(name, [columns["x"]], 0) for name in ("sum", "last", "quantile_low")]
    grouped = plan.aggregate([columns["key"]], calls, keep_order=keep_order)
    found = list(zip(*run(grouped, grouped.columns, settings), strict=True))
    totals = frame.groupby("key", sort=False, dropna=False).x.agg(["sum", "last", "min"])
    expected = [(None if key is pandas.NA else key, *rest) for key, *rest in totals.itertuples()]
    assert (
        found == expected
        if keep_order
        else (set(found), len(found)) == (set(expected), len(expected))
    )
