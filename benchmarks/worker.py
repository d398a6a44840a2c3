"""Time one engine on one shape of data, in a process of its own."""

import pickle
import re
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.engines import Ask, Limits, connect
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
    output_folder: Path
    limits: Limits


@dataclass(frozen=True)
class Outcome:
    """A question's best time and its answer, or why there is none."""

    seconds: float = float("inf")
    answer: Any = None
    failure: str | None = None


@dataclass(frozen=True)
class Measurement:
    """`peak_bytes` is the process's most resident memory: imports, tables and all questions."""

    outcomes: dict[str, Outcome]
    peak_bytes: int | None


def measure(job: Job) -> Measurement:
    """Run `job` in a new process. If that dies, every question has failed."""
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder) / "exchange.pickle"
        exchange.write_bytes(pickle.dumps(job))
        program = "import sys; from benchmarks.worker import serve; serve(sys.argv[1])"
        root = Path(__file__).parent.parent
        if status := subprocess.run([sys.executable, "-c", program, exchange], cwd=root).returncode:
            died = Outcome(failure=f"the process ended with status {status}")
            return Measurement(dict.fromkeys(job.questions, died), None)
        with exchange.open("rb") as stream:
            outcomes = dict(pickle.load(stream) for _ in job.questions)
            return Measurement(outcomes, pickle.load(stream))


def serve(exchange: str) -> None:
    """The child's side of `measure`: replace the job in the file with outcomes, then the peak."""
    job: Job = pickle.loads(Path(exchange).read_bytes())
    questions = [q for q in load_suite(job.suite).questions if q.name in job.questions]
    warm_up = connect(job.engine, job.warm_up_folder, job.in_memory, job.limits)
    ask = connect(job.engine, job.folder, job.in_memory, job.limits)
    # Written as they come, so that earlier answers do not count as the engine's memory.
    with Path(exchange).open("wb") as stream:
        for question in questions:
            pickle.dump((question.name, _time(question, ask, warm_up, job)), stream)
        pickle.dump(peak_bytes(), stream)


def _time(question: Question, ask: Ask, warm_up: Ask, job: Job) -> Outcome:
    output = Path(tempfile.mkdtemp(dir=job.output_folder)) / f"answer.{question.output}"
    times: list[float] = []
    least_runs = load_suite(job.suite).least_runs
    try:
        warm_up(question, output)
        while len(times) < least_runs or (
            len(times) < MAX_RUNS and sum(times) < SECONDS_PER_QUESTION
        ):
            answer = None
            output.unlink(missing_ok=True)
            start = time.perf_counter()
            answer = ask(question, output)
            times.append(time.perf_counter() - start)
    except Exception as error:
        return Outcome(failure=f"{type(error).__name__}: {error}")
    return Outcome(min(times), output if question.output else answer)


def peak_bytes() -> int:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # Linux's getrusage carries the parent's peak across exec.
    (kilobytes,) = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) * 1024
