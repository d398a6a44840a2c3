"""What a program pays before its first result, in fresh processes with their bytecode cached."""

import argparse
import os
import subprocess
import sys
import tempfile
import time

from benchmarks import report

# Large enough for the engine to answer, so that it shows any cost that an import put off.
_FIRST_RESULT = (
    "; df = pd.DataFrame({'n': range(100_000)}); df[df.n > 9].groupby(df.n % 7).n.sum().values"
)
# pandas' program, and kote's.
PROGRAMS = {
    "The import": ("import pandas", "import kote.pandas"),
    "The import and one group-by": (
        f"import pandas as pd{_FIRST_RESULT}",
        f"import kote.pandas as pd{_FIRST_RESULT}",
    ),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runs", type=int, default=20, help="of each program; default: 20")


def run(options: argparse.Namespace) -> int:
    runs = max(options.runs, 1)
    print(f"# Imports, the best of {runs} processes\n")
    print(report.describe_machine(["kote", "pandas"]), end="\n\n")
    print("| Program | pandas, ms | kote, ms | kote's time, as a multiple |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as cache:
        variables = {**os.environ, "PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        for name, programs in PROGRAMS.items():
            # They take turns, so that a busy moment slows both. The first turn writes the bytecode.
            turns = [[_seconds(it, variables) for it in programs] for _ in range(runs + 1)]
            pandas, kote = map(min, zip(*turns[1:], strict=True))
            print(f"| {name} | {pandas * 1e3:.0f} | {kote * 1e3:.0f} | {kote / pandas:.2f} |")
    return 0


def _seconds(program: str, variables: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", program], env=variables, check=True)
    return time.perf_counter() - start
