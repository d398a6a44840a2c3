"""`set_index` with the labels of columns."""

from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.groupby.groups import level_of
from kote.pandas.lowerings.reductions.request import distinct_value
from kote.pandas.plans import Column, Decline, FramePlan, KeyIndex, LazyIndex, Rows
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.multi_index import MultiKeyIndex


@lowers("DataFrame.set_index", lazy_only=True)
def set_index(frame: FramePlan, keys: object, *, drop: object = True) -> FramePlan:
    names = keys if type(keys) is list else [keys]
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
        raise Decline("pandas infers a class for these labels", row_work=False)
    if column.storage is Storage.NUMPY and column.dtype.kind == "i":
        raise Decline("evenly spaced integers become a range", row_work=False)
    return KeyIndex(rows, [column], [None])


def _multi(rows: Rows, columns: list[Column]) -> LazyIndex:
    for column in columns:
        if column.storage is Storage.CATEGORY:
            raise Decline("the level would hold every category")
        distinct_value(column, rows)
    levels = [level_of(rows.plan, column, sort=True, dropna=True) for column in columns]
    return MultiKeyIndex(rows, columns, [None] * len(columns), levels, rows)
