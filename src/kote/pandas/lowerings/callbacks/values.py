"""A function of each value: `Series.apply`, `Series.map` and `DataFrame.map`."""

import copy
import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas

from kote._engine import call_on_each
from kote.pandas import internals
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan, own_classes, plan_of
from kote.pandas.internals import Values
from kote.pandas.plans import Column, Decline, FramePlan, Rows, SeriesPlan
from kote.pandas.plans.boxing import boxed, column_of_answers, is_boxed_by_engine
from kote.pandas.plans.dtypes import Dtype
from kote.pandas.plans.fallback import InPandas

Function: TypeAlias = Callable[[Any], Any]

_REASON = "a Python function runs on each value"


def with_arguments(func: Any, args: object, keywords: dict[str, Any]) -> Function:
    """The function that `apply` calls. Anything that pandas would not simply call is declined."""
    is_collection = pandas.api.types.is_list_like(func) or pandas.api.types.is_dict_like(func)
    if not callable(func) or is_collection or isinstance(func, np.ufunc):
        raise Decline("func is a name, a ufunc or a collection")
    if not isinstance(args, tuple | list):
        raise Decline("args is not a tuple")
    function: Function = func
    return (lambda value: func(value, *args, **keywords)) if args or keywords else function


def with_ufunc(obj: Any, ufunc: np.ufunc, args: object) -> Any:
    """`apply` gives a ufunc whole columns, and silences its warnings."""
    is_unary = ufunc.nin == ufunc.nout == 1 and type(args) is tuple and not args
    columns = plan_of(obj).columns
    if not (is_unary and all(c.is_numpy("iuf") for c in columns)):
        raise Decline("the ufunc is not of one plain number")
    if obj.empty:
        raise Decline("there are no values")
    with np.errstate(all="ignore"):
        return ufunc(obj)


@lowers("Series.apply", takes_object=True, keeps_attrs=False)
def apply(
    obj: Any, func: Any, args: object = (), *, by_row: object = "compat", **kwargs: Any
) -> Any:
    if isinstance(func, np.ufunc) and not kwargs and type(by_row) is str and by_row == "compat":
        return with_ufunc(obj, func, args)
    function = with_arguments(func, args, kwargs)
    if type(by_row) is not str or by_row != "compat":
        raise Decline("the function takes the whole Series")
    series: SeriesPlan = plan_of(obj)
    _check(series.rows, series.column, None)
    with InPandas("Series.apply", _REASON) as block:
        answers = _answers(series.rows, series.column, function)
        block.rows = series.rows.length()
        if not isinstance(answers, Column) and isinstance(answers[0], pandas.Series):
            return own_classes[pandas.DataFrame](list(answers), index=obj.index)
        result = from_plan(series.with_column(_as_column(answers, series.rows)))
    result.attrs = copy.deepcopy(obj.attrs)
    return result


def map_series(series: SeriesPlan, func: Any, na_action: object) -> SeriesPlan:
    """`Series.map`, given a function."""
    (column,) = _mapped("Series.map", series.rows, series.columns, func, na_action)
    return series.with_column(column)


@lowers("DataFrame.map")
def map_frame(frame: FramePlan, func: Any, na_action: object = None, **kwargs: Any) -> FramePlan:
    if not callable(func) or not frame.columns:
        raise Decline("func is not a function, or there are no columns")
    function = functools.partial(func, **kwargs) if kwargs else func
    columns = _mapped("DataFrame.map", frame.rows, frame.columns, function, na_action)
    return FramePlan(frame.index, columns, frame.labels)


def _mapped(
    call: str, rows: Rows, columns: tuple[Column, ...], function: Function, na_action: object
) -> list[Column]:
    for column in columns:
        _check(rows, column, na_action)
    results = []
    with InPandas(call, _REASON) as block:
        for column in columns:
            each = function if na_action is None else _skipping_missing(function, column.dtype)
            results.append(_as_column(_answers(rows, column, each), rows))
        block.rows = rows.length()
    return results


def _check(rows: Rows, column: Column, na_action: object) -> None:
    if not (na_action is None or (type(na_action) is str and na_action == "ignore")):
        raise Decline("na_action is unknown")
    if not (is_boxed_by_engine(column) or (column.dtype == object and na_action is None)):
        raise Decline(f"pandas calls the function on values of {column.dtype}")
    if rows.is_empty():
        raise Decline("there are no rows")


def _skipping_missing(function: Function, dtype: Dtype) -> Function:
    if dtype.kind in "biu":
        return function
    if dtype.kind == "f":
        return lambda value: value if value != value else function(value)
    missing = pandas.NaT if dtype.kind in "mM" else dtype.na_value
    return lambda value: value if value is missing else function(value)


def _unwrapped(array: Any) -> Any:
    return array.item() if array.ndim == 0 else array


def _answers(rows: Rows, column: Column, function: Function) -> Column | Values:
    (values,) = boxed(rows, [column])
    answers = call_on_each(function, values, rows.length(), np.ndarray, _unwrapped)
    del values
    # From pandas 3.1, what is made of `string` is nullable too.
    is_nullable = getattr(column.dtype, "na_value", None) is pandas.NA
    uniform = None if is_nullable else column_of_answers(answers, rows)
    return uniform or internals.mapped_values(answers.objects(), column.dtype)


def _as_column(answers: Column | Values, rows: Rows) -> Column:
    if isinstance(answers, Column):
        return answers
    return Column.from_values(internals.values_of(pandas.Series(answers, copy=False)), rows)
