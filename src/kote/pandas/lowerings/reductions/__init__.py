"""Aggregates of whole columns.

request         an aggregate with its options; group-bys use it too
total           one column's answer, in pandas' type
functions       the table of aggregates, and one run for any number of them
methods         `Series.sum` and its kin
across          aggregates of each row
agg             the forms of `agg`
quantiles       `quantile` and `describe`
extreme_labels  `idxmin` and `idxmax`
pairs           pairs of columns; group-bys use it too
correlation     `corr` and `cov`
"""

from kote.pandas.lowerings.reductions import agg, correlation, extreme_labels, methods, quantiles

__all__ = ["agg", "correlation", "extreme_labels", "methods", "quantiles"]
