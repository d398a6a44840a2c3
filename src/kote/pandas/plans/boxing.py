"""Columns as the Python objects that pandas would make of them, a few rows at a time."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from kote._engine import Answers, Cells, Expr, Type, cast, lookup
from kote.pandas import internals
from kote.pandas.internals import Values
from kote.pandas.plans.column import Column
from kote.pandas.plans.dtypes import FLOAT64, INT64, Dtype, Storage, infers_arrow_text
from kote.pandas.plans.rows import Rows
from kote.pandas.plans.slots import compute_slots

# So many objects stay in cache between being made and being used.
_CELLS_AT_A_TIME = 32_768
_LEAST_ROWS_AT_A_TIME = 64
_WIDEST = {"i": INT64, "u": Type("uint64"), "f": FLOAT64}


def is_boxed_by_engine(column: Column) -> bool:
    return column.storage in (Storage.NUMPY, Storage.STRING)


class Boxed:
    """One computed column, whose objects are those of `astype(object)`."""

    def __init__(self, values: Cells | Values, dtype: Dtype) -> None:
        self._values, self._dtype = values, dtype

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(self._lists())

    def fill(self, objects: NDArray[np.object_], start: int) -> None:
        if not isinstance(self._values, Cells):
            objects[:] = self._values[start : start + len(objects)]
        elif self._dtype.kind in "mM":
            ticks = np.empty(len(objects), np.int64)
            self._values.copy_to(ticks, start, None)
            codes, distinct = pandas.factorize(ticks)
            objects[:] = internals.time_array(distinct, self._dtype).astype(object).take(codes)
        else:
            self._values.copy_to(objects, start, getattr(self._dtype, "na_value", None))

    def _lists(self) -> Iterator[list[Any]]:
        length, step = len(self._values), _CELLS_AT_A_TIME // 8
        for start in range(0, length, step):
            objects = np.empty(min(step, length - start), object)
            self.fill(objects, start)
            yield objects.tolist()


def boxed(rows: Rows, columns: Sequence[Column]) -> list[Boxed]:
    """The columns as they are now. Afterwards the number of `rows` is known."""
    own = [column for column in columns if is_boxed_by_engine(column)]
    others = [column for column in columns if not is_boxed_by_engine(column)]
    cells = iter(rows.run_for_cells([_widened(column) for column in own]) if own else ())
    slots = iter(compute_slots(rows, others)[0])

    def next_objects() -> Values:
        stored, slot = next(slots)
        return np.asarray(stored.values(slot).astype(object))

    rows.length()
    return [
        Boxed(next(cells) if is_boxed_by_engine(c) else next_objects(), c.dtype) for c in columns
    ]


def _widened(column: Column) -> Expr:
    widest = _WIDEST.get(column.dtype.kind)
    return column.expr if widest in (None, column.expr.type) else cast(column.expr, widest)


def has_mixed_rows(columns: Sequence[Column]) -> bool:
    """Whether pandas would box these columns to make rows of them."""
    dtypes = [column.dtype for column in columns]
    objects = np.dtype(object)
    return any(d != objects for d in dtypes) and internals.row_dtype(dtypes) == objects


def object_rows(rows: Rows, columns: Sequence[Column]) -> Iterator[NDArray[np.object_]]:
    """The rows of `DataFrame.values`, for columns with `has_mixed_rows`."""
    sources = boxed(rows, columns)
    length, step = rows.length(), max(_CELLS_AT_A_TIME // len(columns), _LEAST_ROWS_AT_A_TIME)

    def table_from(start: int) -> NDArray[np.object_]:
        table = np.empty((min(step, length - start), len(sources)), object)
        for position, source in enumerate(sources):
            source.fill(table[:, position], start)
        return table

    return itertools.chain.from_iterable(map(table_from, range(0, length, step)))


def column_of_answers(answers: Answers, rows: Rows) -> Column | None:
    """One answer for each of `rows`, if they are so uniform that pandas' dtype is beyond doubt."""
    if (numbers := answers.take_numbers()) is not None:
        return Column.from_values(numbers, rows)
    dtype = pandas.StringDtype(na_value=np.nan)
    texts = answers.take_texts() if infers_arrow_text() else None
    return None if texts is None else Column(lookup(texts, rows.position), dtype)
