"""For each line of the user's code: what ran natively, what fell back, why, and for how long."""

import contextlib
import functools
import linecache
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from kote import profiling
from kote.pandas.face.registry import calls
from kote.pandas.internals import part_of_pandas
from kote.pandas.plans import Decline
from kote.pandas.runner.imports import is_users
from kote.profiling import Fallback, aligned, counted
from kote.settings import options


@dataclass
class _Total:
    times: int = 0
    rows: int = 0
    seconds: float = 0.0


@dataclass
class _Line:
    heading: str
    native_calls: Counter[str] = field(default_factory=Counter)
    plans: int = 0
    native_seconds: float = 0.0
    fallbacks: dict[tuple[str, str], _Total] = field(default_factory=dict)
    """By call and reason."""

    def table(self) -> Iterator[tuple[str, ...]]:
        if self.native_calls or self.plans:
            what = ", ".join(self.native_calls) or "computing what earlier lines recorded"
            figures = _figure(self.native_calls.total()), _figure(self.plans), ""
            yield "  native", *figures, _milliseconds(self.native_seconds), what
        for (call, reason), total in self.fallbacks.items():
            figures = _figure(total.times), "", _figure(total.rows)
            yield "  fallback", *figures, _milliseconds(total.seconds), f"{call}: {reason}"


class _Lowering(threading.local):
    """The outermost lowering that is running. Whatever it does belongs to its line."""

    line: _Line | None = None
    fallbacks: list[Fallback]


class LineProfile:
    """Prints as a table."""

    def __init__(self) -> None:
        self._lines: dict[str, dict[int, _Line]] = {}
        self._lowering = _Lowering()
        self._seconds = 0.0

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """Lowerings are timed only inside this block, so that otherwise they pay nothing."""
        start = time.perf_counter()
        with contextlib.ExitStack() as undo:
            undo.enter_context(profiling.listening(self))
            for call in calls.values():
                if call.lowering is not None:
                    undo.callback(setattr, call, "lowering", call.lowering)
                    call.lowering = self._timed(call.name, call.lowering)
            try:
                yield
            finally:
                self._seconds += time.perf_counter() - start

    def note_plan(self, seconds: float) -> None:
        line = self._current_line()
        line.plans += 1
        if self._lowering.line is None:
            line.native_seconds += seconds

    def note_bytes_read(self, size: int) -> None:
        pass

    def note_fallback(self, fallback: Fallback) -> None:
        key = fallback.call, fallback.reason
        total = self._current_line().fallbacks.setdefault(key, _Total())
        total.times += 1
        total.rows += fallback.rows
        total.seconds += fallback.seconds
        if self._lowering.line is not None:
            self._lowering.fallbacks.append(fallback)

    def _timed(self, name: str, lowering: Callable[..., Any]) -> Callable[..., Any]:
        running = self._lowering

        @functools.wraps(lowering)
        @part_of_pandas
        def timed(*args: Any, **kwargs: Any) -> Any:
            if running.line is not None:
                return lowering(*args, **kwargs)
            line = running.line = self._current_line()
            running.fallbacks = []
            start = time.perf_counter()
            try:
                outcome = lowering(*args, **kwargs)
            finally:
                running.line = None
                in_pandas = sum(fallback.seconds for fallback in running.fallbacks)
                line.native_seconds += time.perf_counter() - start - in_pandas
            if type(outcome) is not Decline and all(f.call != name for f in running.fallbacks):
                line.native_calls[name] += 1
            return outcome

        return timed

    def _current_line(self) -> _Line:
        if self._lowering.line is not None:
            return self._lowering.line
        frame: FrameType | None = sys._getframe()
        while frame is not None and not is_users(frame):
            frame = frame.f_back
        file, number = ("", 0) if frame is None else (frame.f_code.co_filename, frame.f_lineno or 0)
        lines = self._lines.setdefault(file, {})
        return lines.get(number) or lines.setdefault(number, _Line(_heading(frame)))

    def __str__(self) -> str:
        lines = [line for file in self._lines.values() for _, line in sorted(file.items())]
        tables = [(line, table) for line in lines if (table := list(line.table()))]
        totals = [total for line in lines for total in line.fallbacks.values()]
        text = [
            f"kote profile: {_milliseconds(self._seconds)} ms in all",
            f"native: {counted(sum(line.native_calls.total() for line in lines), 'call')} and "
            f"{counted(sum(line.plans for line in lines), 'plan')} in "
            f"{_milliseconds(sum(line.native_seconds for line, _ in tables))} ms",
            f"pandas: {counted(sum(total.times for total in totals), 'fallback')} in "
            f"{_milliseconds(sum(total.seconds for total in totals))} ms",
        ]
        if options.min_rows:
            text.append(f"Calls on fewer than {options.min_rows:,} rows go to pandas, unlisted.")
        if tables:
            header = "line", "times", "plans", "rows", "ms", "calls"
            rows = iter(aligned([header, *(row for _, table in tables for row in table)]))
            text += ["", next(rows)]
            for line, table in tables:
                text += [line.heading, *(next(rows) for _ in table)]
        return "\n".join(text)


def _heading(frame: FrameType | None) -> str:
    if frame is None:
        return "in a library's thread"
    file, number = frame.f_code.co_filename, frame.f_lineno or 0
    source = linecache.getline(file, number, frame.f_globals).strip()
    name = os.path.basename(file) if "__file__" in frame.f_globals else "cell"
    return f"{name}:{number}  {source}".rstrip()


def _figure(count: int) -> str:
    return f"{count:,}" if count else ""


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.1f}"
