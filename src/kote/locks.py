"""Locks that a forked child can take, even if a thread that it did not inherit was holding one."""

import os
import threading
import weakref
from typing import Any

_locks: weakref.WeakSet[Any] = weakref.WeakSet()


def new_lock() -> threading.RLock:
    """For state that is whole between any two statements."""
    lock = threading.RLock()
    _locks.add(lock)
    return lock


def new_lock_that_forks_wait_for() -> threading.RLock:
    """For state that is whole only while the lock is free. It is never collected."""
    lock = threading.RLock()
    os.register_at_fork(
        before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
    )
    return lock


def _free_abandoned() -> None:
    for lock in _locks:
        if lock.acquire(blocking=False):
            lock.release()
        else:
            lock._at_fork_reinit()


os.register_at_fork(after_in_child=_free_abandoned)
