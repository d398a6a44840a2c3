"""Running a regular expression with the meaning that pandas would give it.

pandas hands some patterns to RE2 and others to Python, by method, by dtype, by the pattern and,
from 3.1, by the text. The first kind go to RE2 here too, and the second are translated for it.
"""

import functools
import itertools
import re
from typing import Any, Literal, NamedTuple

import pandas
import pyarrow.compute as pc

from kote._engine import Expr, TextFunction, call
from kote.pandas.elementwise.logic import folded
from kote.pandas.lowerings.text.arrow_kernels import arrow_function, plain_arrow_function
from kote.pandas.lowerings.text.texts import Texts
from kote.pandas.lowerings.text.translation import Translator, constructs, parse
from kote.pandas.plans import Decline

_SPACES = frozenset({"CATEGORY_SPACE", "CATEGORY_NOT_SPACE"})
_WORDS = frozenset(
    {
        *("CATEGORY_WORD", "CATEGORY_NOT_WORD", "CATEGORY_DIGIT", "CATEGORY_NOT_DIGIT"),
        *("AT_BOUNDARY", "AT_NON_BOUNDARY"),
    }
)
_NEVER_IN_RE2 = frozenset({"ASSERT", "ASSERT_NOT", "GROUPREF"})
# Both accept these, with different meanings or with rules for case that differ: open and
# zero-padded counts, POSIX classes, and flags.
_READ_DIFFERENTLY = re.compile(r"\{,|[{,]0\d|\[:|\(\?[^:P]")
_GROUP_REFERENCE = re.compile(r"\\(?:([1-9])(?!\d)|g<(\w+)>|\\)|\\", re.ASCII)
_ONE_SET = re.compile(r"(?:\\[dDsSwW]|\[(?:\^|(?!\^))(?:[^][\\]|\\[^QEpP])+\])(\+?)", re.DOTALL)
_MAX_REFERENCES = 9
_SHORTEST_REQUIRED_TEXT = 3


class Task(NamedTuple):
    """What to do with a pattern. `group` is for "extract", and `replacement` for "replace"."""

    action: Literal["search", "match", "fullmatch", "count", "replace", "extract"]
    pattern: str
    flags: int = 0
    replacement: str = ""
    group: int = 0


class _Translated(NamedTuple):
    function: TextFunction
    needs_ascii: bool
    needs_no_final_newline: bool


def as_pandas_would(texts: Texts, task: Task) -> Expr:
    """For a call whose arguments let pandas use RE2. The only flag is IGNORECASE."""
    if texts.is_arrow:
        return _applied(_as_written(task), texts, task)
    if texts.is_objects:
        return as_python_would(texts, task)
    found = _constructs(task.pattern)
    if found & _NEVER_IN_RE2:
        raise Decline("the pattern looks around or refers back")
    if found & _SPACES and _prefers_python(r"\s", "\v"):
        return as_python_would(texts, task)
    written = _as_written(task._replace(pattern=_with_re2_ending(task.pattern)))
    reasons = []
    if found & _WORDS and _prefers_python(r"\w", "é"):
        reasons.append(_is_not_ascii(texts))
    if "AT_END" in found and _prefers_python("a$", "a\n"):
        reasons.append(TextFunction.contains("\n")(texts.expr))
    if reasons and (_means_the_same(task) or texts.rows.any(folded("or", reasons))):
        return as_python_would(texts, task)
    return _applied(written, texts, task)


def as_python_would(texts: Texts, task: Task) -> Expr:
    if texts.is_arrow:
        raise Decline("on Arrow's strings, pandas' rule for this call depends on its version")
    translated = _translated(task)
    if translated.needs_ascii and texts.rows.any(_is_not_ascii(texts)):
        raise Decline("RE2 finds the ends of words only in ASCII text")
    if translated.needs_no_final_newline and texts.rows.any(
        TextFunction.ends_with("\n")(texts.expr)
    ):
        raise Decline("RE2's $ does not match before a final newline")
    return _applied(translated.function, texts, task)


def _applied(function: TextFunction, texts: Texts, task: Task) -> Expr:
    """A search for a literal is many times faster than RE2, so it goes first where it can."""
    search = _search_for_required_text(task)
    if search is None:
        return function(texts.expr)
    may_match = search(texts.expr)
    return call("and", may_match, function(call("only_if", texts.expr, may_match)))


@functools.lru_cache(maxsize=256)
def _search_for_required_text(task: Task) -> TextFunction | None:
    """For the longest run of plain characters that every match has."""
    if task.action != "search" or task.flags or _READ_DIFFERENTLY.search(task.pattern):
        return None
    try:
        tree = parse(task.pattern) or ()
    except Decline:
        return None
    runs = itertools.groupby(tree, lambda node: node[0].name == "LITERAL")
    texts = ("".join(chr(code) for _, code in run) for is_plain, run in runs if is_plain)
    longest = max(texts, key=len, default="")
    is_useful = len(longest) >= _SHORTEST_REQUIRED_TEXT and longest.isascii()
    return TextFunction.contains(longest) if is_useful else None


def _is_not_ascii(texts: Texts) -> Expr:
    return call("not", plain_arrow_function("string_is_ascii")(texts.expr))


@functools.cache
def _prefers_python(pattern: str, text: str) -> bool:
    """Whether the installed pandas finds a match that only Python would."""
    return bool(pandas.Series([text], dtype="string[pyarrow]").str.contains(pattern).iloc[0])


@functools.lru_cache(maxsize=256)
def _constructs(pattern: str) -> frozenset[str]:
    return frozenset(constructs(parse(pattern)))


def _means_the_same(task: Task) -> bool:
    """Whether RE2 agrees with Python on all text that pandas gives it. Then none need be read."""
    pattern = task.pattern
    # pandas' anchors for a full match do not reach into such alternatives.
    is_half_anchored = task.action == "fullmatch" and pattern.startswith("^") and "|" in pattern
    if task.flags or is_half_anchored or _READ_DIFFERENTLY.search(pattern):
        return False
    try:
        _translated(task)
    except Decline:
        return False
    return True


def _with_re2_ending(pattern: str) -> str:
    r"""A final `\Z` as `\z`."""
    is_anchor = pattern.replace("\\\\", "//").endswith(r"\Z")
    return f"{pattern[:-1]}z" if is_anchor else pattern


@functools.lru_cache(maxsize=256)
def _as_written(task: Task) -> TextFunction:
    """The user's own text, anchored as pandas anchors it."""
    pattern = task.pattern
    if task.action == "fullmatch":
        has_end = pattern.endswith("$") and not pattern.endswith(r"\$")
        if not (has_end and pattern.startswith("^")):
            pattern = f"({(pattern[:-1] if has_end else pattern).removeprefix('^')})$"
    if task.action in ("match", "fullmatch"):
        pattern = f"^({pattern.removeprefix('^')})"
    kernel, options = _kernel(task, pattern, task.replacement, bool(task.flags))
    return _sped_up(arrow_function(kernel, options, shown=repr(task.pattern)), task)


def _sped_up(function: TextFunction, task: Task) -> TextFunction:
    """Replacing one set of characters, as in `[$,]` or `\\s+`, needs no automaton."""
    is_plain = task.action == "replace" and "\\" not in task.replacement
    found = _ONE_SET.fullmatch(task.pattern) if is_plain else None
    return function if found is None else function.on_characters(task.replacement, bool(found[1]))


@functools.lru_cache(maxsize=256)
def _translated(task: Task) -> _Translated:
    tree = parse(task.pattern, task.flags)
    if tree is None:
        raise Decline("Python rejects the pattern")
    _check_successive_matches(task, tree)
    replacement, captures = _template(task.replacement, tree.state)
    if task.action == "extract":
        captures = [task.group]
    # Where the extent of the match is not used, a final `$` may as well take the newline.
    final_dollar = {"fullmatch": r"\z", "count": None, "replace": None}.get(task.action, r"\n?\z")
    form = {"match": r"\A(?:%s)", "fullmatch": r"\A(?:%s)\z"}.get(task.action, "%s")
    wide, narrow = (
        Translator(tree.state.flags, captures, final_dollar, on_ascii=on_ascii)
        for on_ascii in (False, True)
    )
    kernel, options = _kernel(task, form % wide.write(tree), replacement)
    _, on_ascii = _kernel(task, form % narrow.write(tree), replacement)
    function = arrow_function(kernel, options, shown=repr(task.pattern), ascii_options=on_ascii)
    return _Translated(_sped_up(function, task), wide.needs_ascii, wide.needs_no_final_newline)


def _check_successive_matches(task: Task, tree: Any) -> None:
    if task.action in ("count", "replace") and tree.getwidth()[0] == 0:
        raise Decline("Python and RE2 go on differently after an empty match")
    if task.action == "count" and "AT" in constructs(tree):
        raise Decline("Arrow counts matches without the text before them")


def _template(replacement: str, state: Any) -> tuple[str, list[int]]:
    """Python's replacement as RE2's, and the groups that must be kept for its numbers to hold."""

    def number_of(reference: re.Match[str]) -> int | None:
        name = reference[1] or reference[2]
        if reference[0] == "\\\\":
            return None
        number = int(name) if name and name.isdigit() else state.groupdict.get(name)
        if number is None or number >= state.groups:
            raise Decline("the replacement has an escape that is not a group's")
        return number

    groups = sorted(set(filter(None, map(number_of, _GROUP_REFERENCE.finditer(replacement)))))
    if len(groups) > _MAX_REFERENCES:
        raise Decline("the replacement refers to more groups than RE2's can")

    def renumbered(reference: re.Match[str]) -> str:
        number = number_of(reference)
        return reference[0] if number is None else f"\\{[0, *groups].index(number)}"

    return _GROUP_REFERENCE.sub(renumbered, replacement), groups


def _kernel(
    task: Task, pattern: str, replacement: str, ignores_case: bool = False
) -> tuple[str, Any]:
    if task.action == "replace":
        return "replace_substring_regex", pc.ReplaceSubstringOptions(pattern, replacement)
    if task.action == "extract":
        return "extract_regex_span", pc.ExtractRegexSpanOptions(pattern)
    kernel = "count_substring_regex" if task.action == "count" else "match_substring_regex"
    return kernel, pc.MatchSubstringOptions(pattern, ignore_case=ignores_case)
