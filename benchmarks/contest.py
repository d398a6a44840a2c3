"""Runs a suite of `suites/`: every engine on every shape of its data."""

import argparse
import dataclasses
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks import exchange, report
from benchmarks.answers import difference, in_column_order
from benchmarks.engines import DROP_INS, ENGINES, LIBRARIES, Limits, library_of
from benchmarks.environments import version_of
from benchmarks.options import add_selection, add_size, positive, rows_of
from benchmarks.results import Measurement, Outcome, Run, Standing
from benchmarks.suite import Question, Shape, data_folder, load_suite, output_folder
from benchmarks.worker import Job, measure

_WARM_UP_ROWS = 5_000
_THREADS = "threads"
_WITH_MEMORY_LIMIT = ("kote", "duckdb")


def add_options(parser: argparse.ArgumentParser) -> None:
    suite = load_suite(parser.get_default("suite"))
    add_size(parser, suite.rows)
    shapes = [shape.name for shape in suite.shapes] + [_THREADS] * suite.compares_threads
    add_selection(parser, "--shapes", shapes)
    add_selection(parser, "--questions", (question.name for question in suite.questions))
    add_selection(parser, "--engines", LIBRARIES)
    # Naming pandas runs it where it would be left out, so that must differ from the default.
    parser.set_defaults(engines=None)
    parser.add_argument(
        "--memory-limit",
        default=suite.memory_limit,
        help=f"such as 1GB; only {' and '.join(_WITH_MEMORY_LIMIT)} then run",
    )
    parser.add_argument(
        "--time-limit",
        type=positive,
        default=120,
        help="seconds for one run of a question, except the reference's; default: %(default)s",
    )


def run(options: argparse.Namespace) -> int:
    suite, limit = load_suite(options.suite), options.memory_limit
    wanted = [it for it in options.engines or LIBRARIES if not limit or it in _WITH_MEMORY_LIMIT]
    libraries = [library for library in wanted if version_of(library)]
    is_narrowed = (
        options.engines is not None
        or len(options.questions) < len(suite.questions)
        or limit != suite.memory_limit
    )
    saved = Run(options.suite, report.describe_machine(libraries), is_narrowed)

    def show(*paragraphs: str) -> None:
        """Also saves the run so far, with its tables beside it."""
        saved.save()
        with saved.path.with_suffix(".md").open("a") as copy:
            for stream in (sys.stdout, copy):
                print(*paragraphs, sep="\n\n", end="\n\n", file=stream, flush=True)

    show(
        f"# {options.suite}, {rows_of(options):,} rows" + (f", within {limit}" if limit else ""),
        saved.machine,
        *(report.left_out(library) for library in wanted if library not in libraries),
    )
    with output_folder() as folder:
        contest = Contest(options, Path(folder))
        for shape in (it for it in suite.shapes if it.name in options.shapes):
            if not contest.questions_of(shape):
                continue
            engines = engines_for(shape, libraries, is_pandas_named=options.engines is not None)
            standing = saved.standings[shape.name] = contest.run(shape, engines)
            rows = saved.rows[shape.name] = contest.rows_of(shape)
            title = f"## {shape.name}" + (f", {rows:,} rows" if shape.share != 1 else "")
            show(title, shape.description, report.shape_table(standing))

        first = suite.shapes[0]
        parallel = engines_for(first, [it for it in libraries if it not in DROP_INS])
        if _THREADS in options.shapes and parallel and not limit and contest.questions_of(first):
            one, two = (contest.run(first, parallel, threads) for threads in (1, 2))
            show(f"## {_THREADS}", report.threads_table(one, two))
    if saved.standings and "kote" in libraries and len(libraries) > 1:
        show("## Summary", "Geometric means.", report.summary_table(saved.standings))
    print(f"Saved as {saved.path}", file=sys.stderr)
    return int(contest.kote_failed or ("kote" in wanted and "kote" not in libraries))


def engines_for(shape: Shape, libraries: list[str], is_pandas_named: bool = False) -> list[str]:
    def takes_part(engine: str) -> bool:
        if library_of(engine) == "kote":
            return engine == f"kote:{shape.face}"
        if engine == "pandas" and shape.reference != "pandas" and not is_pandas_named:
            return False
        return engine not in DROP_INS or shape.face == "pandas"

    return [it for it in ENGINES if library_of(it) in libraries and takes_part(it)]


class Contest:
    """Runs engines on shapes, and strikes out the time of any answer that is wrong."""

    def __init__(self, options: argparse.Namespace, answers_folder: Path) -> None:
        self.kote_failed = False
        self._options = options
        self._answers_folder = answers_folder
        self._questions = {it.name: it for it in load_suite(options.suite).questions}
        self._references: dict[str, tuple[Job, Measurement]] = {}

    def questions_of(self, shape: Shape) -> list[str]:
        chosen = self._options.questions
        return [name for name in chosen if shape.questions is None or name in shape.questions]

    def rows_of(self, shape: Shape) -> int:
        return max(1, round(rows_of(self._options) * shape.share))

    def run(self, shape: Shape, engines: list[str], threads: int | None = None) -> Standing:
        if shape.name not in self._references:
            job = dataclasses.replace(self._job(shape, shape.reference), time_limit=0)
            self._references[shape.name] = job, measure(job)
        by_engine: dict[str, Measurement] = {}
        for engine in engines:
            if engine == shape.reference and threads is None:
                by_engine[engine] = self._references[shape.name][1]
            else:
                by_engine[engine] = self._measure(shape, self._job(shape, engine, threads))
        return Standing(self.questions_of(shape), by_engine)

    def _job(self, shape: Shape, engine: str, threads: int | None = None) -> Job:
        suite = self._options.suite
        return Job(
            engine,
            suite,
            self.questions_of(shape),
            data_folder(suite, shape, self.rows_of(shape)),
            data_folder(suite, shape, _WARM_UP_ROWS),
            shape.in_memory,
            Path(tempfile.mkdtemp(dir=self._answers_folder)),
            Limits(threads, self._options.memory_limit),
            self._options.time_limit,
        )

    def _measure(self, shape: Shape, job: Job) -> Measurement:
        measured = measure(job)
        outcomes = {}
        for name, outcome in measured.outcomes.items():
            failure = outcome.failure or self._judge(shape, job, self._questions[name])
            outcomes[name] = Outcome(failure=failure) if failure else outcome
            self.kote_failed |= bool(failure) and library_of(job.engine) == "kote"
        shutil.rmtree(job.answers_folder)
        return Measurement(outcomes, measured.peak_bytes)

    def _judge(self, shape: Shape, job: Job, question: Question) -> str | None:
        reference_job, reference = self._references[shape.name]
        if failure := reference.outcomes[question.name].failure:
            return f"there is no answer to check against: {failure}"
        answer, expected = (exchange.load(it.answer_path(question)) for it in (job, reference_job))
        if job.engine in DROP_INS:
            answer = in_column_order(answer, expected)
        is_drop_in = job.engine == f"kote:{shape.reference}"
        return difference(answer, expected, is_drop_in=is_drop_in, is_ordered=question.is_ordered)
