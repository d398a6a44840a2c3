"""`iterrows`, `itertuples` and iterating text, which box large data a few rows at a time."""

import collections
import functools
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
import pandas

from kote._engine import UserCall
from kote.pandas import internals
from kote.pandas.face import room
from kote.pandas.face.state import PLAN, from_plan, is_own, own_classes, plan_of
from kote.pandas.plans import FramePlan
from kote.pandas.plans.boxing import boxed, has_mixed_rows, is_boxed_by_engine, object_rows
from kote.pandas.plans.dtypes import Storage, storage_of
from kote.pandas.plans.fallback import running
from kote.pandas.plans.stored import secure_shared
from kote.settings import options

_TOLIST = UserCall("Series.tolist")


def _plan_if_large(frame: Any) -> FramePlan | None:
    lazy = frame.__dict__.get(PLAN)
    length = internals.computed_length(frame) if lazy is None else lazy.rows.known_length
    if (length is not None and length < options.min_rows) or not len(frame.columns):
        return None
    return plan_of(frame) if is_own(frame) and internals.has_plain_flags(frame) else None


def _texts(series: Any) -> Iterator[Any] | None:
    """pandas takes strings out of Arrow one at a time, which is far slower."""
    if running.in_pandas or internals.computed_length(series) < options.min_rows:
        return internals.arrow_texts(series) if is_own(series) else None
    if not (is_own(series) and internals.has_plain_flags(series)):
        return None
    # An open dtype is seldom text, and would take a run to settle.
    lazy = series.__dict__.get(PLAN)
    if (lazy and lazy.column.has_open_dtype) or storage_of(series.dtype) is not Storage.STRING:
        return None
    plan = plan_of(series)
    (texts,) = boxed(plan.rows, plan.columns)
    del plan
    secure_shared()
    return iter(texts)


@functools.wraps(pandas.Series.__iter__)
def iterate(self: Any) -> Iterator[Any]:
    values: Iterator[Any] = _texts(self) or pandas.Series.__iter__(self)
    return values


@functools.wraps(pandas.Series.tolist)
def tolist(self: Any) -> list[Any]:
    with _TOLIST:
        texts = _texts(self)
        if texts is None and internals.computed_length(self) >= options.min_rows:
            room.require_room("Series.tolist", self, None)
    values: list[Any] = pandas.Series.tolist(self) if texts is None else list(texts)
    return values


@functools.wraps(pandas.DataFrame.iterrows)
def iterrows(self: Any) -> Iterator[tuple[Hashable, Any]]:
    if not (is_own(self) and internals.has_plain_flags(self)):
        yield from pandas.DataFrame.iterrows(self)
        return
    plan = _plan_if_large(self)
    is_mixed = plan is not None and has_mixed_rows(plan.columns)
    rows = object_rows(plan.rows, plan.columns) if plan and is_mixed else self.values
    del plan
    secure_shared()
    series, columns = own_classes[pandas.Series], self.columns
    # The constructor infers a dtype for objects, but never for a row that has a number.
    kinds = [dtype.kind if isinstance(dtype, np.dtype) else "O" for dtype in self.dtypes]
    number = next((kinds.index(kind) for kind in "iubf" if kind in kinds), None)
    for name, values in zip(self.index, rows, strict=True):
        if number is not None and values[number] == values[number] and not self.attrs:
            yield name, internals.series_over(series, values.copy(), columns, name)
        else:
            yield name, series(values, index=columns, name=name).__finalize__(self)


@functools.wraps(pandas.DataFrame.itertuples)
def itertuples(self: Any, index: bool = True, name: str | None = "Pandas") -> Iterator[Any]:
    plan = _plan_if_large(self)
    if plan is None:
        tuples: Iterator[Any] = pandas.DataFrame.itertuples(self, index, name)
        return tuples
    own = iter(boxed(plan.rows, [c for c in plan.columns if is_boxed_by_engine(c)]))
    columns = [
        next(own) if is_boxed_by_engine(column) else from_plan(plan.series(position))
        for position, column in enumerate(plan.columns)
    ]
    secure_shared()
    rows = zip(*([self.index] if index else []), *columns, strict=True)
    if name is None:
        return rows
    fields = ["Index"] * bool(index) + list(self.columns)
    row_class = collections.namedtuple(name, fields, rename=True, module=_MODULE_OF_ROWS)  # type: ignore[misc]
    return map(functools.partial(tuple.__new__, row_class), rows)


_MODULE_OF_ROWS = pandas.DataFrame.itertuples.__module__
