"""Outer wrappers for the few methods that depend on how they were called."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from kote.pandas import internals
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.state import is_own, is_plain
from kote.pandas.internals import CHECKS_CHAINED_ASSIGNMENT, part_of_pandas
from kote.pandas.plans.stored import detach_readers

Method: TypeAlias = Callable[..., Any]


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
