"""Filter and group a CSV file of 10 GB, and see how much memory that takes."""

import argparse
import json
import math
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks import report
from benchmarks.engines import library_of
from benchmarks.environments import ROOT, python_of
from benchmarks.options import add_selection, add_size, rows_of
from benchmarks.suite import output_folder
from benchmarks.worker import peak_bytes

ROWS = 105_000_000
ENGINES = ("kote:pandas", "kote:sql", "duckdb")

_BLOCK_ROWS = 250_000
_LIMITS = ("default", "512MB")
_QUERY = """
    select city, count(*), sum(items), avg(price) from read_csv(?)
    where price > 20 and paid group by city order by city
"""


def add_options(parser: argparse.ArgumentParser) -> None:
    add_size(parser, ROWS)
    add_selection(parser, "--engines", map(library_of, ENGINES))


def run(options: argparse.Namespace) -> int:
    """Prints the table. Returns 1 if kote gave a wrong answer, failed or fell back."""
    rows, libraries = rows_of(options), options.engines
    with output_folder() as folder:
        path = Path(folder) / "orders.csv"
        wanted = _write(path, rows)
        print(f"# A CSV file of {path.stat().st_size / 1e9:.1f} GB, filtered and grouped\n")
        print(report.describe_machine(libraries), end="\n\n")
        print("| Engine | Memory limit | Seconds | Peak MB |\n|---|---|---|---|")
        has_failed = False
        for engine in (it for it in ENGINES if library_of(it) in libraries):
            for limit in _LIMITS:
                figures = _measure(engine, limit, path, wanted)
                print(f"| {engine} | {limit} | {figures or 'failed | '} |", flush=True)
                has_failed |= figures is None and engine != "duckdb"
    return int(has_failed)


def _write(path: Path, rows: int) -> list[list[Any]]:
    """One block of rows again and again. Returns the answer, from pandas' for that block."""
    import pandas

    from benchmarks.suites.files import orders_of

    block = orders_of(min(rows, _BLOCK_ROWS))
    text = block.write_csv(datetime_format="%Y-%m-%d %H:%M:%S").encode()
    path.write_bytes(text)
    answer = _grouped(pandas.read_csv(path))
    repeats, body = round(rows / len(block)), text.partition(b"\n")[2]
    with path.open("ab") as file:
        for _ in range(repeats - 1):
            file.write(body)
    return [[city, count * repeats, items * repeats, price] for city, count, items, price in answer]


def _grouped(frame: Any) -> list[list[Any]]:
    groups = frame[(frame["price"] > 20) & frame["paid"]].groupby("city")
    totals = groups.agg(count=("id", "size"), items=("items", "sum"), price=("price", "mean"))
    return [list(row) for row in totals.itertuples()]


def _measure(engine: str, limit: str, path: Path, wanted: list[list[Any]]) -> str | None:
    command = [
        str(python_of(library_of(engine))),
        "-m",
        "benchmarks.large_csv",
        engine,
        limit,
        str(path),
    ]
    child = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE)
    if child.returncode:
        return None
    answer, seconds, peak = json.loads(child.stdout)
    is_right = len(answer) == len(wanted) and all(
        got[:3] == want[:3] and math.isclose(got[3], want[3], rel_tol=1e-9)
        for got, want in zip(answer, wanted, strict=True)
    )
    return f"{seconds:.1f} | {peak / 1e6:,.0f}" if is_right else None


def _answer(engine: str, limit: str, path: str) -> tuple[Any, float]:
    config: dict[str, Any] = {} if limit == "default" else {"memory_limit": limit}
    if engine == "duckdb":
        import duckdb

        peer = duckdb.connect(config=config | {"autoinstall_known_extensions": False})
        peer.execute("set enable_progress_bar = false")
        start = time.perf_counter()
        return peer.execute(_QUERY, [path]).fetchall(), time.perf_counter() - start

    import kote

    connection = kote.connect(config=config)
    if engine == "kote:sql":
        start = time.perf_counter()
        return connection.execute(_QUERY, [path]).fetchall(), time.perf_counter() - start

    import kote.pandas

    start = time.perf_counter()
    with kote.profile() as profile:
        answer = _grouped(kote.pandas.read_csv(path))
    if profile.fallbacks:
        raise RuntimeError(profile)
    return answer, time.perf_counter() - start


if __name__ == "__main__":
    print(json.dumps([*_answer(*sys.argv[1:]), peak_bytes()]))
