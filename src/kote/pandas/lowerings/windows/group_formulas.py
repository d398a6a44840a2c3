"""Formulas on each group, such as `lambda s: (s - s.mean()) / s.std()`, for all groups at once.

The function is called once, on a stand-in that records windows. That is done only if the function
can have no effect, so whatever goes wrong in it is a reason to let pandas call it after all.
"""

import functools
import sys
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np
import pandas

from kote._engine import Expr, cast, literal
from kote.pandas.elementwise import boxes
from kote.pandas.elementwise.logic import folded
from kote.pandas.elementwise.scalars import FALSE, NUMPY_BOOL, NUMPY_FLOAT64, NUMPY_INT64
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.callbacks.formulas import as_formula
from kote.pandas.lowerings.groupby import user_functions
from kote.pandas.lowerings.groupby.groups import Keys
from kote.pandas.lowerings.groupby.keys import Grouping
from kote.pandas.lowerings.groupby.results import aggregate
from kote.pandas.lowerings.groupby.selection import GroupedFrame, GroupedSeries
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.lowerings.windows.group_values import METHODS, Recording, Value
from kote.pandas.lowerings.windows.partitions import Partitions
from kote.pandas.plans import Column, Decline, FramePlan, Labels, ObjectPlan, SeriesPlan
from kote.pandas.plans.dtypes import BOOL, FLOAT64

_Outcome = TypeVar("_Outcome")

_NUMBERS = (NUMPY_FLOAT64, NUMPY_INT64)
_NOT_A_FORMULA = "a Python function runs on each group"


class _Frame:
    """Stands in for the frame of each group."""

    def __init__(self, recording: Recording, frame: FramePlan) -> None:
        self._recording, self._frame = recording, frame

    def __getitem__(self, label: object) -> Value:
        column = self._frame.find_unique_column(label) if type(label) is str else None
        if column is None:
            raise Decline(_NOT_A_FORMULA)
        return _stand_in(self._recording, column)

    def __getattr__(self, name: str) -> Value:
        # pandas gives each group its key as its name.
        if name == "name" or hasattr(pandas.DataFrame, name):
            raise Decline(_NOT_A_FORMULA)
        return self[name]

    def __eq__(self, other: object) -> bool:
        raise Decline(_NOT_A_FORMULA)

    __hash__ = object.__hash__


class _Row:
    """Stands in for a Series that is made from a dict."""

    def __init__(self, values: dict[Any, object], /) -> None:
        self.values = dict.copy(values)


def _stand_in(recording: Recording, column: Column) -> Value:
    if column.dtype not in (*_NUMBERS, NUMPY_BOOL, boxes.STR):
        raise Decline(_NOT_A_FORMULA)
    return Value(recording, column)


def _recorded(
    plan: ObjectPlan, grouping: Grouping, function: object, finish: Callable[[Any], _Outcome]
) -> _Outcome:
    """`finish` gets what the function returns, and may decline before anything has run."""

    def length(subject: object) -> Value:
        if not (type(subject) is _Frame or (type(subject) is Value and not subject.is_scalar)):
            raise Decline(_NOT_A_FORMULA)
        return Value(
            recording, Column(recording.over.compute("count_rows"), NUMPY_INT64), is_scalar=True
        )

    module = SimpleNamespace(Series=_Row)
    stand_ins = [(len, length), (pandas, module), (sys.modules["kote.pandas"], module)]
    labels = plan.labels.tolist() if isinstance(plan, FramePlan) else []
    formula = as_formula(function, {*METHODS, "Series", *_as_attributes(labels)}, stand_ins)
    if formula is None or grouping.snapshot is not None:
        raise Decline(_NOT_A_FORMULA)
    keys = Keys(grouping, plan.rows)
    if keys.has_unobserved:
        raise Decline(_NOT_A_FORMULA)
    recording = Recording(plan.index, keys)
    subject = (
        _Frame(recording, plan)
        if isinstance(plan, FramePlan)
        else _stand_in(recording, plan.columns[0])
    )
    try:
        with np.errstate(all="raise"):
            outcome = finish(formula(subject))
    except (ArithmeticError, AttributeError, LookupError, NameError, TypeError, ValueError):
        raise Decline(_NOT_A_FORMULA) from None
    over, doubts = Partitions(plan.rows, keys), recording.doubts
    if not over.any(literal(True, BOOL)):
        raise Decline("there is no group to call the function on")
    if doubts and over.any(folded("or", doubts)):
        raise Decline("some group is empty, constant or extreme, and pandas has its own rules")
    return outcome


def _as_attributes(labels: Iterable[object]) -> list[str]:
    """The labels that cannot reach into anything else when they follow a dot."""
    names = (label for label in labels if type(label) is str and not label.startswith("_"))
    return [name for name in names if not hasattr(np.float64, name)]


def _numbers(result: object) -> Column:
    if type(result) is not Value or result.column.dtype not in _NUMBERS:
        raise Decline(_NOT_A_FORMULA)
    return result.column


def _number(result: Any) -> Column:
    column = _numbers(result)
    if not result.is_scalar:
        raise Decline(_NOT_A_FORMULA)
    return column


def transformed(series: SeriesPlan, grouping: Grouping, function: object) -> Column:
    """What `transform(function)` gives for each row."""
    column = _recorded(series, grouping, function, _numbers)
    return Partitions(series.rows, Keys(grouping, series.rows)).finished(column)


user_functions.formula_recorders.append(functools.partial(_recorded, finish=_number))


@lowers("SeriesGroupBy.apply", "DataFrameGroupBy.apply")
def apply(grouped: GroupedSeries | GroupedFrame, /, func: object) -> ObjectPlan:
    """For a function that gives a number, or for a frame a Series of them."""
    plan, grouping = grouped.values(), grouped.grouping
    is_frame = isinstance(plan, FramePlan)
    if not grouping.as_index or (isinstance(plan, FramePlan) and not plan.labels.is_text):
        raise Decline(_NOT_A_FORMULA)

    def finish(result: Any) -> tuple[list[str] | None, list[Column]]:
        if type(result) is not _Row:
            return None, [_number(result)]
        if not (is_frame and set(map(type, result.values)) == {str}):
            raise Decline(_NOT_A_FORMULA)
        return list(result.values), _in_one_dtype([_number(v) for v in result.values.values()])

    labels, columns = _recorded(plan, grouping, func, finish)
    index, columns = aggregate(grouping, plan.rows, [(c, Request("first")) for c in columns])
    if labels is not None:
        return FramePlan(index, columns, Labels.of_texts(labels))
    return SeriesPlan(index, columns[0], plan.name if isinstance(plan, SeriesPlan) else None)


def _in_one_dtype(columns: list[Column]) -> list[Column]:
    if all(column.dtype == NUMPY_INT64 for column in columns):
        return columns
    return [Column(cast(column.expr, FLOAT64), NUMPY_FLOAT64) for column in columns]


@lowers("SeriesGroupBy.filter", "DataFrameGroupBy.filter")
def filter_groups(grouped: GroupedSeries | GroupedFrame, /, func: object) -> ObjectPlan:
    plan = grouped.selected() if isinstance(grouped, GroupedFrame) else grouped.values()
    keys = Keys(grouped.grouping, plan.rows)
    are_plain = all(key.is_numpy("biuf") or key.dtype == boxes.STR for key in keys.columns)
    if not (are_plain and grouped.grouping.dropna):
        raise Decline("pandas finds a group's rows by its label, which has more than one form")
    if isinstance(plan, FramePlan) and not plan.labels.is_text:
        raise Decline(_NOT_A_FORMULA)
    is_kept = _recorded(plan, grouped.grouping, func, _condition)
    return plan.filter(Partitions(plan.rows, keys).kept(is_kept, FALSE))


def _condition(result: object) -> Expr:
    if type(result) is not Value or not result.is_scalar or result.column.dtype != NUMPY_BOOL:
        raise Decline(_NOT_A_FORMULA)
    return result.column.expr
