"""Finding a server's program, and running it for the length of a block."""

import contextlib
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

HOST = "127.0.0.1"
CONDA_PREFIX = Path(__file__).parents[2] / "build" / "servers"
"""Where `.ci/run` installs what comes from conda-forge."""

_START_SECONDS = 60


class MissingProgram(Exception):
    """The message says how to install it."""


def find_program(name: str, advice: str, folders: Sequence[Path] = ()) -> str:
    places = [os.environ.get("PATH", ""), CONDA_PREFIX / "bin", "/usr/sbin", *folders]
    found = shutil.which(name, path=os.pathsep.join(map(str, places)))
    if found is None:
        raise MissingProgram(f"{name} is not installed: {advice}")
    return found


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def running(
    command: Sequence[str | Path],
    log: Path,
    check: Callable[[], object],
    environment: Mapping[str, str] | None = None,
) -> Iterator[None]:
    """The block starts once `check` no longer raises `OSError`."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment
        )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not _passes(check):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.02)
        yield
    finally:
        process.kill()
        process.wait()


def _passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except OSError:
        return False
    return True


def get(port: int, path: str) -> None:
    """Raises `OSError` unless the answer is 200."""
    with socket.create_connection((HOST, port), timeout=10) as connection:
        connection.sendall(f"GET {path} HTTP/1.0\r\nHost: {HOST}\r\n\r\n".encode())
        with connection.makefile("rb") as answer:
            if b" 200 " not in (line := answer.read().partition(b"\n")[0]):
                raise OSError(line)
