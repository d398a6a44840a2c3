"""`repr` and HTML of a long lazy object, from the rows at its two ends."""

import functools
from typing import Any

import numpy as np
import pandas

from kote.pandas import internals
from kote.pandas.face.dispatch import NO_ROW_WORK
from kote.pandas.face.registry import lowers
from kote.pandas.internals import Values
from kote.pandas.lowerings.indexing.slicing import is_glimpse
from kote.pandas.plans import Column, FramePlan, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.column import compute
from kote.pandas.plans.remembered import remembered


def _ends(plan: ObjectPlan, count: int, length: int) -> Any:
    """A plain pandas object of the first and the last `count` rows, or of all if that is more."""
    rows, is_cut = plan.rows, length > 2 * count

    def find(columns: list[Column]) -> list[Values]:
        if not is_cut:
            return compute(rows, columns)
        ends = rows.plan.limit(count), rows.plan.tail(count)
        if rows.plan.row_count is not None:
            ends = ends[0], rows.plan.limit(count, length - count)
        first, last = (compute(Rows(end), columns) for end in ends)
        return [internals.joined_values(*pair) for pair in zip(first, last, strict=True)]

    wanted = [*plan.columns, *plan.index.pending()]
    arrays = remembered(rows, ("ends", count), wanted, find)
    width = len(plan.columns)
    positions = np.r_[:count, length - count : length] if is_cut else np.arange(length)
    index = plan.index.sample(positions, arrays[width:])
    blocks = [(internals.block_over(values), 0) for values in arrays[:width]]
    if isinstance(plan, SeriesPlan):
        manager = internals.series_manager(*blocks[0], index)
        return internals.object_over(pandas.Series, manager, plan.name)
    assert isinstance(plan, FramePlan)
    manager = internals.frame_manager(blocks, plan.labels.index.view(), index)
    return internals.object_over(pandas.DataFrame, manager)


def _shown(method: str, plan: ObjectPlan) -> Any:
    """pandas formats a stand-in that is just long enough to be cut, and its length is corrected."""
    limit = pandas.get_option("display.max_rows")
    if not limit or not plan.columns or pandas.get_option("display.large_repr") != "truncate":
        return NO_ROW_WORK
    count, length = limit // 2 + 1, plan.rows.length()
    # A short object costs as much to show as to compute, unless it is one of a series of glimpses.
    if length <= 2 * count and not (length and is_glimpse(plan.rows)):
        return NO_ROW_WORK
    ends = _ends(plan, count, length)
    # The footer of a Series gives the frequency of the whole index.
    has_times = isinstance(ends.index, pandas.DatetimeIndex | pandas.TimedeltaIndex)
    if (
        ends.ndim == 1
        and has_times
        and not plan.index.is_only_values()
        and plan.index.get().freq is not None
    ):
        return NO_ROW_WORK
    text = getattr(ends, method)()
    if text is None or len(ends) == length or not pandas.get_option("display.show_dimensions"):
        return text
    phrase = "Length: {}, " if ends.ndim == 1 else "{} rows "
    pieces = text.split(phrase.format(2 * count))
    return phrase.format(length).join(pieces) if len(pieces) == 2 else NO_ROW_WORK


lowers("DataFrame.__repr__", "Series.__repr__", lazy_only=True)(
    functools.partial(_shown, "__repr__")
)
lowers("DataFrame._repr_html_", lazy_only=True)(functools.partial(_shown, "_repr_html_"))
