"""The `inplace` keyword. A lowering never sees it: the object becomes what the lowering returns."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas

from kote.pandas.face.state import become, is_lazy, plan_of
from kote.pandas.plans import Decline, warned
from kote.pandas.plans.stored import is_exposed

_CONDITIONAL = ("where", "mask")
# In place these write into the columns, and raise where they would otherwise change a dtype.
_KEEP_DTYPES = (*_CONDITIONAL, "fillna", "clip", "ffill", "bfill")
_WRITE_VALUES = (*_KEEP_DTYPES, "replace")
# Arguments with which each method works on a tiny object.
_SAMPLE_CALLS: dict[str, Callable[[Any], dict[str, Any]]] = {
    **dict.fromkeys(("ffill", "bfill", "dropna", "drop_duplicates", "sort_index"), lambda _: {}),
    **dict.fromkeys(_CONDITIONAL, lambda obj: {"cond": obj > 0, "other": 1}),
    "clip": lambda _: {"lower": 1},
    "drop": lambda _: {"index": 0},
    "fillna": lambda _: {"value": 1},
    "query": lambda _: {"expr": "index > 0"},
    "rename": lambda _: {"index": {}},
    "rename_axis": lambda _: {"mapper": "rows"},
    "replace": lambda _: {"to_replace": 0, "value": 1},
    "reset_index": lambda _: {"drop": True},
    "set_index": lambda _: {"keys": 0},
    "sort_values": lambda obj: {"by": 0} if obj.ndim == 2 else {},
}


def is_flagged(name: str, keywords: dict[str, Any]) -> bool:
    """Whether a call of the method of this name has an `inplace` that `apply` can honour."""
    return type(keywords.get("inplace")) is bool and name.partition(".")[2] in _SAMPLE_CALLS


def apply(
    name: str,
    obj: Any,
    args: tuple[Any, ...],
    keywords: dict[str, Any],
    lower: Callable[[dict[str, Any]], Any],
) -> Any:
    """`lower` makes the call with other keywords, and gives a new object or a `Decline`."""
    method, in_place = name.partition(".")[2], keywords["inplace"]
    if in_place and method in _WRITE_VALUES:
        _check_writing(method, obj, (*args, *keywords.values()))
    old = plan_of(obj) if in_place else None
    outcome = lower({key: value for key, value in keywords.items() if key != "inplace"})
    if type(outcome) is Decline:
        return outcome
    returns_itself, warnings = _rehearsed(method, obj.ndim, in_place)
    if old is None:
        warned.repeat(warnings)
        return outcome
    new = plan_of(outcome)
    if outcome.ndim != obj.ndim or getattr(new, "name", None) is not getattr(old, "name", None):
        return Decline("the call would change the object's class or name", row_work=False)
    if method in _KEEP_DTYPES:
        pairs = zip(old.columns, new.columns, strict=True)
        if any(was is not now and was.dtype != now.dtype for was, now in pairs):
            return Decline("a dtype would change in place")
    warned.repeat(warnings)
    become(obj, old, new)
    return obj if returns_itself else None


def require_private_memory(obj: Any) -> None:
    """pandas' write would show in any array of the user's that shares the object's memory."""
    if not is_lazy(obj) and is_exposed(obj):
        raise Decline("the object's memory is shared with an array")


def _check_writing(method: str, obj: Any, arguments: tuple[Any, ...]) -> None:
    require_private_memory(obj)
    for argument in arguments:
        if callable(argument):
            raise Decline("a function could run twice")
        if method in _CONDITIONAL and isinstance(argument, pandas.Series | pandas.DataFrame):
            dtypes = (column.dtype for column in plan_of(argument).columns)
            if any(dtype.kind == "b" and not isinstance(dtype, np.dtype) for dtype in dtypes):
                raise Decline("in place, NA in a condition has the opposite meaning")


@functools.cache
def _rehearsed(method: str, ndim: int, in_place: bool) -> tuple[bool, warned.Warned]:
    """Whether pandas returns the object, and its warnings. Both vary by method and version."""
    obj = (pandas.Series if ndim == 1 else pandas.DataFrame)([0])
    arguments = _SAMPLE_CALLS[method](obj)
    result, warnings = warned.rehearse(lambda: getattr(obj, method)(**arguments, inplace=in_place))
    return result is obj, warnings
