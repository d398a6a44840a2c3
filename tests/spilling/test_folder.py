"""Spill files are private and vanish, and a folder that cannot take them is a clear error."""

import contextlib
import os
import resource
import signal
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from tests.property.engines import engine

ROWS = 20_000


@pytest.fixture
def source(tmp_path):
    frame = pandas.DataFrame({"key": np.arange(ROWS)[::-1], "value": np.arange(ROWS) / 3})
    frame.to_parquet(tmp_path / "source.parquet")
    return tmp_path / "source.parquet"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "spill here"
    folder.mkdir()
    with kote.options.override(temp_directory=folder):
        yield folder
        folder.mkdir(exist_ok=True)


def files_open_in(folder, process="self"):
    links = []
    for descriptor in Path(f"/proc/{process}/fd").iterdir():
        with contextlib.suppress(OSError):
            if os.readlink(descriptor).startswith(f"{folder}/"):
                links.append(descriptor)
    return links


@contextlib.contextmanager
def full(_):
    """Files cannot grow past a few pages."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextlib.contextmanager
def gone(folder):
    folder.rmdir()
    yield
    folder.mkdir()


@pytest.mark.parametrize("fault", [full, gone])
@pytest.mark.parametrize("face", ["pandas", "sql"])
def test_a_bad_folder_is_named_and_nothing_is_lost(fault, face, source, folder, tmp_path):
    output, original = tmp_path / "sorted.parquet", source.read_bytes()
    output.write_bytes(b"an earlier result")
    connection = kote.connect()
    if face == "pandas":
        write, error = pd.read_parquet(source).sort_values("key").to_parquet, OSError
    else:
        write = connection.read_parquet(str(source)).order("key").write_parquet
        error = kote.IOException

    with engine(memory_limit=1, morsel_rows=256):
        with fault(folder), pytest.raises(error, match=r"spill here.*temp_directory"):
            write(str(output))
        assert (output.read_bytes(), source.read_bytes()) == (b"an earlier result", original)
        write(str(output))
    assert pandas.read_parquet(output)["key"].tolist() == list(range(ROWS))
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "sorted.parquet",
        "source.parquet",
        "spill here",
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="looks at /proc")
def test_files_are_private_and_go_with_their_result(source, folder):
    frame = pd.read_parquet(source)
    with engine(memory_limit=1, morsel_rows=256):
        sums = frame.groupby("key", sort=False).sum()
        assert sums["value"].max() == (ROWS - 1) / 3
    files = files_open_in(folder)
    assert files
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert not list(folder.iterdir())
    del sums
    assert not files_open_in(folder)


@pytest.mark.skipif(sys.platform != "linux", reason="looks at /proc")
def test_only_the_latest_results_stay_on_disk(source, folder):
    frame, results, counts = pd.read_parquet(source), [], []
    with engine(threads=1, memory_limit=1, morsel_rows=2048):
        for _ in range(10):
            results.append(frame.groupby("key", sort=False).sum())
            assert results[-1]["value"].min() == 0
            counts.append(len(files_open_in(folder)))
        assert counts[0] < counts[4] == counts[-1]
        assert results[0]["value"].max() == (ROWS - 1) / 3


@pytest.mark.skipif(sys.platform != "linux", reason="looks at /proc")
def test_a_killed_process_leaves_no_files(folder):
    program = """if True:
        import kote, sys
        rows = kote.execute("from range(500000) order by hash(range)").to_arrow_reader(10)
        print(len(rows.read_next_batch()), flush=True)
        sys.stdin.read()
    """
    settings = {"KOTE_MEMORY_LIMIT": "1MB", "KOTE_TEMP_DIRECTORY": str(folder)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", program], env=os.environ | settings, **pipes
    ) as child:
        assert child.stdout.readline() == b"10\n"
        assert files_open_in(folder, child.pid)
        child.send_signal(signal.SIGKILL)
    assert not list(folder.iterdir())
