"""One group-by over files behind real HTTP and S3 servers, with latency added."""

import argparse
import contextlib
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from benchmarks import report
from benchmarks.engines import library_of
from benchmarks.environments import ROOT, python_of
from benchmarks.options import add_selection, add_size, rows_of
from benchmarks.remote.houses import houses
from benchmarks.remote.readers import ENGINES
from benchmarks.results import Measurement, Outcome, Standing
from tests.servers import minio, nginx
from tests.servers.programs import MissingProgram
from tests.servers.proxy import proxying

ROWS = 2_800_000
FILES = 200
DELAY = 0.030

_DUCKDB = ROOT / "build" / "duckdb"
_INSTALL_DUCKDB = (
    f"micromamba create -p {_DUCKDB} -c conda-forge python-duckdb=1.5.1 duckdb-extension-httpfs"
)
_TIME_LIMIT = 300


def add_options(parser: argparse.ArgumentParser) -> None:
    add_size(parser, ROWS)
    add_selection(parser, "--engines", map(library_of, ENGINES))


def run(options: argparse.Namespace) -> int:
    """The exit status is 1 if kote failed or gave a wrong answer, and 2 without the servers."""
    rows = rows_of(options)
    engines = [it for it in ENGINES if library_of(it) in options.engines]
    print(f"# remote, {rows:,} rows, {DELAY * 1000:g} ms added to each request\n")
    print(
        report.describe_machine(
            dict.fromkeys(it for it in map(library_of, engines) if it != "duckdb")
        )
    )
    try:
        with _served(rows) as (urls, variables, expected):
            failures = [_compare(*pair, engines, variables, expected) for pair in urls.items()]
    except MissingProgram as missing:
        print(missing, file=sys.stderr)
        return 2
    return int(any(failures))


@contextlib.contextmanager
def _served(rows: int) -> Iterator[tuple[dict[str, str], dict[str, str], dict[str, float]]]:
    """The URL for each shape, the environment for a client, and the right answer."""
    for name in [it for it in os.environ if it.startswith("AWS_") or it.lower().endswith("_proxy")]:
        del os.environ[name]
    os.environ.update(minio.ISOLATION)
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kote-bench-")))
        (files := scratch / "files" / "parts").mkdir(parents=True)
        (scratch / "nginx").mkdir()
        web = stack.enter_context(nginx.serving(files.parent, scratch / "nginx"))
        store = stack.enter_context(minio.serving(scratch))
        expected = _write(files.parent, rows)
        store.put_folder(files.parent, "houses")
        slow_web, slow_store = (
            stack.enter_context(proxying(it.port, DELAY)) for it in (web, store)
        )
        urls = {
            "one file over HTTP": f"{slow_web.url}/houses.parquet",
            "one file on S3": f"s3://{minio.BUCKET}/houses/houses.parquet",
            f"{FILES} files on S3": f"s3://{minio.BUCKET}/houses/parts/",
        }
        yield urls, {**os.environ, **minio.environment(slow_store.port)}, expected


def _write(folder: Path, rows: int) -> dict[str, float]:
    table = houses(rows)
    pq.write_table(table, folder / "houses.parquet")
    for number in range(FILES):
        part = table[number * rows // FILES : (number + 1) * rows // FILES]
        pq.write_table(part, folder / "parts" / f"{number:03}.parquet")
    return dict(table.select(["town", "price"]).to_pandas().groupby("town").price.mean().items())


def _compare(
    shape: str, url: str, engines: list[str], variables: dict[str, str], expected: dict[str, float]
) -> bool:
    """Prints the table, and tells whether kote failed."""
    questions = ["best run", "first run"]
    by_engine = {}
    for engine in engines:
        found = _measure(engine, url, variables)
        if isinstance(found, dict) and not _agrees(found["answer"], expected):
            found = "wrong answer"
        if isinstance(found, str):
            by_engine[engine] = Measurement(dict.fromkeys(questions, Outcome(failure=found)), None)
        else:
            times = Outcome(min(found["times"])), Outcome(found["times"][0])
            by_engine[engine] = Measurement(dict(zip(questions, times, strict=True)), found["peak"])
    in_sql = by_engine.pop("kote:sql", None)
    print(f"\n## {shape}\n\n{report.shape_table(Standing(questions, by_engine))}", flush=True)
    if in_sql is not None:
        best = in_sql.outcomes["best run"]
        print(f"\nkote in SQL: {best.failure or f'{best.seconds * 1000:,.1f} ms'}.", flush=True)
    return any(it is not None and it.peak_bytes is None for it in (by_engine.get("kote"), in_sql))


def _measure(engine: str, url: str, variables: dict[str, str]) -> dict[str, Any] | str:
    """What the engine's process printed, or why it failed."""
    library = library_of(engine)
    python = _DUCKDB / "bin" / "python" if library == "duckdb" else python_of(library)
    if not python.exists():
        return f"it needs its httpfs extension: {_INSTALL_DUCKDB}"
    command = [str(python), "-m", "benchmarks.remote.readers", engine, url]
    try:
        done = subprocess.run(
            command, cwd=ROOT, env=variables, capture_output=True, text=True, timeout=_TIME_LIMIT
        )
    except subprocess.TimeoutExpired:
        return f"it took over {_TIME_LIMIT} s"
    if done.returncode:
        return done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
    return dict(json.loads(done.stdout.splitlines()[-1]))


def _agrees(answer: dict[str, float], expected: dict[str, float]) -> bool:
    return answer.keys() == expected.keys() and all(
        math.isclose(answer[town], mean) for town, mean in expected.items()
    )
