"""Putting rows in order: `sort_values`, `sort_index`, `nlargest` and `nsmallest`."""
