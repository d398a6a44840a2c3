"""kote beside pandas, DuckDB and Polars. Run `make bench`, or `python -m benchmarks --help`.

A suite is one file in `suites/` that defines `SUITE`: its data and its questions. `worker` times
one engine on one shape of data in a process of its own, `answers` checks each answer against
pandas', and `report` writes the tables.
"""
