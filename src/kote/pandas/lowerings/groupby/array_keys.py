"""Keys that are given as a value for each row: an array, an Index or a list."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas

from kote.pandas import internals
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan
from kote.pandas.plans.spacing import is_regular

ARRAY_TYPES = (np.ndarray, pandas.Index, internals.ExtensionArray)


def is_list_of_values(plan: ObjectPlan, by: object) -> bool:
    """Whether pandas takes this for one key, and not for the labels of several."""
    if type(by) is not list or len(by) < 2 or type(by[0]) not in (int, float, str):
        return False
    if (isinstance(plan, FramePlan) and by[0] in plan.labels) or by[0] in plan.index.names:
        return False
    return len(set(map(type, by))) == 1


def array_key(plan: ObjectPlan, given: Any) -> tuple[Hashable, Column, object]:
    """The key's name and column, and a copy of `given` for pandas' own group-by."""
    is_index = isinstance(given, pandas.Index)
    if is_index and (given.nlevels > 1 or is_regular(given)):
        raise Decline("the key has levels, or a range or a freq that may survive grouping")
    if isinstance(given, np.ndarray) and (
        type(given) is not np.ndarray or given.dtype.kind not in "biufUO"
    ):
        raise Decline("the key is not a plain array of numbers, text or objects")
    if isinstance(given, pandas.arrays.NumpyExtensionArray):
        raise Decline("pandas cannot sort the groups of a wrapped NumPy array")
    if getattr(given, "ndim", 1) != 1 or len(given) != plan.rows.length():
        raise Decline("the key has not one value for each row")
    values = internals.column_values_from(given, len(given))
    name = given.name if is_index else None
    copy = given.copy(deep=True) if is_index else given.copy()
    return name, Column.from_values(values, plan.rows, "key"), copy
