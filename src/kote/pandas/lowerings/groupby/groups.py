"""One row a group, in pandas' order, with the index that pandas would give."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from kote._engine import Expr, Plan, call
from kote.pandas.internals import Values, flat_index
from kote.pandas.lowerings.groupby.keys import Grouping
from kote.pandas.lowerings.reductions.request import Aggregate
from kote.pandas.lowerings.sorting.order import (
    can_be_missing,
    comparable,
    is_nullable_float,
    with_missing,
)
from kote.pandas.plans import Column, Decline, KeyIndex, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.multi_index import Level, MultiKeyIndex
from kote.pandas.plans.rows import run_plan

# So many leading rows nearly always show that the groups are not in order.
_GLANCE_ROWS = 4096


class Keys:
    """A grouping's keys as the engine takes them, over the rows that are aggregated."""

    def __init__(self, grouping: Grouping, rows: Rows) -> None:
        self.grouping, self.rows = grouping, rows
        self.columns = grouping.columns_on(rows)
        for column in self.columns:
            if is_nullable_float(column) and column.storage is Storage.ARROW:
                raise Decline("Arrow tells -0.0 from 0.0 in keys")
            comparable(column, rows)

    @property
    def has_unobserved(self) -> bool:
        """Whether categories that no row has are groups too."""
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

    def __init__(self, keys: Keys, aggregates: Sequence[Aggregate], source: Plan | None = None):
        grouping = self._grouping = keys.grouping
        self._origin = keys.rows
        exprs = [column.expr for column in keys.columns]
        # The place of unobserved groups depends on first appearances, even if they are sorted.
        keep_order = not grouping.sort or keys.has_unobserved
        plan = source or keys.rows.plan
        self._all = plan.aggregate(exprs, aggregates, keep_order=keep_order).cache()
        outputs = self._all.columns
        self.keys = [Column(e, c.dtype) for e, c in zip(outputs, keys.columns, strict=False)]
        self.values = outputs[len(exprs) :]
        self.rows = Rows(self._arranged(self._all, self.keys))

    def index(self) -> KeyIndex:
        names = self._grouping.names
        if len(self.keys) == 1:
            return KeyIndex(self.rows, self.keys, names)
        return MultiKeyIndex(self.rows, self.keys, names, self.level_values(), self._origin)

    def level_values(self) -> list[Level]:
        """Each key's distinct values, in the order of the groups."""
        return [functools.cache(functools.partial(self._level, key)) for key in self.keys]

    def any(self, condition: Expr) -> bool:
        """Whether `condition` is true of some group. This computes and keeps all the aggregates."""
        # The cache keeps only what its first run reads.
        touched = [("count", (value,), 0.0) for value in self._all.columns]
        plan = self.rows.plan.aggregate((), [("sum", (condition,), 0), *touched])
        return bool(run_plan(plan, plan.columns).take_numpy(0)[0][0])

    def with_unobserved(self, columns: Sequence[Column]) -> tuple[Any, list[Values], NDArray[Any]]:
        """The index of all groups; `columns` for the observed ones; and each group's place in
        those, or -1.

        pandas' order of unobserved groups has many cases. So it groups the observed keys itself,
        which are one row a group, in the order of their first appearance.
        """
        grouping = self._grouping
        arrays = compute(Rows(self._all), [*self.keys, *columns])
        keys, values = arrays[: len(self.keys)], arrays[len(self.keys) :]
        by = [
            pandas.Series(v, name=n, copy=False) for v, n in zip(keys, grouping.names, strict=True)
        ]
        numbers = pandas.Series(np.arange(len(keys[0]), dtype=np.float64))
        found = numbers.groupby(
            by, sort=grouping.sort, dropna=grouping.dropna, observed=False
        ).max()
        return found.index, values, found.fillna(-1).to_numpy(np.intp)

    def _arranged(self, plan: Plan, keys: Sequence[Column]) -> Plan:
        values = [with_missing(key) for key in keys]
        if self._grouping.dropna:
            for key, value in zip(keys, values, strict=True):
                if can_be_missing(key):
                    plan = plan.filter(call("not", call("is_missing", value)))
        return (
            plan.sort([(value, False, False) for value in values]) if self._grouping.sort else plan
        )

    def _level(self, key: Column) -> Any:
        distinct = self._all.aggregate([key.expr], (), keep_order=not self._grouping.sort)
        level = Column(distinct.columns[0], key.dtype)
        (values,) = compute(Rows(self._arranged(distinct, [level])), [level])
        return flat_index(values)
