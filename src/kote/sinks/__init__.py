"""Where rows go, for every face. Nothing here knows about frames or SQL.

`streaming` runs a plan a piece at a time. `replacement` keeps a file as it was if writing it fails.
`parquet` makes one file of Arrow tables, and `partitions` a tree of them. `uploading` sends
finished files to a remote store.
"""
