"""A whole table from a real PostgreSQL server, against pandas with SQLAlchemy."""

import argparse
import json
import subprocess
import sys
import time
from typing import Any

from benchmarks import report
from benchmarks.environments import ROOT
from benchmarks.options import add_size, rows_of
from benchmarks.results import Measurement, Outcome, Standing
from benchmarks.worker import peak_bytes
from tests.servers import postgresql
from tests.servers.programs import MissingProgram

ROWS = 5_000_000

_QUESTIONS = ["by URL", "by SQLAlchemy's engine", "by URL, from a copy in the server"]
_RUNS = 2
_TIME_LIMIT = 900
_TABLE = """
create table orders as select
    n::bigint as id,
    timestamp '2020-01-01' + n * interval '17 seconds' as placed,
    'user' || (random() * 2e6)::int || '@example.com' as email,
    (array['Lagos', 'Lima', 'Cairo', 'Osaka', 'São Paulo'])[1 + floor(random() * 5)] as city,
    1 + (random() * 19)::int as items,
    case when random() < 0.95 then round(random() * 10000) / 100 end as price,
    random() < 0.9 as paid
from generate_series(1, {rows}) n
"""


def add_options(parser: argparse.ArgumentParser) -> None:
    add_size(parser, ROWS)


def run(options: argparse.Namespace) -> int:
    """The exit status is 1 if kote failed or gave a wrong answer, and 2 without the server."""
    rows = rows_of(options)
    print(f"# postgresql, {rows:,} rows of 7 columns\n")
    print(report.describe_machine(["kote", "pandas", "sqlalchemy", "psycopg"]), flush=True)
    try:
        with postgresql.serving() as server:
            server.execute(f"select setseed(0); {_TABLE.format(rows=rows)}")
            server.execute("vacuum analyze orders")
            # Every scan then starts at the first row.
            server.execute(f"alter role {postgresql.USER} set synchronize_seqscans = off")
            found = {library: _measure(library, server.url) for library in ("kote", "pandas")}
    except MissingProgram as missing:
        print(missing, file=sys.stderr)
        return 2
    right = found["pandas"]["runs"][0][1]
    by_engine = {}
    for library, measured in found.items():
        outcomes = [
            Outcome(seconds) if digest == right else Outcome(failure="wrong answer")
            for seconds, digest in measured["runs"]
        ]
        by_question = dict(zip(_QUESTIONS, outcomes, strict=True))
        by_engine[library] = Measurement(by_question, measured["peak"])
    standing = Standing(_QUESTIONS, by_engine)
    print(f"\n{report.shape_table(standing)}")
    return int(bool(report.failures(standing)))


def _measure(library: str, url: str) -> Any:
    command = [sys.executable, "-m", "benchmarks.postgresql", library, url]
    return json.loads(subprocess.check_output(command, cwd=ROOT, timeout=_TIME_LIMIT))


def _best(module: Any, con: object) -> tuple[float, str]:
    """The best time to a plain pandas frame, and a digest of its dtypes and its rows in order."""
    import pandas

    times = []
    for _ in range(_RUNS):
        frame = None
        start = time.perf_counter()
        frame = pandas.DataFrame(module.read_sql("select * from orders", con))
        times.append(time.perf_counter() - start)
    assert frame is not None
    return min(times), f"{frame.dtypes.to_dict()} {pandas.util.hash_pandas_object(frame).sum()}"


def _serve(library: str, url: str) -> None:
    import sqlalchemy

    engine = sqlalchemy.create_engine(url)
    if library == "pandas":
        import pandas

        # pandas makes an engine of a URL, and has no other way to read.
        runs = [_best(pandas, engine)] * len(_QUESTIONS)
    else:
        import kote
        import kote.pandas

        kote.options.min_rows = 0
        with kote.profile() as profile:
            runs = [_best(kote.pandas, url), _best(kote.pandas, engine)]
            with kote.options.override(database_read_limit=1):
                runs.append(_best(kote.pandas, url))
        if profile.fallbacks:
            sys.exit(f"kote fell back to pandas: {profile.fallbacks[0].reason}")
    print(json.dumps({"runs": runs, "peak": peak_bytes()}))


if __name__ == "__main__":
    _serve(*sys.argv[1:])
