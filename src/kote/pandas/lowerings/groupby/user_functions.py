"""Users' functions among the aggregates of `agg`. The named ones beside them stay native."""

import contextlib
import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas

from kote._engine import call, literal
from kote.pandas import internals
from kote.pandas.elementwise.ordering import with_missing
from kote.pandas.face import groups
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.state import is_lazy, own_classes, to_pandas
from kote.pandas.lowerings.groupby.keys import Grouping
from kote.pandas.lowerings.groupby.selection import GroupedFrame
from kote.pandas.lowerings.reductions.request import named_pair
from kote.pandas.plans import Column, Decline, LazyIndex, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.fallback import InPandas

_FLOATS = (np.dtype(np.float64),)
_INTEGERS = (np.dtype(np.int64),)
_NUMBERS = (*_FLOATS, *_INTEGERS)
_TEXTS = (pandas.StringDtype("pyarrow", na_value=np.nan),)
# Each of these equals the group's method, and on these dtypes pandas leaves the result as it is.
_NAMES: Sequence[tuple[object, str, tuple[Any, ...]]] = (
    (np.sum, "sum", _NUMBERS),
    (np.min, "min", _NUMBERS),
    (np.max, "max", _NUMBERS),
    (np.mean, "mean", _NUMBERS),
    (len, "size", (*_NUMBERS, *_TEXTS)),
    (pandas.Series.nunique, "nunique", (*_NUMBERS, *_TEXTS)),
    (min, "min", _NUMBERS),
    (max, "max", _NUMBERS),
    (np.median, "median", _NUMBERS),
)
# These do not skip missing values, and a median of huge ones may warn.
_NEED_ALL_VALUES = (min, max, np.median)
_LARGEST = 1e300


class Wanted(NamedTuple):
    """An aggregate of the column called `name`."""

    column: Column
    name: Hashable
    function: Any

    @property
    def is_users(self) -> bool:
        return callable(self.function) and not pandas.api.types.is_list_like(self.function)


def by_name(wanted: Wanted, grouping: Grouping, rows: Rows) -> Wanted:
    """The same, with a well-known function replaced by the aggregate that equals it."""
    if not grouping.observed or grouping.snapshot is not None:
        return wanted
    given = wanted.function
    if given is own_classes[pandas.Series].nunique:
        given = pandas.Series.nunique
    for function, name, dtypes in _NAMES:
        if given is function and wanted.column.dtype in dtypes:
            if given in _NEED_ALL_VALUES and wanted.column.dtype in _FLOATS:
                size = call("abs", wanted.column.expr)
                if rows.any(call("not", call("lt", size, literal(_LARGEST, size.type)))):
                    return wanted
            # With no group to call it on, pandas keeps the column's dtype.
            changes_dtype = name in ("size", "nunique") or (
                name in ("mean", "median") and wanted.column.dtype.kind != "f"
            )
            if not changes_dtype or _has_some_group(grouping):
                return wanted._replace(function=name)
    return wanted


formula_recorders: list[Callable[[SeriesPlan, Grouping, Any], Column]] = []
"""Each declines, or gives every row what a function returns for its group. Windows add theirs."""


def as_native(wanted: Wanted, grouping: Grouping, plan: ObjectPlan) -> Wanted:
    """As `by_name`, but a formula becomes a pick from a column of its results."""
    wanted = by_name(wanted, grouping, plan.rows)
    for record in formula_recorders if wanted.is_users else ():
        with contextlib.suppress(Decline):
            results = record(SeriesPlan(plan.index, wanted.column), grouping, wanted.function)
            return Wanted(results, wanted.name, "first")
    return wanted


def _has_some_group(grouping: Grouping) -> bool:
    keys = (with_missing(key.column) for key in grouping.keys)
    present = (call("not", call("is_missing", key)) for key in keys)
    return grouping.origin.rows.any(functools.reduce(functools.partial(call, "and"), present))


@internals.part_of_pandas
def in_pandas(grouped: GroupedFrame, func: object, keywords: dict[str, Any], why: Decline) -> Any:
    """Let pandas run a declined `agg` that names its columns, and compute only those."""
    grouping = grouped.grouping
    if grouped.selection is not None or grouping.snapshot is not None or not is_lazy(grouped.obj):
        return why
    if func is not None and type(func) is not dict:
        return why
    frame = grouped.selected()
    given = func if isinstance(func, dict) else [named_pair(v)[0] for v in keywords.values()]
    if not (given and frame.labels.is_text and all(type(label) is str for label in given)):
        return why
    labels: list[Hashable] = list(dict.fromkeys(given))
    if any(label in grouping.names or frame.labels.find(label) is None for label in labels):
        return why
    with InPandas():
        narrow = GroupedFrame(grouping, grouped.obj, labels).in_pandas()
        groups.prepare(narrow)
    with InPandas("DataFrameGroupBy.agg", why.reason, internals.companion_rows(narrow)):
        return adopt(narrow.agg(func, **keywords))


def check_keywords(wanted: Sequence[Wanted]) -> None:
    """pandas gathers named aggregates by column, and may refuse two that are called alike."""
    if not any(item.is_users for item in wanted):
        return
    names = list(dict.fromkeys(item.name for item in wanted))
    places = [names.index(item.name) for item in wanted if item.is_users]
    if places != sorted(places):
        raise Decline("pandas would call the functions in another order")
    for name in names:
        labels = internals.aggregate_names([item.function for item in wanted if item.name == name])
        if not all(type(label) is str for label in labels) or len(set(labels)) < len(labels):
            raise Decline("two aggregates of a column have one name")


class UserFunctions:
    """Columns that are promised first, and made once nothing can decline any more."""

    def __init__(self, grouping: Grouping, source: LazyIndex, groups: Rows) -> None:
        if grouping.snapshot is not None:
            raise Decline("with a Grouper, pandas calls the functions")
        self._grouping, self._source, self._groups = grouping, source, groups
        self._promised: list[tuple[Wanted, Column, list[Column]]] = []

    def promise(self, wanted: Wanted) -> Column:
        made: list[Column] = []
        column = Column.deferred(made.pop)
        self._promised.append((wanted, column, made))
        return column

    @internals.part_of_pandas
    def run(self, call: str) -> None:
        grouped = None
        with InPandas(call, "a Python function runs on each group") as block:
            for wanted, column, made in self._promised:
                series = adopt(to_pandas(SeriesPlan(self._source, wanted.column, wanted.name)))
                block.rows = len(series)
                if grouped is None:
                    grouped = self._grouping.in_pandas(series)
                    groups.prepare(grouped)
                values = internals.aggregated_by(grouped, series, wanted.function)
                made.append(Column.from_values(values, self._groups))
                column.settled()
