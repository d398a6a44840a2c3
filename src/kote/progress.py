"""The progress bar of a user's call.

The faces mark a call with `_engine.UserCall`. The engine makes a `Meter` only for one that has
gone on for a while, so short work costs nothing.
"""

import contextlib
import functools
import os
import stat
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from kote import _engine
from kote.settings import options

_Item = TypeVar("_Item")

DELAY_SECONDS = 2.0
PROBES = 0.25
"""The usual `share` of the runs that settle how to write a file."""

# Nothing tells whether another run will follow, so each leaves some of the bar.
_SHARE_OF_A_RUN = 0.95
_STEPS = 1000
_LAYOUT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"


class Meter:
    """How far a call has come. The work at hand moves `position` from `start` towards `end`."""

    def __init__(self, name: str, age: float) -> None:
        self.start, self.position, self.end = 0.0, 0.0, 1.0
        self.was_shown = False
        self._name, self._began = name, time.monotonic() - age
        self._bar: Any = None
        self._run: int | None = None
        self._run_done, self._run_end = 0, 0.0

    def update(self, run: int, done: int, total: int) -> None:
        """`total` may grow during a run. What is left of the bar is then shared out anew."""
        if total and run != self._run:
            if not self.was_shown:
                self.position = self.start  # The runs so far were too short to count.
            self._run, self._run_done = run, 0
            self._run_end = self.position + (self.end - self.position) * _SHARE_OF_A_RUN
        if self._run_done < done <= total:
            step = (done - self._run_done) / (total - self._run_done)
            self.position += step * max(self._run_end - self.position, 0)
            self._run_done = done
        age = time.monotonic() - self._began
        if age >= DELAY_SECONDS and options.progress and (self._bar is not None or _is_watched()):
            self._draw(age)

    def close(self) -> None:
        """Clears the bar. It comes back if there is more work."""
        bar, self._bar = self._bar, None
        if bar is not None:
            bar.close()

    def _draw(self, age: float) -> None:
        if self._bar is None:
            # Any delay keeps it from showing 0% first.
            self._bar = _bar_class()(
                desc=self._name,
                total=_STEPS,
                bar_format=_LAYOUT,
                leave=False,
                miniters=0,
                mininterval=0,
                delay=1e-9,
            )
            self._bar.start_t -= age
            self.was_shown = True
        self._bar.update(int(self.position * _STEPS) - self._bar.n)


@functools.cache
def _bar_class() -> Any:
    from tqdm import tqdm

    # tqdm's own class would start a thread, and make a lock that processes can share.
    bar_class: Any = type("Bar", (tqdm,), {"monitor_interval": 0})
    bar_class.set_lock(threading.RLock())
    return bar_class


os.register_at_fork(after_in_child=_bar_class.cache_clear)


def _is_watched() -> bool:
    """Whether errors go to a notebook, or to a terminal that no pipeline shares."""
    kernel_streams = sys.modules.get("ipykernel.iostream")
    if kernel_streams is not None and isinstance(sys.stderr, kernel_streams.OutStream):
        return True
    try:
        return sys.stderr.isatty() and not stat.S_ISFIFO(os.fstat(1).st_mode)
    except (AttributeError, OSError, ValueError):
        return False


@contextlib.contextmanager
def share(fraction: float) -> Iterator[None]:
    """The block prepares the call's main work, and may take this much of what is left to show."""
    meter = _engine.call_meter()
    if meter is None:
        yield
        return
    start, end = meter.start, meter.end
    meter.end = meter.position + (end - meter.position) * fraction
    try:
        yield
    finally:
        meter.start = meter.position = meter.position if meter.was_shown else start
        meter.end = end


def each(items: Sequence[_Item], sizes: Sequence[int]) -> Iterator[_Item]:
    """The items, of which each takes a part of the bar by its size. Work on one may be short."""
    meter = _engine.call_meter()
    if meter is None or len(items) < 2:
        yield from items
        return
    end = meter.end
    step = (end - meter.position) * _SHARE_OF_A_RUN / max(sum(sizes), 1)
    try:
        for item, size in zip(items, sizes, strict=True):
            meter.start, meter.end = meter.position, meter.position + size * step
            yield item
            meter.start = meter.position = meter.end
            _engine.check_stop()
    finally:
        meter.end = end


def clear() -> None:
    """Call before work that the engine cannot follow, and that may print."""
    if (meter := _engine.call_meter()) is not None:
        meter.close()


_engine.measure_calls(Meter)
