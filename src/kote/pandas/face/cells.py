"""One cell or one row of a lazy object, through `at`, `iat`, `loc` or `iloc`.

The first few reads compute one row each. More than that are a loop, which is given whole columns.
A write is recorded. Whatever is unusual is left to pandas, which computes the object.
"""

import weakref
from typing import Any

import numpy as np
import pandas

from kote.pandas import internals
from kote.pandas.face.checkpoints import compute_if_room
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.state import CELLS, PARENT, PLAN, become, plan_of, to_pandas
from kote.pandas.internals import NO_DEFAULT, Values
from kote.pandas.plans import Column, FramePlan, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.fallback import InPandas
from kote.pandas.plans.patched import as_cell, with_cell, writes_of
from kote.pandas.plans.slots import compute_slots

_INTEGERS = (int, np.int64, np.int32)
_LABELS = (*_INTEGERS, str, pandas.Timestamp)
_MAX_SINGLE_ROWS = 6
# Where rows need not be counted, fetching one costs about as much as computing so many.
_ROWS_FOR_ONE_RUN = 50_000
# As in `for n in range(len(df)): df["a"][n]`, where each turn makes a lazy Series.
_MAX_PASSING_SERIES = 256
# Beyond this, recorded numbers cost more memory than the column that pandas would write to.
_MAX_RECORDED_NUMBERS = 100_000


def read(obj: Any, key: Any, by_label: bool) -> Any:
    """The cell or row at `key`, or else `NO_DEFAULT`."""
    # It is read once, because another thread may compute the object at any moment.
    plan = obj.__dict__.get(PLAN)
    if plan is None or not internals.has_plain_flags(obj) or internals.gives_python_scalars():
        return NO_DEFAULT
    if obj.ndim == 1:
        return _of_series(obj, plan, key, by_label)
    if type(key) is not tuple:
        return _row(obj, key, by_label)
    place = _place(obj, plan, key, by_label)
    return NO_DEFAULT if place is None else _cell(obj, plan, *place)


def write(obj: Any, key: Any, value: object, by_label: bool) -> bool:
    """Set a cell of a lazy frame, or else do nothing and say so."""
    if obj.ndim == 1 or not internals.has_plain_flags(obj):
        return False
    frame = plan_of(obj)
    if (place := _place(obj, frame, key, by_label)) is None:
        return False
    row, position = place
    column = frame.columns[position]
    if (cell := as_cell(value, column.dtype)) is None:
        return False
    patched = with_cell(column, frame.rows, row, cell)
    new = frame.replace(position, patched)
    new.depth = patched.writes.base.depth
    become(obj, frame, new)
    if patched.count > _MAX_RECORDED_NUMBERS and column.storage is Storage.NUMPY:
        compute_if_room(obj)
    return True


def _row_number(obj: Any, plan: ObjectPlan, key: Any, by_label: bool) -> int | None:
    if not by_label:
        if type(key) not in _INTEGERS:
            return None
        length = plan.rows.length()
        return int(key) % length if -length <= key < length else None
    if type(key) not in _LABELS or plan.index.has_levels():
        return None
    index = obj.index if obj.ndim == 2 else plan.index.get()
    # Text may stand for a span of times, and intervals match what they contain.
    is_times = type(index) is pandas.DatetimeIndex and type(key) is pandas.Timestamp
    if not (is_times or type(index) in (pandas.Index, pandas.RangeIndex)) or not index.is_unique:
        return None
    try:
        return int(index.get_loc(key))
    except (KeyError, TypeError):
        return None


def _place(obj: Any, frame: FramePlan, key: Any, by_label: bool) -> tuple[int, int] | None:
    if type(key) is not tuple or len(key) != 2:
        return None
    labels, wanted = frame.labels, key[1]
    if by_label:
        position = labels.find(wanted) if type(wanted) is str and labels.is_text else None
    else:
        fits = type(wanted) in _INTEGERS and -len(labels) <= wanted < len(labels)
        position = int(wanted) % len(labels) if fits else None
    row = None if position is None else _row_number(obj, frame, key[0], by_label)
    return None if row is None or position is None else (row, position)


def _most_single_rows(rows: Rows) -> int:
    return max(_MAX_SINGLE_ROWS, (rows.plan.row_count or 0) // _ROWS_FOR_ONE_RUN)


class _Reads:
    """How often a frame has been read, and the columns that a loop has been given."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.count = rows, 0
        self.values: weakref.WeakKeyDictionary[Column, Values] = weakref.WeakKeyDictionary()


def _reads_if_loop(frame: Any, rows: Rows) -> _Reads | None:
    reads: _Reads | None = frame.__dict__.get(CELLS)
    if reads is None or reads.rows is not rows:
        reads = frame.__dict__[CELLS] = _Reads(rows)
    reads.count += 1
    return reads if reads.count > _most_single_rows(rows) else None


def _one_value(rows: Rows, column: Column, row: int) -> Any:
    ((stored, slot),), _ = compute_slots(Rows(rows.plan.limit(1, row)), [column])
    return stored.values(slot)[0]


def _of_series(obj: Any, series: SeriesPlan, key: Any, by_label: bool) -> Any:
    rows = series.rows
    # A loop may make a new Series on each turn, so the rows keep the count.
    rows.lookups += 1
    if rows.lookups <= _most_single_rows(rows):
        # Finding a label costs as much as computing the Series.
        is_cheap = not by_label or series.index.is_known()
        row = _row_number(obj, series, key, by_label) if is_cheap else None
        return NO_DEFAULT if row is None else _one_value(rows, series.column, row)
    parent = obj.__dict__.get(PARENT, lambda: None)()
    if parent is not None and rows.lookups > _most_single_rows(rows) + _MAX_PASSING_SERIES:
        rows.lookups = 0
        compute_if_room(parent)
    return NO_DEFAULT


def _row(obj: Any, key: Any, by_label: bool) -> Any:
    frame: FramePlan = plan_of(obj)
    if _reads_if_loop(obj, frame.rows) and compute_if_room(obj):
        return NO_DEFAULT
    if (row := _row_number(obj, frame, key, by_label)) is None or not frame.columns:
        return NO_DEFAULT
    one = adopt(to_pandas(frame.limit(1, row)))
    with InPandas():
        return one.iloc[0].__finalize__(obj)


def _cell(obj: Any, frame: FramePlan, row: int, position: int) -> Any:
    rows, column = frame.rows, frame.columns[position]
    if (writes := writes_of(column, rows)) is not None:
        if row in writes.latest:
            return writes.latest[row]
        column = writes.base
    if (reads := _reads_if_loop(obj, rows)) is None:
        return _one_value(rows, column, row)
    found = reads.values.get(column)
    if found is None:
        ((stored, slot),), _ = compute_slots(rows, [column])
        # The block comes too: while it lives, pandas copies these values before it writes.
        found = reads.values[column] = stored.values(slot), stored
    return found[0][row]
