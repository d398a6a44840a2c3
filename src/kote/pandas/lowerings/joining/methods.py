"""`merge`, as a method and as a function, and `join`."""

import functools
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.face.registry import lowers
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.joining import checks
from kote.pandas.lowerings.joining.merge import merged
from kote.pandas.lowerings.joining.pairs import How
from kote.pandas.lowerings.joining.request import (
    Request,
    frame_of,
    require_many_rows,
    resolve_keys,
    with_shared_attrs,
)
from kote.pandas.plans import Decline, warned

_JOINS: dict[str, How] = {
    "inner": "inner",
    "left": "left",
    "right": "right",
    "outer": "outer",
    "cross": "inner",
    "left_anti": "left",
    "right_anti": "right",
}


@lowers("merge")
@lowers("DataFrame.merge", takes_object=True, keeps_attrs=False)
def merge(
    left: Any,
    right: Any,
    how: object = "inner",
    on: object = None,
    left_on: object = None,
    right_on: object = None,
    left_index: object = False,
    right_index: object = False,
    sort: object = False,
    suffixes: object = ("_x", "_y"),
    *,
    indicator: object = False,
    validate: object = None,
) -> Any:
    require_many_rows((left, right))
    if not isinstance(how, str) or how not in _JOINS or type(sort) is not bool:
        raise Decline("how or sort is unknown")
    if not isinstance(indicator, bool | str) or indicator == "":
        raise Decline("indicator is not a bool or a name")
    frames = frame_of(left), frame_of(right)
    if how != "cross":
        request = resolve_keys(*frames, on, left_on, right_on, left_index, right_index)
    elif on is left_on is right_on is validate is None and left_index is right_index is False:
        request = Request(*frames, [], [])
    else:
        raise Decline("a cross join has no keys")
    request.suffixes = suffixes
    if indicator:
        request.indicator = "_merge" if indicator is True else indicator
    if validate is not None:
        checks.require_valid(request, validate)
    plan = merged(request, _JOINS[how], sort=sort, is_anti=how.endswith("_anti"))
    return with_shared_attrs(plan, (left, right))


@lowers("DataFrame.join", takes_object=True, keeps_attrs=False)
def join(
    frame: Any,
    other: Any,
    on: object = None,
    how: object = "left",
    lsuffix: object = NO_DEFAULT,
    rsuffix: object = NO_DEFAULT,
    sort: object = False,
    validate: object = None,
    *,
    suffixes: object = NO_DEFAULT,
) -> Any:
    has_single_suffix = lsuffix is not NO_DEFAULT or rsuffix is not NO_DEFAULT
    if suffixes is NO_DEFAULT:
        suffixes = tuple("" if suffix is NO_DEFAULT else suffix for suffix in (lsuffix, rsuffix))
    elif has_single_suffix or not internals.SINCE_3_1:
        raise Decline("this pandas does not take suffixes in this way")
    is_cross = isinstance(how, str) and how == "cross"
    result = merge(
        frame,
        other,
        how,
        left_on=on,
        left_index=on is None and not is_cross,
        right_index=not is_cross,
        sort=sort,
        suffixes=suffixes,
        validate=validate,
    )
    if other.ndim == 1:
        result.attrs = {}
    if has_single_suffix:
        warned.repeat(_warnings_of_single_suffix())
    return result


@functools.cache
def _warnings_of_single_suffix() -> warned.Warned:
    frame = pandas.DataFrame({"a": [0]})
    return warned.rehearse(lambda: frame.join(frame, lsuffix="_"))[1]
