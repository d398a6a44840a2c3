"""The methods of a `rolling` or `expanding` window, whether or not it is per group."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise.ordering import with_missing
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.lowerings.windows.frames import Frame
from kote.pandas.lowerings.windows.partitions import Partitions, missing_where
from kote.pandas.plans import Column, Decline, FramePlan, Labels, ObjectPlan, SeriesPlan
from kote.pandas.plans.dtypes import FLOAT64, Storage

_Aggregate: TypeAlias = Callable[[Any, Request], ObjectPlan]
_Select: TypeAlias = Callable[[Any, object], Any]


_PLAIN = ("sum", "mean", "min", "max", "count", "median")
_SPREADS = ("var", "std")


def register(classes: Sequence[str], aggregate: _Aggregate, select: _Select) -> None:
    """Lower the methods of these classes of pandas'. Both functions get a window's state."""

    def method(name: str, lowering: Callable[..., Any]) -> None:
        lowers(*(f"{cls}.{name}" for cls in classes))(lowering)

    for name in _PLAIN:
        method(name, functools.partial(_plain, aggregate, name))
    for name in _SPREADS:
        method(name, functools.partial(_spread, aggregate, name))
    method("quantile", functools.partial(_quantile, aggregate))
    for name in "agg", "aggregate":
        method(name, functools.partial(_by_name, aggregate))
    method("__getitem__", select)
    method("__getattr__", functools.partial(_select_by_attribute, select))


def _plain(
    aggregate: _Aggregate, name: str, state: object, /, numeric_only: object = False
) -> ObjectPlan:
    return aggregate(state, Request.of(name, {"numeric_only": numeric_only}))


def _spread(
    aggregate: _Aggregate,
    name: str,
    state: object,
    /,
    ddof: object = 1,
    numeric_only: object = False,
) -> ObjectPlan:
    request = Request.of(name, {"numeric_only": numeric_only, "ddof": ddof})
    if request.ddof >= 2**31:
        raise Decline("pandas overflows on this ddof")
    return aggregate(state, request)


def _quantile(aggregate: _Aggregate, state: object, /, q: object) -> ObjectPlan:
    return aggregate(state, Request.of("quantile", {"q": q}))


def _by_name(aggregate: _Aggregate, state: object, /, func: Any) -> ObjectPlan:
    names = func if type(func) is list else [func]
    if not all(type(name) is str and name in (*_PLAIN, *_SPREADS) for name in names):
        raise Decline("func is not the name of an aggregate, or a list of them")
    results = [aggregate(state, Request(name)) for name in names]
    if type(func) is str:
        return results[0]
    are_columns = all(isinstance(r, SeriesPlan) and r.rows is results[0].rows for r in results)
    if not (names and are_columns) or len(set(names)) < len(names):
        raise Decline("several aggregates are of a frame or of groups, or one repeats")
    return FramePlan(results[0].index, [r.columns[0] for r in results], Labels.of_texts(names))


def _select_by_attribute(select: _Select, state: object, name: str) -> Any:
    if name in _instance_attributes():
        raise Decline("the name is one of the window's own")
    return select(state, name)


@functools.cache
def _instance_attributes() -> frozenset[str]:
    return frozenset(vars(pandas.Series([0]).rolling(1)))


def selected(plan: ObjectPlan, selection: object) -> ObjectPlan:
    if not isinstance(plan, FramePlan) or not plan.labels.is_flat:
        raise Decline("there are no flat labels to select from")
    labels = selection if type(selection) is list else [selection]
    found = [plan.labels.find(label) if type(label) is str else None for label in labels]
    positions = [position for position in found if position is not None]
    if len(set(positions)) != len(labels):
        raise Decline("a label repeats, or does not name exactly one column")
    return plan.select(positions) if type(selection) is list else plan.series(positions[0])


def aggregated(
    over: Partitions, frame: Frame, axis: Sequence[Expr], plan: ObjectPlan, request: Request
) -> ObjectPlan:
    """`axis` holds what the frame's ranges are measured on, if it has any."""
    if request.numeric_only:
        if isinstance(plan, FramePlan):
            plan = plan.select([n for n, column in enumerate(plan.columns) if _is_number(column)])
        elif not _is_number(plan.columns[0]):
            raise Decline("the values are not numbers")
    if not plan.columns:
        raise Decline("there are no columns to aggregate")
    name = request.function
    columns = []
    for column in plan.columns:
        result = over.compute(
            {"count": "moving_sum", "std": "moving_var"}.get(name, f"moving_{name}"),
            _presence(column) if name == "count" else finite(column),
            *axis,
            parameter=request.q if name == "quantile" else request.ddof,
            first=frame.first,
            last=frame.last,
            min_count=frame.min_count,
        )
        columns.append(Column(call("sqrt", result) if name == "std" else result, NUMPY_FLOAT64))
    return plan.with_columns(columns)


def _is_number(column: Column) -> bool:
    """Whether `numeric_only` keeps the column."""
    if column.storage in (Storage.CARRIED, Storage.ARROW):
        raise Decline(f"dtype {column.dtype} may count as a number")
    return bool(column.dtype.kind in "iuf")


def _presence(column: Column) -> Expr:
    return cast(call("not", call("is_missing", with_missing(column))), FLOAT64)


def finite(column: Column) -> Expr:
    """pandas takes an infinity for a missing value here."""
    if column.dtype.kind not in "biuf" or column.storage is Storage.CARRIED:
        raise Decline(f"the engine has no moving aggregates of dtype {column.dtype}")
    value = cast(column.expr, FLOAT64)
    if column.dtype.kind != "f":
        return value
    return missing_where(call("eq", call("abs", value), literal(math.inf, FLOAT64)), value)
