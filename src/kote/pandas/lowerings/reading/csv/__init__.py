"""`read_csv` and `read_table`.

arguments   which keywords the engine can honour, and the dialect that they give
opening     a path or a buffer as UTF-8 text
layout      where the rows are, and which fields become which columns
fields      what each field is asked to be
by_pandas   pandas' own conversion of one column, for the rare rules
columns     from parsed fields to columns of pandas' dtypes
calls       the lowering itself
"""

from kote.pandas.lowerings.reading.csv import calls  # noqa: F401
