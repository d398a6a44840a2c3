"""Measurements as Markdown. A lead is a peer's time divided by kote's: above 1, kote is faster."""

import math
import os
import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from statistics import geometric_mean

from benchmarks.engines import library_of
from benchmarks.worker import Measurement


@dataclass(frozen=True)
class Standing:
    """Each library's figures on one shape, taking the better of its modes for each."""

    questions: list[str]
    by_engine: dict[str, Measurement]

    @property
    def libraries(self) -> list[str]:
        return list(dict.fromkeys(map(library_of, self.by_engine)))

    def seconds(self, library: str, question: str) -> float:
        """Infinite if the library failed."""
        return min(mode.outcomes[question].seconds for mode in self._modes(library))

    def peak_bytes(self, library: str) -> float:
        return min(mode.peak_bytes or math.inf for mode in self._modes(library))

    def lead(self, question: str, peers: Iterable[str] | None = None) -> float:
        """Over the fastest of `peers`, by default all of them. NaN if either side has no time."""
        if "kote" not in self.libraries:
            return math.nan
        others = set(self.libraries if peers is None else peers) - {"kote"}
        fastest = min((self.seconds(peer, question) for peer in others), default=math.inf)
        return _ratio(fastest, self.seconds("kote", question))

    def mean_lead(self, peers: Sequence[str] | None = None) -> float:
        return geometric_mean([self.lead(question, peers) for question in self.questions])

    def failures(self) -> list[str]:
        return [
            f"- {engine} failed on `{question}`: {outcome.failure:.300}"
            for engine, measurement in self.by_engine.items()
            for question, outcome in measurement.outcomes.items()
            if outcome.failure
        ]

    def _modes(self, library: str) -> list[Measurement]:
        return [mode for engine, mode in self.by_engine.items() if library_of(engine) == library]


def describe_machine(libraries: Iterable[str]) -> str:
    cpu_info = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else []
    versions = ", ".join(f"{library} {_version(library)}" for library in libraries)
    return (
        f"{models[0] if models else platform.machine()}, {os.cpu_count()} cores; "
        f"Python {platform.python_version()}, {versions}."
    )


def shape_table(standing: Standing) -> str:
    libraries = standing.libraries
    rows = [
        [
            question,
            *(_figure(standing.seconds(library, question) * 1000, ",.1f") for library in libraries),
            _times(standing.lead(question)),
        ]
        for question in standing.questions
    ]
    peaks = [_figure(standing.peak_bytes(library) / 1e6, ",.0f") for library in libraries]
    table = _table(["ms", *libraries, "lead"], [*rows, ["peak memory, MB", *peaks, ""]])
    return "\n\n".join(filter(None, [table, "\n".join(standing.failures())]))


def summary_table(standings: dict[str, Standing]) -> str:
    """Geometric means of kote's leads, a row for each shape."""
    peers = [library for library in next(iter(standings.values())).libraries if library != "kote"]
    rows = []
    for shape, standing in standings.items():
        worst = min(standing.questions, key=standing.lead)
        mean = standing.mean_lead()
        rows.append(
            [
                shape,
                *(_times(standing.mean_lead([peer])) for peer in peers),
                _times(mean),
                "-" if math.isnan(mean) else f"{_times(standing.lead(worst))} ({worst})",
            ]
        )
    return _table(["lead over", *peers, "the fastest of each question", "least"], rows)


def threads_table(one: Standing, two: Standing) -> str:
    def scaling(library: str, question: str) -> str:
        slow, fast = (standing.seconds(library, question) * 1000 for standing in (one, two))
        return f"{_figure(slow, ',.1f')} / {_figure(fast, ',.1f')} = {_times(_ratio(slow, fast))}"

    rows = [[name, *(scaling(lib, name) for lib in one.libraries)] for name in one.questions]
    table = _table(["ms on 1 / on 2 threads", *one.libraries], rows)
    return "\n\n".join(filter(None, [table, "\n".join(one.failures() + two.failures())]))


def _version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return "(not installed)"


def _ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if math.isfinite(numerator + denominator) else math.nan


def _figure(value: float, form: str) -> str:
    return format(value, form) if math.isfinite(value) else "failed"


def _times(ratio: float) -> str:
    return "-" if math.isnan(ratio) else f"{ratio:.2f}x"


def _table(header: list[str], rows: list[list[str]]) -> str:
    """Padded, so that it also reads well in a terminal."""
    first, *widths = (max(3, *map(len, column)) for column in zip(header, *rows, strict=True))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in widths)]
    return "\n".join(
        f"| {' | '.join([label.ljust(first), *map(str.rjust, cells, widths)])} |"
        for label, *cells in (header, rule, *rows)
    )
