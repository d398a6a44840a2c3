"""Run the installed pandas' tests under kote, with min_rows=0. Other options go to pytest."""

import argparse
import dataclasses
import importlib.util
import json
import os
import pathlib
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from tests.pandas_suite import verdict
from tests.pandas_suite.verdict import Result

# The longest come first, so that parallel jobs end together.
FOLDERS = (
    *("groupby", "frame", "arithmetic", "series", "window", "io/parser", "indexing", "reshape"),
    *("resample", "strings", "apply", "reductions", "copy_view"),
)
QUICK_FOLDERS = tuple(folder for folder in FOLDERS if folder not in ("frame", "arithmetic"))
QUICK_SAMPLE = 10
KOTE_PLUGINS = ("substitution", "unused_results")

ROOT = pathlib.Path(__file__).resolve().parents[2]
PANDAS = pathlib.Path(importlib.util.find_spec("pandas").origin).parent


def parse_arguments():
    parser = argparse.ArgumentParser(
        prog="python -m tests.pandas_suite", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    add("paths", nargs="*", help="folders, files or tests in pandas/tests; no rates are required")
    add("--quick", action="store_true", help="a sample of some folders")
    add("--sample", type=int, default=1, metavar="N", help="one parametrisation in N")
    add("--failed", action="store_true", help="rerun the failures in --results, and keep the rest")
    add("--results", type=pathlib.Path, metavar="FILE", help="where to keep the results, as JSON")
    add("--jobs", type=int, default=1, help="how many folders to run at once")
    add("--show", action="store_true", help="show pytest's output, with tracebacks")
    arguments, for_pytest = parser.parse_known_args()
    if arguments.failed and not arguments.results:
        parser.error("--failed needs --results")
    return arguments, for_pytest


def run_pytest(paths, options, *, with_kote, only=None, show=False):
    """The results of one pytest process. Raises if it did not get through its tests."""
    with tempfile.TemporaryDirectory() as scratch:
        record, chosen = pathlib.Path(scratch, "record"), pathlib.Path(scratch, "only")
        command = [
            *(sys.executable, "-m", "pytest", "--quiet", "--capture=fd"),
            *(f"--config-file={PANDAS / 'pyproject.toml'}", "--override-ini=addopts="),
            *("-pno:cacheprovider", f"-p{__package__}.recording", f"--record={record}"),
            *(f"-p{__package__}.{plugin}" for plugin in KOTE_PLUGINS if with_kote),
            *(["--tb=short"] if show else ["--tb=no", "--assert=plain", "-rE"]),
            *(str(PANDAS / "tests" / path) for path in paths),
            # pandas' wheel leaves out the files that some tests read.
            *("--no-strict-data-files", *options),
        ]
        if only is not None:
            chosen.write_text(json.dumps(only))
            command.append(f"--only={chosen}")
        search_path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT)]))
        # Some tests take their names from the order of a set.
        settings = {"PYTHONHASHSEED": "0", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        environment = {**os.environ, **settings, "PYTHONPATH": search_path}
        process = subprocess.run(
            command, cwd=scratch, env=environment, capture_output=not show, text=True
        )
        if process.returncode not in (0, 1) or not record.exists():
            output = "" if show else process.stdout[-2000:] + process.stderr[:6000]
            raise SystemExit(f"{output}\npytest ended with status {process.returncode} on {paths}")
        return [Result(**json.loads(line)) for line in record.read_text().splitlines()]


def rerun(results, options, **how):
    names = [result.test for result in results]
    files = sorted({name.partition("::")[0] for name in names})
    return run_pytest(files, options, only=names, **how) if names else []


def add_outcomes_without_kote(results, known):
    """Run the failures in plain pandas, but for those whose outcome there is `known`."""
    failures = [result for result in results if result.outcome == "failed"]
    new = [result for result in failures if known.get(result.test) is None]
    outcomes = known | {plain.test: plain.outcome for plain in rerun(new, [], with_kote=False)}
    for result in failures:
        result.without_kote = outcomes.get(result.test)


def main():
    arguments, options = parse_arguments()
    paths = arguments.paths or (QUICK_FOLDERS if arguments.quick else FOLDERS)
    how = {"with_kote": True, "show": arguments.show}
    results = {}
    if arguments.failed:
        results = {row["test"]: Result(**row) for row in json.loads(arguments.results.read_text())}
        chosen = [
            r for r in results.values() if r.is_regression and r.test.startswith(tuple(paths))
        ]
        batches = [rerun(chosen, options, **how)]
    else:
        options.append(f"--sample={QUICK_SAMPLE if arguments.quick else arguments.sample}")
        pool = ThreadPoolExecutor(arguments.jobs)
        batches = pool.map(lambda path: run_pytest([path], options, **how), paths)
    for batch in batches:
        add_outcomes_without_kote(batch, {name: r.without_kote for name, r in results.items()})
        results.update((result.test, result) for result in batch)
        print(f"{len(results):,} tests done", flush=True)
        if arguments.results:
            arguments.results.parent.mkdir(parents=True, exist_ok=True)
            arguments.results.write_text(json.dumps([*map(dataclasses.asdict, results.values())]))
    return report(list(results.values()), arguments)


def report(results, arguments):
    known = verdict.known_failures()
    faults = verdict.unlisted_failures(results, known)
    if not arguments.paths:
        faults += verdict.missed_rates(results)
    print(verdict.table(results), *faults, sep="\n")
    if not (arguments.paths or arguments.quick or arguments.sample > 1):
        for name in verdict.needless_entries(results, known):
            print(f"Listed, but did not fail: {name}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
