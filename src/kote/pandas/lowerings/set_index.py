"""`set_index` with the labels of columns."""

from typing import Any

import pandas

from kote.pandas.face.registry import lowers
from kote.pandas.face.state import is_lazy, plan_of
from kote.pandas.lowerings.groupby.groups import level_of
from kote.pandas.lowerings.reductions.request import distinct_value
from kote.pandas.plans import Column, Decline, FramePlan, KeyIndex, LazyIndex, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.late_index import LateIndex
from kote.pandas.plans.multi_index import MultiKeyIndex


@lowers("DataFrame.set_index", takes_object=True)
def set_index(obj: Any, keys: object, *, drop: object = True) -> FramePlan:
    names = keys if type(keys) is list else [keys]
    if len(names) == 1 and not is_lazy(obj):
        raise Decline("pandas makes one column in memory the index as it is", row_work=False)
    frame: FramePlan = plan_of(obj)
    positions = [frame.labels.find(name) if type(name) is str else None for name in names]
    if not (names and frame.labels.is_text and type(drop) is bool) or None in positions:
        raise Decline("the keys do not each name one column")
    columns = [frame.columns[position] for position in positions if position is not None]
    index = _flat(frame.rows, columns[0]) if len(names) == 1 else _multi(frame.rows, columns)
    if drop:
        frame = frame.select([n for n in range(len(frame.columns)) if n not in positions])
    return frame.with_index(index.renamed(names))


def _flat(rows: Rows, column: Column) -> LazyIndex:
    if column.storage is Storage.CARRIED or column.dtype == "float16":
        raise Decline("pandas infers a class for these labels")
    if not (column.storage is Storage.NUMPY and column.dtype.kind == "i"):
        return KeyIndex(rows, [column], [None])

    def range_if_evenly_spaced() -> Any:
        return pandas.DataFrame({0: compute(rows, [column])[0]}, copy=False).set_index(0).index

    return LateIndex(rows, [None], range_if_evenly_spaced)


def _multi(rows: Rows, columns: list[Column]) -> LazyIndex:
    for column in columns:
        if column.storage is Storage.CATEGORY:
            raise Decline("the level would hold every category")
        distinct_value(column, rows)
    levels = [level_of(rows.plan, column, sort=True, dropna=True) for column in columns]
    return MultiKeyIndex(rows, columns, [None] * len(columns), levels, rows)
