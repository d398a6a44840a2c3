"""Measurements as Markdown."""

import math
import os
import platform
import re
from collections.abc import Iterable
from pathlib import Path

from benchmarks.environments import version_of
from benchmarks.results import Standing, peers_of, ratio


def describe_machine(libraries: Iterable[str]) -> str:
    cpu_info = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else []
    versions = ", ".join(f"{it} {version_of(it) or '(not installed)'}" for it in libraries)
    return (
        f"{models[0] if models else platform.machine()}, {os.cpu_count()} cores; "
        f"Python {platform.python_version()}, {versions}."
    )


def left_out(library: str) -> str:
    return (
        f"{library} was left out, since it is not installed. `make bench` installs a peer "
        "wherever PyPI has a wheel of it for the platform."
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
    return "\n\n".join(filter(None, [table, "\n".join(failures(standing))]))


def summary_table(standings: dict[str, Standing]) -> str:
    """Geometric means of kote's leads, a row for each shape."""
    peers = peers_of(list(standings.values()))
    rows = []
    for shape, standing in standings.items():
        worst = min(standing.questions, key=standing.lead)
        mean = standing.mean_lead()
        rows.append(
            [
                shape,
                *(_mean_lead(standing, peer) for peer in peers),
                _times(mean),
                "-" if math.isnan(mean) else f"{_times(standing.lead(worst))} ({worst})",
            ]
        )
    return _table(["lead over", *peers, "the fastest of each question", "least"], rows)


def threads_table(one: Standing, two: Standing) -> str:
    def scaling(library: str, question: str) -> str:
        slow, fast = (standing.seconds(library, question) * 1000 for standing in (one, two))
        return f"{_figure(slow, ',.1f')} / {_figure(fast, ',.1f')} = {_times(ratio(slow, fast))}"

    rows = [[name, *(scaling(lib, name) for lib in one.libraries)] for name in one.questions]
    table = _table(["ms on 1 / on 2 threads", *one.libraries], rows)
    return "\n\n".join(filter(None, [table, "\n".join(failures(one) + failures(two))]))


def failures(standing: Standing) -> list[str]:
    return [
        f"- {engine} failed on `{question}`: {' '.join(outcome.failure.split()):.300}"
        for engine, measurement in standing.by_engine.items()
        for question, outcome in measurement.outcomes.items()
        if outcome.failure
    ]


def _mean_lead(standing: Standing, peer: str) -> str:
    answered, asked = len(standing.answered(peer)), len(standing.questions)
    is_partial = peer in standing.peers and answered < asked
    return _times(standing.mean_lead(peer)) + (f" ({answered} of {asked})" if is_partial else "")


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
