"""`explode` of what `split` gives, with no lists in between.

Arrow cuts each distinct string once, and the rows are joined to the pieces of their string.
"""

from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kote._engine import Array, Function, lookup
from kote.pandas import internals
from kote.pandas.elementwise import boxes
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.text.pieces import Pieces
from kote.pandas.plans import Column, Decline, FramePlan, PositionIndex, Rows, SeriesPlan
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import INT64, STRING
from kote.pandas.plans.index import Step, by_rank
from kote.pandas.plans.multi_index import MultiKeyIndex

_Plan = TypeVar("_Plan", SeriesPlan, FramePlan)


@lowers("Series.explode")
def explode_series(series: SeriesPlan, ignore_index: object = False) -> SeriesPlan:
    longer, pieces = _exploded(series, series.column, ignore_index, _by_repeat)
    return longer.with_column(pieces)


@lowers("DataFrame.explode")
def explode_frame(frame: FramePlan, column: object, ignore_index: object = False) -> FramePlan:
    label = column[0] if type(column) is list and len(column) == 1 else column
    position = frame.labels.find(label) if type(label) is str else None
    if position is None or not (frame.labels.is_text and frame.labels.index.is_unique):
        raise Decline("the labels are not distinct names, or not just one is exploded")
    longer, pieces = _exploded(frame, frame.columns[position], ignore_index, by_rank)
    return longer.replace(position, pieces)


def _by_repeat(index: Any, positions: NDArray[np.int64]) -> Any:
    return index.repeat(np.bincount(positions, minlength=len(index)))


def _exploded(plan: _Plan, lists: Column, ignore_index: object, step: Step) -> tuple[_Plan, Column]:
    index, rows = plan.index, plan.rows
    if not isinstance(lists, Pieces) or type(ignore_index) is not bool:
        raise Decline("the values do not come from split, or ignore_index is not a bool")
    if not (isinstance(index, PositionIndex | MultiKeyIndex) or index.is_only_values()):
        raise Decline("the index cannot repeat its labels")
    distinct = rows.plan.aggregate([lists.text], [])
    (strings,) = compute(Rows(distinct), [Column(distinct.columns[0], boxes.STR)])
    strings = internals.arrow_chunks(strings).drop_null()
    pieces, owners = _pieces_of(strings.combine_chunks(), lists)
    if len(pieces) == 0:
        raise Decline("pandas infers another dtype when there are no pieces")

    table = Rows.in_memory(len(pieces))
    piece = lookup(Array.from_arrow(pa.chunked_array([pieces]), STRING), table.position)
    owner = lookup(Array.from_numpy(owners, INT64), table.position)
    key = Function.position_among(Array.from_arrow(strings, STRING)).apply([lists.text])
    joined, (value,) = rows.plan.join(table.plan, "left", [key], [owner], [piece])
    longer = plan.with_index(index.after_join(Rows(joined), step))
    return longer.with_default_index() if ignore_index else longer, boxes.inferred_text(value)


def _pieces_of(strings: Any, lists: Pieces) -> tuple[Any, NDArray[np.int64]]:
    """All the pieces in order, and the position of the string that each is from."""
    separator, limit, from_right = lists.rule
    if separator is not None:
        split = pc.split_pattern(strings, separator, max_splits=limit, reverse=from_right)
        return split.flatten(), pc.list_parent_indices(split).to_numpy()
    if limit is not None:
        raise Decline("Arrow counts white space at the ends as a split")
    split = pc.utf8_split_whitespace(strings)
    is_word = pc.not_equal(split.flatten(), "")
    return split.flatten().filter(is_word), pc.list_parent_indices(split).filter(is_word).to_numpy()
