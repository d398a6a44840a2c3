"""`kote.profile`: what the engine ran, and what pandas had to do instead."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from kote.locks import new_lock_that_forks_wait_for


@dataclass(frozen=True, slots=True)
class Fallback:
    """A public call in which pandas did the row work."""

    call: str
    reason: str
    rows: int
    seconds: float


class Listener(Protocol):
    """Hears of each piece of work as it ends, on the thread that did it."""

    def note_plan(self, seconds: float, /) -> None: ...
    def note_bytes_read(self, size: int, /) -> None: ...
    def note_fallback(self, fallback: Fallback, /) -> None: ...


@dataclass(eq=False, repr=False, slots=True)
class Profile:
    """The work done, by any thread, inside a `with kote.profile()` block."""

    plans: int = 0
    plan_seconds: float = 0.0
    bytes_read: int = 0
    fallbacks: list[Fallback] = field(default_factory=list)

    def note_plan(self, seconds: float) -> None:
        self.plans += 1
        self.plan_seconds += seconds

    def note_bytes_read(self, size: int) -> None:
        self.bytes_read += size

    def note_fallback(self, fallback: Fallback) -> None:
        self.fallbacks.append(fallback)

    def __repr__(self) -> str:
        lines = [
            f"engine: {counted(self.plans, 'plan')} in {self.plan_seconds * 1000:,.1f} ms, "
            f"{counted(self.bytes_read, 'byte')} read",
            f"pandas: {counted(len(self.fallbacks), 'fallback')} in "
            f"{_seconds(self.fallbacks) * 1000:,.1f} ms",
        ]
        if self.fallbacks:
            lines += ["", *_fallback_table(self.fallbacks)]
        return "\n".join(lines)


_open: list[Listener] = []
# Reentrant, because a signal handler or a finalizer may run a plan while this is held.
_lock = new_lock_that_forks_wait_for()


@contextlib.contextmanager
def profile() -> Iterator[Profile]:
    """Record plans and fallbacks. Blocks nest: work counts in every profile that is open.

    >>> with kote.profile() as p:
    ...     df.groupby("country").amount.sum()
    >>> p.plans, p.fallbacks
    (1, [])
    """
    opened = Profile()
    with listening(opened):
        yield opened


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    with _lock:
        _open.append(listener)
    try:
        yield
    finally:
        with _lock:
            _open.remove(listener)


def record_plan(seconds: float, bytes_read: int) -> None:
    """Count one run of the engine."""
    if _open:
        with _lock:
            for listener in _open:
                listener.note_plan(seconds)
                listener.note_bytes_read(bytes_read)


def record_bytes_read(size: int) -> None:
    """Count bytes that were read from a source outside any plan."""
    if _open:
        with _lock:
            for listener in _open:
                listener.note_bytes_read(size)


def record_fallback(call: str, reason: str, rows: int, seconds: float) -> None:
    """Note that pandas ran `call`, a name such as "DataFrame.apply", on `rows` rows."""
    if _open:
        fallback = Fallback(call, reason, rows, seconds)
        with _lock:
            for listener in _open:
                listener.note_fallback(fallback)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _seconds(fallbacks: list[Fallback]) -> float:
    return sum(fallback.seconds for fallback in fallbacks)


def _fallback_table(fallbacks: list[Fallback]) -> list[str]:
    """A line for each call and reason, the slowest first."""
    groups: dict[tuple[str, str], list[Fallback]] = {}
    for fallback in fallbacks:
        groups.setdefault((fallback.call, fallback.reason), []).append(fallback)
    table = [("call", "times", "rows", "ms", "reason")]
    for group in sorted(groups.values(), key=_seconds, reverse=True):
        rows = sum(fallback.rows for fallback in group)
        figures = f"{len(group):,}", f"{rows:,}", f"{_seconds(group) * 1000:,.1f}"
        table.append((group[0].call, *figures, group[0].reason))
    return aligned(table)


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row. The first and last cells are text, and those between them figures."""
    first_width, *widths, _ = (max(map(len, column)) for column in zip(*table, strict=True))
    return [
        "  ".join([first.ljust(first_width), *map(str.rjust, figures, widths), last])
        for first, *figures, last in table
    ]
