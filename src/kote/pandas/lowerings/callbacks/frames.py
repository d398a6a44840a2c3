"""`DataFrame.apply`: a function of each row, or of each column."""

from typing import Any

import numpy as np
import pandas

from kote._engine import call_on_each
from kote.pandas import internals
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import PLAN, from_plan, own_classes, plan_of
from kote.pandas.internals import MANAGER
from kote.pandas.lowerings.callbacks.values import Function, with_arguments, with_ufunc
from kote.pandas.lowerings.text.joined_rows import joined_rows
from kote.pandas.plans import Decline, FramePlan, SeriesPlan
from kote.pandas.plans.boxing import column_of_answers, has_mixed_rows, object_rows
from kote.pandas.plans.fallback import InPandas
from kote.pandas.plans.stored import secure_shared
from kote.settings import options

_AXES = {0: 0, "index": 0, "rows": 0, 1: 1, "columns": 1}
_KEYWORDS_OF_PANDAS = frozenset({"by_row", "engine", "engine_kwargs"})


@lowers("DataFrame.apply", takes_object=True)
def apply(
    obj: Any,
    func: Any,
    axis: object = 0,
    raw: object = False,
    result_type: object = None,
    args: object = (),
    **kwargs: Any,
) -> Any:
    if isinstance(func, np.ufunc) and not kwargs and (axis, raw, result_type) == (0, False, None):
        return with_ufunc(obj, func, args)
    function = with_arguments(func, args, kwargs)
    if type(axis) not in (int, str) or axis not in _AXES or kwargs.keys() & _KEYWORDS_OF_PANDAS:
        raise Decline("the axis is unknown, or an engine is chosen")
    if raw is not False or result_type not in (None, "expand", "reduce"):
        raise Decline("the function takes arrays, or its results are broadcast")
    if not internals.has_plain_flags(obj) or obj.empty:
        raise Decline("the frame is empty, or forbids duplicate labels")
    if axis in (1, "columns") and (joined := joined_rows(plan_of(obj), function)) is not None:
        return joined
    return (_to_rows if _AXES[axis] else _to_columns)(obj, function, result_type)


def _kept(answer: Any) -> Any:
    """The function may return the very Series that it will be given again."""
    return answer.copy(deep=False)


def _to_rows(obj: Any, function: Function, result_type: object) -> Any:
    frame: FramePlan = plan_of(obj)
    index = frame.index
    if has_mixed_rows(frame.columns) and not obj.attrs:
        values = object_rows(frame.rows, frame.columns)
        cls = own_classes[pandas.Series]
        rows = internals.one_series_for_each(cls, values, obj.index, obj.columns.view())
    else:
        # While a plan refers to the blocks, pandas would copy one that the function writes to.
        del frame
        rows = internals.pandas_rows(obj)
    with InPandas("DataFrame.apply", "a Python function runs on each row", len(obj)):
        answers = call_on_each(function, rows, len(obj), pandas.Series, _kept)
        if (column := column_of_answers(answers, index.rows)) is not None:
            return SeriesPlan(index, column)
        return internals.applied(obj, answers.objects(), 1, result_type)


def _to_columns(obj: Any, function: Function, result_type: object) -> Any:
    """What the function does with a column is lowered like any other call."""
    lazy = obj.__dict__.get(PLAN)
    # Any rows but a large scan's would be worked out again for each column.
    if lazy is not None and (lazy.rows.plan.row_count or 0) < max(options.min_rows, 1):
        getattr(obj, MANAGER)
    answers = []
    for position in range(len(obj.columns)):
        if PLAN in obj.__dict__:
            column = from_plan(plan_of(obj).series(position)).__finalize__(obj)
        else:
            column = obj.iloc[:, position]
        answer = function(column)
        answers.append(_kept(answer) if isinstance(answer, pandas.Series) else answer)
    if result_type is None and (frame := _side_by_side(obj, answers)) is not None:
        return frame
    secure_shared()
    with InPandas():
        return internals.applied(obj, answers, 0, result_type)


def _side_by_side(obj: Any, answers: list[Any]) -> FramePlan | None:
    """The answers as a frame, if they are all lazy Series with the labels of `obj`."""
    if not all(isinstance(answer, pandas.Series) and PLAN in vars(answer) for answer in answers):
        return None
    try:
        frame, plans = plan_of(obj), [plan_of(answer) for answer in answers]
    except Decline:
        return None
    index = frame.index
    for plan in plans:
        is_same = plan.rows is index.rows and plan.index.names == index.names
        if not (is_same and plan.index.is_surely(index) and type(plan.index) is type(index)):
            return None
    return FramePlan(plans[0].index, [plan.column for plan in plans], frame.labels)
