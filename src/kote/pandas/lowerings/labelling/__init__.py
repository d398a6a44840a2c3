"""Calls that change which columns there are, or how rows and columns are labelled.

columns      `drop`, `del`, `filter`, `select_dtypes` and `copy`
names        `rename` and its kin, and `to_frame`
rearranging  letting pandas do those to a frame without values
set_index    `set_index`
reset_index  `reset_index`
levels       `xs`, `droplevel` and `swaplevel`
"""
