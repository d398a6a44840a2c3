"""How each engine answers the question. Each imports only its own library.

DuckDB's process is another Python, so this module needs nothing but the standard library.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Ask = Callable[[], dict[str, float]]
"""The mean price of each town. It lists, opens and fetches everything afresh."""

MAX_RUNS = 5
SECONDS = 3
# Each peer also runs with this many requests at once, far more than its default on few cores.
MANY = 64


def _keys() -> tuple[str, str, str, str]:
    names = ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "ENDPOINT_URL", "DEFAULT_REGION")
    key, secret, endpoint, region = (os.environ[f"AWS_{name}"] for name in names)
    return key, secret, endpoint, region


def _sql(url: str) -> str:
    pattern = url + "*.parquet" * url.endswith("/")
    return f"select town, avg(price) from '{pattern}' group by town"


def _arrow_source(url: str) -> tuple[str, Any]:
    if url.startswith("http"):
        import fsspec

        return url, fsspec.filesystem("http")
    from pyarrow.fs import S3FileSystem

    key, secret, endpoint, region = _keys()
    system = S3FileSystem(
        access_key=key, secret_key=secret, endpoint_override=endpoint, region=region
    )
    return url.removeprefix("s3://").rstrip("/"), system


def _kote(url: str, mode: str) -> Ask:
    import kote
    import kote.pandas as pd

    def ask() -> dict[str, float]:
        with kote.profile() as profile:
            means = pd.read_parquet(url).groupby("town").price.mean()
            answer = dict(means.items())
        assert not profile.fallbacks, profile
        return answer

    return (lambda: dict(kote.sql(_sql(url)).fetchall())) if mode == "sql" else ask


def _pandas(url: str, mode: str) -> Ask:
    import pandas

    path, system = (url, None) if url.startswith("http") else _arrow_source(url)
    return lambda: dict(
        pandas.read_parquet(path, filesystem=system).groupby("town").price.mean().items()
    )


def _polars(url: str, mode: str) -> Ask:
    if mode:
        os.environ["POLARS_CONCURRENCY_BUDGET"] = str(MANY)
        os.environ["POLARS_ROW_GROUP_PREFETCH_SIZE"] = str(2 * MANY)
        os.environ["POLARS_MAX_CONCURRENT_SCANS"] = str(MANY)
    import polars

    names = ("aws_access_key_id", "aws_secret_access_key", "aws_endpoint_url", "aws_region")
    options = dict(zip(names, _keys(), strict=True)) if url.startswith("s3") else None

    def ask() -> dict[str, float]:
        scan = polars.scan_parquet(url, storage_options=options, credential_provider=None)
        return dict(scan.group_by("town").agg(polars.col("price").mean()).collect().rows())

    return ask


def _pyarrow(url: str, mode: str) -> Ask:
    import pyarrow
    import pyarrow.dataset

    if mode:
        pyarrow.set_io_thread_count(MANY)
    ahead = {"fragment_readahead": MANY} if mode else {}
    path, system = _arrow_source(url)

    def ask() -> dict[str, float]:
        dataset = pyarrow.dataset.dataset(path, format="parquet", filesystem=system)
        table = dataset.to_table(columns=["town", "price"], **ahead)
        means = table.group_by("town").aggregate([("price", "mean")]).to_pydict()
        return dict(zip(means["town"], means["price_mean"], strict=True))

    return ask


def _duckdb(url: str, mode: str) -> Ask:
    import duckdb

    # conda-forge builds the extension itself, so it lacks the signature of DuckDB's makers.
    extensions = os.path.join(sys.prefix, "duckdb", "extensions")
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "extension_directory": extensions,
            "allow_unsigned_extensions": True,
        }
    )
    connection.execute("load httpfs; set enable_progress_bar = false")
    connection.execute("set enable_external_file_cache = false")
    if mode:
        connection.execute(f"set threads = {MANY}")
    key, secret, endpoint, region = _keys()
    connection.execute(
        f"create secret (type s3, key_id '{key}', secret '{secret}', region '{region}', "
        f"endpoint '{endpoint.removeprefix('http://')}', url_style 'path', use_ssl false)"
    )
    return lambda: dict(connection.execute(_sql(url)).fetchall())


# What follows a colon is a mode. The report shows the better of an engine's modes.
ENGINES: dict[str, Callable[[str, str], Ask]] = {
    "pandas": _pandas,
    "kote": _kote,
    "kote:sql": _kote,
    **dict.fromkeys(("polars", "polars:many"), _polars),
    **dict.fromkeys(("pyarrow", "pyarrow:many"), _pyarrow),
    **dict.fromkeys(("duckdb", "duckdb:many"), _duckdb),
}


def main(engine: str, url: str) -> None:
    """Prints each run's time, the answer, and the peak memory after the first run."""
    ask = ENGINES[engine](url, engine.partition(":")[2])
    times: list[float] = []
    peak = 0
    while len(times) < 2 or (len(times) < MAX_RUNS and sum(times) < SECONDS):
        start = time.perf_counter()
        answer = ask()
        times.append(time.perf_counter() - start)
        (kilobytes,) = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
        peak = peak or int(kilobytes) * 1024
    print(json.dumps({"times": times, "answer": answer, "peak": peak}))


if __name__ == "__main__":
    main(*sys.argv[1:])
