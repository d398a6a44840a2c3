"""Where data comes from, for every face. Nothing here knows about frames or SQL's syntax.

`locations` turns a path, a URL or an archive's pattern into open files, with `listing` and
`patterns` for names, `remote` for networks, `archives` and `copies` for members and downloads, and
`redaction` for what may be shown. `snapshot` fixes a local file's contents as of the call, with
`spool` for copies on disk and `write_watch` to hear of a write before it happens. `parquet`, `csv`
and `arrow_files` read the formats; the modules named `*_table` give them to SQL. `databases` reads
PostgreSQL and SQLite.
"""
