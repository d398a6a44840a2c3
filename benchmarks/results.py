"""Measurements, and saved runs. A lead is a peer's time divided by kote's: above 1, kote wins."""

import dataclasses
import json
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from benchmarks.engines import library_of
from benchmarks.environments import ROOT

RUNS = ROOT / "build" / "benchmarks" / "runs"


@dataclass(frozen=True)
class Outcome:
    """A question's best time, or why there is none."""

    seconds: float = math.inf
    failure: str | None = None


@dataclass(frozen=True)
class Measurement:
    """`peak_bytes` is the process's most resident memory: imports, tables and all questions."""

    outcomes: dict[str, Outcome]
    peak_bytes: int | None


@dataclass(frozen=True)
class Standing:
    """Each library's figures on one shape, taking the better of its modes for each."""

    questions: list[str]
    by_engine: dict[str, Measurement]

    @property
    def libraries(self) -> list[str]:
        return list(dict.fromkeys(map(library_of, self.by_engine)))

    @property
    def peers(self) -> list[str]:
        return [library for library in self.libraries if library != "kote"]

    def seconds(self, library: str, question: str) -> float:
        """Infinite if the library failed, or did not run."""
        times = (mode.outcomes[question].seconds for mode in self._modes(library))
        return min(times, default=math.inf)

    def peak_bytes(self, library: str) -> float:
        return min(mode.peak_bytes or math.inf for mode in self._modes(library))

    def answered(self, library: str) -> list[str]:
        return [it for it in self.questions if math.isfinite(self.seconds(library, it))]

    def fastest_peer(self, question: str) -> str | None:
        right = [peer for peer in self.peers if question in self.answered(peer)]
        return min(right, key=lambda peer: self.seconds(peer, question), default=None)

    def lead(self, question: str, peer: str | None = None) -> float:
        """By default over the fastest peer. NaN if either side has no time."""
        peer = peer or self.fastest_peer(question)
        theirs = self.seconds(peer, question) if peer else math.inf
        return ratio(theirs, self.seconds("kote", question))

    def mean_lead(self, peer: str | None = None) -> float:
        """Over the questions that `peer` answered. NaN if kote failed one of them."""
        questions = self.answered(peer) if peer else self.questions
        return geometric_mean([self.lead(it, peer) for it in questions] or [math.nan])

    def _modes(self, library: str) -> list[Measurement]:
        return [mode for engine, mode in self.by_engine.items() if library_of(engine) == library]


@dataclass(frozen=True)
class Run:
    """`is_narrowed` if it was asked for only some questions or engines, or to limit memory."""

    suite: str
    machine: str
    is_narrowed: bool
    rows: dict[str, int] = field(default_factory=dict)
    standings: dict[str, Standing] = field(default_factory=dict)
    """By shape, as `rows` is."""
    started: str = field(default_factory=lambda: time.strftime("%Y%m%d-%H%M%S", time.gmtime()))

    @property
    def path(self) -> Path:
        return RUNS / f"{self.suite}-{self.started}.json"

    def save(self) -> None:
        RUNS.mkdir(parents=True, exist_ok=True)
        self.path.write_text(json.dumps(dataclasses.asdict(self), indent=1))


def newest_run(suite: str, shapes: Iterable[str]) -> Run | None:
    """The last one saved that has these shapes and was not narrowed."""
    runs = map(_load, sorted(RUNS.glob(f"{suite}-*.json"), reverse=True))
    wanted = set(shapes)
    return next((it for it in runs if not it.is_narrowed and wanted <= set(it.standings)), None)


def peers_of(standings: Sequence[Standing]) -> list[str]:
    return list(dict.fromkeys(peer for standing in standings for peer in standing.peers))


def ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if math.isfinite(numerator + denominator) else math.nan


def _load(path: Path) -> Run:
    def measurement(outcomes: dict[str, Any], peak_bytes: int | None) -> Measurement:
        return Measurement({name: Outcome(**it) for name, it in outcomes.items()}, peak_bytes)

    def standing(questions: list[str], by_engine: dict[str, Any]) -> Standing:
        return Standing(questions, {name: measurement(**it) for name, it in by_engine.items()})

    saved = json.loads(path.read_text())
    saved["standings"] = {shape: standing(**it) for shape, it in saved["standings"].items()}
    return Run(**saved)
