"""Aggregates of whole columns: `sum`, `mean`, `min`, `max`, `count`, `std`, `var` and `agg`."""

from kote.pandas.lowerings.reductions import agg, methods

__all__ = ["agg", "methods"]
