"""Where data comes from, for every face. Nothing here knows about frames or SQL's syntax.

Finding and opening files:
    locations           a path, a URL or an archive's pattern, with `listing` and `patterns`
    files, reader       a file that was found, opened; and the same as a Python file
    remote/, archives   networks, and members of tar and zip; `copies` holds what they give
    snapshot            a local file as of the call, with `spool` and `write_watch`
    expansion           a limit on decompression
    redaction           what of a location may be shown

Reading formats:
    parquet, parquet_column, csv, arrow_files, databases/

Tables for SQL, each a `table.SourceTable`:
    parquet_table/, csv_table/, arrow_file_table   of files, with `sql_locations` and `path_columns`
    variables/          of Python objects, with `arrow_table` and `float_lists` for their columns
"""
