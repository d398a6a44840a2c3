"""A file is written as `open` would write it, or else stays as it was."""

import errno
import os
import shutil
import stat
import threading
from pathlib import Path

import pytest

from kote.sinks.replacement import replacing
from kote.sources import snapshot


def write(path, text="new", mode="w", error=None):
    with replacing(str(path), mode) as staged, open(staged, mode) as file:
        file.write(text)
        if error is not None:
            raise error


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "file"
    path.write_text("the old text")
    return path


@pytest.mark.parametrize("mode", ["w", "a"])
@pytest.mark.parametrize("text", ["", "old"])
def test_a_failure_leaves_the_file(old, mode, text):
    old.write_text(text)
    os.utime(old, ns=(1, 2))
    with pytest.raises(KeyboardInterrupt):
        write(old, mode=mode, error=KeyboardInterrupt)
    assert (old.read_text(), old.stat().st_mtime_ns, os.listdir(old.parent)) == (text, 2, ["file"])


@pytest.mark.parametrize("mode", ["w", "a", "x"])
def test_a_failure_leaves_no_new_file(tmp_path, mode):
    with pytest.raises(ValueError):
        write(tmp_path / "file", mode=mode, error=ValueError)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("text", ["short", "a text longer than the old one"])
def test_links_permissions_and_open_handles_survive(old, text):
    hard, soft = old.with_name("hard"), old.with_name("soft")
    hard.hardlink_to(old)
    soft.symlink_to(old)
    old.chmod(0o640)
    with old.open() as held:
        write(soft, text)
        assert held.read() == hard.read_text() == text
    assert soft.is_symlink()
    assert stat.S_IMODE(old.stat().st_mode) == 0o640
    assert sorted(os.listdir(old.parent)) == ["file", "hard", "soft"]


def test_a_file_is_replaced_in_one_step(old):
    soft = old.with_name("soft")
    soft.symlink_to(old)
    old.chmod(0o640)
    os.utime(old, ns=(1, 2))
    before = old.stat()
    write(soft)
    after = old.stat()
    assert (old.read_text(), soft.is_symlink(), after.st_mode) == ("new", True, before.st_mode)
    assert after.st_ino != before.st_ino
    assert after.st_mtime_ns > 2
    assert sorted(os.listdir(old.parent)) == ["file", "soft"]


def test_a_file_that_a_frame_reads_is_replaced_in_one_step(old, monkeypatch):
    monkeypatch.setattr(snapshot, "SMALL_FILE_BYTES", 0)
    held, before = snapshot.Snapshot(str(old)), old.stat()
    write(old)
    assert old.stat().st_ino != before.st_ino
    assert held.file.read(0, 12) == b"the old text"


def test_an_open_handle_sees_the_new_text(old):
    with old.open() as held:
        write(old)
        assert held.read() == "new"


def refuse(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_file_that_cannot_be_renamed_over_is_copied_over(old, monkeypatch):
    monkeypatch.setattr(os, "replace", refuse)
    write(old)
    assert (old.read_text(), os.listdir(old.parent)) == ("new", ["file"])


def test_a_copy_that_fails_keeps_the_new_text_and_says_where(old, monkeypatch):
    monkeypatch.setattr(shutil, "copyfileobj", refuse)
    with old.open(), pytest.raises(OSError, match="No space") as caught:
        write(old)
    assert Path(caught.value.__notes__[0].split(" is in ")[1]).read_text() == "new"


def test_a_dangling_link_is_followed(tmp_path):
    (tmp_path / "link").symlink_to("file")
    with pytest.raises(ValueError):
        write(tmp_path / "link", error=ValueError)
    assert os.listdir(tmp_path) == ["link"]
    write(tmp_path / "link")
    assert (tmp_path / "file").read_text() == "new"


def test_a_pipe_is_written_as_it_is(tmp_path):
    pipe, heard = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: heard.append(Path(pipe).read_text()))
    reader.start()
    write(pipe)
    reader.join()
    assert heard == ["new"]
    assert stat.S_ISFIFO(pipe.stat().st_mode)


def test_a_full_disk_is_found_before_the_old_text_is_lost(old, monkeypatch):
    monkeypatch.setattr(os, "posix_fallocate", refuse, raising=False)
    with old.open(), pytest.raises(OSError, match="No space"):
        write(old, "a text longer than the old one")
    assert old.read_text() == "the old text"
