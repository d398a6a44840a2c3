"""CSV files as a table for SQL: DuckDB's options and types, and files as people save them.

options     the options of `read_csv`
files       paths and patterns as UTF-8 text
sample      the first records, and what their cells look like
separators  the separator, the quote and the escape
layout      title rows, the header, and what follows the last row
numbers     the ways to write a number, and which one a column uses
times       the same for dates and times that are not ISO's
parsing     all files parsed so that each column is read one way
table       the columns, with their names and types
"""

from kote.sources.csv_table.table import read_csv_table

__all__ = ["read_csv_table"]
