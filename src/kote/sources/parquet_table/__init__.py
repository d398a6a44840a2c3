"""Parquet files as a table for SQL, with DuckDB's types and options.

columns  a file's columns as SQL's types
table    the options, and the files' columns matched by name
"""

from kote.sources.parquet_table.table import read_parquet_table

__all__ = ["read_parquet_table"]
