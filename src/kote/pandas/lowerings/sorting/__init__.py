"""Putting rows in order: `sort_values`, `sort_index`, `nlargest` and `nsmallest`."""

from kote.pandas.lowerings.sorting import extremes, sort_index, sort_values

__all__ = ["extremes", "sort_index", "sort_values"]
