"""`read_parquet` in FROM."""

from collections.abc import Mapping, Sequence

from kote.errors import BinderException
from kote.sources.parquet_table import read_parquet_table
from kote.sources.table import SourceTable

PARQUET_READERS = ("read_parquet", "parquet_scan")


def read_parquet(arguments: Sequence[object], options: Mapping[str, object]) -> SourceTable:
    match arguments:
        case [str(path)]:
            return read_parquet_table(path, **options)
        case [list(paths)] if all(isinstance(path, str) for path in paths):
            return read_parquet_table(paths, **options)
    raise BinderException("Binder Error: read_parquet takes a path or a list of paths")
