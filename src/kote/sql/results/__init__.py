"""A bound query's rows, in the forms that a program takes them.

result_set  rows that are fetched once, in order
arrow       as Arrow tables and streams
arrays      as NumPy arrays
frames      as pandas frames
lines       as CSV or JSON
boxes       as a table to look at
"""
