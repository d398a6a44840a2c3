import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.engine.plans import run, scan_file


@pytest.mark.parametrize("period", [1, 2, 3, 5, 7, 8, 9, 15, 17, 63, 65, 300, 2049, 40_000])
def test_repeats_at_every_distance(tmp_path, period):
    rng = np.random.default_rng(period)
    pattern = "".join(map(chr, rng.integers(33, 127, period))) * (2 + 200 // period)
    noise = ["".join(map(chr, rng.integers(33, 127, size))) for size in range(0, 300, 13)]
    texts = [pattern[: period + extra] + noise[extra % len(noise)] for extra in range(0, 200, 3)]
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"s": texts}), path, compression="snappy", use_dictionary=False)
    plan, columns = scan_file(path)
    assert run(plan, [columns["s"]]) == [texts]


@pytest.mark.parametrize("random_bytes", range(1, 9))
def test_numbers_with_literals_of_every_length(tmp_path, random_bytes):
    """Pages of many lengths, so that they end at each point of a literal and its copy."""
    rng = np.random.default_rng(random_bytes)
    numbers = rng.integers(0, 256**random_bytes, 6000, np.uint64).repeat(rng.integers(1, 3, 6000))
    path = tmp_path / "t.parquet"
    table = pa.table({"n": numbers})
    with pq.ParquetWriter(path, table.schema, compression="snappy", use_dictionary=False) as writer:
        for rows in range(1, 60):
            writer.write_table(table.slice(rows, rows))
        writer.write_table(table)
    plan, columns = scan_file(path)
    assert run(plan, [columns["n"]]) == [pq.read_table(path)["n"].to_pylist()]
