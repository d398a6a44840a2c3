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
            # Distinct at first. Later rows repeat those near them, and those far before.
            "serial": np.where(
                np.arange(ROWS) < ROWS // 2,
                rng.permutation(ROWS),
                rng.integers(0, ROWS // 10, ROWS) * 10,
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
        ["serial"],
        ["text", "serial", "real", "masked"],
    ],
    ids="-".join,
)
def test_groups_in_order_of_appearance(frame, scan, settings, keys):
    plan, columns = scan(frame)
    calls = {"sum": "value", "count": "value", "mean": "value", "min": "value", "max": "text"}
    calls |= {"first": "text", "last": "value", "count_distinct": "masked"}
    grouped = plan.aggregate(
        [columns[key] for key in keys],
        [(function, [columns[name]], 0) for function, name in calls.items()],
        keep_order=True,
    )
    want = frame.groupby(keys, sort=False, dropna=False, as_index=False).agg(
        **{call: (name, call.replace("count_distinct", "nunique")) for call, name in calls.items()}
    )
    got = pandas.DataFrame(dict(enumerate(run(grouped, grouped.columns, settings))), dtype=object)
    assert as_lists(got) == as_lists(want)


@pytest.mark.parametrize("key", ["few", "text", "serial"])
def test_counts_of_columns_with_different_gaps(frame, scan, settings, key):
    frame = frame.assign(nothing=np.nan)
    names = ["value", "falling", "real", "nothing", "masked", "value"]
    plan, columns = scan(frame)
    calls = [("count", [columns[name]], 0) for name in names] + [("count_rows", [], 0)]
    grouped = plan.aggregate([columns[key]], calls, keep_order=True)
    groups = frame.groupby(key, sort=False, dropna=False)
    want = [groups[name].count().tolist() for name in names] + [groups.size().tolist()]
    assert run(grouped, grouped.columns[1:], settings) == want


@pytest.mark.parametrize("key", ["few", "falling", "serial"])
def test_order_statistics_and_extreme_rows(frame, settings, key):
    plan, columns = scan_memory(frame)
    value, row = columns["value"], columns["row"]
    shares = [0, 0.3, 0.5, 0.51, 1]
    calls = [(f"quantile_{side}", [value], share) for share in shares for side in ("low", "high")]
    calls += [("arg_min", [value, row], 0), ("arg_max", [value, row], 0), ("last_row", [value], 0)]
    grouped = plan.aggregate([columns[key]], calls, keep_order=True)

    def expected(values):
        present = values.dropna().astype("int64")
        last = None if pandas.isna(values.iloc[-1]) else values.iloc[-1]
        if present.empty:
            return (*[None] * 12, last)
        ranked = np.sort(present)
        places = [
            rounded(q * (len(ranked) - 1)) for q in shares for rounded in (math.floor, math.ceil)
        ]
        return (*ranked[places], present.idxmin(), present.idxmax(), last)

    groups = frame.groupby(key, sort=False).value
    got = list(zip(*run(grouped, grouped.columns[1:], settings), strict=True))
    assert got[::20] == [expected(values) for _, values in list(groups)[::20]]


def test_covariance_and_correlation(frame, settings):
    plan, columns = scan_memory(frame)
    pair = [columns["value"], columns["masked"]]
    grouped = plan.aggregate(
        [columns["few"]], [("cov", pair, 1), ("corr", pair, 0)], keep_order=True
    )
    groups = [
        rows.dropna().astype(float)
        for _, rows in frame.groupby("few", sort=False)[["value", "masked"]]
    ]
    _, covariances, correlations = run(grouped, grouped.columns, settings)
    assert covariances == pytest.approx([g.value.cov(g.masked) for g in groups], rel=1e-10)
    assert correlations == pytest.approx([g.value.corr(g.masked) for g in groups], rel=1e-10)


@pytest.mark.parametrize("first_split", [0, 1, 1500, 2999, None])
@pytest.mark.parametrize("change", [{"name": "another"}, {"name": None}, {"parity": 2}])
def test_keys_that_follow_from_the_first_until_some_row(scan, settings, first_split, change):
    ids = np.random.default_rng(3).integers(0, np.arange(3000) // 4 + 1)
    frame = pandas.DataFrame({"id": ids, "name": [f"{n // 2}" * 5 for n in ids], "parity": ids % 2})
    if first_split is not None:
        frame.loc[first_split::400, ["id", *change]] = 0, *change.values()
    plan, columns = scan(frame)
    grouped = plan.aggregate(
        [columns[key] for key in frame], [("count_rows", [], 0)], keep_order=True
    )
    want = frame.groupby(list(frame), sort=False, dropna=False, as_index=False).size()
    got = pandas.DataFrame(dict(enumerate(run(grouped, grouped.columns, settings))), dtype=object)
    assert as_lists(got) == as_lists(want)


def test_keys_whose_hashes_collide_stay_apart():
    keys = np.random.default_rng(7).integers(0, 2**62, 400_000)
    plan, columns = scan_memory(pandas.DataFrame({"key": np.concatenate([keys, keys[::2]])}))
    grouped = plan.aggregate([columns["key"]], [("count_rows", [], 0)], keep_order=True)
    result = engine.run(grouped, grouped.columns, engine.Settings(threads=2, morsel_rows=1000))
    np.testing.assert_array_equal(result.take_numpy(0)[0], keys)
    np.testing.assert_array_equal(result.take_numpy(1)[0], np.tile([2, 1], len(keys) // 2))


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
