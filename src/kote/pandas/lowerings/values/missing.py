"""`isna`, `notna`, `fillna`, `dropna` and `combine_first`."""

import functools
from collections.abc import Sequence
from typing import Any

import pandas

from kote._engine import call, cast, literal
from kote.pandas import internals
from kote.pandas.elementwise import logic, replacement, scalars
from kote.pandas.elementwise.numbers import Operand
from kote.pandas.elementwise.ordering import can_be_missing
from kote.pandas.elementwise.scalars import NUMPY_BOOL
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import is_own, plan_of
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.operands import row_operand, scalar_operand
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.alignment import aligned_columns
from kote.pandas.plans.decline import check_flags
from kote.pandas.plans.dtypes import INT64, Storage
from kote.pandas.plans.index import by_mask
from kote.pandas.plans.totals import totals_of


@lowers("Series.isna", "Series.isnull", "DataFrame.isna", "DataFrame.isnull")
def isna(plan: ObjectPlan) -> ObjectPlan:
    return plan.with_columns([Column(replacement.is_missing(c), NUMPY_BOOL) for c in plan.columns])


@lowers("Series.notna", "Series.notnull", "DataFrame.notna", "DataFrame.notnull")
def notna(plan: ObjectPlan) -> ObjectPlan:
    return plan.with_columns([Column(replacement.is_present(c), NUMPY_BOOL) for c in plan.columns])


def _as_function(method: str, obj: Any) -> Any:
    if not is_own(obj):
        return Decline("the argument is not one of kote's frames or Series")
    return getattr(obj, method)()


lowers("isna", "isnull")(functools.partial(_as_function, "isna"))
lowers("notna", "notnull")(functools.partial(_as_function, "notna"))


@lowers("Series.fillna")
def series_fillna(series: SeriesPlan, value: object) -> SeriesPlan:
    is_series = isinstance(value, pandas.Series)
    operand = row_operand(series, value) if is_series else scalar_operand(value)
    return series.with_column(_filled(series.column, operand, series.rows))


def _filled(column: Column, value: Operand, rows: Rows) -> Column:
    """A number among text, or text among numbers, does no harm if nothing is missing."""
    try:
        return replacement.filled(column, value)
    except Decline:
        is_harmless = column.storage is Storage.STRING and scalars.is_number(value)
        is_harmless |= column.dtype == "float64" and type(value) is str
        if not is_harmless or rows.any(replacement.is_missing(column)):
            raise
    return column


@lowers("Series.combine_first", "DataFrame.combine_first")
def combine_first(plan: ObjectPlan, other: Any) -> ObjectPlan:
    if not isinstance(other, pandas.DataFrame if isinstance(plan, FramePlan) else pandas.Series):
        raise Decline("the other object is of another class")
    theirs = plan_of(other)
    if isinstance(plan, FramePlan):
        is_alike = plan.labels.identical(theirs.labels) and plan.labels.index.is_unique
        if not (is_alike and plan.index.is_surely(theirs.index) and internals.SINCE_3_1):
            raise Decline("the frames may differ in their labels, or pandas may sort them")
    pairs = list(zip(plan.columns, aligned_columns(plan, theirs), strict=True))
    if any(ours.dtype != column.dtype for ours, column in pairs) or plan.rows.is_empty():
        raise Decline("the dtypes differ, or there are no rows")
    return plan.with_columns([replacement.filled(*pair) for pair in pairs])


@lowers("DataFrame.fillna")
def frame_fillna(frame: FramePlan, value: Any) -> FramePlan:
    if not isinstance(value, dict | pandas.Series):
        operand = scalar_operand(value)
        return frame.with_columns([_filled(c, operand, frame.rows) for c in frame.columns])
    columns = list(frame.columns)
    for label, item in value.items():
        position = frame.labels.find(label)
        if position is not None:
            columns[position] = series_fillna(frame.series(position), item).column
        elif label in frame.labels:
            raise Decline("a label names several columns")
    return frame.with_columns(columns)


@lowers("Series.dropna")
def series_dropna(series: SeriesPlan, *, ignore_index: object = False) -> SeriesPlan:
    check_flags(ignore_index)
    if can_be_missing(series.column):
        series = series.filter(replacement.is_present(series.column), by_mask)
    return series.with_default_index() if ignore_index else series


@lowers("DataFrame.dropna")
def frame_dropna(
    frame: FramePlan,
    *,
    axis: object = 0,
    how: object = NO_DEFAULT,
    thresh: object = NO_DEFAULT,
    subset: object = None,
    ignore_index: object = False,
) -> FramePlan:
    check_flags(ignore_index)
    if axis in (1, "columns") and subset is None and not ignore_index:
        return _without_sparse_columns(frame, how, thresh)
    if axis not in (0, "index"):
        raise Decline("columns are dropped by some of the rows")
    columns: Sequence[Column | None] = frame.columns
    if subset is not None:
        labels = list(subset) if isinstance(subset, list | pandas.Index) else [subset]
        columns = [frame.find_unique_column(label) for label in labels]
    if not columns or None in columns or isinstance(subset, tuple):
        raise Decline("subset does not name some columns, each once")
    present = [replacement.is_present(column) for column in columns if column is not None]
    if thresh is NO_DEFAULT and (how is NO_DEFAULT or how in ("any", "all")):
        keep = logic.folded("or" if how == "all" else "and", present)
    elif how is NO_DEFAULT and type(thresh) is int and abs(thresh) < 2**63:
        count = logic.folded("add", [cast(flag, INT64) for flag in present])
        keep = call("ge", count, literal(thresh, INT64))
    else:
        raise Decline("how and thresh are not one valid rule")
    kept = frame.filter(keep)
    return kept.with_default_index() if ignore_index else kept


def _without_sparse_columns(frame: FramePlan, how: object, thresh: object) -> FramePlan:
    counts = [("sum", [replacement.is_present(column)], 0.0) for column in frame.columns]
    if not (counts and frame.labels.is_text):
        raise Decline("there are no columns, or they have no names")
    if thresh is NO_DEFAULT and (how is NO_DEFAULT or how in ("any", "all")):
        least = 1 if how == "all" else frame.rows.length()
    elif how is NO_DEFAULT and scalars.is_number(thresh):
        least = thresh
    else:
        raise Decline("how and thresh are not one valid rule")
    found = totals_of(frame.rows.plan, counts)
    return frame.select([n for n, count in enumerate(found) if count >= least])
