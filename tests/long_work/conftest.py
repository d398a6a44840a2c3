import subprocess
import sys
import textwrap

import numpy as np
import pyarrow as pa
import pytest


@pytest.fixture(scope="session")
def python():
    """Runs a program in a new process, and returns what it printed."""

    def run(program, *arguments):
        command = [sys.executable, "-c", textwrap.dedent(program), *map(str, arguments)]
        child = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert child.returncode == 0, child.stderr
        return child

    return run


@pytest.fixture(scope="session")
def orders():
    """A table of so many rows, with a column of each kind that Parquet files commonly have."""

    def make(rows):
        random = np.random.default_rng(5)
        ids, few = np.arange(rows), random.integers(0, 40, rows)
        gaps = random.random(rows) < 0.1
        cities = pa.array([f"city {n}" for n in range(40)]).take(few)
        days = pa.array((19_000 + ids % 900).astype(np.int32))
        numbers = pa.array(np.arange(2 * rows), mask=np.arange(2 * rows) == rows + 1)
        return pa.table(
            {
                "id": ids,
                "price": pa.array(random.lognormal(3, 1, rows), mask=gaps),
                "shop": few,
                "city": cities,
                "placed": (1_600_000_000_000_000 + random.integers(0, 10**14, rows)).view("M8[us]"),
                "day": days.cast(pa.date32()),
                "shipped": pa.array(days.to_numpy(), mask=gaps).cast(pa.date32()),
                "kind": cities.dictionary_encode(),
                "paid": pa.array(few % 2 == 0, mask=gaps),
                "tax": pa.array(ids.astype(np.int32)).cast(pa.decimal128(12, 2)),
                "parts": pa.ListArray.from_arrays(np.arange(0, 2 * rows + 1, 2), numbers),
                "buyer": pa.StructArray.from_arrays([pa.array(few), cities], ["age", "home"]),
            }
        )

    return make
