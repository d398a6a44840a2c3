"""The identity of a sequence of rows."""

import functools
import time
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict, TypeVar, Unpack

from kote import _engine, capacity, profiling
from kote._engine import Array, Cells, Expr, Plan, Result, Table, UserCall
from kote.locks import new_lock
from kote.pandas.plans.decline import Decline
from kote.settings import engine_settings

_Answer = TypeVar("_Answer")

state_lock = new_lock()
"""Guards the few steps that change shared state. It is never held while a plan runs."""

ADVICE = "Select fewer rows or columns, aggregate, or write the rows with to_parquet or to_csv."
"""For an answer that is too large."""

computing = UserCall("Computing the frame")
"""Stands for the user's call where nothing has marked one, as when a library reads a frame."""

# Adding or dropping a window takes time in proportion to the others, and more.
_MANY_WINDOWS = 256
_WORTH_MANY = 1_000_000

FrameBound: TypeAlias = tuple[Literal["rows", "range"], int] | None


class WindowOptions(TypedDict, total=False):
    """The keywords of `Plan.window`."""

    descending: bool
    missing_first: bool
    first: FrameBound
    last: FrameBound
    min_count: int


class _InUse:
    """Lives for as long as some expression refers to a column that `Rows.window` added."""


class Origin(NamedTuple):
    """How a mask made some rows."""

    index: Any
    """The `LazyIndex` of the rows that it chose from."""
    condition: Expr
    unfiltered: Plan
    filtered: Plan


class Rows:
    """Rows in a defined order. Columns over the same `Rows` line up by position.

    `plan` may gain columns (see `position` and `window`), so read it when it is needed, and after
    making the expressions that will be used on it.
    """

    __slots__ = (
        "__weakref__",
        "_position",
        "deep_runs",
        "has_busy_parts",
        "is_scattered",
        "known_length",
        "lookups",
        "origin",
        "plan",
        "questions",
        "remembered",
        "runs_in_line",
        "selections",
        "slices",
        "stackings",
    )

    def __init__(self, plan: Plan, position: Expr | None = None) -> None:
        self.plan = plan
        self.known_length = plan.row_count
        self.remembered: weakref.WeakKeyDictionary[Any, Any] | None = None
        self.origin: Origin | None = None
        self.selections = 0
        """How many other `Rows` were taken from these."""
        self.runs_in_line = 0
        """How many of the `Rows` that these were taken from had been run by then."""
        self.deep_runs = 0
        """How many times a deep expression was reduced over these."""
        self.lookups = 0
        """How many times a single one of these was asked for."""
        self.slices = 0
        """How many of the selections were slices that start further in."""
        self.stackings = 0
        """How many times in a row data in memory was put end to end to make these."""
        self.questions = 0
        """How many runs have worked these out."""
        self.has_busy_parts = False
        """Whether the last mask chose few of these, and they were asked many questions."""
        self.is_scattered = False
        """Whether these were picked by a list of positions, so each run gathers their values."""
        self._position = position

    @staticmethod
    def scan(table: Table) -> "Rows":
        plan = Plan.scan(table)
        return Rows(plan, plan.columns[-1])

    @staticmethod
    def in_memory(length: int) -> "Rows":
        """All data in memory of one length shares its rows; only the indexes tell it apart."""
        rows = _in_memory.get(length)
        if rows is None:
            rows = _in_memory[length] = Rows.scan(Table.of_length(length))
        return rows

    def array_behind(self, value: Expr) -> Array | None:
        """The memory that holds `value`, if these are all its rows and it needs no computing."""
        if not self.is_memory:
            return None
        return _engine.array_behind(value, self.position, self.length())

    @property
    def is_memory(self) -> bool:
        """Whether these are the rows of data in memory, all of them and in their order."""
        return self.known_length is not None and _in_memory.get(self.known_length) is self

    def selection(self, plan: Plan) -> "Rows":
        """Some of these rows, in any order."""
        rows = Rows(plan)
        was_run = self.known_length is not None and self.plan.row_count is None
        rows.runs_in_line = self.runs_in_line + was_run
        self.selections += 1
        return rows

    @property
    def position(self) -> Expr:
        """Each row's int64 position, from 0."""
        if self._position is None:
            with state_lock:
                if self._position is None:
                    self.plan, self._position = self.plan.number_rows()
        return self._position

    def window(
        self,
        keys: Sequence[Expr],
        calls: Sequence[tuple[str, Sequence[Expr], float]],
        **options: Unpack[WindowOptions],
    ) -> list[Expr]:
        """A value for each of `calls`, as `Plan.window` gives them.

        Rows are shared, so the node leaves the plan once nothing uses its columns. Otherwise it
        would keep its inputs and results alive for as long as any object has these rows.
        """
        if self.plan.depth > _MANY_WINDOWS and _engine.rows_scanned(self.plan) < _WORTH_MANY:
            raise Decline("there are too many windows for so few rows")
        with state_lock:
            self.plan, columns = self.plan.window(keys, calls, **options)
        in_use = _InUse()
        weakref.finalize(in_use, _retract, weakref.ref(self), columns[0]).atexit = False
        return [_engine.owning(column, in_use) for column in columns]

    def length(self) -> int:
        """The number of rows, counted once if it is not known."""
        return self.run(()).rows if self.known_length is None else self.known_length

    def guess_length(self) -> int:
        """Without running anything, and so as if filters kept every row."""
        return _engine.guess_rows(self.plan) if self.known_length is None else self.known_length

    def is_empty(self) -> bool:
        if self.known_length is None:
            self.questions += 1
            return run_plan(self.plan.limit(1), ()).rows == 0
        return self.known_length == 0

    def run(self, values: Sequence[Expr]) -> Result:
        self.questions += 1
        result = run_plan(self.plan, values)
        self.known_length = result.rows
        return result

    def run_for_cells(self, values: Sequence[Expr]) -> list[Cells]:
        """The same for values, at least one, that will become Python objects."""
        start = time.perf_counter()
        cells = _running(_engine.run_for_cells, self.plan, values)
        profiling.record_plan(time.perf_counter() - start, cells[0].bytes_read)
        self.known_length = len(cells[0])
        return cells

    def includes(self, value: Expr, candidate: Expr) -> Expr | None:
        """Whether `value` is the `candidate` of one of these rows, as `is_in_rows` finds it."""
        start = time.perf_counter()
        self.questions += 1
        run = functools.partial(_engine.is_in_rows, value)
        found, bytes_read = _running(run, self.plan, candidate)
        profiling.record_plan(time.perf_counter() - start, bytes_read)
        return found

    def any(self, condition: Expr) -> bool:
        """Whether `condition` is true of some row. A plan looks, unless statistics say no."""
        if _engine.is_ruled_out(self.plan, condition):
            return False
        return run_plan(self.plan.filter(condition).limit(1), ()).rows > 0


_in_memory: weakref.WeakValueDictionary[int, Rows] = weakref.WeakValueDictionary()


def _retract(reference: weakref.ref[Rows], column: Expr) -> None:
    if (rows := reference()) is not None:
        with state_lock:
            rows.plan = rows.plan.without(column)


def run_plan(plan: Plan, values: Sequence[Expr]) -> Result:
    """Run the engine, and record that in the profile."""
    start = time.perf_counter()
    result = _running(_engine.run, plan, values)
    profiling.record_plan(time.perf_counter() - start, result.bytes_read)
    return result


def run_for_array(plan: Plan, value: Expr) -> Array:
    """The same for one value, which stays in the engine."""
    start = time.perf_counter()
    array = _running(_engine.run_for_array, plan, value)
    profiling.record_plan(time.perf_counter() - start, 0)
    return array


def _running(run: Callable[[Plan, Any, Any], _Answer], plan: Plan, wanted: object) -> _Answer:
    with computing:
        try:
            return run(plan, wanted, engine_settings())
        except MemoryError as error:
            raise capacity.explained(error, ADVICE) from None
