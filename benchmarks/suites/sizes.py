"""Five of the questions about taxi rides, on tables of 100 thousand to 100 million rows."""

from pathlib import Path

from benchmarks.suite import Shape, Suite
from benchmarks.suites import rides

# The size of `DataFrame.to_parquet`'s row groups.
_PIECE_ROWS = 1 << 20
_DESCRIPTION = "From Parquet, laid out as `DataFrame.to_parquet` does."
# One of each kind: filters, arithmetic, a top-k, few groups and many.
_QUESTIONS = (
    "mean_after_3_filters",
    "mean_of_ratio",
    "top_after_filter",
    "few_groups",
    "top_of_many_groups",
)


def write_rides(folder: Path, rows: int) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def piece(first: int, count: int) -> pa.Table:
        return pa.Table.from_pandas(rides.rides_of(count, first=first), preserve_index=False)

    with pq.ParquetWriter(folder / "rides.parquet", piece(0, 1).schema) as writer:
        for first in range(0, rows, _PIECE_ROWS):
            writer.write_table(piece(first, min(_PIECE_ROWS, rows - first)))


SUITE = Suite(
    rows=100_000_000,
    compares_threads=False,
    shapes=[
        Shape("thousandth", _DESCRIPTION, write_rides, share=0.001),
        Shape("hundredth", _DESCRIPTION, write_rides, share=0.01),
        Shape("tenth", _DESCRIPTION, write_rides, share=0.1),
        Shape(
            "whole",
            f"{_DESCRIPTION} Checked against DuckDB, since pandas takes too much memory.",
            write_rides,
            reference="duckdb",
        ),
    ],
    questions=[question for question in rides.SUITE.questions if question.name in _QUESTIONS],
)
