"""Group-bys.

keys        what rows are grouped by, and how pandas' own object is made for a fallback
groups      the plan of one row a group, in pandas' order, and its index
functions   the table of aggregates
results     from requests for aggregates to a lazy Series or frame
selection   `groupby()` itself, and choosing columns on it
methods     `sum`, `size` and the rest, and every form of `agg`
layers      results with several rows a group
statistics  `quantile`, `corr` and `cov`
"""

from kote.pandas.lowerings.groupby import methods, selection, statistics

__all__ = ["methods", "selection", "statistics"]
