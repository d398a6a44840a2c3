"""The short ways that loops and functions of groups take give exactly pandas' answers."""

import operator
import warnings

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd

RANDOM = np.random.default_rng(5).normal(1e3, 7, 301)
VALUES = {
    "floats": RANDOM,
    "gaps": np.where(RANDOM > 1005, np.nan, RANDOM),
    "one": [np.nan, 2.0],
    "none": [np.nan, np.nan],
    "infinite": [np.inf, -np.inf, 0.0, np.nan],
    "huge": [1e308, 1e308],
    "integers": [0, -3, 2**62, 2**62 + 1],
    "flags": [True, False, True],
    "empty": np.zeros(0),
}
SCALARS = [0, 3, 2**63, 2.5, np.nan, np.inf, np.float64(-1), np.int64(2), True, None, "a"]
OPERATORS = ["add", "sub", "mul", "truediv", "eq", "ne", "lt", "le", "gt", "ge"]


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(kote.options, "min_rows", 1000)


def outcome(function, library, values):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            answer = function(library.Series(values, name="a"))
        except (TypeError, ValueError, OverflowError, NotImplementedError) as error:
            return type(error)
    if isinstance(answer, pandas.Series):
        assert type(answer) is library.Series
        answer = answer.dtype, answer.name, answer.attrs, answer.index, answer.tolist()
    return repr(answer), [warning.category for warning in caught]


def assert_alike(function, values):
    assert outcome(function, pd, values) == outcome(function, pandas, values)


@pytest.mark.parametrize("values", VALUES.values(), ids=VALUES)
def test_reductions(values):
    for name in ("sum", "mean", "std", "min", "max"):
        assert_alike(operator.methodcaller(name), values)


@pytest.mark.parametrize("values", VALUES.values(), ids=VALUES)
@pytest.mark.parametrize("name", OPERATORS)
def test_operators(values, name):
    operate, values = getattr(operator, name), values[:5]
    for scalar in SCALARS:
        assert_alike(lambda s, scalar=scalar: operate(s, scalar), values)
        assert_alike(lambda s, scalar=scalar: operate(scalar, s), values)
    assert_alike(lambda s: operate(s, s), values)
    assert_alike(lambda s: operate(s, (s / 2).rename("b")), values)
    assert_alike(lambda s: operate(s, s[::-1]), values)


def test_attrs_and_flags_are_taken_over():
    plain, marked = pd.Series([1.0]), pd.Series([1.0])
    marked.attrs["unit"] = "m"
    assert (marked + 1).attrs == {"unit": "m"}
    assert not (plain.set_flags(allows_duplicate_labels=False) * 2).flags.allows_duplicate_labels


@pytest.mark.parametrize("dtype", ["str", "string"])
@pytest.mark.parametrize("copies", [0, 1, 700])
def test_iterating_text(monkeypatch, dtype, copies):
    monkeypatch.setattr(kote.options, "min_rows", 10_000)
    texts = pandas.array(["a", None, "é", ""] * copies, dtype)
    assert_alike(list, texts)
    assert_alike(operator.methodcaller("tolist"), texts)


@pytest.mark.parametrize(
    "function",
    [
        "(s - s.mean()) / s.std()",
        "s.max()",
        "len(s)",
        "s[::-1]",
        "s.dropna()",
        "s.to_numpy()",
        "s > 1",
        "s if s.name == 1 else 0",
        "1.5 if s.name == 1 else 'text'",
        "s.astype('float32') if s.name == 1 else s",
    ],
)
@pytest.mark.parametrize("keys", [[2, 1, 2, 1, 1], [1, 1, 1, 2, 2], [2, 1, None, 1, 2]])
def test_transform(check_code, function, keys):
    frame = pandas.DataFrame({"k": keys, "v": [1.5, np.nan, 3, -1, 8]}, index=[9, 7, 8, 5, 6])
    check_code(f"x.groupby('k').v.transform(lambda s: {function})", frame, native=None)
