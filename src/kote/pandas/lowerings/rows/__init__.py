"""Rows that a call picks or matches up by position or by label.

taking        `take`, `sample` and lists in `iloc`
labels        lists and slices in `loc`, and `drop`
times_of_day  `between_time`
reindex       `reindex`
aligning      a Series brought to other labels
"""

from kote.pandas.lowerings.rows import labels, reindex, taking, times_of_day

__all__ = ["labels", "reindex", "taking", "times_of_day"]
