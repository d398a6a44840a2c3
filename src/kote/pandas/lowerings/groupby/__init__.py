"""Group-bys.

periods       times put into the periods of a frequency
snapshot      an object as it was when a `Grouper` was applied to it
array_keys    keys that are a value for each row
keys          what rows are grouped by, and how pandas' own object is made for a fallback
groups        the plan of one row a group, in pandas' order, and its index
functions     the table of aggregates
results       from requests for aggregates to a lazy Series or frame
selection     `groupby()` itself, and choosing columns on it
methods       `sum`, `size` and the rest, and every form of `agg`
user_functions  functions among the aggregates of `agg`
layers        results with several rows a group
statistics    `quantile`, `describe`, `corr` and `cov`
resample      `resample()` and its aggregates
resampled_groups  the same within each group
value_counts  `value_counts`, also of a Series and a frame
"""
