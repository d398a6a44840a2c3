"""Calls whose rows or columns come from the values.

arguments    the frame that is reshaped
codes        values as their places among distinct ones
dummies      `get_dummies`
lengthening  `melt` and `stack`
pivot_table  `pivot_table` and `crosstab`
unstack      `unstack` and `pivot`
"""
