"""Tests for a literal or a pattern, and `count`, `find` and `extract`."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Literal

import pandas
import pyarrow.compute as pc

from kote._engine import Expr, TextFunction
from kote.pandas.elementwise.logic import folded
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.text.accessor import text_method
from kote.pandas.lowerings.text.arguments import (
    boolean_argument,
    integer_argument,
    literal_in,
    text_argument,
)
from kote.pandas.lowerings.text.arrow_kernels import arrow_function, plain_arrow_function
from kote.pandas.lowerings.text.patterns import Task, as_pandas_would, as_python_would
from kote.pandas.lowerings.text.texts import Texts
from kote.pandas.lowerings.text.translation import parse
from kote.pandas.plans import Column, Decline, FramePlan, Labels, ObjectPlan, SeriesPlan, warned

# Each literal takes a pass over a batch. Past this many, one pass of RE2 is faster.
_MAX_LITERALS = 8
_MAX_AFFIXES = 64
# All that RE2 takes for an ASCII letter when it ignores case, besides the letter's other case.
_FOLDED_INTO_ASCII = {"\N{KELVIN SIGN}": "k", "\N{LATIN SMALL LETTER LONG S}": "s"}


@text_method("contains")
def contains(
    texts: Texts,
    pat: object,
    case: object = True,
    flags: object = 0,
    na: object = NO_DEFAULT,
    regex: object = True,
) -> Column:
    pattern = text_argument(pat)
    is_regex, heeds_case = boolean_argument(regex), boolean_argument(case)
    has_flags = integer_argument(flags) != 0
    if not is_regex:
        if has_flags or pattern.endswith(r"\Z"):
            raise Decline("pandas treats the literal partly as a pattern")
        return texts.booleans(_contains_any(texts.expr, [pattern], heeds_case), na)
    options = pattern.split("|")
    needles = [needle for needle in map(literal_in, options) if needle is not None]
    if not has_flags and len(needles) == len(options) <= _MAX_LITERALS:
        return texts.booleans(_contains_any(texts.expr, needles, heeds_case), na)
    tree = parse(pattern)
    column = texts.booleans(_test("search", texts, pattern, case, flags), na)
    if tree is not None and tree.state.groups > 1:
        warned.repeat(_warnings_of_groups())
    return column


def _contains_any(text: Expr, needles: Sequence[str], heeds_case: bool) -> Expr:
    if heeds_case:
        return _any_of(TextFunction.contains, needles, text)
    if not all(needle.isascii() for needle in needles):
        return _any_of(_contains_in_any_case, needles, text)
    needles = [needle.lower() for needle in needles]
    for other, letter in _FOLDED_INTO_ASCII.items():
        if any(letter in needle for needle in needles):
            text = TextFunction.replace(other, letter, None)(text)
    return _any_of(TextFunction.contains, needles, plain_arrow_function("ascii_lower")(text))


def _contains_in_any_case(needle: str) -> TextFunction:
    options = pc.MatchSubstringOptions(needle, ignore_case=True)
    return arrow_function("match_substring", options, shown=repr(needle))


@text_method("match")
def match(texts: Texts, pat: object, case: object = True, *, na: object = NO_DEFAULT) -> Column:
    pattern = text_argument(pat)
    if case is True and (prefix := literal_in(pattern)) is not None:
        return texts.booleans(TextFunction.starts_with(prefix)(texts.expr), na)
    return texts.booleans(_test("match", texts, pattern, case, 0), na)


@text_method("fullmatch")
def fullmatch(
    texts: Texts, pat: object, case: object = True, flags: object = 0, na: object = NO_DEFAULT
) -> Column:
    return texts.booleans(_test("fullmatch", texts, text_argument(pat), case, flags), na)


def _test(
    action: Literal["search", "match", "fullmatch"],
    texts: Texts,
    pattern: str,
    case: object,
    flags: object,
) -> Expr:
    given = integer_argument(flags)
    task = Task(action, pattern, given | (0 if boolean_argument(case) else int(re.IGNORECASE)))
    return (as_python_would if given else as_pandas_would)(texts, task)


@text_method("startswith")
def starts_with(texts: Texts, pat: object, na: object = NO_DEFAULT) -> Column:
    return texts.booleans(_any_of(TextFunction.starts_with, _affixes(pat), texts.expr), na)


@text_method("endswith")
def ends_with(texts: Texts, pat: object, na: object = NO_DEFAULT) -> Column:
    return texts.booleans(_any_of(TextFunction.ends_with, _affixes(pat), texts.expr), na)


def _affixes(pat: object) -> list[str]:
    affixes = pat if type(pat) is tuple else (pat,)
    if not 0 < len(affixes) <= _MAX_AFFIXES:
        raise Decline("the tuple is empty or very long")
    return [text_argument(affix) for affix in affixes]


def _any_of(test: Callable[[str], TextFunction], literals: Sequence[str], text: Expr) -> Expr:
    return folded("or", [test(literal)(text) for literal in literals])


@text_method("count")
def count(texts: Texts, pat: object, flags: object = 0) -> Column:
    task = Task("count", text_argument(pat), integer_argument(flags))
    return texts.integers((as_python_would if task.flags else as_pandas_would)(texts, task))


@text_method("find")
def find(texts: Texts, sub: object, start: object = 0, end: object = None) -> Column:
    if texts.is_arrow or integer_argument(start) != 0 or end is not None:
        raise Decline("the search has a range, or the text has an Arrow dtype")
    return texts.integers(TextFunction.find(text_argument(sub))(texts.expr))


@text_method("extract", by_category=False)
def extract(texts: Texts, pat: object, flags: object = 0, expand: object = True) -> ObjectPlan:
    pattern, given = text_argument(pat), integer_argument(flags)
    tree = parse(pattern, given)
    if tree is None or tree.state.groups == 1:
        raise Decline("the pattern is not valid, or has no groups")
    groups = range(1, tree.state.groups)
    names = {number: name for name, number in tree.state.groupdict.items()}
    tasks = (Task("extract", pattern, given, group=group) for group in groups)
    columns = [texts.strings(as_python_would(texts, task)) for task in tasks]
    series = texts.series
    if not boolean_argument(expand) and len(groups) == 1:
        return SeriesPlan(series.index, columns[0], names.get(1, series.name))
    if texts.rows.is_empty():
        raise Decline("pandas drops the index of an empty result")
    labels = [names.get(n, n - 1) for n in groups] if names else range(len(groups))
    return FramePlan(series.index, columns, Labels.of(pandas.Index(labels)))


@functools.cache
def _warnings_of_groups() -> warned.Warned:
    """In pandas' own words, because users filter them by those."""
    return warned.rehearse(lambda: pandas.Series([""]).str.contains("()"))[1]
