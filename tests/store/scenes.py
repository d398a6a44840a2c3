"""Other processes, real and pretended, and a look at a database's files."""

import contextlib
import os
import signal
import time
import traceback
import warnings

import kote
from kote.store import database

_PATIENCE_SECONDS = 120


def afresh(path, **options):
    """A connection that shares nothing with earlier ones, as another process's would not."""
    database._stores.clear()
    return kote.connect(path, **options)


def rows(connection, sql, *parameters):
    return connection.execute(sql, parameters or None).fetchall()


def segments(path):
    return sorted((path / "segments").iterdir())


def files_holding(path, needle):
    """Read by a child: closing a file here would drop this process's locks on it."""
    reading, writing = os.pipe()

    def search():
        found = [it.name for it in path.rglob("*") if it.is_file() and needle in it.read_bytes()]
        os.write(writing, " ".join(found).encode())

    in_child(search)
    os.close(writing)
    with open(reading) as pipe:
        return pipe.read().split()


class Child:
    """Runs a function in a fork. An exception in it is printed, and fails `wait`."""

    def __init__(self, work, *arguments):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            self.pid = os.fork()
        if self.pid:
            return
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(_PATIENCE_SECONDS)
            work(*arguments)
        except BaseException:
            os.write(2, traceback.format_exc().encode())
            os._exit(1)
        os._exit(0)

    def wait(self, expected=0):
        assert os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1]) == expected

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)
        self.wait(-signal.SIGKILL)


def in_child(work, *arguments):
    Child(work, *arguments).wait()


class Signpost:
    """Lets one process wait until another has come to some point."""

    def __init__(self, path):
        self._path = path

    def reach(self):
        self._path.touch()

    def wait(self):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._path.exists():
            assert time.monotonic() < deadline
            time.sleep(0.002)


@contextlib.contextmanager
def interrupted_after(seconds):
    def interrupt(*_):
        raise KeyboardInterrupt

    usual = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
