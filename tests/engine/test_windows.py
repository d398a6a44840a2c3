from fractions import Fraction

import numpy as np
import pandas
import pytest

from kote import _engine as engine
from tests.engine.plans import FLOAT, INT, SETTINGS, above, operators, run, scan_file, scan_memory


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(5)
    size = 1500
    value = random.integers(0, 60, size) / 8
    return pandas.DataFrame(
        {
            "key": random.integers(0, 40, size),
            "name": pandas.array([f"a name of some length {n % 7}" for n in range(size)], "str"),
            "value": np.where(random.random(size) < 0.15, np.nan, value),
            "time": np.cumsum(random.integers(0, 3, size)),
        }
    )


def assert_equal(got, want):
    np.testing.assert_array_equal(np.array(got, float), np.asarray(want, float))


def below(value, bound):
    return engine.call("lt", value, engine.literal(bound, INT))


def names(plan, values):
    return [line.split()[0] for line in operators(plan, values)]


def test_calls_see_their_partition_in_row_order(frame, scan, settings):
    plan, columns = scan(frame)
    value = columns["value"]
    calls = [
        ("mean", [value], 0),
        ("count_distinct", [value], 0),
        ("last", [value], 0),
        ("row_number", [], 0),
        ("running_kahan_sum", [value], 0),
        ("shift", [value, engine.literal(None, FLOAT)], -2),
        ("fill", [value], 1),
        ("rank_average", [value], 0),
    ]
    plan, values = plan.window([columns["key"], columns["name"]], calls)
    groups = frame.groupby(["key", "name"]).value
    *results, name = run(plan, [*values, columns["name"]], settings)
    assert name == frame.name.tolist()
    assert_equal(results[0], groups.transform("mean"))
    assert_equal(results[1], groups.transform("nunique"))
    assert_equal(results[2], groups.transform("last"))
    assert_equal(results[3], groups.cumcount())
    assert_equal(results[4], groups.cumsum())
    assert_equal(results[5], groups.shift(-2))
    assert_equal(results[6], groups.ffill(limit=1))
    assert_equal(results[7], groups.rank().where(frame.value.notna(), results[7]))


@pytest.mark.parametrize("function", ["sum", "min", "max", "median"])
@pytest.mark.parametrize(
    ("first", "last"),
    [
        (("rows", -3), ("rows", 1)),
        (("rows", 2), None),
        (None, ("rows", -1)),
        (("range", -90), ("range", 30)),
        (("rows", 1), ("rows", -1)),
    ],
)
def test_frames(frame, settings, function, first, last):
    frame = frame[:300].assign(key=frame.key % 3)
    plan, columns = scan_memory(frame)
    axis = [columns["time"]] if first and first[0] == "range" else []
    call = (f"moving_{function}", [columns["value"], *axis], 0)
    plan, values = plan.window([columns["key"]], [call], first=first, last=last, min_count=2)
    want = np.full(len(frame), np.nan)
    for _, part in frame.groupby("key"):
        places = part.time.to_numpy() if axis else np.arange(len(part))
        numbers = part.value.to_numpy()
        for row, place in zip(part.index, places, strict=True):
            low, high = first[1] if first else -np.inf, last[1] if last else np.inf
            inside = numbers[(places >= place + low) & (places <= place + high)]
            inside = inside[~np.isnan(inside)]
            want[row] = getattr(np, function)(inside) if len(inside) >= 2 else np.nan
    assert_equal(run(plan, values, settings)[0], want)


def test_a_huge_value_leaves_no_error_in_a_variance():
    numbers = [1e18, *np.random.default_rng(1).random(40), 0.1, 0.1, 0.1]
    plan, columns = scan_memory(pandas.DataFrame({"x": numbers}))
    calls = [(f"moving_{name}", [columns["x"]], 0) for name in ("sum", "mean", "var")]
    sums, means, variances = run(*plan.window([], calls, first=("rows", -2), last=("rows", 0)))
    in_pandas = pandas.Series(numbers).rolling(3, min_periods=0)
    assert (list(sums), list(means)) == (list(in_pandas.sum()), list(in_pandas.mean()))
    for row in range(3, len(numbers)):
        exact = [Fraction(number) for number in numbers[row - 2 : row + 1]]
        mean = sum(exact) / 3
        variance = float(sum((number - mean) ** 2 for number in exact) / 3)
        assert variances[row] == pytest.approx(variance, rel=1e-14, abs=0)


def test_filters_and_limits_stay_above_and_unused_calls_go(frame, settings):
    plan, columns = scan_memory(frame)
    plan, [number] = plan.limit(900, 100).window([columns["key"]], [("row_number", [], 0)])
    plan = plan.filter(above(columns["value"], 3.0)).limit(20, 5)
    rows = frame[100:1000]
    assert_equal(
        run(plan, [number], settings)[0], rows.groupby("key").cumcount()[rows.value > 3][5:25]
    )
    assert "Window" not in names(plan, [columns["value"]])


def test_windows_over_the_same_keys_become_one_unless_one_needs_the_other(frame):
    plan, columns = scan_memory(frame)
    keys = [columns["key"]]
    plan, [total] = plan.window(keys, [("running_sum", [columns["time"]], 0)])
    plan, [most] = plan.window(keys, [("max", [columns["time"]], 0)])
    assert names(plan, [total, most]).count("Window") == 1
    plan, [twice] = plan.window(keys, [("running_sum", [total], 0)])
    assert names(plan, [twice]).count("Window") == 2
    assert_equal(
        run(plan, [twice])[0], frame.groupby("key").time.cumsum().groupby(frame.key).cumsum()
    )


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("missing_first", [False, True])
@pytest.mark.parametrize("end", ["head", "tail"])
def test_the_ends_of_sorted_groups(frame, settings, descending, missing_first, end):
    plan, columns = scan_memory(frame)
    plan = plan.sort(
        [(columns["value"], descending, missing_first), (columns["name"], False, False)]
    )
    plan, [number] = plan.window(
        [columns["key"]], [("row_number", [], 0)], descending=end == "tail"
    )
    ends = plan.filter(below(number, 3))
    assert any("may_lead" in line for line in operators(ends, [columns["row"]]))
    ordered = frame.sort_values(
        ["value", "name"],
        ascending=[not descending, True],
        na_position="first" if missing_first else "last",
    )
    want = getattr(ordered.groupby("key"), end)(3).index.tolist()
    assert run(ends, [columns["row"]], settings) == [want]
    # Neither run may be given the other's kept numbers.
    assert len(run(plan.filter(below(number, 10**6)), [columns["row"]], settings)[0]) == len(frame)
    assert run(ends, [columns["row"]], settings) == [want]


def test_a_result_is_kept_for_later_runs(frame, tmp_path):
    frame.to_parquet(tmp_path / "frame.parquet")
    plan, columns = scan_file(tmp_path / "frame.parquet")
    plan, values = plan.window([columns["key"]], [("rank_min", [columns["value"]], 0)])
    reads = [engine.run(plan.limit(3), values, SETTINGS["default"]).bytes_read for _ in range(2)]
    assert reads[0] > 0
    assert reads[1] == 0


def test_bad_calls_are_refused(frame):
    plan, columns = scan_memory(frame)
    for function in "running_sum", "moving_sum", "shift", "mean", "row_number", "absent":
        with pytest.raises(engine.PlanError):
            plan.window([], [(function, [columns["name"]], 0)])


def test_an_extension_can_be_taken_from_under_another(frame):
    plan, columns = scan_memory(frame)
    keys = [columns["key"]]
    inner, [found] = plan.window(keys, [("count_rows", [], 0)])
    extended, [number] = inner.window(keys, [("row_number", [], 0)])
    assert extended.without(number).depth == inner.depth
    assert extended.without(found).depth == plan.depth + 1
    assert_equal(run(extended.without(found), [number])[0], frame.groupby("key").cumcount())
    assert extended.limit(5).without(number).depth == extended.depth + 1
