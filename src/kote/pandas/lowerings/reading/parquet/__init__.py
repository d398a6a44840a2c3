"""`read_parquet`.

layout         the labels, index, dtypes and attrs that a schema stands for
columns        its columns and index as plans
large_columns  those that Arrow would read whole, in files that are too long for that
filters        `filters=`
partitions     folders named `key=value`
by_pandas      the fallback, for files that only kote can reach
calls          the lowering itself
"""

from kote.pandas.lowerings.reading.parquet import calls  # noqa: F401
