"""Values as their places among distinct ones."""

from typing import Any

import pandas

from kote._engine import Expr, Function, cast
from kote.pandas import internals
from kote.pandas.elementwise import boxes
from kote.pandas.elementwise.ordering import distinct_value
from kote.pandas.lowerings.joining.conversion import converted
from kote.pandas.plans import Column, Decline, LazyIndex, PositionIndex, Rows
from kote.pandas.plans.dtypes import INT64, engine_array
from kote.pandas.plans.multi_index import MultiKeyIndex


def place_among(labels: Any, column: Column, rows: Rows) -> Expr:
    """Each value's int64 position in an Index of distinct labels of its dtype, or else -1."""
    distinct_value(column, rows)
    if labels.hasnans or labels.dtype != column.dtype:
        raise Decline("a label is missing, or of another dtype")
    plain, values = boxes.unboxed(column), internals.values_of(labels)
    if isinstance(labels, pandas.PeriodIndex):
        values = labels.asi8.view(plain.dtype)
    elif boxes.is_boxed(column):
        values = pandas.array(labels, plain.dtype)
    array, _ = engine_array(values)
    return Function.position_among(array).apply([converted(plain, plain.dtype, rows)])


def level_codes(index: LazyIndex) -> tuple[list[Any], list[Expr]]:
    """The values of each level of a MultiIndex, and the int64 codes."""
    if isinstance(index, MultiKeyIndex):
        levels = [level.values for level in index.level_values]
        keys = zip(levels, index.parts, strict=True)
        return levels, [place_among(level, key, index.rows) for level, key in keys]
    if not isinstance(index, PositionIndex):
        index = PositionIndex(index.rows, index.get())
    pairs = [index.codes(number) for number in range(len(index.names))]
    if any(level.hasnans for level, _ in pairs):
        raise Decline("a label is missing")
    return [level for level, _ in pairs], [cast(codes, INT64) for _, codes in pairs]
