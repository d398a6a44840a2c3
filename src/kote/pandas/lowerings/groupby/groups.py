"""One row a group, in pandas' order, with the index that pandas would give."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from kote._engine import Expr, Plan, call
from kote.pandas.elementwise import boxes
from kote.pandas.elementwise.ordering import can_be_missing, distinct_value, with_missing
from kote.pandas.internals import Values, flat_index
from kote.pandas.lowerings.groupby.keys import Grouping
from kote.pandas.plans import Column, Decline, KeyIndex, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.multi_index import Level, MultiKeyIndex
from kote.pandas.plans.rows import run_plan
from kote.pandas.plans.totals import Aggregate

# So many leading rows nearly always show that the groups are not in order.
_GLANCE_ROWS = 4096
_ORDERED = ("first", "last", "first_row", "last_row")


class Keys:
    """A grouping's keys as the engine takes them, over the rows that are aggregated.

    A `Grouper` makes pandas sort the object first. That is no matter only for `aggregating`.
    """

    def __init__(self, grouping: Grouping, rows: Rows, *, aggregating: bool = False) -> None:
        if grouping.snapshot is not None and not aggregating:
            raise Decline("only aggregates are native with a Grouper")
        self.grouping, self.rows = grouping, rows
        self.columns = [self._as_key(column) for column in grouping.columns_on(rows)]
        for column in self.columns:
            distinct_value(column, rows)

    def _as_key(self, column: Column) -> Column:
        """pandas infers the dtype of labels that are objects, and makes a missing one NaN."""
        if not (self.grouping.infers_labels and column.dtype == object and boxes.is_boxed(column)):
            return column
        boxes.require_some_present(column.expr, self.rows)
        if boxes.has_text_objects(column):
            return boxes.inferred_text(column.expr)
        if not self.grouping.dropna and self.rows.any(call("is_missing", column.expr)):
            raise Decline("a missing date would be labelled NaN")
        return column

    @property
    def has_unobserved(self) -> bool:
        """Whether categories or periods that no row has are groups too."""
        if self.grouping.periods is not None:
            return True
        is_category = (column.storage is Storage.CATEGORY for column in self.columns)
        return not self.grouping.observed and any(is_category)

    def are_surely_interleaved(self) -> bool:
        """Whether the first rows show that the rows are not already in the order of the groups."""
        position = self.rows.position
        ends = [("min", (position,), 0.0), ("max", (position,), 0.0)]
        groups = Groups(self, ends, self.rows.plan.limit(_GLANCE_ROWS))
        result = run_plan(groups.rows.plan, groups.values)
        first, last = result.take_numpy(0)[0], result.take_numpy(1)[0]
        return bool((first[1:] < last[:-1]).any())


class Groups:
    """The groups that some row is in. `values` has an expression for each of the aggregates.

    Groups with a missing key are dropped after aggregating. That is less work than testing every
    row, and their other keys still count for the levels of a MultiIndex.
    """

    def __init__(
        self,
        keys: Keys,
        aggregates: Sequence[Aggregate],
        source: Plan | None = None,
        *,
        whole: bool = True,
    ) -> None:
        """With `whole` the first run computes every aggregate, so that no later one must."""
        grouping = self._grouping = keys.grouping
        self._origin = keys.rows
        exprs = [column.expr for column in keys.columns]
        # The place of unobserved groups depends on first appearances, even if they are sorted.
        keep_order = not grouping.sort or (keys.has_unobserved and grouping.periods is None)
        plan = source or keys.rows.plan
        if grouping.periods is not None and any(a[0] in _ORDERED for a in aggregates):
            plan = plan.sort([(grouping.periods.times, False, True)])
        self._all = plan.aggregate(exprs, aggregates, keep_order=keep_order).cache(whole=whole)
        outputs = self._all.columns
        self.keys = [Column(e, c.dtype) for e, c in zip(outputs, keys.columns, strict=False)]
        self.values = outputs[len(exprs) :]
        self.rows = Rows(_arranged(self._all, self.keys, grouping.sort, grouping.dropna))

    def index(self) -> KeyIndex:
        names = self._grouping.names
        if len(self.keys) == 1:
            return KeyIndex(self.rows, self.keys, names)
        return MultiKeyIndex(self.rows, self.keys, names, self.level_values(), self._origin)

    def level_values(self, *, sort: bool = False) -> list[Level]:
        """Each key's distinct values, in the order of the groups unless `sort`."""
        grouping = self._grouping
        return [
            level_of(self._all, column, sort=sort or grouping.sort, dropna=grouping.dropna)
            if key.periods is None
            else Level(key.periods.level, is_surely_sorted=True, may_be_regular=True)
            for key, column in zip(grouping.keys, self.keys, strict=True)
        ]

    def any(self, condition: Expr) -> bool:
        """Whether `condition` is true of some group. This computes and keeps all the aggregates."""
        # A cache that is not whole keeps only what its first run reads.
        plan = _arranged(self._all, self.keys, False, self._grouping.dropna)
        return run_plan(plan.filter(condition).limit(1), self._all.columns).rows > 0

    def with_unobserved(self, columns: Sequence[Column]) -> tuple[Any, list[Values], NDArray[Any]]:
        """The index of all groups; `columns` for the observed ones; and each group's place in
        those, or -1.

        pandas' order of unobserved groups has many cases. So it groups the observed keys itself,
        which are one row a group, in the order of their first appearance.
        """
        grouping = self._grouping
        arrays = compute(Rows(self._all), [*self.keys, *columns])
        keys, values = arrays[: len(self.keys)], arrays[len(self.keys) :]
        if grouping.periods is not None:
            labels = grouping.periods.labels
            return labels, values, flat_index(keys[0]).get_indexer(labels)
        by = [
            pandas.Series(v, name=n, copy=False) for v, n in zip(keys, grouping.names, strict=True)
        ]
        numbers = pandas.Series(np.arange(len(keys[0]), dtype=np.float64))
        found = numbers.groupby(
            by, sort=grouping.sort, dropna=grouping.dropna, observed=False
        ).max()
        return found.index, values, found.fillna(-1).to_numpy(np.intp)


def level_of(plan: Plan, key: Column, *, sort: bool, dropna: bool) -> Level:
    """The distinct values of `key` in `plan`: sorted, or else in order of first appearance."""

    def find() -> Any:
        distinct = plan.aggregate([key.expr], (), keep_order=not sort)
        level = Column(distinct.columns[0], key.dtype)
        (values,) = compute(Rows(_arranged(distinct, [level], sort, dropna)), [level])
        return flat_index(values)

    return Level(find, sort, can_be_missing(key) and not dropna)


def _arranged(plan: Plan, keys: Sequence[Column], sort: bool, dropna: bool) -> Plan:
    values = [with_missing(key) for key in keys]
    if dropna:
        for key, value in zip(keys, values, strict=True):
            if can_be_missing(key):
                plan = plan.filter(call("not", call("is_missing", value)))
    return plan.sort([(value, False, False) for value in values]) if sort else plan
