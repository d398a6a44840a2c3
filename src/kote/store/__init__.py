"""The rows of tables, in memory or in a folder. docs/storage-format.md has the files.

    database            one folder's records, shared by the process's connections to it
    loading, saving     between records and the catalog file
    catalog_file        SQLite, which makes a change atomic and durable
    folder, turns       what is a database, and who may write to it
    snapshots           the records at one moment
    segments            Arrow files
    rows, compaction    a table's rows as an immutable value, and which parts to rewrite
    memory, parts       a run of rows, with edits laid over it
    limits, type_names  sizes at which rows change form, and the format's names for types

Each depends only on those after it. Nothing here knows SQL: a column has only an engine type.
"""
