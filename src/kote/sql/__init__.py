"""The SQL face. Each part depends only on those after it.

    command, clickhouse/            the `kote` command, and chDB's form
    connection, relations/          what a program calls
    session, transactions           one connection's statements, transaction and plans
    stored_database                 a catalog in a folder
    statements/                     what changes the catalog, and COPY
    results/                        rows as tuples, arrays, frames, Arrow and text
    environment, catalog            what the name of a table means
    binder/                         a query's syntax becomes a plan
    analytics/, scalars/            functions, operators and casts, by their SQL names
    syntax/                         text becomes sqlglot's trees

Importing this package loads none of them, so that a pandas program does not pay for SQL.
"""

from collections.abc import Callable
from typing import Any

face_loaders: list[Callable[[], Any]] = []
"""The way to `kote.pandas.sql_tables`, which makes results' frames. It is a layer above this."""
