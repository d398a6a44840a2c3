"""Picking, setting and matching up rows and columns.

selection          reading through `[]`, `loc` and `iloc`
assignment         setting whole columns: `df[label] = ...`, `assign` and `insert`
masked_assignment  setting some rows: `df.loc[mask, label] = ...`
slicing            `head`, `tail` and slices
taking             `take`, `sample` and lists in `iloc`
drawing            the positions that `sample` draws from very many rows
labels             lists and slices in `loc`, and `drop` of rows
times_of_day       `between_time`
reindex            `reindex`
aligning           a Series brought to other labels
"""
