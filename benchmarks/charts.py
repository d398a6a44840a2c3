"""Draws docs/charts from the saved runs of rides, relational, sizes and depth.

Each chart takes the newest run that had every question and engine. Nothing is measured.
"""

import argparse
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from benchmarks.environments import ROOT
from benchmarks.results import Run, Standing, newest_run, peers_of
from benchmarks.suite import load_suite
from benchmarks.suites.depth import DEPTHS

# There is no background, so each colour is a middle tone that reads on white and on near black.
_INK, _WIN, _LOSS = "#767c85", "#2f81d6", "#d9541e"
_PEERS = {
    "pandas": ("pandas", "#9467d6", "o"),
    "duckdb": ("DuckDB", "#b08500", "s"),
    "polars": ("Polars", "#2f81d6", "^"),
    "chdb": ("chDB", "#1f9968", "D"),
    "fireducks": ("FireDucks", "#d64f8f", "v"),
}
_STYLE: dict[Any, Any] = {
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor"), _INK),
    **dict.fromkeys(("xtick.color", "ytick.color", "grid.color"), _INK),
    **{f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")},
    **{f"{axis}tick.{kind}.size": 0 for axis in "xy" for kind in ("major", "minor")},
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 9,
    "grid.alpha": 0.25,
    "savefig.transparent": True,
    # Text stays text, and ids are the same in every run.
    "svg.fonttype": "none",
    "svg.hashsalt": "kote",
}
_LEADS = [digit * 10.0**power for power in range(-3, 5) for digit in (1, 2, 5)]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--folder", type=Path, default=ROOT / "docs" / "charts")


def run(options: argparse.Namespace) -> int:
    """The exit status is 1 if a chart's suite has not been run."""
    all_sizes = [shape.name for shape in load_suite("sizes").shapes]
    charts: dict[str, tuple[Callable[..., Figure], dict[str, list[str]]]] = {
        "lead-by-question": (by_question, {"rides": ["default"], "relational": ["parquet"]}),
        "lead-by-size": (by_size, {"sizes": all_sizes}),
        "lead-by-depth": (by_depth, {"depth": ["parquet"]}),
    }
    status = 0
    for name, (draw, needs) in charts.items():
        runs = [it for suite, shapes in needs.items() if (it := newest_run(suite, shapes))]
        if len(runs) < len(needs):
            print(f"{name} needs a saved run of {' and of '.join(needs)}.", file=sys.stderr)
            status = 1
            continue
        options.folder.mkdir(parents=True, exist_ok=True)
        with matplotlib.rc_context(_STYLE):
            draw(*runs).savefig(options.folder / f"{name}.svg", metadata={"Date": None})
        print(f"{name}.svg is drawn from {' and '.join(str(it.path) for it in runs)}")
    return status


def by_question(rides: Run, relational: Run) -> Figure:
    panels = [
        ("Small answers", rides.rows["default"], rides.standings["default"]),
        ("Joins, sorts, text", relational.rows["parquet"], relational.standings["parquet"]),
    ]
    standings = [standing for _, _, standing in panels]
    peers = ", ".join(_PEERS[peer][0] for peer in peers_of(standings))
    title = f"kote's lead over the fastest of {peers}, from Parquet"
    figure = _figure(title, [rides, relational], height=3.4)
    low, high = _extent([it.lead(question) for it in standings for question in it.questions])
    for axes, (name, rows, standing) in zip(figure.subplots(1, 2), panels, strict=True):
        axes.set_title(f"{name}, {_count(rows)} rows")
        axes.set_xscale("log")
        # Labels stand to the right of the bars, and take about half of the panel.
        right = high * (high / low) ** 0.75
        _mark_leads(axes.xaxis, low, high * 1.5)
        axes.set_xlim(low, right)
        axes.axvline(1, color=_INK)
        _draw_bars(axes, standing)
    return figure


def by_size(sizes: Run) -> Figure:
    standings = list(sizes.standings.values())
    count = len(standings[0].questions)
    title = f"kote's lead by data size: geometric mean of {count} questions, from Parquet"
    figure = _figure(title, [sizes], height=3.8)
    leads = {peer: [it.mean_lead(peer) for it in standings] for peer in peers_of(standings)}
    axes = _draw_lines(figure, [_count(rows) for rows in sizes.rows.values()], "rows", leads)
    for peer, own in leads.items():
        for place, (standing, lead) in enumerate(zip(standings, own, strict=True)):
            if 0 < (answered := len(standing.answered(peer))) < count:
                _label(axes, f"{answered} of {count}", (place, lead), (0, 9), _PEERS[peer][1])
    return figure


def by_depth(depth: Run) -> Figure:
    standing = depth.standings["parquet"]
    title = f"kote's lead by chain depth: {_count(depth.rows['parquet'])} rows, from Parquet"
    figure = _figure(title, [depth], height=3.8)
    leads = {
        peer: [standing.lead(question, peer) for question in standing.questions]
        for peer in standing.peers
    }
    _draw_lines(figure, list(map(str, DEPTHS)), "assignments and filters before the mean", leads)
    return figure


def _figure(title: str, runs: Sequence[Run], height: float) -> Figure:
    figure = Figure((8.6, height), layout="constrained")
    figure.suptitle(title, size=10.5, weight="bold")
    meaning = "A lead is the peer's time divided by kote's, on a log scale. Below 1x, kote loses."
    figure.supxlabel("\n".join([meaning, *dict.fromkeys(it.machine for it in runs)]), size=7)
    return figure


def _draw_bars(axes: Axes, standing: Standing) -> None:
    """From the greatest lead down to the least, and last any question without one."""
    leads = {question: standing.lead(question) for question in standing.questions}
    questions = sorted(leads, key=lambda it: math.inf if math.isnan(leads[it]) else -leads[it])
    for place, question in enumerate(questions):
        lead, peer = leads[question], standing.fastest_peer(question)
        if peer is None or math.isnan(lead):
            _label(axes, "failed", (1, place), (4, 0), _LOSS)
            continue
        is_loss = lead < 1
        axes.barh(place, lead - 1, height=0.68, left=1, color=_LOSS if is_loss else _WIN)
        text = f"{lead:.{2 if lead < 1.1 else 1}f}x {_PEERS[peer][0]}"
        _label(axes, text, (max(lead, 1), place), (4, 0), _LOSS if is_loss else _INK)
    axes.set_yticks(range(len(questions)), questions)
    axes.set_ylim(len(questions) - 0.5, -0.5)


def _draw_lines(figure: Figure, steps: list[str], unit: str, leads: dict[str, list[float]]) -> Axes:
    axes = figure.subplots()
    for peer, own in leads.items():
        name, colour, marker = _PEERS[peer]
        axes.plot(own, label=name, color=colour, marker=marker, markersize=5)
    low, high = _extent([lead for own in leads.values() for lead in own])
    axes.set_yscale("log")
    _mark_leads(axes.yaxis, low, high * 1.2)
    axes.set_ylim(low, high * 1.2)
    axes.axhline(1, color=_INK)
    axes.axhspan(low, 1, color=_LOSS, alpha=0.14, linewidth=0)
    _label(axes, "kote loses", (0, low), (1, 7), _LOSS)
    axes.set_xticks(range(len(steps)), steps)
    has_gaps = any(math.isnan(lead) for own in leads.values() for lead in own)
    axes.set_xlabel(
        unit + " (no point where an engine failed, timed out or was not run)" * has_gaps
    )
    axes.legend(title="lead over", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return axes


def _extent(leads: list[float]) -> tuple[float, float]:
    """Reaches at least from 0.5x to 2x, so that the losing side always shows."""
    known = [lead for lead in leads if not math.isnan(lead)]
    return min([0.55, *known]) / 1.15, max([2, *known]) * 1.1


def _mark_leads(axis: Axis, low: float, high: float) -> None:
    marks = [lead for lead in _LEADS if low <= lead <= high]
    axis.set_ticks(marks, [f"{lead:g}x" for lead in marks])
    axis.set_ticks([], minor=True)
    axis.grid(True)


def _label(
    axes: Axes, text: str, point: tuple[float, float], offset: tuple[int, int], colour: str
) -> None:
    """To the right of the point, or centred above it."""
    axes.annotate(
        text,
        point,
        offset,
        textcoords="offset points",
        ha="left" if offset[0] else "center",
        va="center",
        size=8,
        color=colour,
    )


def _count(rows: int) -> str:
    if rows >= 10**6:
        return f"{rows / 10**6:g} million"
    return f"{rows / 1000:g} thousand" if rows >= 1000 else str(rows)
