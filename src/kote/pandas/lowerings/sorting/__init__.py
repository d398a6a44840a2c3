"""Putting rows in order: `sort_values`, `nlargest` and `nsmallest`."""

from kote.pandas.lowerings.sorting import extremes, sort_values

__all__ = ["extremes", "sort_values"]
