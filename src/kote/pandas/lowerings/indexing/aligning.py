"""A Series brought to labels that are not its own, as in an assignment or in arithmetic."""

import functools
from typing import Any

from kote._engine import call
from kote.pandas.elementwise.gaps import moved, must_widen
from kote.pandas.lowerings.indexing.reindex import check_unique, looked_up
from kote.pandas.lowerings.joining.conversion import converted
from kote.pandas.lowerings.joining.subsets import with_gaps
from kote.pandas.plans import Column, Decline, LazyIndex, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.late_index import LateIndex


def related_by_masks(target: ObjectPlan, series: SeriesPlan) -> Column | None:
    """The Series on the rows of `target`, if masks took the rows of one from those of the other."""
    if target.rows is series.rows:
        return None
    if _is_taken_from(target.index, series):
        return series.column.with_expr(series.column.expr) if series.index.is_unique() else None
    return _spread(target, series)


def _is_taken_from(index: LazyIndex, series: SeriesPlan) -> bool:
    while (origin := index.rows.origin) is not None and index.parts is origin.index.parts:
        index = origin.index
        if index.rows is series.rows:
            _ = series.column.expr
            # A plan that has grown since may give the Series something that these rows lack.
            return series.rows.plan is origin.unfiltered and index.is_surely(series.index)
    return False


def _spread(target: ObjectPlan, series: SeriesPlan) -> Column | None:
    columns = with_gaps(target, series)
    return None if columns is None else columns[0]


def matched_by_labels(target: ObjectPlan, series: SeriesPlan) -> Column:
    """As `series.reindex(target.index)`. The join runs when the column is first used."""
    rows, column = target.rows, series.column
    if len(target.index.names) != len(series.index.names) or rows.is_empty():
        raise Decline("the indexes have different levels, or there are no rows")
    if target.index.has_levels() and target.index.names != series.index.names:
        raise Decline("the levels have different names")
    keys, labels = [], []
    for ours, theirs in zip(target.index.levels(), series.index.levels(), strict=True):
        if ours.dtype != theirs.dtype or ours.storage not in (Storage.NUMPY, Storage.STRING):
            raise Decline(f"no exact rule for matching labels of {ours.dtype} and {theirs.dtype}")
        keys.append(converted(ours, ours.dtype, rows))
        labels.append(converted(theirs, ours.dtype, series.rows))
    check_unique(series.index, labels)
    if column.storage is Storage.CARRIED:
        raise Decline(f"the gaps in {column.dtype} are left to pandas")
    source = series.with_column(column.with_expr(column.expr))
    _ = rows.position
    plan, found, (value,) = looked_up(rows.plan, keys, source, labels)

    def resolve() -> Column:
        joined, is_absent = Rows(plan), call("is_missing", found)
        if must_widen(column.dtype) and column.dtype.kind != "b":
            result = Column.float_if_missing(value, column.dtype, joined, is_absent)
        else:
            result = moved(source.column, value, lambda: joined.any(is_absent))
        return Column.from_values(compute(joined, [result])[0], rows, series.name)

    return Column.deferred(resolve, None if must_widen(column.dtype) else column.dtype)


def united(left: SeriesPlan, right: SeriesPlan) -> tuple[LazyIndex, Column, Column] | None:
    """The labels and operands of arithmetic, if a mask took one Series from rising labels."""
    for whole, part in ((left, right), (right, left)):
        if whole.rows is part.rows or whole.index.has_levels():
            continue
        column = _spread(whole, part) if whole.index.names == part.index.names else None
        if column is not None and whole.index.get().is_monotonic_increasing:
            labels = functools.partial(_union, left.index, right.index)
            index = LateIndex(whole.rows, whole.index.names, labels)
            return (index, left.column, column) if whole is left else (index, column, right.column)
    return None


def _union(left: LazyIndex, right: LazyIndex) -> Any:
    """Equal to the longer one, but whether it is a range or has a `freq` is up to pandas."""
    ours, theirs = left.get(), right.get()
    return ours if ours.equals(theirs) else ours.join(theirs, how="outer")
