"""How each engine is asked a question. Each imports only its own library."""

import functools
import importlib
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.suite import Question, Tables

Ask = Callable[[Question, Path], Any]
"""Computes the whole answer afresh, in the engine's own format, or writes it to the new file."""


@dataclass(frozen=True)
class Limits:
    """`None` leaves an engine its default."""

    threads: int | None = None
    memory: str | None = None


class NotNativeError(Exception):
    """kote's answer came from pandas, so its time says nothing about kote."""


def connect(engine: str, folder: Path, in_memory: bool, limits: Limits) -> Ask:
    """Make the files in `folder` known to `engine` as tables."""
    files = {path.stem: path for path in folder.iterdir()}
    return ENGINES[engine](files, in_memory, limits)


def _format(path: Path) -> str:
    return path.suffix.removeprefix(".")


def _read(module: Any, path: Path) -> Any:
    return getattr(module, f"read_{_format(path)}")(str(path))


def _in_pandas_code(module: Any, table: Tables, finish: Callable[[Any], Any]) -> Ask:
    """`finish` makes a lazy library compute all of an answer."""

    def ask(question: Question, output: Path) -> Any:
        answer = question.pandas(table, module)
        if question.output:
            return getattr(answer, f"to_{question.output}")(str(output), index=False)
        return finish(answer)

    return ask


def _tables(module: Any, files: dict[str, Path], in_memory: bool) -> Tables:
    """A new frame every time, so that nothing computed in an earlier run can serve."""
    import pandas

    if not in_memory:
        return lambda name: _read(module, files[name])
    loaded = {name: _read(pandas, path) for name, path in files.items()}
    return lambda name: module.DataFrame(loaded[name])


def _as_plain_pandas(answer: Any) -> Any:
    """A plain pandas object holds all its values and its index."""
    import pandas

    for kind in (pandas.DataFrame, pandas.Series):
        if isinstance(answer, kind):
            return kind(answer)
    return answer


def _pandas(files: dict[str, Path], in_memory: bool, limits: Limits) -> Ask:
    import pandas

    return _in_pandas_code(pandas, _tables(pandas, files, in_memory), _as_plain_pandas)


def _chdb(files: dict[str, Path], in_memory: bool, limits: Limits) -> Ask:
    module = importlib.import_module("chdb.datastore")

    def finish(answer: Any) -> Any:
        return answer.to_pandas() if hasattr(answer, "to_pandas") else answer

    return _in_pandas_code(module, _tables(module, files, in_memory), finish)


def _fireducks(files: dict[str, Path], in_memory: bool, limits: Limits) -> Ask:
    """Its tables and answers stay in its own format: converting to pandas' is not timed."""
    module = importlib.import_module("fireducks.pandas")

    def finish(answer: Any) -> Any:
        return answer._evaluate() if hasattr(answer, "_evaluate") else answer

    if not in_memory:
        return _in_pandas_code(module, lambda name: _read(module, files[name]), finish)
    loaded = {name: finish(_read(module, path)) for name, path in files.items()}
    return _in_pandas_code(module, lambda name: loaded[name], finish)


def _limit_kote(limits: Limits) -> None:
    import kote

    if limits.threads:
        kote.options.threads = limits.threads
    if limits.memory:
        kote.options.memory_limit = limits.memory


def _kote(files: dict[str, Path], in_memory: bool, limits: Limits) -> Ask:
    import kote
    import kote.pandas

    kote.options.min_rows = 0
    _limit_kote(limits)
    ask_drop_in = _in_pandas_code(
        kote.pandas, _tables(kote.pandas, files, in_memory), _as_plain_pandas
    )

    def ask(question: Question, output: Path) -> Any:
        with kote.profile() as profile:
            answer = ask_drop_in(question, output)
        if profile.fallbacks:
            raise NotNativeError(", ".join(f"{f.call} ({f.reason})" for f in profile.fallbacks))
        if not profile.plans:
            raise NotNativeError("the engine ran no plan")
        return answer

    return ask


def _kote_sql(files: dict[str, Path], in_memory: bool, limits: Limits) -> Ask:
    import kote

    _limit_kote(limits)
    connection = kote.connect()
    for name, path in files.items():
        kind, quoted = "table" if in_memory else "view", str(path).replace("'", "''")
        connection.execute(f"create {kind} {name} as from '{quoted}'")

    def ask(question: Question, output: Path) -> Any:
        if question.output:
            return getattr(connection.sql(question.sql), f"write_{question.output}")(str(output))
        return connection.execute(question.sql).to_arrow_table()

    return ask


def _duckdb(files: dict[str, Path], in_memory: bool, limits: Limits) -> Ask:
    import duckdb

    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("set enable_progress_bar = false")
    if limits.threads:
        connection.execute(f"set threads = {limits.threads}")
    if limits.memory:
        connection.execute("set memory_limit = ?", [limits.memory])
        connection.execute("set temp_directory = ?", [tempfile.mkdtemp()])
    for name, path in files.items():
        relation = getattr(connection, f"read_{_format(path)}")(str(path))
        (relation.create if in_memory else relation.create_view)(name)

    def ask(question: Question, output: Path) -> Any:
        answer = connection.sql(question.sql)
        if question.output:
            return getattr(answer, f"write_{question.output}")(str(output))
        return answer.to_arrow_table()

    return ask


def _polars(files: dict[str, Path], in_memory: bool, limits: Limits, *, mode: Any) -> Ask:
    if limits.threads:
        os.environ["POLARS_MAX_THREADS"] = str(limits.threads)
    import polars

    def scan(path: Path) -> Any:
        return getattr(polars, f"scan_{_format(path)}")(path)

    loaded = {name: scan(path).collect() for name, path in files.items()} if in_memory else {}

    def ask(question: Question, output: Path) -> Any:
        tables = loaded or {name: scan(path) for name, path in files.items()}
        if question.polars:
            answer = question.polars(lambda name: tables[name].lazy())
        else:
            answer = polars.SQLContext(tables).execute(question.sql, eager=False)
        if question.output == "parquet":
            return answer.sink_parquet(output, compression="snappy", engine=mode)
        if question.output == "csv":
            return answer.sink_csv(output, engine=mode)
        return answer.collect(engine=mode)

    return ask


# What follows a colon is a mode. The report shows the better of an engine's modes.
ENGINES: dict[str, Callable[[dict[str, Path], bool, Limits], Ask]] = {
    "kote:pandas": _kote,
    "kote:sql": _kote_sql,
    "pandas": _pandas,
    "duckdb": _duckdb,
    "polars:in-memory": functools.partial(_polars, mode="in-memory"),
    "polars:streaming": functools.partial(_polars, mode="streaming"),
    "chdb": _chdb,
    "fireducks": _fireducks,
}
DROP_INS = ("pandas", "chdb", "fireducks")
"""The peers that run pandas code. They are given no `Limits`."""


def library_of(engine: str) -> str:
    return engine.partition(":")[0]


LIBRARIES = list(dict.fromkeys(map(library_of, ENGINES)))
