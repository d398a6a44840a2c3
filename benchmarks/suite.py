"""What a suite is made of, and where its data is kept."""

import hashlib
import importlib
import pkgutil
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from benchmarks.environments import ROOT

_SUITES = Path(__file__).parent / "suites"
_DATA = ROOT / "build" / "benchmarks"

Tables = Callable[[str], Any]
"""Gives the frame of the table with this name."""


@dataclass(frozen=True)
class Question:
    """One question in both languages. If `is_ordered`, the SQL orders its rows as pandas does.

    `pandas` takes the tables and the module under test. Named index levels of its answer are the
    first columns of the SQL's. With `output`, the answer is written to a new file of that format.
    """

    name: str
    pandas: Callable[[Tables, Any], Any]
    sql: str
    is_ordered: bool = True
    output: Literal["csv", "parquet"] | None = None
    polars: Callable[[Tables], Any] | None = None
    """Gives a lazy frame, where Polars should not run the SQL."""


@dataclass(frozen=True)
class Shape:
    """One form of the data. `write(folder, rows)` makes a .parquet or .csv file for each table.

    With `in_memory`, each engine loads the tables into its own format before the clock starts.
    """

    name: str
    description: str
    write: Callable[[Path, int], None]
    in_memory: bool = False
    questions: Sequence[str] | None = None
    """The names of those to ask of it, if not all."""
    face: Literal["pandas", "sql"] = "pandas"
    """The language in which kote is asked."""
    reference: Literal["pandas", "duckdb"] = "pandas"
    """Whose answers count as right. If not pandas', pandas runs only when it is asked for."""
    share: float = 1
    """The part of the suite's rows that it has."""


@dataclass(frozen=True)
class Suite:
    rows: int
    shapes: Sequence[Shape]
    questions: Sequence[Question]
    least_runs: int = 1
    """How often every engine repeats a question, however long that takes."""
    memory_limit: str | None = None
    """For kote and DuckDB. The others have no such limit, and are then left out."""
    compares_threads: bool = True
    """Whether the first shape is also timed on one thread and on two."""


def suite_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules([str(_SUITES)])]


def load_suite(name: str) -> Suite:
    suite: Suite = importlib.import_module(f"benchmarks.suites.{name}").SUITE
    return suite


def output_folder() -> tempfile.TemporaryDirectory[str]:
    """For the answers that are files, on the same disk as the data."""
    _DATA.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(prefix="output-", dir=_DATA)


def data_folder(suite_name: str, shape: Shape, rows: int) -> Path:
    """The shape's files, written on first use and again whenever the suite's source changes."""
    version = hashlib.sha256((_SUITES / f"{suite_name}.py").read_bytes()).hexdigest()[:12]
    folder = _DATA / suite_name / version / f"{shape.name}-{rows}"
    for outdated in (_DATA / suite_name).glob("*"):
        if outdated.name != version:
            shutil.rmtree(outdated)
    if not folder.exists():
        unfinished = folder.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        shape.write(unfinished, rows)
        unfinished.rename(folder)
    return folder
