"""`round` and `clip`."""

from typing import Any

import numpy as np
import pandas

from kote.pandas.elementwise import adjustment
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.arguments import each_column, is_across, is_down
from kote.pandas.lowerings.operands import row_operand, scalar_operand
from kote.pandas.lowerings.reductions.columns import EXACT_IN_FLOAT
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, SeriesPlan
from kote.pandas.plans.dtypes import Storage


@lowers("Series.round", "DataFrame.round", "Series.__round__", "DataFrame.__round__")
def round_values(plan: ObjectPlan, decimals: Any = 0, out: object = None) -> ObjectPlan:
    """`np.round` passes `out`."""
    counts = decimals.values() if type(decimals) is dict else [decimals]
    if out is not None or not all(type(count) is int for count in counts):
        raise Decline("out is given, or decimals is not an int")
    return each_column(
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
    elif axis is not None and not is_down(axis):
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
