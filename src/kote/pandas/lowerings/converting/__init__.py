"""Calls that give values another dtype.

astype        `astype` and `infer_objects`
parsing       `to_datetime`, `to_timedelta` and `to_numeric`
binning       `cut` and `qcut`
categoricals  `Series.cat`
"""
