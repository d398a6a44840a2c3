"""Time one engine on one shape of data, in a process of its own."""

import dataclasses
import json
import os
import pickle
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks import exchange
from benchmarks.engines import Ask, Limits, connect, library_of
from benchmarks.environments import ROOT, python_of
from benchmarks.results import Measurement, Outcome
from benchmarks.suite import Question, load_suite

# A question is repeated until one of these is reached, and its best time counts.
MAX_RUNS = 7
SECONDS_PER_QUESTION = 0.6


@dataclass(frozen=True)
class Job:
    engine: str
    suite: str
    questions: list[str]
    folder: Path
    warm_up_folder: Path
    in_memory: bool
    answers_folder: Path
    limits: Limits
    time_limit: float = 0
    """Seconds for one run of one question, or 0 for no limit."""

    def answer_path(self, question: Question) -> Path:
        # Only kote's own environment can be trusted to read a pickle of pandas' objects.
        is_exact = self.engine in ("pandas", "kote:pandas")
        suffix = question.output or ("pickle" if is_exact else "arrow")
        return self.answers_folder / f"{question.name}.{suffix}"


def measure(job: Job) -> Measurement:
    """If the process dies, that fails the question in hand, and a new one takes the rest."""
    outcomes: dict[str, Outcome] = {}
    peaks: list[int] = []
    while left := [name for name in job.questions if name not in outcomes]:
        status, lines = _run_process(dataclasses.replace(job, questions=left))
        for name, seconds, failure, peak in map(json.loads, lines[1:]):
            outcomes[name] = Outcome(seconds, failure)
            peaks.append(peak)
        left = [name for name in left if name not in outcomes]
        if status == -signal.SIGALRM:
            died = Outcome(failure=f"it took over {job.time_limit:g} s")
        else:
            died = Outcome(failure=f"the process ended with status {status}")
        # One that could not even open the tables would do no better the next time.
        outcomes |= dict.fromkeys(left[:1] if lines else left, died)
    return Measurement(outcomes, max(peaks, default=None))


def _run_process(job: Job) -> tuple[int, list[str]]:
    """Its status and its log. Whatever it spills is removed, however it ends."""
    with tempfile.TemporaryDirectory(prefix="kote-bench-") as folder:
        job_path, log_path = Path(folder) / "job", Path(folder) / "log"
        job_path.write_bytes(pickle.dumps(job))
        log_path.touch()
        done = subprocess.run(
            # Not -c: FireDucks then reads every column of a file, needed or not.
            [python_of(library_of(job.engine)), "-m", "benchmarks.worker", job_path, log_path],
            cwd=ROOT,
            # Several peers carry AWS's client, which would look for a cloud's metadata service.
            env=os.environ | {"TMPDIR": folder, "AWS_EC2_METADATA_DISABLED": "true"},
            stdout=sys.__stderr__,
        )
        return done.returncode, log_path.read_text().splitlines()


def serve(job_path: str, log_path: str) -> None:
    """The child's side: logs a line once the tables are open, and then one for each question."""
    job: Job = pickle.loads(Path(job_path).read_bytes())
    questions = {question.name: question for question in load_suite(job.suite).questions}
    _restart_time_limit(job)
    warm_up = connect(job.engine, job.warm_up_folder, job.in_memory, job.limits)
    ask = connect(job.engine, job.folder, job.in_memory, job.limits)
    with open(log_path, "w", buffering=1) as log:
        print("ready", file=log)
        for name in job.questions:
            outcome = _time(questions[name], ask, warm_up, job)
            print(json.dumps([name, outcome.seconds, outcome.failure, peak_bytes()]), file=log)


def _time(question: Question, ask: Ask, warm_up: Ask, job: Job) -> Outcome:
    path = job.answer_path(question)
    times: list[float] = []
    least_runs = load_suite(job.suite).least_runs
    try:
        _restart_time_limit(job)
        warm_up(question, path)
        while len(times) < least_runs or (
            len(times) < MAX_RUNS and sum(times) < SECONDS_PER_QUESTION
        ):
            answer = None
            path.unlink(missing_ok=True)
            _restart_time_limit(job)
            start = time.perf_counter()
            answer = ask(question, path)
            times.append(time.perf_counter() - start)
        _restart_time_limit(job)
        if not question.output:
            exchange.save(answer, path)
    except Exception as error:
        return Outcome(failure=f"{type(error).__name__}: {error}")
    return Outcome(min(times))


def _restart_time_limit(job: Job) -> None:
    """With no handler, the signal ends the process even in the middle of native code."""
    signal.setitimer(signal.ITIMER_REAL, job.time_limit)


def peak_bytes() -> int:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # Linux's getrusage carries the parent's peak across exec.
    (kilobytes,) = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) * 1024


if __name__ == "__main__":
    serve(*sys.argv[1:])
