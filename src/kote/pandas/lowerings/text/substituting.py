"""`replace` of a frame or Series with `regex=True`, which follows Python's `re`."""

import re
from typing import Any

from kote._engine import call, literal
from kote.pandas.elementwise import distinct, scalars
from kote.pandas.elementwise.scalars import FALSE
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.text.patterns import Task, as_python_would
from kote.pandas.lowerings.text.texts import Texts
from kote.pandas.plans import Column, Decline, SeriesPlan
from kote.pandas.plans.dtypes import STRING, Storage


def substituted(series: SeriesPlan, patterns: Any, value: Any) -> Column:
    """`patterns` is one or a list, or with no `value` a dictionary of replacements."""
    is_mapping = type(patterns) is dict and value is NO_DEFAULT
    olds = list(patterns) if is_mapping or type(patterns) is list else [patterns]
    news = list(patterns.values()) if is_mapping else [value]
    if not (olds and all(map(_is_pattern, olds)) and all(map(_is_replacement, news))):
        raise Decline("the patterns and their replacements are not plain text")
    column = series.column
    if column.storage is Storage.NUMPY and scalars.number_dtype(column):
        return column
    if column.expr.type != STRING:
        raise Decline(f"no exact rule for patterns in {column.dtype}")
    if len(olds) == 1 and column.storage is Storage.STRING:
        try:
            return _by_engine(Texts(series), olds[0], news[0])
        except Decline:
            pass
    return distinct.by_distinct_value(
        column, series.rows, lambda values: values.replace(patterns, value, regex=True)
    )


def _by_engine(texts: Texts, pattern: str, new: Any) -> Column:
    if type(new) is str:
        return texts.strings(as_python_would(texts, Task("replace", pattern, replacement=new)))
    is_found = call("coalesce", as_python_would(texts, Task("search", pattern)), FALSE)
    return texts.strings(call("if_else", is_found, literal(None, STRING), texts.expr))


def _is_pattern(given: object) -> bool:
    """pandas takes an empty or a faulty one for a literal."""
    try:
        return type(given) is str and scalars.is_text(given) and bool(re.compile(given).pattern)
    except re.error:
        return False


def _is_replacement(given: object) -> bool:
    return (type(given) is str and scalars.is_text(given)) or scalars.is_nan(given)
