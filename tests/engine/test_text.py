import numpy as np
import pandas
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from kote import _engine as engine
from kote._engine import Splitting, TextFunction
from tests.engine.plans import TEXT, run, scan_memory

pytestmark = pytest.mark.usefixtures("cpu_level")


def random_words(sizes):
    """Over so few letters, matches often straddle two strings or the length between them."""
    rng = np.random.default_rng(5)
    letters = ["a", "a", "b", "\0", "\x0e", "é", "😀"]
    picks = (rng.integers(len(letters), size=size) for size in rng.choice(sizes, 1500))
    return ["".join(letters[n] for n in word) for word in picks]


SHORT, LONG, MIXED = random_words(range(8)), random_words(range(13, 150)), random_words(range(40))


@pytest.mark.parametrize("words", [SHORT, LONG, MIXED], ids=["short", "long", "mixed"])
def test_searches_and_lengths(scan, words):
    plan, columns = scan(pandas.DataFrame({"word": words}))
    word = columns["word"]
    needles = ["a", "\0", "\x0e\0\0", "a\0\0\0", "é😀", "aab😀a", words[7], words[7] + words[8][:1]]
    for needle in needles:
        tests = (TextFunction.contains, TextFunction.starts_with, TextFunction.ends_with)
        found = run(plan, [test(needle)(word) for test in (*tests, TextFunction.find)])
        methods = (str.__contains__, str.startswith, str.endswith, str.find)
        assert found == [[method(text, needle) for text in words] for method in methods]
    assert run(plan, [TextFunction.length()(word)]) == [list(map(len, words))]


def test_results_keep_their_text_through_a_sort(scan, settings):
    words = [*MIXED, None]
    plan, columns = scan(pandas.DataFrame({"word": words}))
    word = columns["word"]
    splitting = Splitting("ab", by_runs=False, max_splits=None, from_right=False)
    upper = TextFunction.from_arrow("upper", ("utf8_upper", "", b""), ("ascii_upper", "", b""))
    cases = [
        (TextFunction.slice(9, -2)(word), lambda text: text[9:-2]),
        (TextFunction.trim("aé", True, True)(word), lambda text: text.strip("aé")),
        (TextFunction.replace("aa", "<😀>", 2)(word), lambda text: text.replace("aa", "<😀>", 2)),
        (TextFunction.piece(splitting, -1)(word), lambda text: text.split("ab")[-1]),
        (TextFunction.concatenate()(word, engine.literal("-", TEXT), word), "{0}-{0}".format),
        (upper(word), str.upper),
    ]
    for value, reference in cases:
        ordered = plan.sort([(value, False, False)])
        assert run(ordered, [value], settings) == [[*sorted(map(reference, MIXED)), None]]


def test_rejected_options_raise_when_the_function_is_made():
    options = pc.MatchSubstringOptions("(").serialize().to_pybytes()
    with pytest.raises(ValueError, match="missing"):
        TextFunction.from_arrow(
            "", ("match_substring_regex", "MatchSubstringOptions", options), None
        )


def test_bytes_that_are_not_utf8():
    raw = pa.array([b"\x80\x80", b"a\xf0", b"\xff" * 40], pa.large_binary())
    values = engine.Array.from_arrow(pa.chunked_array([raw.view(pa.large_string())]), TEXT)
    plan, columns = scan_memory(pandas.DataFrame(index=range(3)))
    word = engine.lookup(values, columns["row"])
    parts = (TextFunction.slice(1, None)(word), TextFunction.trim("a", True, True)(word))
    assert run(plan, [TextFunction.length()(part) for part in parts]) == [[0, 1, 39], [0, 1, 40]]
    with pytest.raises(engine.SourceError, match="UTF8"):
        run(plan, [TextFunction.from_arrow("upper", ("utf8_upper", "", b""), None)(word)])
