"""The SQL face. Each part depends only on those after it.

    command, clickhouse/            the `kote` command, and chDB's form
    connection, relations/          what a program calls
    session                         one connection's statements
    bound_queries, statements/      plans that can be used again, and all that is not a query
    environment, readers/           what the name of a table, or a table function, means
    results/                        rows as tuples, arrays, frames, Arrow and text
    binder/                         a query's syntax becomes a plan
    analytics/, parameters          aggregates and windows, and the values of `?`
    catalog/, scalars/              tables and views, and functions by their SQL names
    configuration, failures         SET, and other errors as SQL's
    syntax/, value                  text becomes trees, and an expression has a type

Importing this package loads none of them, so that a pandas program does not pay for SQL.
"""

from collections.abc import Callable
from typing import Any

face_loaders: list[Callable[[], Any]] = []
"""The way to `kote.pandas.sql_tables`, which makes results' frames. It is a layer above this."""
