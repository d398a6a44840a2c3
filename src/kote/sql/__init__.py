"""The SQL face. Each part depends only on those after it.

    connection, relation, result    what a program calls
    statements/                     what changes the catalog
    binder/                         a query's syntax becomes a plan
    aggregates/, scalars/           functions, operators and casts, by their SQL names
    syntax/                         text becomes sqlglot's trees

Importing this package loads none of them, so that a pandas program does not pay for SQL.
"""
