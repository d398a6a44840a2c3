"""A plan of the pandas face as one SQL statement, built as sqlglot's trees.

phrases      how each dialect says the few things that they say differently
relation     a chain of WITH tables, to which steps add columns
values       expressions; `conversions` has literals, casts and times, and `texts` has text
sources      scans, and the tables that stand for data in memory
aggregates   reductions, by group or over a window; `windows` has the other window functions
steps        the plan's operators, and the finished statement

In the statement every missing value is NULL, NaN and NaT included. Integers and durations are
BIGINT, floats are DOUBLE, and times are timestamps without a zone. Order is carried in columns.
"""
