"""The table functions that read data: their names and arguments. `kote.sources` does the reading.

files       a function for each format, and `file`, `url` and `s3`
csv         the types that the options of `read_csv` name
databases   `postgresql` and `sqlite`
"""
