import errno
import fcntl
import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kote import _engine, options
from kote.sources import snapshot as snapshots
from kote.sources import spool
from kote.sources.snapshot import Snapshot

CONTENTS = bytes(range(256)) * 40


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data").write_bytes(CONTENTS)
    return tmp_path / "data"


@pytest.fixture
def large(monkeypatch):
    """Treat every file as large, on a file system that cannot clone."""
    monkeypatch.setattr(snapshots, "SMALL_FILE_BYTES", 0)
    monkeypatch.setattr(snapshots, "clone", lambda *_: None)


def contents(snapshot):
    snapshot.file.verify()
    return snapshot.file.read(0, snapshot.file.size)


def open_descriptors():
    gc.collect()
    return len(os.listdir("/dev/fd"))


def write(target, mode="wb"):
    with open(target, mode) as file:
        file.write(b"new")


def other_file(path):
    other = path.with_name("other")
    other.write_bytes(b"other")
    return other


def through_link(make_link):
    def change(path):
        make_link(path, path.with_name("link"))
        write(path.with_name("link"))

    return change


def after_rename(path):
    write(path.rename(path.with_name("moved")))


def relative_to_descriptor(path):
    folder = os.open(path.parent, os.O_RDONLY)
    os.close(os.open(path.name, os.O_WRONLY | os.O_TRUNC, dir_fd=folder))
    os.close(folder)


def from_another_program(path):
    subprocess.run(["sh", "-c", 'echo new > "$0"', path], check=True)


CHANGES = {
    "delete": os.remove,
    "replace": lambda path: os.replace(other_file(path), path),
    "open": write,
    "append": lambda path: write(path, "ab"),
    "update": lambda path: write(path, "r+b"),
    "bytes path": lambda path: write(os.fsencode(path)),
    "relative path": lambda path: write(os.path.relpath(path)),
    "roundabout path": lambda path: write(f"{path.parent}/../{path.parent.name}//./{path.name}"),
    "symbolic link": through_link(os.symlink),
    "hard link": through_link(os.link),
    "after rename": after_rename,
    "pathlib": lambda path: path.write_text("new"),
    "touch": Path.touch,
    "os.open": lambda path: os.close(os.open(path, os.O_WRONLY | os.O_TRUNC)),
    "dir_fd": relative_to_descriptor,
    "os.truncate": lambda path: os.truncate(path, 3),
    "shutil.copy": lambda path: shutil.copy(other_file(path), path),
    "to_parquet": lambda path: pandas.DataFrame({"n": [1]}).to_parquet(path),
    "to_csv": lambda path: pandas.DataFrame({"n": [1]}).to_csv(path),
    "write_table": lambda path: pq.write_table(pa.table({"n": [1]}), path),
}


@pytest.mark.parametrize("change", CHANGES)
def test_large_file_survives(path, large, change):
    first, second = Snapshot(str(path)), Snapshot(str(path))
    CHANGES[change](path)
    assert contents(first) == contents(second) == CONTENTS


def test_large_file_survives_truncation_through_an_older_descriptor(path, large):
    with open(path, "r+b") as file:
        snapshot = Snapshot(str(path))
        os.ftruncate(file.fileno(), 0)
    assert contents(snapshot) == CONTENTS


def test_each_snapshot_keeps_its_own_version(path, large):
    taken = []
    for version in range(5):
        path.write_bytes(bytes([version]) * 100)
        taken.append(Snapshot(str(path)))
    assert [contents(each) for each in taken] == [bytes([version]) * 100 for version in range(5)]


def test_small_file_survives_another_program_and_holds_no_descriptor(path):
    before = open_descriptors()
    snapshot = Snapshot(str(path))
    assert open_descriptors() == before
    from_another_program(path)
    assert contents(snapshot) == CONTENTS


def test_small_file_is_not_copied_when_memory_is_short(path):
    gc.collect()
    before = _engine.memory_in_use()
    with options.override(memory_limit=before + 2 * len(CONTENTS)):
        snapshot = Snapshot(str(path))
        assert _engine.memory_in_use() == before
        write(path)
    assert contents(snapshot) == CONTENTS


def test_large_file_rewritten_by_another_program_is_an_error_that_names_it(path, large):
    snapshot = Snapshot(str(path))
    from_another_program(path)
    write(path)
    with pytest.raises(_engine.SourceError, match=str(path)):
        contents(snapshot)


def test_reading_and_unrelated_writes_copy_nothing(path, large, monkeypatch):
    snapshot = Snapshot(str(path))
    monkeypatch.setattr(snapshots, "open_spool", lambda: pytest.fail("made a copy"))
    assert path.read_bytes() == CONTENTS
    write(other_file(path))
    del snapshot
    write(path)


def test_descriptors_are_bounded_and_all_returned(tmp_path, large, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_DESCRIPTORS", 4)
    before = open_descriptors()
    taken = []
    for number in range(50):
        (tmp_path / str(number)).write_text(f"file {number}")
        taken.append(Snapshot(str(tmp_path / str(number))))
    assert open_descriptors() <= before + 4 + 1
    shutil.rmtree(tmp_path)
    assert [contents(each) for each in taken] == [b"file %d" % number for number in range(50)]
    taken.clear()
    assert open_descriptors() <= before


def test_copies_have_no_name(path, large, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spool")
    gc.collect()
    with options.override(temp_directory=folder):
        snapshot = Snapshot(str(path))
        write(path)
    assert contents(snapshot) == CONTENTS
    assert not list(folder.iterdir())


@pytest.fixture
def full_disk(monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "pwrite", refuse)


def test_with_a_full_disk_the_copy_goes_to_memory(path, large, full_disk):
    snapshot = Snapshot(str(path))
    write(path)
    assert contents(snapshot) == CONTENTS


def test_with_no_room_anywhere_the_write_is_refused(path, large, full_disk):
    snapshot = Snapshot(str(path))
    with options.override(memory_limit=1), pytest.raises(OSError, match="still in use"):
        write(path)
    assert contents(snapshot) == path.read_bytes() == CONTENTS


@pytest.mark.skipif(sys.platform != "linux", reason="clones are made with a Linux ioctl")
def test_clone_survives_another_program(path, monkeypatch):
    # Few file systems can clone, so a plain copy stands in for the kernel's.
    monkeypatch.setattr(fcntl, "ioctl", lambda copy, _, source: os.sendfile(copy, source, 0, 10**6))
    monkeypatch.setattr(spool, "_devices_without_clones", set())
    monkeypatch.setattr(snapshots, "SMALL_FILE_BYTES", 0)
    snapshot = Snapshot(str(path))
    from_another_program(path)
    assert contents(snapshot) == CONTENTS
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_parent_and_child_do_not_overwrite_each_others_copies(tmp_path, large):
    def saved(name):
        (tmp_path / name).write_text(name)
        snapshot = Snapshot(str(tmp_path / name))
        write(tmp_path / name)
        return snapshot

    shared = saved("shared")
    wait, go = os.pipe()
    if (child := os.fork()) == 0:
        status = 1
        try:
            os.read(wait, 1)
            status = int([contents(saved("child")), contents(shared)] != [b"child", b"shared"])
        finally:
            os._exit(status)
    ours = saved("parent")
    os.write(go, b"!")
    assert os.waitpid(child, 0)[1] == 0
    os.close(wait)
    os.close(go)
    assert [contents(ours), contents(shared)] == [b"parent", b"shared"]


def test_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="Not a regular file"):
        Snapshot(str(tmp_path / "pipe"))


def test_watched_pyarrow_files_behave_as_before(path, large):
    Snapshot(str(path))
    with pa.OSFile(str(path)) as file:
        assert isinstance(file, pa.OSFile)
        assert type(file) is pa.lib.OSFile
        assert file.read() == CONTENTS
    assert not isinstance(pa.BufferReader(b""), pa.OSFile)


def test_a_writer_that_is_imported_after_the_read_is_heard(path):
    script = """
import sys
import pyarrow as pa
from kote.sources import snapshot

snapshot.SMALL_FILE_BYTES, snapshot.clone = 0, lambda *_: None
held = snapshot.Snapshot(sys.argv[1])
assert "pyarrow.parquet" not in sys.modules
import pyarrow.parquet as pq

pq.write_table(pa.table({"n": [1]}), sys.argv[1])
sys.stdout.buffer.write(held.file.read(0, held.file.size))
"""
    assert subprocess.check_output([sys.executable, "-c", script, path]) == CONTENTS
