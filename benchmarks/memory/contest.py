"""Stored vectors, beside sqlite-vec and LanceDB.

Loads the same memories into each store, asks it, reopens it, and adds to it.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from benchmarks import report
from benchmarks.environments import ROOT
from benchmarks.memory.memories import FILTERS, WIDTH, K, Memories, questions
from benchmarks.memory.stores import STORES, Kote, LanceDb, PlainSqlite, Store
from benchmarks.options import add_selection, add_size, rows_of
from benchmarks.suite import output_folder

ROWS = 1_000_000

_QUESTIONS = 10
_ROUNDS = 5
_INSERTS = 200
_WARM_UP_ROWS = 1_000
_TIME_LIMIT = 600

Answers = dict[str, list[list[str]]]


class Recall(NamedTuple):
    seconds: float
    """The median over the questions."""
    found: float
    """The share of the true nearest."""

    def __str__(self) -> str:
        return _ms(self.seconds) + ("" if self.found == 1 else f" (finds {self.found:.0%})")


def add_options(parser: argparse.ArgumentParser) -> None:
    add_size(parser, ROWS)
    add_selection(parser, "--engines", STORES)


def run(options: argparse.Namespace) -> int:
    """The exit status is 1 if kote missed one of the nearest."""
    rows, libraries = rows_of(options), options.engines
    _print(f"# memory, {rows:,} vectors of {WIDTH} floats")
    _print(report.describe_machine([*libraries, "numpy"]))
    with output_folder() as folder:
        is_right = _compare(Path(folder), Memories(rows), libraries)
        if "kote" in libraries:
            is_right &= _grow(Path(folder), Memories(max(rows // 10, _WARM_UP_ROWS)))
    return int(not is_right)


def _compare(root: Path, memories: Memories, libraries: Sequence[str]) -> bool:
    answers = memories.answers(questions(_QUESTIONS))
    recalls: dict[str, dict[str, Recall]] = {}
    others = []
    for library in libraries:
        folder = _new_folder(root, library)
        store = STORES[library](folder)
        loading = _timed(partial(store.load, memories))
        size = sum(it.stat().st_size for it in folder.rglob("*"))
        recalls[library] = {name: _ask(store, name, answers) for name in FILTERS}
        opening, read, first = _reopened(library, folder)
        if isinstance(store, LanceDb):
            recalls |= _with_index(store, answers)
        inserting = _insert_some(store, memories)
        store.close()
        figures = (f"{loading:.1f}", f"{size / 1e6:,.0f}", _ms(opening), f"{read / 1e6:.2f}")
        others.append([library, *figures, _ms(first), _ms(inserting)])

    _print(f"## The {K} nearest, ms", f"The median of {_QUESTIONS} questions. Exact unless noted.")
    _print("sqlite-vec is partitioned by user, and has one thread. The others use every core.")
    lines = [[library, *map(str, by_filter.values())] for library, by_filter in recalls.items()]
    peers = [by_filter for library, by_filter in recalls.items() if library != "kote"]
    if "kote" in recalls and peers:
        lines.append(["kote's lead at equal recall"])
        for name, ours in recalls["kote"].items():
            best = min(it[name].seconds for it in peers if it[name].found >= ours.found)
            lines[-1].append(f"{best / ours.seconds:.1f}x")
    _print(_table(["", *FILTERS], lines))
    product = median(_timed(partial(memories.vectors.dot, it)) for it in questions(_QUESTIONS))
    _print(f"NumPy's matrix-vector product of every row: {_ms(product)} ms.")
    _print("## Loading, opening and inserting", "Opening is in a new process, from the page cache.")
    columns = ["Load, s", "On disk, MB", "Open, ms", "Read by opening, MB", "First recall, ms"]
    _print(_table(["", *columns, "Insert a row, ms"], others))
    return "kote" not in recalls or all(it.found == 1 for it in recalls["kote"].values())


def _with_index(store: LanceDb, answers: Answers) -> dict[str, dict[str, Recall]]:
    """At its default, and with the fewest probes that find everything."""
    store.index_vectors()
    default = {name: _ask(store, name, answers) for name in FILTERS}
    complete = {}
    for name in FILTERS:
        for exponent in range(3, store.PARTITIONS.bit_length()):
            store.probes = 2**exponent
            complete[name] = _ask(store, name, answers)
            if complete[name].found == 1:
                break
    return {"lancedb, IVF index": default, "lancedb, IVF index, more probes": complete}


def _grow(root: Path, memories: Memories) -> bool:
    """One-row inserts beside SQLite's, taking turns; then recall beside that of a bulk load."""
    grown, loaded = Kote(_new_folder(root, "grown")), Kote(_new_folder(root, "loaded"))
    plain = PlainSqlite(_new_folder(root, "plain"))
    grown.load(Memories(0))
    loaded.load(memories)
    times: dict[str, list[float]] = {"kote": [], "SQLite": []}
    for row in map(memories.row, range(len(memories))):
        times["kote"].append(_timed(partial(grown.insert, row)))
        times["SQLite"].append(_timed(partial(plain.insert, row)))
    _print(f"## {len(memories):,} durable one-row inserts, ms each")
    lines = [[name, *(_ms(f(it)) for f in (mean, median, max))] for name, it in times.items()]
    ratios = (f"{f(times['kote']) / f(times['SQLite']):.1f}x" for f in (mean, median))
    _print(_table(["", "Mean", "Median", "Longest"], [*lines, ["kote over SQLite", *ratios, ""]]))

    answers = memories.answers(questions(_QUESTIONS))
    pairs = [_ask_in_turns([grown, loaded], name, answers) for name in FILTERS]
    _print("## Recall after those, with no compaction asked for, ms")
    lines = [
        ["after the inserts", *(str(it) for it, _ in pairs)],
        ["after one bulk load", *(str(it) for _, it in pairs)],
        ["ratio", *(f"{a.seconds / b.seconds:.2f}x" for a, b in pairs)],
    ]
    _print(_table(["", *FILTERS], lines))
    for store in (grown, loaded, plain):
        store.close()
    return all(it.found == 1 for pair in pairs for it in pair)


def _ask(store: Store, name: str, answers: Answers) -> Recall:
    *queries, warm_up = questions(_QUESTIONS + 1)
    store.nearest(warm_up, FILTERS[name])
    times, hits = [], 0
    for query, right in zip(queries, answers[name], strict=True):
        start = time.perf_counter()
        texts = store.nearest(query, FILTERS[name])
        times.append(time.perf_counter() - start)
        hits += len(set(texts) & set(right))
    return Recall(median(times), hits / sum(map(len, answers[name])))


def _ask_in_turns(stores: Sequence[Store], name: str, answers: Answers) -> list[Recall]:
    """Each one's middle round. A round takes milliseconds, so one alone would measure noise."""
    rounds = [[_ask(store, name, answers) for store in stores] for _ in range(_ROUNDS)]
    return [
        Recall(median(it.seconds for it in own), min(it.found for it in own))
        for own in zip(*rounds, strict=True)
    ]


def _insert_some(store: Store, memories: Memories) -> float:
    rows = (memories.row(n % len(memories))._replace(id=len(memories) + n) for n in range(_INSERTS))
    return median(_timed(partial(store.insert, row)) for row in rows)


def _reopened(library: str, folder: Path) -> list[float]:
    command = [sys.executable, "-m", "benchmarks.memory.contest", library, str(folder)]
    figures: list[float] = json.loads(
        subprocess.check_output(command, cwd=ROOT, timeout=_TIME_LIMIT)
    )
    return figures


def _reopen(library: str, folder: Path) -> None:
    """Prints the time to open, the bytes that opening read, and the time of the first recall."""
    (query,), where = questions(1), next(iter(FILTERS.values()))
    # A small store first, so that the library's own code is not counted.
    small = _new_folder(folder.parent, f"small-{library}")
    STORES[library](small).load(Memories(_WARM_UP_ROWS))
    STORES[library](small).nearest(query, where)
    before, start = _bytes_read(), time.perf_counter()
    store = STORES[library](folder)
    opening, read = time.perf_counter() - start, _bytes_read() - before
    print(json.dumps([opening, read, _timed(partial(store.nearest, query, where))]))


def _bytes_read() -> float:
    """By calls, and through mappings. Only Linux tells."""
    if sys.platform != "linux":
        return float("nan")
    called = re.findall(r"rchar: (\d+)", Path("/proc/self/io").read_text())
    mapped = re.findall(r"Rss(?:File|Shmem):\s+(\d+)", Path("/proc/self/status").read_text())
    return int(called[0]) + 1024 * sum(map(int, mapped))


def _new_folder(root: Path, name: str) -> Path:
    (root / name).mkdir()
    return root / name


def _timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{2 if seconds < 0.01 else 1}f}"


def _table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *lines))


def _print(*paragraphs: str) -> None:
    print(*paragraphs, sep="\n\n", end="\n\n", flush=True)


if __name__ == "__main__":
    _reopen(sys.argv[1], Path(sys.argv[2]))
