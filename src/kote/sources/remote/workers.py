"""Threads that wait on the network. They never wait on each other, and do not hold up an exit."""

import collections
import functools
import itertools
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from kote.signals import let_ctrl_c_end_waits

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

MAX_REQUESTS = 64
_IDLE_SECONDS = 20


class _Pool:
    def __init__(self) -> None:
        self._tasks: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._threads = 0
        self._unfinished = 0

    def submit(self, task: Callable[[], object]) -> None:
        with self._lock:
            self._unfinished += 1
            self._tasks.put(task)
            if self._threads >= min(self._unfinished, MAX_REQUESTS):
                return
            self._threads += 1
        threading.Thread(target=self._serve, name="kote-request", daemon=True).start()

    def _serve(self) -> None:
        while True:
            try:
                self._tasks.get(timeout=_IDLE_SECONDS)()
            except queue.Empty:
                with self._lock:
                    if self._tasks.empty():
                        self._threads -= 1
                        return
            else:
                with self._lock:
                    self._unfinished -= 1


_pool = _Pool()
os.register_at_fork(after_in_child=lambda: globals().update(_pool=_Pool()))


class _Task(threading.local):
    abandoned: threading.Event | None = None


_task = _Task()


def submit(task: Callable[[], object]) -> None:
    """`task` must not raise."""
    _pool.submit(task)


def is_abandoned() -> bool:
    """Whether nobody waits any more for what this thread is doing for `in_order`."""
    return _task.abandoned is not None and _task.abandoned.is_set()


def in_order(
    function: Callable[[_Item], _Result], items: Iterable[_Item], ahead: int = MAX_REQUESTS
) -> Iterator[_Result]:
    """`map`, with up to `ahead` calls under way or waiting to be taken."""
    abandoned = threading.Event()

    def call(item: _Item, future: Future[_Result]) -> None:
        _task.abandoned = abandoned
        try:
            if not abandoned.is_set():
                future.set_result(function(item))
        except BaseException as error:
            future.set_exception(error)
        _task.abandoned = None

    def start(item: _Item) -> Future[_Result]:
        future: Future[_Result] = Future()
        submit(functools.partial(call, item, future))
        return future

    let_ctrl_c_end_waits()
    started = map(start, items)
    try:
        futures = collections.deque(itertools.islice(started, ahead))
        while futures:
            result = futures.popleft().result()
            futures.extend(itertools.islice(started, 1))
            yield result
    finally:
        abandoned.set()
