"""`read_sql`, `read_sql_query` and `read_sql_table`.

`connections` gets the rows, `columns` gives them the dtypes that pandas infers from a driver's
objects, and `calls` applies the other arguments.
"""

from kote.pandas.lowerings.reading.sql import calls  # noqa: F401
