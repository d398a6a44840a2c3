"""Writers take turns, among threads and among processes.

Each level has two locks. A writer waits for the second while it holds the first, so one that has
just had its turn cannot take the next from a writer that was waiting. The system frees the locks of
a process that dies.
"""

import fcntl
import os
import threading
from typing import NamedTuple

from kote._engine import Descriptor
from kote.store.folder import SEGMENTS


class Ticket(NamedTuple):
    thread: int


class Turns:
    def __init__(self, path: str) -> None:
        self._path = path
        self.forget()

    def forget(self) -> None:
        """Also for a forked child, whose descriptors would share the parent's locks."""
        self._queue, self._turn = threading.Lock(), threading.Lock()
        self._folders: tuple[Descriptor, Descriptor] | None = None
        self.holder: Ticket | None = None

    def take(self, ticket: Ticket) -> None:
        """Waits for as long as it takes. A signal's handler may raise meanwhile."""
        with self._queue:
            self._turn.acquire()
        try:
            if self._folders is None:
                self._folders = _opened(os.path.join(self._path, SEGMENTS)), _opened(self._path)
            queue, turn = self._folders
            try:
                fcntl.flock(queue, fcntl.LOCK_EX)
                fcntl.flock(turn, fcntl.LOCK_EX)
            finally:
                fcntl.flock(queue, fcntl.LOCK_UN)
            self.holder = ticket
        except BaseException:
            self.give_up()
            raise

    def give_up(self) -> None:
        try:
            self.holder = None
            if self._folders is not None:
                fcntl.flock(self._folders[1], fcntl.LOCK_UN)
        finally:
            self._turn.release()


def _opened(folder: str) -> Descriptor:
    return Descriptor(os.open(folder, os.O_RDONLY))
