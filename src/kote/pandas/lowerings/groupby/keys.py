"""What rows are grouped by. Keys are taken as they are when `groupby` is called."""

import copy
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.face.state import is_lazy, plan_of, to_pandas
from kote.pandas.lowerings.groupby.array_keys import ARRAY_TYPES, array_key, is_list_of_values
from kote.pandas.lowerings.groupby.periods import Periods, periods_of
from kote.pandas.lowerings.groupby.snapshot import Snapshot
from kote.pandas.plans import Column, Decline, FramePlan, LazyIndex, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.alignment import aligned_column
from kote.pandas.plans.column import compute
from kote.pandas.plans.spacing import is_regular


@dataclass(frozen=True, slots=True)
class Key:
    """One key. `given` is what pandas' `groupby` takes for it, or a plan for a Series."""

    name: Hashable
    column: Column
    given: object
    position: int | None = None
    """Where it was among the frame's columns, which leaves it out of the aggregates."""
    is_level: bool = False
    periods: Periods | None = None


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
    snapshot: Snapshot | None = None
    """Only if there is a `Grouper` among the keys."""
    infers_labels: bool = True
    """False where objects stay as they are, as in a Series' `value_counts`."""

    @staticmethod
    def by_default(origin: ObjectPlan, keys: Sequence[Key]) -> "Grouping":
        return Grouping(origin, tuple(keys), False, None, True, True, True, True, True)

    @property
    def periods(self) -> Periods | None:
        """Those of the key, if it is the only one. Then the empty ones are groups too."""
        return self.keys[0].periods if len(self.keys) == 1 else None

    @property
    def names(self) -> list[Hashable]:
        return [key.name for key in self.keys]

    def columns_on(self, rows: Rows) -> list[Column]:
        """The keys for `rows`. An object gets new rows when it is computed or changed in place."""
        self.check_current()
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

    def check_current(self) -> None:
        if self.snapshot is not None:
            self.snapshot.check()

    def in_pandas(self, obj: Any) -> Any:
        """pandas' own group-by of `obj`. Only the keys are computed here."""
        if self.snapshot is not None:
            return self.snapshot.in_pandas()
        by = [to_pandas(k.given) if type(k.given) is SeriesPlan else k.given for k in self.keys]
        origin = to_pandas(self.origin)
        names = {key.position: key.name for key in self.keys if key.position is not None}
        if names and all(type(name) is int for name in names.values()):
            # Some labels out of a range would turn into NumPy's integers.
            origin.columns = pandas.Index([names[n] for n in sorted(names)], dtype=object)
        grouped = origin.groupby(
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
    if is_list_of_values(plan, by):
        return (Key(*array_key(plan, by)),)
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
    if isinstance(given, pandas.Grouper):
        return grouper_key(plan, given)
    if isinstance(given, ARRAY_TYPES):
        return Key(*array_key(plan, given))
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


def grouper_key(plan: ObjectPlan, given: Any) -> Key:
    if type(given) not in (pandas.Grouper, pandas.api.typing.TimeGrouper):
        raise Decline(f"{type(given).__name__} is a subclass")
    if given.key is not None:
        position = plan.labels.find(given.key) if isinstance(plan, FramePlan) else None
        if position is None or given.level is not None or given.key in plan.index.names:
            raise Decline(f"{given.key!r} does not name exactly one column")
        key = Key(given.key, plan.columns[position], given, position)
    elif given.level is None and (given.freq is None or plan.index.has_levels()):
        raise Decline("the Grouper names neither a column nor a level")
    else:
        key = _level_key(plan.index, 0 if given.level is None else given.level)
        if type(given.level) is int and given.level < 0:
            raise Decline("the level's number is negative")
    if given.freq is None:
        return replace(key, given=copy.copy(given))
    periods = periods_of(key.column, plan.rows, key.name, given)
    return Key(key.name, periods.column, copy.copy(given), key.position, periods=periods)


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
