import math
from fractions import Fraction

import numpy as np
import pandas
import pytest

from kote import _engine as engine
from tests.engine.plans import run, scan_memory

ROWS = 5000


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(2)
    gaps = rng.random(ROWS) < 0.1
    return pandas.DataFrame(
        {
            "few": rng.integers(-2, 3, ROWS),
            # Starts in a direct array, then outgrows it.
            "spreading": rng.integers(0, 50, ROWS) << (np.arange(ROWS) // 100),
            "falling": -np.arange(ROWS) // 2,
            "masked": pandas.Series(rng.integers(0, 40, ROWS), dtype="Int16").mask(gaps),
            "real": rng.choice([-0.0, 0.0, 2.5, np.inf, np.nan], ROWS),
            "text": pandas.Series(
                [f"{n}" * (1 + n % 9) for n in rng.integers(0, 900, ROWS)], dtype="str"
            ).mask(gaps[::-1]),
            "value": pandas.Series(rng.integers(-99, 99, ROWS), dtype="Int32").mask(
                rng.random(ROWS) < 0.3
            ),
        }
    )


def as_lists(frame):
    return [[None if pandas.isna(item) else item for item in frame[name]] for name in frame]


@pytest.mark.parametrize(
    "keys",
    [
        ["few"],
        ["spreading"],
        ["falling"],
        ["masked"],
        ["text"],
        ["real", "few"],
        ["masked", "text", "few"],
    ],
    ids="-".join,
)
def test_groups_in_order_of_appearance(frame, scan, settings, keys):
    plan, columns = scan(frame)
    calls = {"sum": "value", "count": "value", "mean": "value", "min": "value", "max": "text"}
    grouped = plan.aggregate(
        [columns[key] for key in keys],
        [(function, [columns[name]], 0) for function, name in calls.items()],
        keep_order=True,
    )
    want = frame.groupby(keys, sort=False, dropna=False, as_index=False).agg(
        **{function: (name, function) for function, name in calls.items()}
    )
    got = pandas.DataFrame(dict(enumerate(run(grouped, grouped.columns, settings))), dtype=object)
    assert as_lists(got) == as_lists(want)


def test_reductions_of_no_rows(settings):
    plan, columns = scan_memory(pandas.DataFrame({"n": np.array([], "int64")}))
    functions = ["sum", "count", "min", "mean", "var"]
    reduced = plan.aggregate([], [(function, [columns["n"]], 1) for function in functions])
    [total], [count], [least], [mean], [variance] = run(reduced, reduced.columns, settings)
    assert (total, count, least) == (0, 0, None)
    assert math.isnan(mean)
    assert math.isnan(variance)


@pytest.mark.usefixtures("cpu_level")
@pytest.mark.parametrize("groups", [0, 3, 2000])
def test_float_sums_are_correctly_rounded(settings, groups):
    rng = np.random.default_rng(3)
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-4, 5, 20_000)
    frame = pandas.DataFrame({"key": np.arange(len(values)) % max(groups, 1), "value": values})
    plan, columns = scan_memory(frame)
    keys = [columns["key"]] if groups else []
    summed = plan.aggregate(keys, [("sum", [columns["value"]], 0)], keep_order=True)
    assert (
        run(summed, summed.columns, settings)[-1]
        == frame.groupby("key").value.agg(math.fsum).tolist()
    )


def test_float_results_repeat_bit_for_bit():
    rng = np.random.default_rng(4)
    values = rng.normal(size=30_000) * 10.0 ** rng.integers(-30, 30, 30_000)
    frame = pandas.DataFrame(
        {"key": 0, "value": rng.permutation(np.concatenate([values, -values]))}
    )
    plan, columns = scan_memory(frame)
    calls = [("sum", [columns["value"]], 0), ("var", [columns["value"]], 1)]
    summed = plan.aggregate([columns["key"]], calls)
    settings = engine.Settings(threads=4, morsel_rows=100)
    assert len({str(run(summed, summed.columns, settings)) for _ in range(20)}) == 1


@pytest.mark.parametrize("is_grouped", [False, True])
def test_variance_is_unharmed_by_an_offset(settings, is_grouped):
    values = 1e12 + np.random.default_rng(5).random(1000)
    exact = [Fraction(value) for value in values]
    mean = sum(exact) / len(exact)
    want = float(sum((value - mean) ** 2 for value in exact) / (len(exact) - 1))
    plan, columns = scan_memory(pandas.DataFrame({"key": 0, "value": values}))
    reduced = plan.aggregate([columns["key"]] * is_grouped, [("var", [columns["value"]], 1)])
    assert run(reduced, reduced.columns, settings)[-1] == [pytest.approx(want, rel=1e-13)]
