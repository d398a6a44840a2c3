"""Calls that stream a frame's rows out: `to_csv`, `to_parquet` and Arrow's C interface."""

from kote.pandas.lowerings.writing import arrow_stream, to_csv, to_parquet

__all__ = ["arrow_stream", "to_csv", "to_parquet"]
