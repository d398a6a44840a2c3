"""What pandas learns from the stack: whom to blame in a warning, and chained assignment."""

import functools
import os
import warnings
from collections.abc import Callable
from types import FunctionType, SimpleNamespace
from typing import Any, TypeVar

import numpy as np
import pandas
from pandas.compat import _constants
from pandas.core import common
from pandas.core.generic import NDFrame
from pandas.errors import ChainedAssignmentError, cow
from pandas.util._exceptions import find_stack_level

_Function = TypeVar("_Function", bound=Callable[..., Any])


def part_of_pandas(function: _Function) -> _Function:
    """Make pandas' warnings skip this function's frame, as they skip pandas' own.

    pandas blames the first frame whose file name does not start with its folder. The new name
    starts there and leads back to the true file, so tracebacks still show the source.
    """
    assert isinstance(function, FunctionType)
    code = function.__code__
    if code not in _relocated:
        folder = os.path.dirname(pandas.__file__)
        way_back = os.path.relpath(code.co_filename, os.path.realpath(folder))
        _relocated[code] = code.replace(co_filename=os.path.join(folder, way_back))
    function.__code__ = _relocated[code]
    return function


_relocated: dict[Any, Any] = {}

CHECKS_CHAINED_ASSIGNMENT: bool = not _constants.CHAINED_WARNING_DISABLED
# What `sys.getrefcount` gives for an object that only the running statement holds.
TEMPORARY_IN_SETITEM: int = _constants.REF_COUNT
TEMPORARY_IN_INDEXER: int = _constants.REF_COUNT_IDX
TEMPORARY_IN_METHOD: int = _constants.REF_COUNT_METHOD
# These two look at the frame that called their caller.
is_callers_local: Callable[[Any], bool] = common.is_local_in_caller_frame
is_setitem_syntax: Callable[[], bool] = getattr(
    common, "is_setitem_syntax_in_caller_frame", lambda: True
)


def is_true(flag: object) -> bool:
    """Whether pandas takes this for `inplace=True`, and does not refuse it."""
    return flag is True or flag is np.True_


def warn_of_chained_assignment(method: str) -> None:
    """Give pandas' warning, blaming the caller's caller."""
    if method == "__setitem__":
        message = cow._chained_assignment_msg
    elif method == "update":
        message = cow._chained_assignment_method_update_msg
    else:
        message = cow._chained_assignment_method_msg
    warnings.warn(message, ChainedAssignmentError, stacklevel=3)


def blaming_the_user(function: Any) -> Any:
    """One of pandas' functions, changed to search for the user's frame if it would count to it.

    A few warn with a fixed `stacklevel`, which a wrapper would put out by one.
    """
    code = function.__code__
    if "warn" not in code.co_names or {"find_stack_level", "getrefcount"} & set(code.co_names):
        return function
    scope = {**function.__globals__, "warnings": SimpleNamespace(**vars(warnings) | _SEARCHING)}
    changed = FunctionType(code, scope, None, function.__defaults__, function.__closure__)
    changed.__kwdefaults__ = function.__kwdefaults__
    return functools.update_wrapper(changed, function)


@part_of_pandas
def _warn_user(message: Any, category: type[Warning] | None = None, stacklevel: int = 1) -> None:
    warnings.warn(message, category, stacklevel=find_stack_level())


_SEARCHING = {"warn": _warn_user}


def retarget_inplace_warning(cls: Any) -> None:
    """pandas 3.1 gives this one warning from a private method."""
    if check := getattr(NDFrame, "_check_inplace_deprecation", None):
        cls._check_inplace_deprecation = blaming_the_user(check)
