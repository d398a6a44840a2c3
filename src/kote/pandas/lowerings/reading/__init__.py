"""`read_*`: data from files and databases.

parquet        `read_parquet`
csv            `read_csv` and `read_table`
sql            `read_sql` and its kin
arrow_formats  `read_feather`, `read_orc` and `read_json`
small_files    which files go to pandas at once
"""
