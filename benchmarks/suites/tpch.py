"""Queries derived from TPC-H, on data from tpchgen-cli. These are not audited TPC-H results."""

import subprocess
import sysconfig
from pathlib import Path

from benchmarks.suite import Shape, Suite, data_folder
from benchmarks.tpch.questions import QUESTIONS

_ROWS_PER_SCALE_FACTOR = 6_000_000
_LEAST_SCALE_FACTOR = 0.01
_ROW_GROUP_ROWS = 1 << 20
_CREDIT = "Derived from the TPC's TPC-H benchmark; these are not audited TPC-H results."


def generate(folder: Path, rows: int) -> None:
    """`rows` is about the size of the largest table."""
    program = Path(sysconfig.get_path("scripts")) / "tpchgen-cli"
    scale_factor = max(rows / _ROWS_PER_SCALE_FACTOR, _LEAST_SCALE_FACTOR)
    options = [f"--scale-factor={scale_factor}", f"--output-dir={folder}", "--quiet"]
    subprocess.run([program, "parquet", *options], check=True)


def convert_for_pandas(generated: Path, folder: Path) -> None:
    """Makes floats of decimals and timestamps of dates, which pandas would load as objects."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    def converted(column: pa.Array) -> pa.Array:
        if pa.types.is_decimal(column.type):
            return pc.round(column.cast(pa.float64()), column.type.scale)
        if pa.types.is_date(column.type):
            return column.cast(pa.timestamp("us"))
        return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column

    def converted_rows(rows: pa.RecordBatch) -> pa.RecordBatch:
        return pa.record_batch(list(map(converted, rows.columns)), names=rows.schema.names)

    for path in generated.iterdir():
        file = pq.ParquetFile(path)
        schema = converted_rows(pa.RecordBatch.from_pylist([], file.schema_arrow)).schema
        with pq.ParquetWriter(folder / path.name, schema) as writer:
            for rows in file.iter_batches(_ROW_GROUP_ROWS):
                writer.write_batch(converted_rows(rows))


_SQL = Shape(
    "sql",
    f"kote's SQL, on tpchgen-cli's Parquet files, with decimals and dates. {_CREDIT}",
    generate,
    face="sql",
    reference="duckdb",
)
_PANDAS = Shape(
    "pandas",
    f"kote's pandas, on the same rows as pyarrow writes them with floats and timestamps. {_CREDIT}",
    lambda folder, rows: convert_for_pandas(data_folder("tpch", _SQL, rows), folder),
    reference="duckdb",
)

SUITE = Suite(rows=_ROWS_PER_SCALE_FACTOR, shapes=[_SQL, _PANDAS], questions=QUESTIONS)
