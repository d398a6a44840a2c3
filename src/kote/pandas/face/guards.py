"""Outer wrappers for the few methods that depend on how they were called."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas

from kote.pandas import internals
from kote.pandas.face import cells
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.fallback import running
from kote.pandas.face.state import PLAN, is_own, is_plain, own_classes
from kote.pandas.internals import CHECKS_CHAINED_ASSIGNMENT, MANAGER, part_of_pandas
from kote.pandas.plans.stored import detach_readers
from kote.settings import options

Method: TypeAlias = Callable[..., Any]

_LABEL_TYPES = frozenset({str, int, np.int64})
_PLAIN_SCALARS = frozenset({str, int, float, bool})

# pandas knows a chained assignment by the reference count of `self`, which any wrapper raises.
# So the outermost wrapper makes pandas' test, and pandas' own never fires.


def warning_setitem(inner: Method) -> Method:
    @functools.wraps(inner)
    @part_of_pandas
    def setitem(self: Any, key: Any, value: Any) -> None:
        if (
            CHECKS_CHAINED_ASSIGNMENT
            and sys.getrefcount(self) <= internals.TEMPORARY_IN_SETITEM
            and not internals.is_callers_local(self)
            and internals.is_setitem_syntax()
        ):
            internals.warn_of_chained_assignment("__setitem__")
        inner(self, key, value)

    return setitem


def warning_when_in_place(inner: Method) -> Method:
    name = inner.__name__

    @functools.wraps(inner)
    @part_of_pandas
    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if (
            CHECKS_CHAINED_ASSIGNMENT
            and (name == "update" or internals.is_true(kwargs.get("inplace")))
            and sys.getrefcount(self) <= internals.TEMPORARY_IN_METHOD
            and not internals.is_callers_local(self)
        ):
            internals.warn_of_chained_assignment(name)
        return inner(self, *args, **kwargs)

    return method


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


def seeing_callers_variables(inner: Method) -> Method:
    """`query` and `eval` look `level` frames up for variables: past this wrapper and `inner`.

    A lowering runs at another depth, so the variables are also handed over.
    """

    @functools.wraps(inner)
    @part_of_pandas
    def method(self: Any, /, *args: Any, level: int = 0, **kwargs: Any) -> Any:
        caller = sys._getframe(level + 1)
        for name, own in (("local_dict", caller.f_locals), ("global_dict", caller.f_globals)):
            if kwargs.get(name) is None:
                kwargs[name] = own
        return inner(self, *args, level=level + 2, **kwargs)

    return method


def keeping_operand_order(inner: Method, forward: str) -> Method:
    """Python asks a subclass on the right first, but pandas' result follows the left operand."""

    @functools.wraps(inner)
    @part_of_pandas
    def reflected(self: Any, other: Any) -> Any:
        if is_plain(other) and isinstance(self, type(other)):
            result = getattr(adopt(other), forward)(self)
            detach_readers(other)
            return result
        return inner(self, other)

    return reflected


def adopting_arguments(inner: Method) -> Method:
    """For a method that refuses a frame or Series of any other class than that of `self`."""

    @functools.wraps(inner)
    @part_of_pandas
    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if is_own(self):
            args = tuple(adopt(item) if is_plain(item) else item for item in args)
            if is_plain(kwargs.get("other")):
                kwargs["other"] = adopt(kwargs["other"])
        return inner(self, *args, **kwargs)

    return method


def shared_by(frame_method: Method, series_method: Method) -> Method:
    """One function for both classes: pandas yields to any `__array_ufunc__` that is not its own."""

    @functools.wraps(frame_method)
    @part_of_pandas
    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return (frame_method if self.ndim == 2 else series_method)(self, *args, **kwargs)

    return method
