"""Outer wrappers that take a short way for the calls that fill loops."""

import functools
from typing import Any

import numpy as np
import pandas

from kote.pandas import internals
from kote.pandas.face import cells
from kote.pandas.face.guards import Method
from kote.pandas.face.state import PLAN, own_classes
from kote.pandas.internals import MANAGER, part_of_pandas
from kote.pandas.plans.fallback import running
from kote.settings import options

_LABEL_TYPES = frozenset({str, int, np.int64})

_PLAIN_SCALARS = frozenset({str, int, float, bool})


def direct_for_labels(inner: Method, original: Method) -> Method:
    """`obj[label]` on computed data fills people's loops, and must cost next to nothing."""

    @functools.wraps(inner)
    @part_of_pandas
    def getitem(self: Any, key: Any) -> Any:
        if type(key) in _LABEL_TYPES:
            if MANAGER in self.__dict__:
                return original(self, key)
            if PLAN in self.__dict__ and isinstance(self, pandas.Series):
                cell = cells.read(self, key, by_label=True)
                if cell is not internals.NO_DEFAULT:
                    return cell
        return inner(self, key)

    return getitem


def direct_for_columns(inner: Method) -> Method:
    """`df["name"]` on data in memory, or on a pending group."""

    @functools.wraps(inner)
    @part_of_pandas
    def getitem(self: Any, key: Any) -> Any:
        if type(key) is str and type(self) is own_classes[pandas.DataFrame]:
            column = internals.column_named(self, key, own_classes[pandas.Series])
            if column is not None:
                return column
        return inner(self, key)

    return getitem


def quick_when_small(inner: Method, count: int, quick: Method) -> Method:
    """Try one of `internals.QUICK_METHODS` where pandas would get the call."""

    @functools.wraps(inner)
    @part_of_pandas
    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        is_pandas_turn = running.in_pandas or internals.computed_length(self) < options.min_rows
        is_usual = len(args) == count and not kwargs and type(self) is own_classes[pandas.Series]
        if is_pandas_turn and is_usual and (answer := quick(self, *args)) is not None:
            return answer
        return inner(self, *args, **kwargs)

    return method


def direct_for_scalars(inner: Method, original: Method) -> Method:
    """`isna(value)` or `notna(value)`, which users' functions call on every row."""
    if_missing = original(None)

    @functools.wraps(inner)
    def test(obj: Any) -> Any:
        if type(obj) in _PLAIN_SCALARS:
            return (obj != obj) is if_missing
        return inner(obj) if isinstance(obj, internals.PandasData) else original(obj)

    return test
