"""Regular expressions, whose meaning in pandas is Python's or RE2's."""

import re

import pandas
import pyarrow as pa
import pytest

ASCII = [
    "",
    "ab",
    "Ab 12",
    "a\vb",
    "up_to go-to",
    "x{,2}",
    "b",
    "a long line, with 3 commas,,",
    None,
]
TEXTS = {
    "ascii": ASCII,
    "unicode": [*ASCII, "né ٣", "İ\u00a0ß", "日本 7"],
    "newlines": [*ASCII, "ab\n", "12\nab\n\n"],
}
PATTERNS = [r"\d+", r"^\w+$", r"\s\S", "a.?b$", r"[^\W\d]{2}", r"b\Z", "^a|b$", "i", "x{,2}b"]


@pytest.fixture(params=TEXTS)
def texts(request):
    return pandas.Series(TEXTS[request.param], name="text")


@pytest.mark.parametrize("pattern", PATTERNS)
def test_tests(check, texts, pattern):
    def tests(s):
        methods = (s.str.contains, s.str.match, s.str.fullmatch)
        plain = [method(pattern, case=case) for method in methods for case in (True, False)]
        return (
            plain,
            s.str.contains(pattern, flags=re.I | re.M),
            s.str.fullmatch(pattern, flags=re.S),
        )

    check(tests, texts)


@pytest.mark.parametrize("dtype", ["string", pandas.ArrowDtype(pa.string())], ids=str)
def test_nullable_dtypes(check, texts, dtype):
    def calls(s):
        return s.str.match(r"\w+ \d"), s.str.count(r"\s"), s.str.replace(r"\W", "", regex=True)

    check(calls, texts.astype(dtype))


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"\D", ""),
        (r"(\w)(\w)", r"\2\\\1"),
        (r"(a)|(?P<space>\s)", r"[\g<space>\g<0>]"),
        (re.compile("[AI]", re.IGNORECASE), "_"),
        ("b*", "-"),
    ],
)
def test_replace(check, texts, pattern, replacement):
    check(lambda s: s.str.replace(pattern, replacement, regex=True), texts)


def test_replace_literal_in_any_case(check, texts):
    check(lambda s: s.str.replace("I", ".", case=False), texts)


@pytest.mark.parametrize(
    "pattern", [r"(\d+)", r"(?P<word>\w+) (?P<number>\d+)", r"(a)?(?P<b>b)$", "(x*)", r"^(.*?)\s"]
)
@pytest.mark.parametrize("expand", [True, False])
def test_extract(check, texts, pattern, expand):
    check(lambda s: s.str.extract(pattern, expand=expand), texts)


def test_word_boundaries(check):
    def extract(s):
        return s.str.extract(r"\b(\w)\w\b")

    check(extract, pandas.Series(TEXTS["ascii"]))
    check(extract, pandas.Series(TEXTS["unicode"]))


def test_inner_dollar(check):
    def replace(s):
        return s.str.replace("B$", "", flags=re.IGNORECASE, regex=True)

    check(replace, pandas.Series(TEXTS["ascii"]))
    check(replace, pandas.Series(TEXTS["newlines"]))


@pytest.mark.parametrize(
    "call",
    [
        lambda s: s.str.contains(r"a(?=b)"),
        lambda s: s.str.replace(r"(m)\1", "", regex=True),
        lambda s: s.str.replace("B*", "-", case=False, regex=True),
        lambda s: s.str.extract("(a*)+"),
        lambda s: s.str.extract("(?:(a)|b)+"),
        lambda s: s.str.split(r"\s", expand=True),
    ],
)
def test_what_re2_cannot_do_is_answered_by_value(check, call):
    check(call, pandas.Series(ASCII))
    check(call, pandas.Series(ASCII)[:0], native=None)


@pytest.mark.parametrize(
    "call",
    [
        lambda s: s.str.contains("("),
        lambda s: s.str.match("*"),
        lambda s: s.str.count("[", flags=re.IGNORECASE),
        lambda s: s.str.replace("a.", r"\1", regex=True),
        lambda s: s.str.replace("a.", r"\g<name>", regex=True),
        lambda s: s.str.extract("a"),
        lambda s: s.str.extract("(a"),
    ],
)
@pytest.mark.parametrize("dtype", ["str", "category"])
def test_bad_patterns_raise_at_the_call(check, lazy, call, dtype):
    series = pandas.Series(ASCII, dtype=dtype)
    with pytest.raises((ValueError, IndexError, re.error)):
        call(lazy(series))
    check(call, series)


def test_groups_in_contains_warn_the_caller(lazy, native):
    with native(), pytest.warns(UserWarning, match="match groups") as caught:
        lazy(pandas.Series(ASCII)).str.contains("(a|b)c")
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("dtype", ["str", "string", pandas.ArrowDtype(pa.string())], ids=str)
def test_patterns_with_text_that_every_match_has(check, texts, dtype):
    patterns = ["long.*commas", "line|go-to", "lines?,", "(?i)LONG", r"with \d{2}", "go-(?:to)?x?"]
    check(lambda s: [s.str.contains(it) for it in patterns], texts.astype(dtype))
