"""`corr` and `cov` of frames that are wide enough to be multiplied as matrices."""

import numpy as np
import pandas
import pytest

from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.reductions import many_pairs


def _frame(rows):
    random = np.random.default_rng(7)
    values = random.normal(0, 1, (rows, 6)) + random.normal(0, 1, (rows, 1))
    frame = pandas.DataFrame(values, columns=list("abcdef"))
    return frame.assign(
        a=frame.a.where(random.random(rows) < 0.8),
        b=frame.b.where(frame.index > rows // 3),
        c=frame.c + 1000,
        rising=frame.d.rank().astype("int32"),
        flag=frame.e > 0,
        same=3.0,
    )


@pytest.mark.parametrize("rows", [40, 20_000])
def test_gaps_offsets_and_constants(check_code, lazy, rows):
    frame = _frame(rows)
    plan = plan_of(lazy(frame))
    assert many_pairs.matrix("corr", plan.rows, plan.columns) is not None
    check_code("x.corr(), x.cov(), x.dropna().corr(), x.dropna().cov()", frame, rtol=1e-10)


@pytest.mark.parametrize(
    "change",
    [
        "x.assign(a=np.nan)",
        "x.assign(a=x.a.where(x.index < 15))",
        "x.assign(d=x.d.where(x.index != 3, np.inf))",
        "x.assign(d=x.d * 1e200)",
        "x.assign(d=x.d * 1e-200)",
        "x.assign(d=x.d + 1e4 * (x.index > 9), a=x.d.where(x.index <= 9), b=x.e)",
        "x.astype({'a': 'Float64', 'rising': 'Int64'})",
        "x[:1]",
        "x[:0]",
    ],
)
def test_frames_that_need_care(check_code, change):
    check_code(f"y = {change}; y.corr(), y.cov()", _frame(40), native=None, rtol=1e-9)
