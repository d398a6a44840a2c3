import itertools

import numpy as np
import pandas
import pytest

from kote import _engine as engine
from tests.engine.plans import FLOAT, INT, above, array, run, scan_memory

pytestmark = pytest.mark.usefixtures("cpu_level")

NUMBERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
NUMBERS += ["float32", "float64"]
UFUNCS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "floordiv": np.floor_divide,
    "mod": np.mod,
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "ge": np.greater_equal,
}


def edge_values(dtype):
    if dtype.startswith("float"):
        return np.array([-np.inf, -7.5, -1, -0.0, 0, 0.1, 1, 3, 1e30, np.inf, np.nan], dtype)
    info = np.iinfo(dtype)
    values = [info.min, info.min + 1, -7, -1, 0, 1, 2, 7, info.max - 1, info.max]
    return np.array([value for value in values if value >= info.min], dtype)


def compute(plan, value):
    return engine.run(plan, [value], engine.Settings(threads=1)).take_numpy(0)[0]


def assert_same_bits(got, want):
    np.testing.assert_array_equal(got, want, strict=True)
    assert got.dtype.type is want.dtype.type
    if want.dtype.kind == "f":
        np.testing.assert_array_equal(np.signbit(got[want == 0]), np.signbit(want[want == 0]))


@pytest.mark.parametrize("dtype", NUMBERS)
def test_arithmetic_and_comparisons_are_numpys(dtype):
    left, right = (np.tile(side.ravel(), 5) for side in np.meshgrid(*[edge_values(dtype)] * 2))
    plan, columns = scan_memory(pandas.DataFrame({"a": left, "b": right}))
    constant = engine.literal(3, columns["a"].type)
    with np.errstate(all="ignore"):
        for name, ufunc in UFUNCS.items():
            both = engine.call(name, columns["a"], columns["b"])
            assert_same_bits(compute(plan, both), ufunc(left, right))
            assert_same_bits(
                compute(plan, engine.call(name, constant, columns["b"])), ufunc(3, right)
            )


def test_float16_converts_as_in_numpy():
    halves = np.arange(2**16, dtype="uint16").view("float16")
    finite = np.sort(halves[np.isfinite(halves)].astype("float64"))
    doubles = np.concatenate([finite, (finite[1:] + finite[:-1]) / 2, [65519.9, 65520, 1e9, 1e-9]])
    with np.errstate(all="ignore"):
        for values, dtype in [(halves, "float64"), (doubles, "float16")]:
            plan, columns = scan_memory(pandas.DataFrame({"x": values}))
            converted = engine.cast(columns["x"], engine.Type(dtype, sentinel=True))
            assert_same_bits(compute(plan, converted), values.astype(dtype))


def test_casts_keep_missing_values_missing():
    frame = pandas.DataFrame({"x": [1.9, np.nan, -1e30], "n": pandas.array([None, 2, 3], "Int8")})
    plan, columns = scan_memory(frame)
    assert run(plan, [engine.cast(columns["x"], INT)]) == [[1, None, 0]]
    assert_same_bits(compute(plan, engine.cast(columns["n"], FLOAT)), np.array([np.nan, 2, 3]))


def test_logic_has_three_values():
    pairs = list(itertools.product([True, False, None], repeat=2))
    frame = pandas.DataFrame(pairs, columns=["a", "b"], dtype="boolean")
    plan, columns = scan_memory(frame)
    got = run(
        plan, [engine.call(name, columns["a"], columns["b"]) for name in ("and", "or", "xor")]
    )
    for values, want in zip(
        got, [frame.a & frame.b, frame.a | frame.b, frame.a ^ frame.b], strict=True
    ):
        assert values == want.to_numpy(object, na_value=None).tolist()


def test_strings_compare_by_code_point():
    words = ["", "\0", "a", "a\0", "ab", "é", "twelve bytes", "twelve bytes!", "twelve bytes?", "z"]
    pairs = list(itertools.product(words, repeat=2))
    plan, columns = scan_memory(pandas.DataFrame(pairs, columns=["a", "b"]))
    got = run(plan, [engine.call(name, columns["a"], columns["b"]) for name in ("eq", "lt", "le")])
    assert list(zip(*got, strict=True)) == [(a == b, a < b, a <= b) for a, b in pairs]


@pytest.mark.parametrize("share", [0.001, 0.1, 0.5, 0.99])
def test_filters_move_values_of_every_width(scan, share):
    rng = np.random.default_rng(6)
    frame = pandas.DataFrame({dtype: rng.integers(0, 99, 5000).astype(dtype) for dtype in NUMBERS})
    frame["text"] = frame["int8"].astype(str) * 7
    frame["gaps"] = frame["int32"].astype("Int32").mask(frame["int16"] < 30)
    frame["first"], frame["second"] = rng.random((2, len(frame)))
    plan, columns = scan(frame)
    kept = plan.filter(above(columns["first"], 1 - share)).filter(above(columns["second"], 0.3))
    want = frame[(frame["first"] > 1 - share) & (frame["second"] > 0.3)]
    got = run(kept, [columns[name] for name in frame])
    assert got == [want[name].to_numpy(object, na_value=None).tolist() for name in frame]


def test_membership_among_few_and_many_candidates():
    values = np.array([-(2**63), -5, 0, 3, 2**40, 2**63 - 1])
    plan, columns = scan_memory(pandas.DataFrame({"n": values}))
    for candidates in (values[:0], np.arange(-5, 3), values[::2], np.arange(50_000) << 30):
        found = engine.is_in(columns["n"], array(candidates))
        assert_same_bits(compute(plan, found), np.isin(values, candidates))


def test_a_badly_typed_expression_is_refused():
    with pytest.raises(engine.PlanError, match=r"add does not take \(int64, float64\)"):
        engine.call("add", engine.literal(1, INT), engine.literal(1, FLOAT))
    with pytest.raises(engine.PlanError, match="300 is not a value of int8"):
        engine.literal(300, engine.Type("int8"))
