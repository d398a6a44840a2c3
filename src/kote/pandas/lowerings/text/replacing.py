"""`str.replace`."""

import re

from kote._engine import Expr, TextFunction
from kote.pandas.lowerings.text.accessor import text_method
from kote.pandas.lowerings.text.arguments import (
    boolean_argument,
    integer_argument,
    literal_in,
    text_argument,
)
from kote.pandas.lowerings.text.patterns import Task, as_pandas_would, as_python_would
from kote.pandas.lowerings.text.texts import Texts
from kote.pandas.plans import Column, Decline


@text_method("replace")
def replace(
    texts: Texts,
    pat: object,
    repl: object = None,
    n: object = -1,
    case: object = None,
    flags: object = 0,
    regex: object = False,
) -> Column:
    limit, given, is_regex = integer_argument(n), integer_argument(flags), boolean_argument(regex)
    replacement = text_argument(repl)
    if isinstance(pat, re.Pattern):
        if not is_regex or case is not None or given:
            raise Decline("a compiled pattern comes with options of its own")
        pat, given = pat.pattern, pat.flags
    elif case is not None and not boolean_argument(case):
        given |= int(re.IGNORECASE)
    return texts.strings(_replaced(texts, text_argument(pat), replacement, limit, given, is_regex))


def _replaced(
    texts: Texts, pattern: str, replacement: str, limit: int, flags: int, is_regex: bool
) -> Expr:
    if not pattern:
        raise Decline("the pattern is empty")
    needs_python = bool(flags) or r"\g<" in replacement
    needle = literal_in(pattern) if is_regex else pattern
    if needle is not None and not (needs_python or (is_regex and "\\" in replacement)):
        return TextFunction.replace(needle, replacement, None if limit < 0 else limit)(texts.expr)
    if limit >= 0 or not (is_regex or flags):
        raise Decline("a pattern comes with a limit, or a literal with a group's name")
    task = Task("replace", pattern if is_regex else re.escape(pattern), flags, replacement)
    return (as_python_would if needs_python else as_pandas_would)(texts, task)
