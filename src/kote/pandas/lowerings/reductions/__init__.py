"""Aggregates of whole columns: `sum`, `mean`, `min`, `max`, `count`, `std`, `var` and `agg`.

request     an aggregate with its options; group-bys use it too
total       one column's answer, in pandas' type
functions   the table of aggregates, and one run for any number of them
methods     `Series.sum` and its kin
agg         the forms of `agg`
"""

from kote.pandas.lowerings.reductions import agg, methods

__all__ = ["agg", "methods"]
