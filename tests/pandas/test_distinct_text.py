"""`.str` methods that pandas answers once for each distinct value."""

import re

import numpy as np
import pandas
import pyarrow as pa
import pytest

import kote

WORDS = ["Straße 1|b", None, "a-b", "", "Straße 1|b", "é\x00x", "a-b", None, "é\x00y"]
DTYPES = ["str", "string", "string[python]", object, pandas.ArrowDtype(pa.string())]
CALLS = {
    "upper": lambda s: s.str.upper(),
    "len": lambda s: s.str.len(),
    "casefold": lambda s: s.str.casefold(),
    "encode": lambda s: s.str.encode("utf-8"),
    "translate": lambda s: s.str.translate({ord("a"): "A", ord("-"): None}),
    "look ahead": lambda s: s.str.contains(re.compile("a(?=-)"), na=False),
    "warns of groups": lambda s: s.str.contains(r"(a)(?!x)"),
    "named group": lambda s: s.str.extract(r"(?<=a)(?P<next>.)", expand=False),
    "partition": lambda s: s.str.partition("-"),
    "split": lambda s: s.str.split(r"[ |-]", expand=True),
    "dummies": lambda s: s.str.get_dummies(dtype=bool),
    "filtered before": lambda s: s[s.index > 11].str.rpartition("|"),
    "filtered after": lambda s: s.str.rfind("b")[s.index > 11],
    "not found": lambda s: s.str.index("a"),
}


def words(dtype):
    return pandas.Series(WORDS, dtype=dtype, index=range(10, 19), name="word")


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("call", CALLS)
def test_answers_are_pandas_own(check, dtype, call):
    check(CALLS[call], words(dtype))


def test_a_chain_goes_on_after_a_piece_is_taken(check):
    check(lambda s: s.str.split("-").str[0].str.strip().str.contains("a"), words("str"))


class Loud(str):
    def upper(self):
        return "!"


@pytest.mark.parametrize(
    "values",
    [
        ["a b", None, np.nan],
        ["a b", np.nan, float("nan")],
        ["a", Loud("a")],
        ["a", 1.5],
        ["a", "\ud800"],
    ],
    ids=["None and NaN", "two NaNs", "subclass", "number", "surrogate"],
)
def test_objects_that_arrow_would_confuse_are_left_to_pandas(check, values):
    series = pandas.Series(values, dtype=object)
    check(lambda s: (s.str.upper(), s.str.split(expand=True)), series, native=False)


def test_a_function_sees_every_row_and_lists_are_not_shared(lazy):
    seen = []
    series = lazy(pandas.Series(["a b", "a b"], dtype=object))
    series.str.replace("a", lambda match: seen.append(match) or "", regex=True)
    assert len(seen) == 2
    lists = series.str.split()
    assert lists[0] is not lists[1]


def test_a_count_for_each_row_is_not_taken_for_one_for_each_value(check):
    check(lambda s: s.str.repeat((1, 2)), pandas.Series(["a", "b", "a"]))


@pytest.mark.parametrize("dtype", ["str", object])
@pytest.mark.parametrize("repeats_at_first", [False, True])
def test_text_that_seldom_repeats_is_a_fallback(lazy, dtype, repeats_at_first):
    numbers = np.arange(60_000)
    numbers[: 20_000 * repeats_at_first] = 0
    series = lazy(pandas.Series(numbers.astype(str), dtype=dtype))
    with kote.profile() as profile:
        series.str.casefold()
    assert "seldom repeats" in profile.fallbacks[0].reason
