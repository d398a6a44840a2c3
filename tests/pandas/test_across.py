"""Aggregates of each row, `query` and `eval`."""

import numpy as np
import pandas
import pytest

FRAME = pandas.DataFrame(
    {
        "a": [1, 0, -3, 4],
        "b": [2.5, np.nan, np.nan, 0.0],
        "c": [np.nan, np.nan, 1.0, -7.25],
        "single": np.array([1, 2, np.nan, 0], "float32"),
        "byte": np.array([200, 0, 100, 255], "uint8"),
        "flag": [True, False, False, True],
        "nullable": pandas.array([1, None, 0, 5], "Int64"),
        "the name": ["x", "y", None, "x"],
        "time": np.array([0, "NaT", 10**9, 5], "M8[s]"),
    },
    index=pandas.Index([7, 5, 6, 8], name="row"),
)
FUNCTIONS = ["sum", "prod", "mean", "min", "max", "std", "var", "any", "all", "count"]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_aggregates_of_rows(check_code, function):
    for labels in (["a", "b", "c"], ["b", "c"], ["a", "byte"], ["byte"], ["single", "byte"]):
        check_code(f"x.{function}(axis=1)", FRAME[labels], rtol=1e-6)
    for labels in (["a", "flag"], ["flag", "flag"], ["nullable", "a"], ["nullable", "b"]):
        check_code(f"x.{function}(axis='columns')", FRAME[labels], native=None, rtol=1e-12)
    check_code(f"x.{function}(axis=1)", FRAME[["time", "time"]], native=None)
    check_code(f"x.{function}(axis=1, skipna=False)", FRAME[["a", "b", "c"]], rtol=1e-12)


@pytest.mark.parametrize(
    "code",
    [
        "x.isna().sum(axis=1), x.notna().all(axis=1), x.isna().any(axis=1), x.isna().mean(axis=1)",
        "x[['b', 'c']].sum(axis=1, min_count=1), x[['a', 'byte']].sum(axis=1, min_count=3)",
        "x[['a', 'b', 'the name']].mean(axis=1, numeric_only=True)",
        "(x[['nullable', 'a']] > 0).any(axis=1), x[['time', 'time']].max(axis=1)",
        "x.query('a > 0 and b < 3 or `the name` in [\"y\"]')",
        "least = 1; x.query('a >= @least & ~flag | c.isna()')",
        "names = ['x']; x.query('`the name` not in @names and -5 < a <= 0')",
        "x.query('time > \"1980\"'), x.query('`the name` == \"x\"'), x.query('nullable > 0')",
        "x.query('`the name`.str.startswith(\"x\")', engine='python')",
        "x.query('a > 0', inplace=True); x",
        "x.eval('a * b + sqrt(byte * 1.0)'), x.eval('d = a / 2\\ne = d > c')",
        "x.query('a > @n', local_dict={'n': 0})",
        "x.query('absent > 0')",
        "x.query('a > @absent')",
        "x.query('a >')",
    ],
)
def test_native(check_code, code):
    check_code(code, FRAME)


@pytest.mark.parametrize("text", ["row > 5", "index == 5", "ilevel_0 < 7"])
def test_a_query_on_the_index(check_code, text):
    check_code(f"x.query({text!r})", FRAME, native=False)


def test_a_query_sees_local_variables(check):
    def above(frame, least=0):
        return frame.query("a > @least")

    check(above, FRAME)
