"""Calls whose result for a row depends on other rows: of the whole column, or of its group.

partitions      the rows that a window sees together, and what becomes of those in no group
cumulative      `cumsum` and its kin
neighbours      `shift`, `diff`, `pct_change`, `ffill` and `bfill`
ranks           `rank`
columnwise      those calls as methods of Series, frames and group-bys
of_groups       `transform`, `cumcount`, `head` and `tail`
group_formulas  `transform`, `agg`, `apply` and `filter` with a formula of those calls
group_values    what such a function is given
picks           `nlargest`, `nsmallest` and `ngroup` in groups
frames          which rows a `rolling` or `expanding` window holds
moving          their aggregates
rolling         those windows on Series and frames
rolling_groups  and on group-bys
smoothing       `ewm`
interpolation   `interpolate`
"""
