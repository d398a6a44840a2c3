"""Letting pandas run a call, and recording that it did."""

import threading
import time

from kote import _engine, profiling, progress
from kote.settings import options

# From here on pandas' work far outweighs the engine's touching fresh pages afterwards.
_LARGE_ROWS = 1_000_000
_RELEASE_INTERVAL = 0.5
_last_release = 0.0


class _Running(threading.local):
    in_pandas = False


running = _Running()
"""While `in_pandas`, calls are pandas' own or a callback's: none is lowered or recorded."""


def _release_spare_pages() -> None:
    """pandas cannot use the engine's freed pages, so they would add to the peak."""
    global _last_release
    # A loop that goes back and forth would otherwise pay for new pages on every turn.
    if (now := time.monotonic()) > _last_release + _RELEASE_INTERVAL:
        _last_release = now
        _engine.release_spare_pages()


class InPandas:
    """A block in which pandas does the work of one public call.

    It is recorded as a fallback if it has a reason, and `rows`, which may be set inside the
    block, reaches `min_rows`.
    """

    __slots__ = ("_outer", "_start", "call", "reason", "rows")

    def __init__(self, call: str = "", reason: str | None = None, rows: int = 0) -> None:
        self.call, self.reason, self.rows = call, reason, rows

    def __enter__(self) -> "InPandas":
        self._outer = running.in_pandas
        if self.rows >= _LARGE_ROWS and self.reason is not None and not self._outer:
            _release_spare_pages()
            progress.clear()
        running.in_pandas = True
        self._start = time.perf_counter()
        return self

    def __exit__(self, *exception: object) -> None:
        running.in_pandas = self._outer
        if self.reason is not None and not self._outer and self.rows >= options.min_rows:
            seconds = time.perf_counter() - self._start
            profiling.record_fallback(self.call, self.reason, self.rows, seconds)
