"""`unstack` and `pivot`. The engine finds each row's cell, at the call."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from kote._engine import Expr, call, cast, literal
from kote.pandas import internals
from kote.pandas.elementwise.logic import folded
from kote.pandas.elementwise.scalars import NUMPY_INT64, is_nan
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.internals import NO_DEFAULT, Values
from kote.pandas.lowerings.indexing.reindex import fill_literal
from kote.pandas.lowerings.labelling.levels import level_numbers
from kote.pandas.lowerings.labelling.set_index import multi_index
from kote.pandas.lowerings.reshaping.arguments import reshaped_frame
from kote.pandas.lowerings.reshaping.codes import level_codes
from kote.pandas.plans import Column, Decline, FramePlan, Labels, ObjectPlan, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import INT64, Storage
from kote.pandas.plans.slots import compute_slots

# pandas warns of more.
_MOST_CELLS = 2**31 - 1


@lowers("Series.unstack", "DataFrame.unstack", takes_object=True)
def unstack(obj: Any, level: object = -1, fill_value: object = None, sort: object = True) -> Any:
    plan = plan_of(obj)
    if sort is not True or obj.attrs or len(plan.index.names) < 2:
        raise Decline("the labels have one level or are not to be sorted, or there are attrs")
    number, *others = level_numbers(plan.index, level)
    if others:
        raise Decline("several levels are unstacked")
    return _unstacked(plan, number, None if is_nan(fill_value) else fill_value)


@lowers("DataFrame.pivot", "pivot", takes_object=True)
def pivot(
    data: Any, *, columns: object, index: object = NO_DEFAULT, values: object = NO_DEFAULT
) -> Any:
    frame = reshaped_frame(data)
    across = _positions(frame, columns)
    if len(across) > 1 or not frame.labels.is_text:
        raise Decline("there are several keys across, or the labels are not text")
    used = across if index is NO_DEFAULT else [*_positions(frame, index), *across]
    keys, names = [frame.columns[n] for n in used], [frame.labels[n] for n in used]
    if index is NO_DEFAULT:
        if values is NO_DEFAULT or frame.index.has_levels():
            raise Decline("the levels would be taken from the index as they are")
        keys, names = [*frame.index.levels(), *keys], [*frame.index.names, *names]
    if len(set(names)) < len(names):
        raise Decline("a key is named twice")
    labelled = frame.with_index(multi_index(frame.rows, keys).renamed(names))
    plan: ObjectPlan
    if values is NO_DEFAULT:
        plan = labelled.without(used)
    elif type(values) is list:
        plan = labelled.select(_positions(frame, values)).with_labels(Labels.of_texts(values))
        if len({column.dtype for column in plan.columns}) > 1:
            raise Decline("pandas converts the values to one dtype")
        if plan.columns[0].storage is not Storage.NUMPY:
            raise Decline("pandas may convert the values to objects")
    else:
        plan = labelled.series(*_positions(frame, values))
    return _unstacked(plan, len(keys) - 1, None)


def _positions(frame: FramePlan, labels: object) -> list[int]:
    listed = labels if type(labels) is list else [labels]
    found = [frame.labels.find(label) if type(label) is str else None for label in listed]
    if not found or None in found:
        raise Decline("the labels do not each name one column")
    return [position for position in found if position is not None]


def _unstacked(plan: ObjectPlan, number: int, fill: object) -> Any:
    if not plan.columns:
        raise Decline("there are no values")
    for column in plan.columns:
        if column.storage is Storage.CARRIED or (column.dtype == np.dtype(bool) and fill is None):
            raise Decline(f"the cells of dtype {column.dtype} may be objects")
        if column.dtype == np.float16:
            raise Decline("pandas supports float16 only in part")
        if fill is not None:
            fill_literal(column, fill)
    # The values come first, so that an aggregate below keeps them all from its one run.
    slots, _ = compute_slots(plan.rows, plan.columns)
    values = [stored.values(slot) for stored, slot in slots]
    levels, codes = level_codes(plan.index)
    names = list(plan.index.names)
    across, name = levels.pop(number), names.pop(number)
    down, cells = _cells(plan.rows, levels, codes.pop(number), codes)
    size = len(down[0]) * len(across)
    if size > _MOST_CELLS or cells.max() >= size:
        raise Decline("there are too many cells")
    is_taken = np.zeros(size, bool)
    is_taken[cells] = True
    if np.count_nonzero(is_taken) < len(cells):
        raise Decline("the labels repeat")
    grid = is_taken.reshape(len(across), -1)
    if not (grid.any(axis=0).all() and grid.any(axis=1).all()):
        raise Decline("pandas reorders a level that has unused values")
    parts = [_spread(one, cells, grid.shape, fill) for one in values]
    result = parts[0] if len(parts) == 1 else pandas.concat(parts, axis=1)
    result.index = _row_labels(levels, down, names)
    result.columns = _column_labels(plan, values[0], across, name)
    return adopt(result)


def _cells(
    rows: Rows, levels: Sequence[Any], across: Expr, codes: Sequence[Expr]
) -> tuple[Sequence[NDArray[Any]], NDArray[np.int64]]:
    """Each level's codes for the table's rows, and each row's cell, counted column by column."""
    sizes = [len(level) for level in levels]
    if not 0 < math.prod(sizes) < 2**62 or not rows.length():
        raise Decline("there are no labels, or too many combinations of them")
    plan, place, down = rows.plan, codes[0], [np.arange(sizes[0])]
    if len(levels) > 1:
        for size, code in zip(sizes[1:], codes[1:], strict=True):
            place = call("add", call("mul", place, literal(size, INT64)), code)
        distinct = plan.aggregate([place], ())
        (combined,) = distinct.columns
        table = Rows(distinct.sort([(combined, False, False)]).cache())
        down = list(
            np.unravel_index(compute(table, [Column(combined, NUMPY_INT64)])[0].clip(0), sizes)
        )
        if any(len(np.unique(used)) < size for used, size in zip(down, sizes, strict=True)):
            raise Decline("pandas reorders a level that has unused values")
        number = table.position
        plan, (place,) = plan.join(table.plan, "first", [place], [combined], [number])
    zero = literal(0, INT64)
    is_missing = folded("or", [call("lt", code, zero) for code in (across, *codes)])
    cell = call("add", call("mul", across, literal(len(down[0]), INT64)), cast(place, INT64))
    marked = call("if_else", is_missing, literal(-1, INT64), cell)
    (cells,) = compute(Rows(plan), [Column(marked, NUMPY_INT64)])
    if cells.min() < 0:
        raise Decline("a label is missing")
    return down, cells


def _spread(values: Values, cells: NDArray[np.int64], shape: tuple[int, ...], fill: Any) -> Any:
    """A plain frame with a column for each of `shape[0]` labels."""
    size = math.prod(shape)
    if isinstance(values, np.ndarray):
        if size == len(cells):
            grid = np.empty(size, values.dtype)
        elif fill is None:
            grid = np.full(size, np.nan, values.dtype if values.dtype.kind == "f" else np.float64)
        else:
            grid = np.full(size, fill, values.dtype)
        grid[cells] = values
        return pandas.DataFrame(grid.reshape(shape).T, copy=False)
    sources = np.full(size, -1)
    sources[cells] = np.arange(len(cells))
    taken = values.take(sources, allow_fill=True, fill_value=fill)
    starts = range(0, size, shape[1])
    return pandas.DataFrame({start: taken[start : start + shape[1]] for start in starts})


def _row_labels(levels: Sequence[Any], codes: Sequence[Any], names: Sequence[Hashable]) -> Any:
    if len(levels) == 1:
        return levels[0].take(codes[0]).rename(names[0])
    return pandas.MultiIndex(levels, codes, names=names, verify_integrity=False)


def _column_labels(plan: ObjectPlan, values: Values, level: Any, name: Hashable) -> Any:
    """Those that pandas gives to a table of one row."""
    first = np.zeros(len(level), np.intp)
    index = pandas.MultiIndex([[0], level], [first, np.arange(len(level))], names=[None, name])
    if isinstance(plan, FramePlan):
        stand_in = pandas.DataFrame(0.0, index, plan.labels.index.view())
    else:
        stand_in = pandas.Series(internals.take_values(values, first, fill=False), index)
    return stand_in.unstack().columns
