"""Where data comes from, for every face. Nothing here knows about frames or SQL.

`listing` turns a path into files. `snapshot` fixes each file's contents as of the call, with
`spool` for copies on disk and `write_watch` to hear of a write before it happens. `parquet` makes
an engine table of snapshots. For SQL, `csv_table`, `parquet_table` and `variables` each give a
`table.SourceTable`, and `arrow_table` reads a column of any Arrow type.
"""
