"""`Series.str` and `+` on text, other than regular expressions."""

import numpy as np
import pandas
import pyarrow as pa
import pytest

import kote
import kote.pandas as pd

WORDS = [
    "",
    "a",
    " two  words ",
    "twelve bytes",
    "thirteen byte",
    "a,b,,c,",
    "-12",
    "Größe ǅ İstanbul",
    "\u00a0日本語\u2003です\x1c",
    "٣²",
    "a😀b",
    "\N{KELVIN SIGN}i\N{LATIN SMALL LETTER LONG S}s",
    "https://example.org/" + "город/" * 30 + "a,b",
    None,
]
ARROW_DTYPES = [pandas.ArrowDtype(pa.string()), pandas.ArrowDtype(pa.large_string())]
CLASSES = ["alnum", "alpha", "ascii", "decimal", "digit", "lower", "numeric", "space", "title"]

CALLS = {
    "len": lambda s: (s.str.len(), s.dropna().str.len(), s.str.len().mean()),
    "case": lambda s: [
        getattr(s.str, name)() for name in ("lower", "upper", "title", "capitalize", "swapcase")
    ],
    "classes": lambda s: [getattr(s.str, f"is{name}")() for name in (*CLASSES, "upper")],
    "strip": lambda s: (s.str.strip(), s.str.lstrip(), s.str.rstrip("b,す\x1c"), s.str.strip("")),
    "slice": lambda s: (s.str[1:3], s.str[-9:], s.str[9:-2], s.str[::-2], s.str.slice(stop=30)),
    "get": lambda s: (s.str[0], s.str[-1], s.str.get(12), s.str[-3]),
    "slice_replace": lambda s: (s.str.slice_replace(1, 3, "é"), s.str.slice_replace(2)),
    "pad": lambda s: (s.str.pad(6, fillchar="·"), s.str.center(4), s.str.ljust(5), s.str.zfill(5)),
    "affixes": lambda s: (
        s.str.removeprefix("a,"),
        s.str.removesuffix("b"),
        s.str.removesuffix(""),
    ),
    "startswith": lambda s: (s.str.startswith(("a", "twelve b")), s.str.startswith("", na=True)),
    "endswith": lambda s: (s.str.endswith("😀b"), s.str.endswith(("s", ","), na=False)),
    "contains": lambda s: (s.str.contains("род"), s.str.contains(".", regex=False, na=True)),
    "contains_any": lambda s: (s.str.contains(r"byte|\.org|日"), s.str.contains("")),
    "contains_any_case": lambda s: [s.str.contains(p, case=False) for p in ("KISS|Two", "GRÖ")],
    "replace": lambda s: (s.str.replace(",", ""), s.str.replace("город", "town", n=2)),
}


def words(dtype="str"):
    return pandas.Series(WORDS, dtype=dtype, name="word", index=range(0, 2 * len(WORDS), 2))


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("dtype", ["str", "string", *ARROW_DTYPES, "category"], ids=str)
def test_methods(check, dtype, name):
    check(CALLS[name], words(dtype))


@pytest.mark.parametrize("name", ["case", "classes"])
def test_kernels_for_ascii_agree(check, name):
    check(CALLS[name], pandas.Series([f"{chr(n)}{end}" for n in range(128) for end in ("", "aB")]))


def test_categories_of_objects_keep_missing_answers(check):
    dtype = pandas.CategoricalDtype(pandas.Index(["ab", "c"], dtype=object))
    values = pandas.Series(pandas.Categorical.from_codes([0, -1, 1], dtype=dtype))
    check(lambda s: (s.str.contains("a"), s.dropna().str.contains("a")), values)


@pytest.mark.parametrize("dtype", ["str", "string"])
def test_find(check, dtype):
    check(lambda s: (s.str.find("b"), s.str.find(""), s.dropna().str.find("す")), words(dtype))


@pytest.mark.parametrize("dtype", ["str", "string", *ARROW_DTYPES], ids=str)
def test_joining(check, dtype):
    check(lambda s: ("<" + s + s.str[1], s.to_frame() + "é"), words(dtype))
    check(lambda s: s.str.cat([s.str[1], s.str[2]], sep=", ", na_rep="?"), words(dtype))
    check(lambda s: (s.str.cat(s.str[1]), s.str.cat(s.to_frame(), sep="-")), words(dtype))


@pytest.mark.parametrize("method", ["split", "rsplit"])
@pytest.mark.parametrize("separator", [None, ",", "город/"])
@pytest.mark.parametrize("n", [-1, 1])
def test_split(check, method, separator, n):
    def pieces(s):
        lists = getattr(s.str, method)(separator, n=n)
        columns = getattr(s.str, method)(separator, n=n, expand=True)
        return columns, lists.str[1], lists.str.get(-1), lists.str.len(), lists[:3].str.len()

    check(pieces, words())


def test_lists_of_pieces_come_from_pandas(check):
    check(lambda s: s.str.split(r"\.")[3:], words(), native=False)
    check(lambda s: s.str.split(",").str[9], words(), native=False)
    check(lambda s: s[-1:].str.split(","), words(), native=False)


@pytest.mark.parametrize(
    "call",
    [
        lambda s: s.str.startswith(1),
        lambda s: s.str.replace("a", 1),
        lambda s: s.str.pad(3, fillchar="ab"),
        lambda s: s.str.pad(3, side="middle"),
        lambda s: s.str[::0],
        lambda s: s.str.cat("-"),
        lambda s: s.str.split("", regex=False),
        lambda s: s.str.len().str,
        lambda s: s + 1,
    ],
)
def test_bad_input_raises_at_the_call(check, lazy, call):
    with pytest.raises((TypeError, ValueError, AttributeError)):
        call(lazy(words()))
    check(call, words())


def test_objects_follow_pythons_rules(check):
    check(lambda s: s.str.upper(), words(object))


def test_attrs_are_kept(check):
    series = words()
    series.attrs = {"unit": ["word"]}
    check(lambda s: (s.str.len().attrs, s.str.split(",", expand=True).attrs), series)


def test_accessor_sees_later_writes(check):
    def write_between(s):
        methods = s.str
        before = methods.upper()
        s.iloc[0] = "new"
        return before, methods.upper()

    check(write_between, words(), native=None)


def test_length_reads_a_file_once(tmp_path):
    pandas.DataFrame({"word": WORDS[:-1]}).to_parquet(tmp_path / "words.parquet")
    with kote.profile() as profile:
        lengths = pd.read_parquet(tmp_path / "words.parquet")["word"].str.upper().str.len()
        assert lengths.dtype == np.int64
    assert profile.plans == 0
