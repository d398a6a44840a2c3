"""Writers take turns, among threads and then among processes.

Each level has a queue. A writer waits for the turn while it holds the queue's lock, so one that has
just had its turn cannot take the next from a writer that was waiting. The system frees the locks of
a process that dies. Ctrl-C may come between any two steps here, so `give_up` undoes any of them.
"""

import fcntl
import os
import threading
from dataclasses import dataclass

from kote._engine import Descriptor
from kote.signals import let_ctrl_c_end_waits
from kote.store.folder import SEGMENTS

_RECHECK_SECONDS = 0.1


@dataclass(slots=True, eq=False)
class Ticket:
    thread: int
    is_tentative: bool = False
    """Whether it gives way to another connection of its own thread."""


class Turns:
    def __init__(self, path: str) -> None:
        self._path = path
        self.forget()

    def forget(self) -> None:
        """Also for a forked child, whose descriptors would share the parent's locks."""
        self._queue, self._freed = threading.Lock(), threading.Event()
        self._folders: tuple[Descriptor, Descriptor] | None = None
        self.claimant: Ticket | None = None
        """Who has the turn among this process's threads."""
        self.holder: Ticket | None = None
        """The same, once it has the turn among processes too."""

    def take(self, ticket: Ticket) -> None:
        """Waits for as long as it takes. A signal's handler may raise meanwhile."""
        let_ctrl_c_end_waits()
        with self._queue:
            while self.claimant is not None:
                self._freed.clear()
                if self.claimant is not None:
                    self._freed.wait(_RECHECK_SECONDS)
            self.claimant = ticket
        if self._folders is None:
            segments = os.path.join(self._path, SEGMENTS)
            os.makedirs(segments, exist_ok=True)  # A copy may have left out an empty folder.
            self._folders = _opened(segments), _opened(self._path)
        queue, turn = self._folders
        try:
            fcntl.flock(queue, fcntl.LOCK_EX)
            fcntl.flock(turn, fcntl.LOCK_EX)
        finally:
            fcntl.flock(queue, fcntl.LOCK_UN)
        self.holder = ticket

    def give_up(self) -> None:
        """For the claimant."""
        self.holder = None
        if self._folders is not None:
            fcntl.flock(self._folders[1], fcntl.LOCK_UN)
        self.claimant = None
        if self._queue.locked():
            self._freed.set()


def _opened(folder: str) -> Descriptor:
    return Descriptor(os.open(folder, os.O_RDONLY))
