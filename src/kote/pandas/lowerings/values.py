"""`astype`, `infer_objects`, `round`, `clip` and `replace`."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas

from kote.pandas.elementwise import adjustment, conversion, distinct
from kote.pandas.face.registry import lowers
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.operands import row_operand, scalar_operand
from kote.pandas.lowerings.reductions.across import is_across
from kote.pandas.lowerings.reductions.request import EXACT_IN_FLOAT
from kote.pandas.lowerings.text.substituting import substituted
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.dtypes import Storage

Change = Callable[[Column, Any], Column]


def _arguments(plan: ObjectPlan, argument: Any) -> dict[int, Any]:
    """By position. `argument` is for all columns, or is a dictionary for some of a frame's."""
    if type(argument) is not dict:
        return dict.fromkeys(range(len(plan.columns)), argument)
    if not isinstance(plan, FramePlan) or not plan.labels.is_text:
        raise Decline("a dictionary is given, but no columns have names")
    found = {}
    for label, own in argument.items():
        position = plan.labels.find(label) if type(label) is str else None
        if position is not None:
            found[position] = own
        elif type(label) is not str or label in plan.labels:
            raise Decline("a key is not the name of one column")
    return found


def _with_changed(plan: ObjectPlan, changed: Mapping[int, Column]) -> ObjectPlan:
    return plan.with_columns([changed.get(n, column) for n, column in enumerate(plan.columns)])


def _each_column(plan: ObjectPlan, argument: Any, change: Change) -> ObjectPlan:
    arguments = _arguments(plan, argument).items()
    return _with_changed(plan, {n: change(plan.columns[n], own) for n, own in arguments})


@lowers("Series.astype", "DataFrame.astype")
def astype(plan: ObjectPlan, dtype: Any, *, errors: object = "raise") -> ObjectPlan:
    if errors not in ("raise", "ignore"):
        raise Decline("errors is unknown")
    labels = dtype if type(dtype) is dict else ()
    if isinstance(plan, FramePlan) and not all(label in plan.labels for label in labels):
        raise Decline("a key is not a column")
    wanted = (
        {k: _as_dtype(v) for k, v in dtype.items()} if type(dtype) is dict else _as_dtype(dtype)
    )
    dtypes = _arguments(plan, wanted)
    columns = conversion.all_converted([(plan.columns[n], dtypes[n]) for n in dtypes], plan.rows)
    return _with_changed(plan, dict(zip(dtypes, columns, strict=True)))


@lowers("Series.infer_objects", "DataFrame.infer_objects")
def infer_objects(plan: ObjectPlan) -> ObjectPlan:
    if any(column.storage is Storage.CARRIED for column in plan.columns):
        raise Decline("a column may hold objects")
    return plan


def _as_dtype(dtype: object) -> Any:
    is_class = isinstance(dtype, type) and issubclass(dtype, pandas.api.extensions.ExtensionDtype)
    if dtype is None or is_class:
        raise Decline("no dtype is named")
    try:
        return pandas.api.types.pandas_dtype(dtype)
    except (TypeError, ValueError, NotImplementedError, ImportError):
        raise Decline("the dtype is unknown") from None


@lowers("Series.round", "DataFrame.round", "Series.__round__", "DataFrame.__round__")
def round_values(plan: ObjectPlan, decimals: Any = 0, out: object = None) -> ObjectPlan:
    """`np.round` passes `out`."""
    counts = decimals.values() if type(decimals) is dict else [decimals]
    if out is not None or not all(type(count) is int for count in counts):
        raise Decline("out is given, or decimals is not an int")
    return _each_column(
        plan, decimals, lambda column, own: adjustment.rounded(column, own, plan.rows)
    )


@lowers("Series.clip", "DataFrame.clip")
def clip(
    plan: ObjectPlan,
    lower: Any = None,
    upper: Any = None,
    *,
    axis: object = None,
    out: object = None,
) -> ObjectPlan:
    """`np.clip` passes `out`."""
    if isinstance(plan, FramePlan) and is_across(axis) and out is None:
        if isinstance(lower, pandas.Series) or isinstance(upper, pandas.Series):
            return _clipped_by_column(plan, lower, upper)
    elif axis is not None and (type(axis) not in (int, str) or axis not in (0, "index")):
        raise Decline("axis is unknown")
    lower, upper = _bound(plan, lower), _bound(plan, upper)
    if out is not None or (lower is None and upper is None):
        raise Decline("out is given, or no bound")
    if not any(bound is None or isinstance(bound, Column) for bound in (lower, upper)):
        try:
            lower, upper = min(lower, upper), max(lower, upper)
        except TypeError:
            raise Decline("the bounds do not compare") from None
    return plan.with_columns([adjustment.clipped(c, lower, upper, plan.rows) for c in plan.columns])


def _clipped_by_column(frame: FramePlan, lower: Any, upper: Any) -> FramePlan:
    """As in `df.clip(df.quantile(0.01), df.quantile(0.99), axis=1)`."""
    columns = []
    bounds = _bound_of_each(frame, lower), _bound_of_each(frame, upper)
    for column, low, high in zip(frame.columns, *bounds, strict=True):
        dtype = column.dtype
        if column.storage is not Storage.NUMPY or not (dtype.kind in "iu" or dtype == np.float64):
            raise Decline(f"no exact rule for clipping {dtype} by a Series")
        if dtype.kind != "f":
            limits = np.iinfo(dtype)
            least, most = max(limits.min, -EXACT_IN_FLOAT), min(limits.max, EXACT_IN_FLOAT)
            if not all(bound is None or least <= bound <= most for bound in (low, high)):
                raise Decline("a bound is outside the range of its column")
        columns.append(adjustment.clipped(column, low, high, frame.rows))
    return frame.with_columns(columns)


def _bound_of_each(frame: FramePlan, bounds: Any) -> list[Any]:
    if bounds is None:
        return [None] * len(frame.columns)
    is_plain = isinstance(bounds, pandas.Series) and bounds.dtype == np.float64
    if not (is_plain and bounds.index.identical(frame.labels.index) and not bounds.hasnans):
        raise Decline("the bounds are not a float for each column, in the columns' order")
    return list(bounds.tolist())


def _bound(plan: ObjectPlan, bound: object) -> Any:
    if isinstance(plan, SeriesPlan) and isinstance(bound, pandas.Series):
        return row_operand(plan, bound)
    return None if pandas.isna(scalar_operand(bound)) else bound


@lowers("Series.replace", "DataFrame.replace")
def replace(
    plan: ObjectPlan, to_replace: Any = None, value: Any = NO_DEFAULT, *, regex: object = False
) -> ObjectPlan:
    if type(regex) is not bool or to_replace is None:
        raise Decline("regex is not a bool, or nothing is replaced")
    if regex:
        each = (SeriesPlan(plan.index, column) for column in plan.columns)
        return plan.with_columns([substituted(series, to_replace, value) for series in each])
    pairs: object
    if type(to_replace) is not dict:
        if type(value) is dict:
            pairs = {label: _pairs(to_replace, new) for label, new in value.items()}
        else:
            pairs = _pairs(to_replace, value)
    elif value is not NO_DEFAULT:
        news: Mapping[Any, Any] = value
        if type(value) is not dict:
            news = dict.fromkeys(to_replace, scalar_operand(value))
        pairs = {key: _pairs(old, news[key]) for key, old in to_replace.items() if key in news}
    elif to_replace and all(type(own) is dict for own in to_replace.values()):
        pairs = {label: _pairs([*own], [*own.values()]) for label, own in to_replace.items()}
    else:
        pairs = _pairs([*to_replace], [*to_replace.values()])
    return _each_column(plan, pairs, lambda column, own: _replaced(column, own, plan.rows))


def _replaced(column: Column, pairs: list[tuple[Any, Any]], rows: Rows) -> Column:
    """pandas finds the dtype, where the engine has no rule for it and the values may be few."""
    try:
        return adjustment.replaced(column, pairs, rows)
    except Decline:
        is_discrete = column.storage is Storage.STRING or column.dtype.kind in "biu"
        is_plain = all(new is not None and new is not pandas.NA for _, new in pairs)
        if not (pairs and is_plain and (is_discrete or distinct.has_few_values(column))):
            raise
    olds, news = map(list, zip(*pairs, strict=True))
    return distinct.by_distinct_value(column, rows, lambda values: values.replace(olds, news))


def _pairs(old: Any, new: Any) -> list[tuple[Any, Any]]:
    if new is NO_DEFAULT:
        raise Decline("no value is given")
    if type(old) not in (list, tuple):
        old, new = [old], [new]
    elif type(new) not in (list, tuple):
        new = [new] * len(old)
    if len(old) != len(new):
        raise Decline("the lists differ in length")
    return list(zip(map(scalar_operand, old), map(scalar_operand, new), strict=True))
