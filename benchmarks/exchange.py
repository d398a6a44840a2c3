"""How an answer gets from an engine's process to the judge.

A peer may have other versions of pandas and pyarrow, so its rows travel as Arrow IPC. Imports are
late, so that an engine's peak memory includes no library that it does not use.
"""

import pickle
from pathlib import Path
from typing import Any


def save(answer: Any, path: Path) -> None:
    if path.suffix == ".pickle":
        with path.open("wb") as stream:
            pickle.dump(answer, stream)
    elif type(answer).__module__.startswith("polars"):
        import polars

        answer.write_ipc(path, compat_level=polars.CompatLevel.oldest())
    else:
        import pyarrow

        table = answer if isinstance(answer, pyarrow.Table) else _as_table(answer)
        with pyarrow.ipc.new_file(path, table.schema) as writer:
            writer.write_table(table)


def load(path: Path) -> Any:
    """An answer that is itself a file stays a path."""
    import pyarrow

    if path.suffix == ".pickle":
        with path.open("rb") as stream:
            return pickle.load(stream)
    return pyarrow.ipc.open_file(path).read_all() if path.suffix == ".arrow" else path


def _as_table(answer: Any) -> Any:
    import pyarrow

    from benchmarks.answers import as_rows

    rows = as_rows(answer)
    columns = [pyarrow.array(column) for _, column in rows.items()]
    return pyarrow.table(columns, names=list(map(str, rows.columns)))
