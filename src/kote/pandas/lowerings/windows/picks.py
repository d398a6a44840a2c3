"""Picking and numbering within groups: `nlargest`, `nsmallest` and `ngroup`."""

import functools
from typing import Any

import pandas

from kote._engine import call, literal
from kote.pandas.elementwise.ordering import comparable
from kote.pandas.elementwise.scalars import NUMPY_INT64
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.groupby.groups import Groups, Keys, level_of
from kote.pandas.lowerings.groupby.selection import GroupedSeries
from kote.pandas.lowerings.windows.columnwise import Grouped
from kote.pandas.lowerings.windows.partitions import as_rows
from kote.pandas.plans import Column, Decline, LazyIndex, Rows, SeriesPlan
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import INT64, Storage
from kote.pandas.plans.late_index import LateIndex


def _extremes(largest: bool, grouped: GroupedSeries, n: object = 5, keep: object = "first") -> Any:
    series, grouping, count = grouped.values(), grouped.grouping, as_rows(n)
    keys, column, rows = Keys(grouping, series.rows), series.column, series.rows
    flags = (grouping.as_index, grouping.sort, grouping.group_keys, grouping.dropna)
    if not all(flags) or count < 1 or type(keep) is not str or keep != "first":
        raise Decline("this is native only with the default options")
    if len(keys.columns) > 1 or series.index.has_levels() or grouping.keys[0].is_level:
        raise Decline("there are several keys, or levels")
    (key,) = keys.columns
    if not column.is_numpy("if"):
        raise Decline(f"no exact rule for the extremes of {column.dtype} in groups")
    if key.storage not in (Storage.NUMPY, Storage.STRING):
        raise Decline("the key is nullable or categorical")
    if not rows.any(call("not", call("is_missing", key.expr))):
        raise Decline("there are no groups")
    position = rows.position
    plan = rows.plan.sort([(comparable(column, rows), largest, False)])
    plan, (number,) = plan.window([key.expr], [("row_number", (), 0)])
    plan = plan.filter(call("lt", number, literal(count, INT64)))
    plan = plan.filter(call("not", call("is_missing", key.expr))).sort([(key.expr, False, False)])
    plan = plan.project([column.expr, key.expr, position], ["values", "key", "index"])
    picked = Rows(plan.cache(whole=True))
    value, label, place = picked.plan.columns
    labels = functools.partial(
        _labels, picked, key.with_expr(label), Column(place, NUMPY_INT64), series.index
    )
    index = LateIndex(picked, [*grouping.names, *series.index.names], labels)
    return SeriesPlan(index, column.with_expr(value), series.name)


def _labels(rows: Rows, key: Column, position: Column, index: LazyIndex) -> Any:
    keys, positions = compute(rows, [key, position])
    outer, inner = (
        level_of(rows.plan, key, sort=True, dropna=True).values,
        index.get().take(positions),
    )
    if len(outer) == 1:
        return pandas.concat([pandas.DataFrame(index=inner)], keys=outer).index
    inner = pandas.MultiIndex.from_arrays([inner])
    codes = [outer.get_indexer(keys), *inner.codes]
    return pandas.MultiIndex([outer, *inner.levels], codes, verify_integrity=False)


lowers("SeriesGroupBy.nlargest")(functools.partial(_extremes, True))
lowers("SeriesGroupBy.nsmallest")(functools.partial(_extremes, False))


@lowers("SeriesGroupBy.ngroup", "DataFrameGroupBy.ngroup")
def ngroup(grouped: Grouped) -> SeriesPlan:
    plan = grouped.values()
    rows, keys = plan.rows, Keys(grouped.grouping, plan.rows)
    if any(column.storage is Storage.CATEGORY for column in keys.columns):
        raise Decline("unobserved categories may be numbered too")
    _ = rows.position
    groups = Groups(keys, ())
    number = groups.rows.position
    ours, theirs = ([key.expr for key in side] for side in (keys.columns, groups.keys))
    joined, (found,) = rows.plan.join(groups.rows.plan, "first", ours, theirs, [number])

    def resolve() -> Column:
        numbered = Rows(joined)
        column = Column.float_if_missing(found, NUMPY_INT64, numbered, call("is_missing", found))
        return Column.from_values(compute(numbered, [column])[0], rows, "ngroup")

    return SeriesPlan(plan.index, Column.deferred(resolve))
