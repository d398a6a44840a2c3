"""`set_index` with the labels of columns, or with Series of the same rows."""

import functools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas

from kote.pandas.elementwise.ordering import distinct_value
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import is_lazy, plan_of
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.groupby.groups import level_of
from kote.pandas.lowerings.joining.keys import has_duplicates
from kote.pandas.plans import Column, Decline, FramePlan, KeyIndex, LazyIndex, Rows, warned
from kote.pandas.plans.column import compute
from kote.pandas.plans.decline import check_flags
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.late_index import LateIndex
from kote.pandas.plans.multi_index import Level, MultiKeyIndex


@lowers("DataFrame.set_index", takes_object=True)
def set_index(
    obj: Any,
    keys: object,
    *,
    drop: object = True,
    append: object = False,
    verify_integrity: object = NO_DEFAULT,
) -> FramePlan:
    verifies = verify_integrity is True
    check_flags(drop, append, verify_integrity is NO_DEFAULT or verify_integrity)
    given = keys if type(keys) is list else [keys]
    if len(given) == 1 and not (is_lazy(obj) or append or verifies):
        raise Decline("pandas makes one column in memory the index as it is", row_work=False)
    frame: FramePlan = plan_of(obj)
    if not (given and frame.labels.is_text):
        raise Decline("there are no keys, or the labels are not text")
    names, columns = map(list, zip(*(_key(frame, key) for key in given), strict=True))
    index: LazyIndex
    if append:
        if not frame.index.has_levels() and not frame.index.is_only_values():
            index = _appended(frame.index, columns)
        else:
            index = multi_index(frame.rows, [*frame.index.levels(), *columns])
        names = [*frame.index.names, *names]
    else:
        index = (
            _flat(frame.rows, columns[0]) if len(given) == 1 else multi_index(frame.rows, columns)
        )
    if verifies:
        labels = index.levels() if append else columns
        if has_duplicates(frame.rows, [distinct_value(label, frame.rows) for label in labels]):
            raise Decline("the labels repeat")
    if verify_integrity is not NO_DEFAULT:
        warned.repeat(_warnings_of_verifying())
    if drop:
        frame = frame.without({frame.labels.find(key) for key in given if type(key) is str})
    return frame.with_index(index.renamed(names))


def _key(frame: FramePlan, key: object) -> tuple[Hashable, Column]:
    if isinstance(key, pandas.Series) and (series := plan_of(key)).rows is frame.rows:
        return series.name, series.column
    if type(key) is str and (column := frame.find_unique_column(key)) is not None:
        return key, column
    raise Decline("the keys do not each name one column")


@functools.cache
def _warnings_of_verifying() -> warned.Warned:
    return warned.rehearse(lambda: pandas.DataFrame([0]).set_index(0, verify_integrity=True))[1]


def _flat(rows: Rows, column: Column) -> LazyIndex:
    if column.storage is Storage.CARRIED or column.dtype == "float16":
        raise Decline("pandas infers a class for these labels")
    if not column.is_numpy("i"):
        return KeyIndex(rows, [column], [None])

    def range_if_evenly_spaced() -> Any:
        return pandas.DataFrame({0: compute(rows, [column])[0]}, copy=False).set_index(0).index

    return LateIndex(rows, [None], range_if_evenly_spaced)


def _appended(index: LazyIndex, columns: Sequence[Column]) -> MultiKeyIndex:
    """A range, or times with a `freq`, may stay so as a level."""
    result = multi_index(index.rows, [*index.levels(), *columns])
    first = Level(
        lambda: pandas.MultiIndex.from_arrays([index.get()]).levels[0],
        is_surely_sorted=True,
        may_be_regular=True,
    )
    return result.with_level_values([first, *result.level_values[1:]])


def multi_index(rows: Rows, columns: Sequence[Column]) -> MultiKeyIndex:
    """As `MultiIndex.from_arrays`, without names."""
    for column in columns:
        distinct_value(column, rows)
    levels = [
        Level(functools.partial(every_category, column.dtype), is_surely_sorted=True)
        if column.storage is Storage.CATEGORY
        else level_of(rows.plan, column, sort=True, dropna=True)
        for column in columns
    ]
    return MultiKeyIndex(rows, columns, [None] * len(columns), levels, rows)


def every_category(dtype: Any) -> Any:
    codes = np.arange(len(dtype.categories))
    return pandas.CategoricalIndex(pandas.Categorical.from_codes(codes, dtype=dtype))
