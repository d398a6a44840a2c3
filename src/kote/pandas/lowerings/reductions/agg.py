"""`agg` on a Series or a frame, with aggregates given by name.

How `agg` lays out its answers and picks their common dtype differs between pandas' versions. So
one run computes every aggregate, and pandas' own `agg` then arranges them: it is called on an
object without rows whose methods return the computed answers.
"""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar

import pandas

from kote.pandas import internals
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.arguments import is_across
from kote.pandas.lowerings.reductions.functions import FUNCTIONS, compute_totals
from kote.pandas.lowerings.reductions.methods import reduce_frame, reduce_series
from kote.pandas.lowerings.reductions.request import Request, named_pair
from kote.pandas.lowerings.reductions.total import Total, row_of
from kote.pandas.lowerings.text.joined_rows import joined_rows
from kote.pandas.plans import Decline, FramePlan, ObjectPlan, SeriesPlan

_Wanted = list[tuple[int, object]]
"""Pairs of a column's position and the name of an aggregate."""


@lowers(
    "Series.agg",
    "Series.aggregate",
    "DataFrame.agg",
    "DataFrame.aggregate",
    takes_object=True,
)
def agg(obj: Any, /, func: object = None, axis: object = 0, **kwargs: Any) -> Any:
    is_by_row = obj.ndim == 2 and is_across(axis) and not kwargs
    if is_by_row and (joined := joined_rows(plan_of(obj), func)) is not None:
        return joined
    if type(axis) is not int or axis != 0:
        raise Decline("only columns are aggregated")
    plan = plan_of(obj)
    if type(func) is str and func in FUNCTIONS:
        return (reduce_series if obj.ndim == 1 else reduce_frame)(func, plan, **kwargs)
    if obj.attrs:
        raise Decline("which results keep the attrs depends on the form of the call")
    if type(func) is str and func == "size" and not kwargs:
        length = plan.rows.length()
        return length if obj.ndim == 1 else adopt(pandas.Series(length, plan.labels.index.view()))
    if (func is None) != bool(kwargs):
        raise Decline("several aggregates are given options")

    wanted = _of_series(func, kwargs) if obj.ndim == 1 else _of_frame(plan, func, kwargs)
    if not wanted or not all(type(f) is str and (f in FUNCTIONS or f == "size") for _, f in wanted):
        raise Decline("an aggregate is not one that the engine has")
    result = _answering(plan, [(position, str(f)) for position, f in wanted]).agg(func, **kwargs)
    return adopt(internals.recast(result, pandas.Series if result.ndim == 1 else pandas.DataFrame))


def _of_series(func: object, named: dict[str, Any]) -> _Wanted:
    given = named if func is None else func
    if type(given) not in (list, dict):
        raise Decline("func is not a name, a list or a dict")
    assert isinstance(given, list | dict)
    return [(0, function) for function in (given.values() if type(given) is dict else given)]


def _of_frame(frame: FramePlan, func: object, named: dict[str, Any]) -> _Wanted:
    if not (frame.labels.is_flat and frame.labels.index.is_unique):
        raise Decline("the column labels repeat or have levels")
    if type(func) is list:
        return [(position, function) for position in range(len(frame.columns)) for function in func]
    if func is not None and type(func) is not dict:
        raise Decline("func is not a name, a list or a dict")
    wanted: _Wanted = []
    for label, given in func.items() if func is not None else map(named_pair, named.values()):
        if (position := frame.labels.find(label)) is None:
            raise Decline(f"{label!r} does not name a column")
        wanted += [(position, function) for function in (given if type(given) is list else [given])]
    return wanted


def _answering(plan: ObjectPlan, wanted: Sequence[tuple[int, str]]) -> Any:
    """A stand-in for the frame or Series that knows the `wanted` aggregates."""
    computed = [pair for pair in dict.fromkeys(wanted) if pair[1] != "size"]
    totals = compute_totals(plan.rows, [(plan.columns[p], Request(f)) for p, f in computed])
    stand_in: Any
    if isinstance(plan, SeriesPlan):
        labels = [plan.name]
        stand_in = _AnsweringSeries([], dtype=plan.column.dtype, name=plan.name)
    else:
        assert isinstance(plan, FramePlan)
        labels = plan.labels.tolist()
        # Only `agg` with a list looks at dtypes, and it uses every column.
        used = {position for position, _ in wanted}
        dtypes = [c.dtype if n in used else float for n, c in enumerate(plan.columns)]
        stand_in = _AnsweringFrame(dict(enumerate(pandas.Series([], dtype=d) for d in dtypes)))
        stand_in.columns = plan.labels.index.view()
    known = {(labels[p], f): total for (p, f), total in zip(computed, totals, strict=True)}
    stand_in.answers = _Answers(known, plan.rows.length())
    return stand_in


class _Answers:
    def __init__(self, totals: dict[tuple[Hashable, str], Total], length: int) -> None:
        self.totals, self.length = totals, length


class _AnsweringSeries(pandas.Series):  # type: ignore[misc]
    _metadata: ClassVar[list[str]] = ["_name", "answers"]

    @property
    def _constructor(self) -> type:
        return _AnsweringSeries

    @property
    def size(self) -> int:
        return int(self.answers.length)


class _AnsweringFrame(pandas.DataFrame):  # type: ignore[misc]
    _metadata: ClassVar[list[str]] = ["answers"]
    _constructor_sliced = _AnsweringSeries

    @property
    def _constructor(self) -> type:
        return _AnsweringFrame


def _answer(function: str) -> None:
    def of_series(self: Any) -> Any:
        return self.answers.totals[self.name, function].scalar()

    def of_frame(self: Any) -> Any:
        return row_of([self.answers.totals[label, function] for label in self], self.columns)

    setattr(_AnsweringSeries, function, of_series)
    setattr(_AnsweringFrame, function, of_frame)


for _function in FUNCTIONS:
    _answer(_function)
