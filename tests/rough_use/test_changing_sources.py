"""A file that changes, even during a scan, gives the old rows or an error that names it."""

import io
import os
import subprocess
import sys
import threading

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

import kote
import kote.pandas as pd
from kote.sources import snapshot

ROWS = 200_000


def write_ipc(table, file):
    with pa.ipc.new_file(file, table.schema) as writer:
        writer.write_table(table, ROWS // 10)


WRITERS = {
    "parquet": lambda table, file: pa.parquet.write_table(
        table, file, row_group_size=ROWS // 10, compression="none", use_dictionary=False
    ),
    "csv": pa.csv.write_csv,
    "feather": write_ipc,
}
CHANGES = {
    "delete": "os.remove(path)",
    "replace": "os.replace(new, path)",
    "truncate": "os.truncate(path, 1000)",
    "rewrite": "pathlib.Path(path).write_bytes(pathlib.Path(new).read_bytes())",
    "overwrite": "with open(path, 'r+b') as f: f.write(pathlib.Path(new).read_bytes())",
}


@pytest.fixture(scope="module")
def versions():
    """Of one size and layout, so that a mixture would go unnoticed by a parser."""

    def contents(kind, value):
        numbers = np.full(ROWS, value)
        WRITERS[kind](pa.table({"a": numbers, "b": numbers}), file := io.BytesIO())
        return file.getvalue()

    return {kind: (contents(kind, 1), contents(kind, 2)) for kind in WRITERS}


@pytest.fixture(scope="module")
def another_process():
    serve = "import os, pathlib, sys\nfor line in sys.stdin: exec(eval(line)); print(flush=True)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-Sc", serve], **pipes) as process:

        def run(code):
            print(repr(code), file=process.stdin, flush=True)
            assert process.stdout.readline()

        yield run


def this_process(code):
    exec(f"import os, pathlib\n{code}", {})


@pytest.fixture(params=WRITERS)
def path(request, tmp_path, versions, monkeypatch):
    """Too large to be copied, or to stay parsed."""
    monkeypatch.setattr(snapshot, "SMALL_FILE_BYTES", 0)
    old, new = versions[request.param]
    path = tmp_path / f"source.{request.param}"
    path.write_bytes(old)
    os.utime(path, (1e9, 1e9))
    (tmp_path / "new").write_bytes(new)
    with kote.options.override(memory_limit="1MB", threads=2):
        yield path


@pytest.fixture(params=[(name, who) for name in CHANGES for who in ("this", "another")], ids=str)
def change(request, path, another_process):
    """Gives a function that makes it, and for each face whether the old rows must survive."""
    name, who = request.param
    code = f"path, new = {str(path)!r}, {str(path.with_name('new'))!r}\n{CHANGES[name]}"
    run = this_process if who == "this" else another_process
    is_harmless = name in ("delete", "replace")
    return lambda: run(code), {"pandas": is_harmless or who == "this", "sql": is_harmless}


def read(path):
    return getattr(pd, f"read_{path.suffix[1:]}")(path)


def old_rows_or_an_error(path, survives, total):
    try:
        assert total() == 2 * ROWS
    except (OSError, kote.IOException, pa.ArrowException) as error:
        assert not survives and path.name in str(error)


@pytest.mark.parametrize("face", ["pandas", "sql"])
def test_in_the_middle_of_a_stream(path, change, face):
    make, survives = change
    if face == "pandas":
        reader = pa.RecordBatchReader.from_stream(read(path))
    else:
        reader = kote.connect().execute(f"from '{path}'").to_arrow_reader(1000)
    first = reader.read_next_batch()
    make()

    def total():
        return sum(np.sum(batch[name].to_numpy()) for batch in (first, *reader) for name in "ab")

    old_rows_or_an_error(path, survives[face], total)


def test_while_queries_run(path, change):
    make, survives = change
    df = read(path)
    changing = threading.Timer(0.002, make)
    changing.start()
    while changing.is_alive():
        old_rows_or_an_error(path, survives["pandas"], lambda: (df.a + df.b).sum())
    old_rows_or_an_error(path, survives["pandas"], lambda: (df.a + df.b).sum())


def test_while_the_file_is_first_read(path, change):
    """Either version will do here, and so will any error for a file that is half written."""
    changing = threading.Timer(0.001, change[0])
    changing.start()
    try:
        df = read(path)
        values = set(df.a.dropna().unique()) | set(df.b.dropna().unique())
    except (OSError, ValueError, AttributeError):
        values = set()
    changing.join()
    assert values in ({1}, {2}, set())
