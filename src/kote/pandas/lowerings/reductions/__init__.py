"""Aggregates of whole columns.

request         an aggregate with its options; group-bys use it too
columns         which columns an aggregate takes; group-bys use it too
total           one column's answer, in pandas' type
functions       the table of aggregates, and one run for any number of them
methods         `Series.sum` and its kin
across          aggregates of each row
agg             the forms of `agg`
quantiles       `quantile`, and the aggregates behind `describe`
extreme_labels  `idxmin` and `idxmax`
pairs           pairs of columns; group-bys use it too
many_pairs      pairs of many columns, as products of matrices
ranked_pairs    Spearman's correlation
correlation     `corr` and `cov`
"""
