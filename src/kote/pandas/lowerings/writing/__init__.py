"""Calls that stream a frame's rows out: `to_csv`, `to_parquet` and Arrow's C interface."""
