"""Frames and Series, and the objects that stand between them and a result."""

import sys
from collections.abc import Callable, Hashable
from typing import Any

import pandas

from kote.pandas.internals.names import PENDING, Manager


def row_count(obj: Any) -> int:
    """The length of a frame or Series, which this computes if it is lazy."""
    return len(obj._mgr.axes[-1])


def computed_length(obj: Any) -> int:
    """The length of a frame or Series that is not lazy; for anything else, more than any length."""
    try:
        data = obj.__dict__.get("_mgr")
        if data is None:
            data = obj.__dict__.get(PENDING)
        return sys.maxsize if data is None else len(data.axes[-1])
    except AttributeError:
        return sys.maxsize


def new_object(cls: Any, name: Hashable = None) -> Any:
    """A frame or Series with everything but its manager."""
    obj = object.__new__(cls)
    state = obj.__dict__
    state["_attrs"] = {}
    state["_flags"] = pandas.Flags(obj, allows_duplicate_labels=True)
    if issubclass(cls, pandas.Series):
        state["_name"] = name
    return obj


def object_over(cls: Any, manager: Manager, name: Hashable = None) -> Any:
    obj = new_object(cls, name)
    obj.__dict__["_mgr"] = manager
    return obj


def recast(obj: Any, cls: Any) -> Any:
    """A shallow copy of a frame or Series as an instance of `cls`."""
    return object_over(cls, obj._mgr.copy(deep=False)).__finalize__(obj)


def has_plain_flags(obj: Any) -> bool:
    return bool(obj._flags._allows_duplicate_labels)


def is_reserved_name(obj: Any, name: str) -> bool:
    """Whether `obj.name` can never mean a column or a label."""
    return name in obj._internal_names_set or name in obj._metadata or name in obj._accessors


def companion_rows(companion: Any) -> int:
    """The length of the data behind a group-by, window or accessor. A reader has none yet."""
    state = companion.__dict__
    for name in ("obj", "_orig", "_parent", "_data"):
        if state.get(name) is not None:
            return len(state[name])
    return companion_rows(state["groupby_object"]) if "groupby_object" in state else 0


def install_constructors(frame: Any, series: Any) -> None:
    """Have pandas make the results of these two classes as instances of them.

    pandas' own hooks take a slow way for every subclass. These keep it for users' subclasses.
    """

    def from_manager(cls: Any, hook: str) -> Callable[..., Any]:
        def construct(self: Any, mgr: Manager, axes: Any) -> Any:
            result = object_over(cls, mgr)
            if type(self) is frame or type(self) is series:
                return result
            return getattr(self, hook)(result)

        return construct

    frame._constructor = property(lambda self: frame)
    frame._constructor_sliced = series
    frame._constructor_from_mgr = from_manager(frame, "_constructor")
    frame._constructor_sliced_from_mgr = from_manager(series, "_constructor_sliced")
    series._constructor = property(lambda self: series)
    series._constructor_expanddim = property(lambda self: frame)
    series._constructor_from_mgr = from_manager(series, "_constructor")
    series._constructor_expanddim_from_mgr = from_manager(frame, "_constructor_expanddim")
