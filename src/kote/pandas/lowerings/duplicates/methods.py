"""`drop_duplicates`, `duplicated` and `unique`."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from kote._engine import Plan, call, literal
from kote.pandas.elementwise import few_objects
from kote.pandas.elementwise.ordering import distinct_value
from kote.pandas.elementwise.scalars import NUMPY_BOOL
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.duplicates.rare import rare_duplicates
from kote.pandas.lowerings.duplicates.scattered import scattered_duplicates
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import INT64
from kote.pandas.plans.index import Step, by_mask, by_take
from kote.pandas.plans.totals import Aggregate


@lowers("DataFrame.drop_duplicates")
def drop_from_frame(
    frame: FramePlan, subset: object = None, *, keep: object = "first", ignore_index: object = False
) -> ObjectPlan:
    return _dropped(frame, _keys(frame, subset), keep, ignore_index, by_take)


@lowers("Series.drop_duplicates")
def drop_from_series(
    series: SeriesPlan, *, keep: object = "first", ignore_index: object = False
) -> ObjectPlan:
    return _dropped(series, series.columns, keep, ignore_index, by_mask)


@lowers("DataFrame.duplicated", takes_object=True)
def duplicated_in_frame(obj: Any, subset: object = None, keep: object = "first") -> SeriesPlan:
    frame = plan_of(obj)
    if obj.attrs and frame.rows.is_empty():
        raise Decline("pandas drops the attrs for lack of rows")
    return SeriesPlan(frame.index, _duplicated(frame.rows, _keys(frame, subset), keep))


@lowers("Series.duplicated")
def duplicated_in_series(series: SeriesPlan, keep: object = "first") -> SeriesPlan:
    return series.with_column(_duplicated(series.rows, series.columns, keep))


@lowers("Series.unique")
def unique(series: SeriesPlan) -> Any:
    column = series.column
    distinct_value(column, series.rows)
    plan = series.rows.plan.aggregate([column.expr], _first_of([column]), keep_order=True)
    return compute(Rows(plan), [column.with_expr(plan.columns[-1])])[0]


def subset_columns(frame: FramePlan, subset: Any) -> Sequence[Column]:
    if not (frame.columns and frame.labels.is_flat and frame.labels.index.is_unique):
        raise Decline("there are no columns, or their labels repeat or have levels")
    if subset is None:
        return frame.columns
    is_list = isinstance(subset, list | pandas.Index) or (
        type(subset) is tuple and frame.labels.is_text
    )
    labels = list(subset) if is_list else [subset]
    columns = [c for label in labels if (c := frame.find_unique_column(label)) is not None]
    if not labels or len(columns) < len(labels):
        raise Decline("subset does not name columns")
    return columns


def _keys(frame: FramePlan, subset: object) -> Sequence[Column]:
    """pandas factorizes several columns, but tells None from NaN in a single one."""
    columns = subset_columns(frame, subset)
    return columns if len(columns) == 1 else [few_objects.as_key(column) for column in columns]


def _first_of(columns: Sequence[Column]) -> list[Aggregate]:
    """A float key stands for both zeros, so the first row must say which it was."""
    return [("first_row", (c.expr,), 0) for c in columns if c.dtype.kind == "f"]


def _rare(rows: Rows, columns: Sequence[Column], keep: object) -> NDArray[np.bool_] | None:
    if keep is not False and not (type(keep) is str and keep in ("first", "last")):
        raise Decline("keep is not valid")
    for column in columns:
        distinct_value(column, rows)
    _ = rows.position
    return rare_duplicates(rows, columns, keep, functools.partial(_kept, rows, columns, keep))


def _kept(rows: Rows, columns: Sequence[Column], keep: object, source: Plan) -> Plan:
    """The positions of the rows of `source` that are no duplicates, in any order."""
    end = ("max" if keep == "last" else "min", (rows.position,), 0)
    plan = source.aggregate([column.expr for column in columns], [end, ("count_rows", (), 0)])
    position, count = plan.columns[-2:]
    if keep is False:
        plan = plan.filter(call("eq", count, literal(1, INT64)))
    return plan.project([position], ["position"]).cache()


def _dropped(
    plan: ObjectPlan, columns: Sequence[Column], keep: object, ignore_index: object, step: Step
) -> ObjectPlan:
    rows = plan.rows
    if type(ignore_index) is not bool or (ignore_index and rows.is_empty()):
        raise Decline("ignore_index is not a bool, or pandas overlooks it for lack of rows")
    flags = _rare(rows, columns, keep)
    if flags is None and (found := scattered_duplicates(rows, columns, keep)) is not None:
        result = plan.filter(call("not", found.flags), step) if found.total else plan
        result.rows.known_length = rows.length() - found.total
    elif flags is None:
        kept = _kept(rows, columns, keep, rows.plan)
        left, _ = rows.plan.join(kept, "semi", [rows.position], kept.columns, ())
        result = plan.with_index(plan.index.after_filter(Rows(left), step))
    elif flags.any():
        result = plan.filter(call("not", Column.from_values(flags, rows, "duplicated").expr), step)
        result.rows.known_length = len(flags) - int(np.count_nonzero(flags))
    else:
        result = plan
    return result.with_default_index() if ignore_index else result


def _duplicated(rows: Rows, columns: Sequence[Column], keep: object) -> Column:
    if (flags := _rare(rows, columns, keep)) is not None:
        return Column.from_values(flags, rows, "duplicated")
    if (found := scattered_duplicates(rows, columns, keep)) is not None:
        return Column(found.flags, NUMPY_BOOL)
    kept = _kept(rows, columns, keep, rows.plan)

    def resolve() -> Column:
        plan, (found,) = rows.plan.join(kept, "first", [rows.position], kept.columns, kept.columns)
        (values,) = compute(Rows(plan), [Column(call("is_missing", found), NUMPY_BOOL)])
        return Column.from_values(values, rows, "duplicated")

    return Column.deferred(resolve, NUMPY_BOOL)
