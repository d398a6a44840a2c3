"""A frame keeps the data that its file held at the call."""

import gc
import multiprocessing
import os
import resource
import shutil
import subprocess

import pandas
import pytest
from pandas.testing import assert_frame_equal

import kote
import kote.pandas as pd
from kote.sources import snapshot

ORIGINAL = pandas.DataFrame({"n": range(100), "items": [[n] for n in range(100)]})


@pytest.fixture(params=["small", "large", "spooled"])
def size(request, path, monkeypatch):
    if request.param != "small":
        monkeypatch.setattr(snapshot, "SMALL_FILE_BYTES", 0)
        monkeypatch.setattr(snapshot, "clone", lambda *_: None)
    if request.param == "spooled":
        monkeypatch.setattr(snapshot, "MAX_DESCRIPTORS", 0)
    ORIGINAL.to_parquet(path)
    return request.param


def write_through_handle(frame, path):
    with open(path, "wb") as file:
        frame[frame.n < 5].to_parquet(file)


CHANGES = {
    "deleted": lambda frame, path: path.unlink(),
    "emptied": lambda frame, path: path.write_bytes(b""),
    "overwritten by pandas": lambda frame, path: ORIGINAL[:3].to_parquet(path),
    "overwritten by its own result": lambda frame, path: frame[frame.n < 5].to_parquet(path),
    "overwritten through a handle": write_through_handle,
}


@pytest.mark.parametrize("change", CHANGES)
def test_frame_outlives_its_file(size, path, change):
    frame = pd.read_parquet(path)
    CHANGES[change](frame, path)
    assert_frame_equal(pandas.DataFrame(frame), ORIGINAL)


def test_derived_column_alone_keeps_the_file_protected(size, path):
    doubled = pd.read_parquet(path, columns=["n"]).n * 2
    gc.collect()
    path.write_bytes(b"")
    assert doubled.sum() == 9900


def test_each_read_sees_the_file_as_it_then_was(size, path):
    first = pd.read_parquet(path)
    write_through_handle(first, path)
    assert (first.n.sum(), pd.read_parquet(path).n.sum()) == (4950, 10)


@pytest.mark.parametrize("column", ["n", "items"])
def test_rewrite_by_another_program_is_never_mixed_in(size, path, column):
    frame = pd.read_parquet(path)
    other = path.with_name("other")
    ORIGINAL.assign(n=ORIGINAL.n + 1000).to_parquet(other)
    subprocess.run(["cp", other, path], check=True)
    if size == "large":
        with pytest.raises(OSError, match=path.name):
            frame[column].to_numpy()
    else:
        assert_frame_equal(pandas.DataFrame(frame[[column]]), ORIGINAL[[column]])


def test_change_of_working_folder(size, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    frame = pd.read_parquet(path.name)
    monkeypatch.chdir("/")
    path.write_bytes(b"")
    assert frame.n.sum() == 4950


def test_dropping_the_frame_closes_the_file(size, path):
    gc.collect()
    before = len(os.listdir("/dev/fd"))
    frame = pd.read_parquet(path)
    assert frame[frame.n > 97].n.sum() == 197
    del frame
    assert len(os.listdir("/dev/fd")) == before


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_child_reads_and_overwrites(size, path):
    frame = pd.read_parquet(path)
    assert frame.n.max() == 99

    def in_child():
        path.write_bytes(b"")
        assert frame.n.sum() == 4950

    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_more_files_than_descriptors(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "SMALL_FILE_BYTES", 0)
    folder = tmp_path / "run=1"
    folder.mkdir()
    for number in range(300):
        pandas.DataFrame({"n": [number]}).to_parquet(folder / f"{number:03}")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (128, limits[1]))
    try:
        expected = pandas.read_parquet(folder)
        with kote.profile() as profile:
            frame = pd.read_parquet(folder)
            shutil.rmtree(folder)
            assert_frame_equal(pandas.DataFrame(frame), expected)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert (profile.plans, profile.fallbacks) == (1, [])
