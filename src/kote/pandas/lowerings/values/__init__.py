"""Calls whose result for a row follows from that row. `elementwise` has their rules.

operators    Python's operators, `between` and `isin`
ufuncs       NumPy's ufuncs
expressions  `query` and `eval`
missing      `isna`, `notna`, `fillna`, `dropna` and `combine_first`
conditions   `where` and `mask`
adjusting    `round` and `clip`
replacing    `replace`
vectors      `Series.vec`
"""
