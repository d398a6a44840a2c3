"""A column in which single cells have been set, at a cost that does not depend on its length."""

import contextlib
import functools
from typing import Any

import numpy as np
import pandas

from kote._engine import Function, call, literal, lookup
from kote.pandas.plans.column import Column
from kote.pandas.plans.dtypes import INT64, Dtype, Storage, engine_array, storage_of
from kote.pandas.plans.rows import Rows

_EXACT_INTEGERS = range(-(2**53), 2**53 + 1)
_FITTING: dict[Any, tuple[type, ...]] = {
    np.dtype(np.float64): (float, np.float64, int, np.int64),
    np.dtype(np.int64): (int, np.int64),
    np.dtype(np.bool_): (bool, np.bool_),
}


def as_cell(value: Any, dtype: Dtype) -> Any:
    """`value` as a column of `dtype` would give it back, if it surely fits, and else `None`."""
    if isinstance(dtype, np.dtype):
        is_integer = type(value) in (int, np.int64)
        if type(value) in _FITTING.get(dtype, ()) and (
            not is_integer or int(value) in _EXACT_INTEGERS
        ):
            return dtype.type(value)
    elif type(value) is str and storage_of(dtype) is Storage.STRING:
        with contextlib.suppress(UnicodeEncodeError):
            value.encode()
            return value
    return None


class Writes:
    """Cells set in `base`, in order. Each version of the column sees only so many of them."""

    def __init__(self, base: Column, rows: Rows, log: list[tuple[int, Any]]) -> None:
        self.base, self.rows, self.log = base, rows, log
        self.position = rows.position
        self.latest = dict(log)

    def column(self, count: int) -> Column:
        cells, dtype = dict(self.log[:count]), self.base.dtype
        places = np.fromiter(cells, np.int64, len(cells))
        make = np.array if isinstance(dtype, np.dtype) else pandas.array
        values, _ = engine_array(make(list(cells.values()), dtype), "cells")
        place = Function.position_among(engine_array(places)[0]).apply([self.position])
        is_set = call("ge", place, literal(0, INT64))
        return Column(call("if_else", is_set, lookup(values, place), self.base.expr), dtype)


class Patched(Column):
    __slots__ = ("count", "writes")

    def __init__(self, writes: Writes) -> None:
        super().__init__(None, writes.base.dtype)
        self.writes, self.count = writes, len(writes.log)
        self._resolve = functools.partial(writes.column, self.count)


def writes_of(column: Column, rows: Rows) -> Writes | None:
    """The cells set on these rows, unless a copy of the frame has since gone on to set more."""
    if type(column) is Patched and column.writes.rows is rows:
        return column.writes if column.count == len(column.writes.log) else None
    return None


def with_cell(column: Column, rows: Rows, position: int, cell: Any) -> Patched:
    """`cell` is from `as_cell`."""
    writes = writes_of(column, rows)
    if writes is None and type(column) is Patched and column.writes.rows is rows:
        writes = Writes(column.writes.base, rows, column.writes.log[: column.count])
    elif writes is None:
        # Settled now, so that resolving never recurses through a long line of such columns.
        writes = Writes(column.settled(), rows, [])
    writes.log.append((position, cell))
    writes.latest[position] = cell
    return Patched(writes)
