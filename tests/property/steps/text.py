"""`Series.str`, with random regular expressions, and `+` on text."""

import re

import pandas
from hypothesis import strategies as st
from pandas import DataFrame, Series

from .operands import call, has_plain_labels, is_everyday, keywords, pick, series
from .step import Step, step

_LITERALS = st.sampled_from(["a", "b", " ", "ab", "é", "本", "word", "B", "0"])
_POSITIONS = st.integers(-4, 4) | st.sampled_from([-20, 13, 40])
_CHARACTERS = st.sampled_from([*"ab Bé.", r"\w", r"\W", r"\d", r"\s", r"\S", "[a-o]", "[^a]"])
_REPEATS = st.sampled_from(["", "", "", "+", "*", "?", "+?", "{2}"])
_ANCHORS = st.sampled_from(["^", "$", r"\b", r"\Z"])
_TERMS = st.tuples(_CHARACTERS, _REPEATS).map("".join)
_SEQUENCES = st.lists(st.one_of(_TERMS, _TERMS, _TERMS, _ANCHORS), min_size=1, max_size=3)
_PATTERNS = st.lists(_SEQUENCES.map("".join), min_size=1, max_size=2).map("|".join)


def _is_text(dtype):
    return isinstance(dtype, pandas.StringDtype | pandas.CategoricalDtype) or dtype.kind == "U"


def _text(draw, x):
    """The source of a Series of text with the rows of `x`, and whether it must be native."""
    text, values = series(draw, x, _is_text)
    if values is None or not _is_text(values.dtype):
        return f"{text}.astype('str')", False
    return text, is_everyday(values.dtype) and has_plain_labels(x)


def _text_step(draw, x, form, native=True):
    """`form` has `{S}` wherever a Series of text goes."""
    text, is_ordinary = _text(draw, x)
    is_frame = "expand=True" in form
    target = "x" if x.ndim == 1 or is_frame else pick(draw, "x['new']", "x")
    return Step(f"{target} = {form.format(S=text)}", native and is_ordinary)


def _method(name, *arguments, **named):
    listed = call(*arguments, **named).replace("{", "{{").replace("}", "}}")
    return f"{{S}}.str.{name}({listed})"


@step(DataFrame, Series)
def transform_text(draw, x):
    word, position, bound = draw(_LITERALS), draw(_POSITIONS), draw(st.none() | _POSITIONS)
    plain = pick(draw, "len", "len", "upper", "lower", "title", "strip", "isalpha", "isdigit")
    form = pick(
        draw,
        _method(plain),
        _method(pick(draw, "lstrip", "rstrip", "removeprefix", "removesuffix", "find"), word),
        _method(pick(draw, "center", "rjust", "zfill"), abs(position)),
        _method("slice", position, bound, pick(draw, None, None, 2, -1)),
        f"{{S}}.str[{position}]",
        _method("replace", word, draw(_LITERALS), **keywords(draw, n=[0, 1])),
        f"{{S}} + {word!r} + {{S}}",
        f"{{S}}.str.cat({{S}}.str[1], {call(**keywords(draw, sep=['-'], na_rep=['?']))})",
    )
    return _text_step(draw, x, form)


@step(DataFrame, Series)
def filter_by_text(draw, x):
    text, native = _text(draw, x)
    name = pick(draw, "contains", "contains", "startswith", "endswith")
    options = keywords(draw, na=[True, False], **({"case": [False]} if name == "contains" else {}))
    code = f"x = x[{text}.str.{name}({call(draw(_LITERALS), **options)})]"
    return Step(code, native)


@step(DataFrame, Series)
def match_pattern(draw, x):
    pattern = draw(_PATTERNS)
    flags = keywords(draw, flags=[int(re.IGNORECASE), int(re.ASCII)])
    form = pick(
        draw,
        _method(pick(draw, "contains", "fullmatch", "count"), pattern, **flags),
        _method("match", pattern, **keywords(draw, case=[False])),
        _method("replace", f"({pattern})", pick(draw, "", r"<\1>"), regex=True, **flags),
        _method("extract", f"({pattern})", expand=False, **flags),
        _method("extract", f"({pattern})(?P<rest>.*)", expand=True, **flags),
    )
    return _text_step(draw, x, form, native=False)


@step(DataFrame, Series)
def split_text(draw, x):
    arguments = pick(draw, "split", "rsplit"), draw(st.none() | _LITERALS)
    limit = keywords(draw, n=[1, 2])
    lists = _method(*arguments, **limit)
    form = pick(
        draw,
        _method(*arguments, **limit, expand=True),
        f"{lists}.str[{pick(draw, 0, 1, -1)}]",
        f"{lists}.str.len()",
    )
    return _text_step(draw, x, form, native=False)


@step(DataFrame, Series)
def answer_by_distinct_value(draw, x):
    word = draw(_LITERALS)
    form = pick(
        draw,
        _method(pick(draw, "casefold", "upper", "len", "isdigit")),
        _method(pick(draw, "rfind", "startswith"), word),
        _method("contains", f"{word}(?!b)"),
        _method("wrap", 3),
        _method(pick(draw, "partition", "rpartition", "split"), word, expand=True),
        _method("extract", r"(?<=a)(.)", expand=True),
    )
    stored = pick(draw, "{S}", "{S}.astype(object)", "{S}.astype('string[python]')")
    return _text_step(draw, x, form.replace("{S}", stored), native=False)
