"""Time kote beside its peers, check every answer, and print Markdown.

The exit status is 1 if kote gave a wrong answer, failed or fell back to pandas.
"""

import argparse
import dataclasses
import sys
from collections.abc import Iterable
from pathlib import Path

from benchmarks import report
from benchmarks.answers import difference
from benchmarks.engines import ENGINES, Limits, library_of
from benchmarks.report import Standing
from benchmarks.suite import Shape, data_folder, load_suite, output_folder, suite_names
from benchmarks.worker import Job, Measurement, Outcome, measure

_WARM_UP_ROWS = 5_000
_THREADS = "threads"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    suites = [*suite_names(), "interrupts", "large_csv", "memory", "postgresql", "remote"]
    parser.add_argument("suite", nargs="?", default="rides", choices=suites)
    parser.add_argument("--rows", type=int, help="default: the suite's own size")
    parser.add_argument("--scale", type=float, default=1, help="times that; tpch's scale factor")
    parser.add_argument("--shapes", help=f"comma-separated; '{_THREADS}' compares 1 thread with 2")
    parser.add_argument("--questions", help="comma-separated")
    parser.add_argument("--engines", help="comma-separated: kote, pandas, duckdb, polars")
    parser.add_argument("--memory-limit", help="such as 1GB; only kote and duckdb then run")
    arguments = parser.parse_args()

    def chosen(option: str, known: Iterable[str]) -> list[str]:
        names = list(dict.fromkeys(known))
        wanted = getattr(arguments, option).split(",") if getattr(arguments, option) else names
        if unknown := set(wanted) - set(names):
            parser.error(f"--{option}: no {min(unknown)!r}; choose from {', '.join(names)}")
        return [name for name in names if name in wanted]

    if arguments.suite == "interrupts":
        from benchmarks import interrupts

        rows = round((arguments.rows or interrupts.ROWS) * arguments.scale)
        return interrupts.run(rows, chosen("questions", interrupts.WORK))
    if arguments.suite == "large_csv":
        from benchmarks import large_csv

        rows = round((arguments.rows or large_csv.ROWS) * arguments.scale)
        return large_csv.run(rows, chosen("engines", map(library_of, large_csv.ENGINES)))
    if arguments.suite == "memory":
        from benchmarks.memory import contest as memory
        from benchmarks.memory.stores import STORES

        rows = round((arguments.rows or memory.ROWS) * arguments.scale)
        return memory.run(rows, chosen("engines", STORES))
    if arguments.suite == "postgresql":
        from benchmarks import databases

        return databases.run(round((arguments.rows or databases.ROWS) * arguments.scale))
    if arguments.suite == "remote":
        from benchmarks.remote import contest as remote

        rows = round((arguments.rows or remote.ROWS) * arguments.scale)
        return remote.run(rows, chosen("engines", map(library_of, remote.ENGINES)))

    suite = load_suite(arguments.suite)
    rows = round((suite.rows if arguments.rows is None else arguments.rows) * arguments.scale)
    if rows < 1:
        parser.error("--rows and --scale must be positive")
    shapes = chosen("shapes", [*(shape.name for shape in suite.shapes), _THREADS])
    questions = chosen("questions", (question.name for question in suite.questions))
    libraries = chosen("engines", map(library_of, ENGINES))
    if not arguments.engines and all(shape.reference != "pandas" for shape in suite.shapes):
        libraries.remove("pandas")
    if limit := arguments.memory_limit or suite.memory_limit:
        libraries = [library for library in libraries if library in ("kote", "duckdb")]
    engines = [engine for engine in ENGINES if library_of(engine) in libraries]
    contest = Contest(arguments.suite, rows, questions, limit)

    title = f"# {arguments.suite}, {rows:,} rows" + (f", within {limit}" if limit else "")
    _print(title, report.describe_machine(libraries))
    standings = {}
    for shape in (s for s in suite.shapes if s.name in shapes and contest.questions_of(s)):
        standings[shape.name] = contest.run(shape, engines)
        _print(f"## {shape.name}", shape.description, report.shape_table(standings[shape.name]))
    parallel = [engine for engine in engines if engine != "pandas"]
    if _THREADS in shapes and parallel and not limit and contest.questions_of(suite.shapes[0]):
        one, two = (contest.run(suite.shapes[0], parallel, threads) for threads in (1, 2))
        _print(f"## {_THREADS}", report.threads_table(one, two))
    if standings and "kote" in libraries and len(libraries) > 1:
        _print("## Summary", "Geometric means.", report.summary_table(standings))
    return int(contest.kote_failed)


class Contest:
    """Runs engines on shapes, and strikes out the time of any answer that is wrong."""

    def __init__(self, suite: str, rows: int, questions: list[str], limit: str | None) -> None:
        self.kote_failed = False
        self._suite = suite
        self._rows = rows
        self._questions = questions
        self._limit = limit
        self._references: dict[str, Measurement] = {}
        self._output = output_folder()

    def questions_of(self, shape: Shape) -> list[str]:
        return [q for q in self._questions if shape.questions is None or q in shape.questions]

    def run(self, shape: Shape, engines: list[str], threads: int | None = None) -> Standing:
        folder = data_folder(self._suite, shape, self._rows)
        warm_up = data_folder(self._suite, shape, _WARM_UP_ROWS)
        questions, output = self.questions_of(shape), Path(self._output.name)
        job = Job(
            shape.reference,
            self._suite,
            questions,
            folder,
            warm_up,
            shape.in_memory,
            output,
            Limits(memory=self._limit),
        )
        if shape.name not in self._references:
            self._references[shape.name] = measure(job)
        reference = self._references[shape.name]
        is_ordered = {q.name: q.is_ordered for q in load_suite(self._suite).questions}
        by_engine: dict[str, Measurement] = {}
        for engine in engines:
            is_kote = library_of(engine) == "kote"
            if is_kote and engine != f"kote:{shape.face}":
                continue
            if engine == shape.reference and threads is None:
                by_engine[engine] = reference
                continue
            is_drop_in = is_kote and shape.face == shape.reference
            limits = Limits(threads, self._limit)
            measured = measure(dataclasses.replace(job, engine=engine, limits=limits))
            outcomes = {
                name: _judge(outcome, reference.outcomes[name], is_drop_in, is_ordered[name])
                for name, outcome in measured.outcomes.items()
            }
            by_engine[engine] = Measurement(outcomes, measured.peak_bytes)
            if is_kote and any(outcome.failure for outcome in outcomes.values()):
                self.kote_failed = True
        return Standing(questions, by_engine)


def _judge(outcome: Outcome, reference: Outcome, is_drop_in: bool, is_ordered: bool) -> Outcome:
    if outcome.failure:
        return outcome
    if reference.failure:
        return Outcome(failure=f"there is no answer to check against: {reference.failure}")
    failure = difference(
        outcome.answer, reference.answer, is_drop_in=is_drop_in, is_ordered=is_ordered
    )
    if isinstance(outcome.answer, Path):
        outcome.answer.unlink()
    return Outcome(outcome.seconds) if failure is None else Outcome(failure=failure)


def _print(*paragraphs: str) -> None:
    print(*paragraphs, sep="\n\n", end="\n\n", flush=True)


if __name__ == "__main__":
    sys.exit(main())
