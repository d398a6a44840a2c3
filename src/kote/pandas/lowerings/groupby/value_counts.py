"""`value_counts` of a Series, a frame and a group-by."""

import functools
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call, cast
from kote.pandas import internals
from kote.pandas.elementwise.numbers import dtype_in
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import to_pandas
from kote.pandas.lowerings.duplicates.methods import subset_columns
from kote.pandas.lowerings.groupby.groups import Groups, Keys, level_of
from kote.pandas.lowerings.groupby.keys import Grouping, Key
from kote.pandas.lowerings.groupby.results import aggregate
from kote.pandas.lowerings.groupby.selection import GroupedFrame, GroupedSeries
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.lowerings.sorting.sort_index import sort_index
from kote.pandas.plans import (
    Column,
    Decline,
    FramePlan,
    ObjectPlan,
    PositionIndex,
    Rows,
    SeriesPlan,
)
from kote.pandas.plans.column import compute
from kote.pandas.plans.decline import check_flags
from kote.pandas.plans.dtypes import FLOAT64, INT64, Dtype, Storage, engine_type
from kote.pandas.plans.index import by_subscript
from kote.pandas.plans.multi_index import MultiKeyIndex

_INT64, _FLOAT64 = np.dtype(np.int64), np.dtype(np.float64)
_ROWS = ("count_rows", (), 0.0)


@lowers("Series.value_counts", keeps_attrs=False)
def of_series(
    series: SeriesPlan,
    normalize: object = False,
    sort: object = True,
    ascending: object = False,
    bins: object = None,
    dropna: object = True,
) -> ObjectPlan:
    check_flags(normalize, sort, ascending, dropna)
    column, storage = series.column, series.column.storage
    if bins is not None or (column.dtype.kind in "mM" and not sort):
        raise Decline("there are bins, or pandas may infer a freq")
    grouping = _grouping(series, [series.name], [column], bool(dropna))
    groups = Groups(Keys(replace(grouping, infers_labels=False), series.rows), [_ROWS])
    if storage is Storage.CATEGORY:
        counts = _of_categories(groups, series.name)
    else:
        dtype = _count_dtype(column.dtype)
        counts = SeriesPlan(groups.index(), Column(groups.values[0], dtype))
        if storage is Storage.MASKED and not dropna:
            is_missing = call("is_missing", groups.keys[0].expr)
            counts = counts.with_rows(counts.rows.plan.sort([(is_missing, False, False)]))
    return _finished(counts, bool(normalize), bool(sort), bool(ascending))


@lowers("DataFrame.value_counts", keeps_attrs=False)
def of_frame(
    frame: FramePlan,
    subset: Any = None,
    normalize: object = False,
    sort: object = True,
    ascending: object = False,
    dropna: object = True,
) -> ObjectPlan:
    check_flags(normalize, sort, ascending, dropna)
    columns = subset_columns(frame, subset)
    is_list = subset is None or type(subset) is list
    names = frame.labels.tolist() if subset is None else subset if is_list else [subset]
    if not all(type(name) is str and name not in frame.index.names for name in names):
        raise Decline("a label is not text, or names an index level too")
    grouping = replace(_grouping(frame, names, columns, bool(dropna)), observed=False)
    index, (sizes,) = aggregate(grouping, frame.rows, [(Column(None, _INT64), Request("size"))])
    if is_list and len(columns) == 1:
        (key,) = index.levels()
        if key.storage is Storage.CATEGORY:
            raise Decline("the level would hold every category")
        level = level_of(index.rows.plan, key, sort=True, dropna=True)
        index = MultiKeyIndex(index.rows, [key], names, [level])
    return _finished(SeriesPlan(index, sizes), bool(normalize), bool(sort), bool(ascending))


@lowers("SeriesGroupBy.value_counts")
def of_grouped_series(
    grouped: GroupedSeries,
    normalize: object = False,
    sort: object = True,
    ascending: object = False,
) -> ObjectPlan:
    series = grouped.values()
    return _of_groups(grouped.grouping, series, [series.name], normalize, sort, ascending)


@lowers("DataFrameGroupBy.value_counts")
def of_grouped_frame(
    grouped: GroupedFrame,
    *,
    normalize: object = False,
    sort: object = True,
    ascending: object = False,
) -> ObjectPlan:
    frame = grouped.values()
    return _of_groups(grouped.grouping, frame, frame.labels.tolist(), normalize, sort, ascending)


def _of_groups(
    outer: Grouping,
    values: ObjectPlan,
    names: Sequence[Hashable],
    normalize: object,
    sort: object,
    ascending: object,
) -> ObjectPlan:
    check_flags(normalize, sort, ascending)
    keys = Keys(outer, values.rows)
    names, columns = [*outer.names, *names], [*keys.columns, *values.columns]
    if not (outer.as_index and outer.dropna and values.columns):
        raise Decline("this is native only with the default as_index and dropna")
    if len(set(names)) < len(names) or not all(type(name) is str for name in names):
        raise Decline("the names repeat, or are not text")
    if any(column.storage is Storage.ARROW for column in columns):
        raise Decline("Arrow counts have their own type")
    if isinstance(values, SeriesPlan) and values.column.storage is Storage.MASKED:
        raise Decline("nullable counts have their own type")
    if any(column.storage is Storage.CATEGORY for column in columns):
        options = {"normalize": normalize, "sort": sort, "ascending": ascending}
        return _with_categories(outer, values, names, columns, options)
    groups = Groups(Keys(_grouping(values, names, columns, True), values.rows), [_ROWS])
    width = len(outer.keys)
    levels = [*groups.level_values(sort=outer.sort)[:width], *groups.level_values()[width:]]
    index = MultiKeyIndex(groups.rows, groups.keys, names, levels, values.rows)
    counts = SeriesPlan(index, Column(groups.values[0], _INT64))
    within = [key.expr for key in groups.keys[:width]]
    if outer.sort and width == 1 and columns[0].storage is not Storage.STRING:
        return _laid_out(counts, bool(normalize), bool(sort), bool(ascending))
    result = _finished(counts, bool(normalize), bool(sort), bool(ascending), within)
    if outer.sort:
        result = sort_index(result, level=list(range(width)), sort_remaining=False)
    return result


def _with_categories(
    outer: Grouping,
    values: ObjectPlan,
    names: Sequence[Hashable],
    columns: Sequence[Column],
    options: dict[str, object],
) -> ObjectPlan:
    """The engine counts each combination, and pandas adds the unobserved ones and orders them."""
    if any(column.storage is Storage.CARRIED for column in columns) or values.rows.is_empty():
        raise Decline("there are objects, or no rows")
    groups = Groups(Keys(_grouping(values, names, columns, False), values.rows), [_ROWS])
    *arrays, counts = compute(groups.rows, [*groups.keys, Column(groups.values[0], _INT64)])
    distinct = pandas.DataFrame(dict(zip(names, arrays, strict=True)))
    keys = outer.names if outer.as_list else outer.names[0]
    grouped = distinct.groupby(keys, sort=outer.sort, observed=outer.observed)
    if isinstance(values, SeriesPlan):
        grouped = grouped[values.name]
    return SeriesPlan.in_memory(internals.weighted_value_counts(grouped, counts, options))


def _laid_out(counts: SeriesPlan, normalize: bool, sort: bool, ascending: bool) -> ObjectPlan:
    """pandas orders equal counts by an unstable sort of such a key, so that very sort runs."""
    result = to_pandas(counts.renamed("proportion" if normalize else "count"))
    result = result.take(result.index.get_level_values(0).argsort())
    if sort:
        result = result.sort_values(ascending=ascending, kind="stable")
    result = result.sort_index(level=[0], sort_remaining=False)
    if normalize:
        result /= result.groupby(level=0).transform("sum")
    return SeriesPlan.in_memory(result)


def _grouping(
    plan: ObjectPlan, names: Sequence[Hashable], columns: Sequence[Column], dropna: bool
) -> Grouping:
    keys = [Key(name, column, None) for name, column in zip(names, columns, strict=True)]
    return replace(Grouping.by_default(plan, keys), sort=False, dropna=dropna)


@functools.cache
def _count_dtype(dtype: Dtype) -> Dtype:
    """For nullable text this differs between pandas' versions."""
    return pandas.Series([], dtype=dtype).value_counts().dtype


def _of_categories(groups: Groups, name: Hashable) -> SeriesPlan:
    """Every category in its order, and then the missing values if there are any."""
    (key,) = groups.keys
    codes, found = compute(
        groups.rows, [Column(cast(key.expr, INT64), _INT64), Column(groups.values[0], _INT64)]
    )
    size = len(key.dtype.categories)
    places = np.arange(size + (codes < 0).any())
    places[size:] = -1
    counts = np.zeros(len(places), np.int64)
    counts[codes] = found
    labels = internals.categorical_array(places.astype(engine_type(key.dtype).kind), key.dtype)
    rows = Rows.in_memory(len(places))
    index = PositionIndex(rows, pandas.CategoricalIndex(labels, name=name))
    return SeriesPlan(index, Column.from_values(counts, rows))


def _finished(
    counts: SeriesPlan, normalize: bool, sort: bool, ascending: bool, within: Sequence[Expr] = ()
) -> ObjectPlan:
    """Proportions are those among the rows that agree in the values `within`."""
    count, plan = counts.column.expr, counts.rows.plan
    result = counts.renamed("proportion" if normalize else "count")
    if normalize:
        totals = plan.aggregate(within, [("sum", (count,), 0)])
        *keys, total = totals.columns
        plan, (total,) = plan.join(totals, "first", within, keys, [total])
        dtype = dtype_in(counts.column.storage, _FLOAT64)
        share = call("div", cast(count, FLOAT64), cast(total, FLOAT64))
        result = result.with_column(Column(cast(share, engine_type(dtype)), dtype))
    if sort:
        plan = plan.sort([(count, not ascending, False)])
    return result.with_rows(plan, by_subscript).cached() if sort or normalize else result
