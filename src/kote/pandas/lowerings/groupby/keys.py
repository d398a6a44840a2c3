"""What rows are grouped by. Keys are taken as they are when `groupby` is called."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.face.state import is_lazy, plan_of, to_pandas
from kote.pandas.lowerings.sorting.order import is_regular
from kote.pandas.plans import Column, Decline, FramePlan, LazyIndex, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.alignment import aligned_column
from kote.pandas.plans.column import compute


@dataclass(frozen=True, slots=True)
class Key:
    """One key. `given` is what pandas' `groupby` takes for it: a label, or a plan for a Series."""

    name: Hashable
    column: Column
    given: object
    position: int | None = None
    """Where it was among the frame's columns, which leaves it out of the aggregates."""
    is_level: bool = False


@dataclass(frozen=True, slots=True)
class Grouping:
    """The keys of a group-by and its options.

    `origin` is the grouped Series, or the frame with only those of its columns that are keys.
    """

    origin: ObjectPlan
    keys: tuple[Key, ...]
    as_list: bool
    level: object
    as_index: bool
    sort: bool
    group_keys: bool
    observed: bool
    dropna: bool

    @property
    def names(self) -> list[Hashable]:
        return [key.name for key in self.keys]

    def columns_on(self, rows: Rows) -> list[Column]:
        """The keys for `rows`. An object gets new rows when it is computed or changed in place."""
        columns = [key.column for key in self.keys]
        for key in self.keys:
            if key.is_level and len(self.origin.index.names) == 1:
                _check_irregular(self.origin, key.column)
        if rows is self.origin.rows:
            return columns
        if rows.length() != self.origin.rows.length():
            raise Decline("the object changed its length after it was grouped")
        arrays = compute(self.origin.rows, columns)
        return [Column.from_values(v, rows, n) for v, n in zip(arrays, self.names, strict=True)]

    def in_pandas(self, obj: Any) -> Any:
        """pandas' own group-by of `obj`. Only the keys are computed here."""
        by = [to_pandas(k.given) if type(k.given) is SeriesPlan else k.given for k in self.keys]
        grouped = to_pandas(self.origin).groupby(
            None if self.level is not None else by if self.as_list else by[0],
            level=self.level,
            as_index=self.as_index,
            sort=self.sort,
            group_keys=self.group_keys,
            observed=self.observed,
            dropna=self.dropna,
        )
        grouped.obj = obj
        return grouped


def find_keys(obj: Any, plan: ObjectPlan, by: object, level: object) -> tuple[Key, ...]:
    """The keys that `by` or `level` stand for. Anything unusual or wrong is declined."""
    if (by is None) == (level is None):
        raise Decline("exactly one of by and level is needed")
    given = by if level is None else level
    items = given if type(given) is list else [given]
    if not items:
        raise Decline("there are no keys")
    if level is not None:
        if len(items) > len(plan.index.names):
            raise Decline("there are more keys than levels")
        return tuple(_level_key(plan.index, item) for item in items)
    return tuple(_key(obj, plan, item) for item in items)


def _key(obj: Any, plan: ObjectPlan, given: object) -> Key:
    if isinstance(given, pandas.Series):
        return _series_key(obj, plan, given)
    if not (type(given) is tuple or pandas.api.types.is_scalar(given)) or given is None:
        raise Decline(f"a key of type {type(given).__name__} is left to pandas")
    if isinstance(plan, FramePlan):
        position = plan.labels.find(given)
        if position is not None and given not in plan.index.names:
            return Key(plan.labels[position], plan.columns[position], given, position)
        if type(given) is not str or given in plan.labels:
            raise Decline(f"{given!r} does not name exactly one column or index level")
    if type(given) is not str:
        raise Decline(f"{given!r} does not name an index level")
    return _level_key(plan.index, given)


def _level_key(index: LazyIndex, given: object) -> Key:
    names = index.names
    if not all(name is None or type(name) is str for name in names):
        raise Decline("a level's name could be taken for its number")
    if type(given) is str and names.count(given) == 1:
        number = names.index(given)
    elif type(given) is int and -len(names) <= given < len(names):
        number = given
    else:
        raise Decline(f"{given!r} does not name exactly one column or index level")
    return Key(names[number], Column.deferred(lambda: index.levels()[number]), given, is_level=True)


def _series_key(obj: Any, plan: ObjectPlan, given: Any) -> Key:
    series = plan_of(given)
    column = aligned_column(plan, series)
    if isinstance(plan, FramePlan) and series.name is not None and series.name in plan.labels:
        position = plan.labels.find(series.name)
        if position is None:
            raise Decline(f"{series.name!r} does not name exactly one column")
        if _is_own_column(obj, plan, position, given, series):
            if series.name in plan.index.names:
                raise Decline(f"{series.name!r} names both a column and an index level")
            return Key(series.name, column, series.name, position)
    return Key(series.name, column, SeriesPlan(plan.index, column, series.name))


def _is_own_column(
    obj: Any, frame: FramePlan, position: int, given: Any, series: SeriesPlan
) -> bool:
    """pandas takes a Series for the column of its name if the two share their memory."""
    if series.column is frame.columns[position]:
        return True
    if is_lazy(obj) and is_lazy(given):
        return False
    return internals.shares_values(to_pandas(series), to_pandas(frame.series(position)))


def _check_irregular(origin: ObjectPlan, level: Column) -> None:
    if level.dtype.kind in "imM" and is_regular(origin.limit(0).index.get()):
        raise Decline("whether a range or a freq survives grouping depends on pandas' version")
