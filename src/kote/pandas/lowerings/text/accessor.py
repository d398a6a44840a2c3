"""The `.str` object itself, and the way from one of its methods to a lowering."""

import copy
import functools
from collections.abc import Callable
from typing import Any, TypeVar

import pandas

from kote.pandas.elementwise import boxes
from kote.pandas.elementwise.text import holds_engine_text, holds_text
from kote.pandas.face import companions
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan, plan_of
from kote.pandas.lowerings.text import categories, distinct, objects, pieces
from kote.pandas.lowerings.text.texts import Texts
from kote.pandas.plans import Column, Decline, ObjectPlan, SeriesPlan
from kote.pandas.plans.dtypes import Storage

_Method = TypeVar("_Method", bound=Callable[..., Column | ObjectPlan])


@lowers("Series.str", takes_object=True)
def accessor(obj: Any) -> Any:
    """Its state is the Series itself: as in pandas, it sees later changes."""
    series = plan_of(obj)
    column = series.column
    is_text = isinstance(column, pieces.Pieces) or holds_text(column) or categories.are_text(column)
    if not is_text and holds_engine_text(column):
        boxes.require_some_present(column.expr, series.rows)
    elif not (is_text or distinct.holds_python_text(column, series.rows)):
        raise Decline(f"the engine has no text functions for {column.dtype}")
    cls: Any = pandas.Series.str
    return companions.deferred(cls, obj, lambda: cls(obj))


def text_method(*names: str, by_category: bool = True) -> Callable[[_Method], _Method]:
    """Register a function of `Texts` and the caller's arguments as these methods of `.str`.

    by_category: a row's answer depends on that row alone, so a categorical can look it up.
    """

    def register(method: _Method) -> _Method:
        for name in names:
            lowers(f"StringMethods.{name}")(_lowering(name, method, by_category))
        return method

    return register


def _lowering(name: str, method: Callable[..., Any], by_category: bool) -> Callable[..., Any]:
    @functools.wraps(method)
    def lowering(obj: Any, /, *args: object, **kwargs: object) -> Any:
        series: SeriesPlan = plan_of(obj)
        column = series.column
        outcome: Column | ObjectPlan
        if isinstance(column, pieces.Pieces):
            outcome = column.answer(name, series.rows, *args, *kwargs.values())
        elif holds_engine_text(column):
            outcome = _by_rule_or_value(method, series, name, args, kwargs)
        elif column.storage is Storage.CARRIED:
            outcome = distinct.by_distinct_value(series, name, args, kwargs)
        elif by_category and categories.are_text(column):
            outcome = categories.looked_up(series, name, args, kwargs)
        else:
            raise Decline(f"no exact rule for {name} of {column.dtype}")
        result = from_plan(series.with_column(outcome) if isinstance(outcome, Column) else outcome)
        if obj.attrs:
            result.attrs = copy.deepcopy(obj.attrs)
        return result

    return lowering


def _by_rule_or_value(
    method: Callable[..., Any],
    series: SeriesPlan,
    name: str,
    args: tuple[object, ...],
    kwargs: dict[str, object],
) -> Any:
    try:
        texts = Texts(series)
        if texts.is_objects:
            objects.require_same_rule(name, texts, args, kwargs)
        return method(texts, *args, **kwargs)
    except Decline as decline:
        reason = decline.reason
    try:
        return distinct.by_distinct_value(series, name, args, kwargs)
    except Decline as decline:
        raise Decline(f"{reason}, and {decline.reason}") from None
