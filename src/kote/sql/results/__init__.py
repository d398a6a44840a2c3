"""A bound query's rows, in the forms that a program takes them.

fetching      the methods that connections and relations share
column_types  types as `description` shows them
result_set    rows that are fetched once, in order
room          whether they would fit in memory
arrow         as Arrow tables and streams
arrays        as NumPy arrays
frames        as pandas frames
lines         as CSV or JSON
boxes         as a table to look at
"""
