"""The aggregates of whole columns that the engine has, and running any number of them at once."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
import pandas

from kote._engine import Expr, Result, call, cast
from kote.pandas import internals
from kote.pandas.elementwise.ordering import (
    can_be_missing,
    comparable,
    distinct_value,
    with_missing,
)
from kote.pandas.lowerings.reductions.columns import (
    EXACT_IN_FLOAT,
    LARGEST_PRODUCT,
    check_number,
    check_ordered,
    is_timedelta,
    product_bounds,
    truth_test,
)
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.lowerings.reductions.total import Between, Number, Question, Total, Value, array_of
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import FLOAT64, INT64, Storage, take_result
from kote.pandas.plans.rows import run_plan
from kote.pandas.plans.totals import Aggregate

_Reader: TypeAlias = Callable[[], Total]
"""Gives an aggregate's answer once its batch has run."""

_COUNT = Question("count", np.dtype(np.int64), 1, False)
_NUNIQUE = _COUNT._replace(function="nunique")
# More values than any sample has.
_TOO_MANY = 4


def compute_totals(rows: Rows, requests: Sequence[tuple[Column, Request]]) -> list[Total]:
    """Answer every request from one run."""
    if len(requests) == 1 and requests[0][1].function in ("any", "all"):
        # Alone, these can stop at the first row that settles them.
        column, request = requests[0]
        comparable(column, rows)
        return [_truth(column, request, rows.any(truth_test(column, request)))]
    batch = _Batch(rows)
    readers = [_WITH_QUANTILE[asked.function](batch, column, asked) for column, asked in requests]
    batch.run()
    return [read() for read in readers]


class _Batch:
    """The engine's aggregates for one run. `add` returns the place of each in `result`."""

    result: Result
    length: int

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self._aggregates: list[Aggregate] = [("count_rows", (), 0)]

    def add(self, function: str, value: Expr, parameter: float = 0) -> int:
        self._aggregates.append((function, (value,), parameter))
        return len(self._aggregates) - 1

    def count(self, column: Column) -> Callable[[], int]:
        if not can_be_missing(column):
            return lambda: self.length
        place = self.add("count", with_missing(column))
        return lambda: int(self.number(place))

    def run(self) -> None:
        plan = self.rows.plan.aggregate((), self._aggregates)
        self.result = run_plan(plan, plan.columns)
        self.rows.known_length = self.length = int(self.number(0))

    def number(self, place: int) -> int | float:
        number: int | float = self.result.take_numpy(place)[0].item()
        return number

    def question(self, column: Column, request: Request, present: int) -> Question:
        """A sample that has too few values, or a gap, exactly if the column has."""
        options: list[tuple[str, object]] = [("skipna", request.skipna)]
        if request.function in ("sum", "prod"):
            options.append(("min_count", 0 if present >= request.min_count else _TOO_MANY))
        elif request.function in ("std", "var"):
            options.append(("ddof", 0 if present > request.ddof else 1))
        gap = present < self.length
        return Question(request.function, column.dtype, min(present, 1), gap, tuple(options))


def _count(batch: _Batch, column: Column, request: Request) -> _Reader:
    count = batch.count(column)
    return lambda: Number(_COUNT, count())


def _nunique(batch: _Batch, column: Column, request: Request) -> _Reader:
    place = batch.add("count_distinct", distinct_value(column, batch.rows))
    count: Callable[[], int] = (lambda: batch.length) if request.dropna else batch.count(column)
    return lambda: Number(_NUNIQUE, batch.number(place) + (count() < batch.length))


def _any_or_all(batch: _Batch, column: Column, request: Request) -> _Reader:
    comparable(column, batch.rows)
    place = batch.add("sum", truth_test(column, request))
    return lambda: _truth(column, request, bool(batch.number(place)))


def _truth(column: Column, request: Request, is_settled: bool) -> Total:
    question = Question(request.function, column.dtype, 1, False)
    return Number(question, is_settled == (request.function == "any"))


def _prod(batch: _Batch, column: Column, request: Request) -> _Reader:
    bounds = [batch.add("prod", bound) for bound in product_bounds(column, request)]
    place, count = batch.add("prod", column.expr), batch.count(column)

    def read() -> Total:
        if any(batch.number(bound) > LARGEST_PRODUCT for bound in bounds):
            raise Decline("whether a product overflows depends on the order of its factors")
        return Number(batch.question(column, request, count()), batch.number(place))

    return read


def _median_or_quantile(batch: _Batch, column: Column, request: Request) -> _Reader:
    is_time = column.is_numpy("mM")
    if not is_time:
        check_number(column, request)
    if column.storage is Storage.ARROW or column.dtype.kind == "b":
        raise Decline(f"the engine has no {request.function} of dtype {column.dtype}")
    value = cast(column.expr, INT64) if is_time else comparable(column, batch.rows)
    places = [batch.add(f"quantile_{side}", value, request.q) for side in ("low", "high")]
    count = batch.count(column)
    has_floats = request.function == "quantile" and column.dtype.kind == "f"
    size = batch.add("max", call("abs", value)) if has_floats else None

    def read() -> Total:
        present = count()
        if present and size is not None and 2 * batch.number(size) > _largest(column):
            raise Decline("NumPy overflows between huge values, even with a weight of zero")
        ends = [batch.number(place) if present else 0 for place in places]
        if is_time:
            values = internals.time_array(np.array(ends, np.int64), column.dtype)
        else:
            values = array_of(ends, column.dtype)
        copies, options = _near_quantile(request, present)
        question = Question(request.function, column.dtype, copies, present < batch.length, options)
        return Between(question, values)

    return read


def _near_quantile(request: Request, present: int) -> tuple[int, tuple[tuple[str, object], ...]]:
    """How many of the two values around a quantile count, and the options that ask it of them."""
    place = request.q * max(present - 1, 0)
    below = math.floor(place)
    copies = min(present, 1 + (place > below))
    if request.function == "median":
        return copies, (("skipna", request.skipna),)
    fraction = (round(place) if request.interpolation == "nearest" else place) - below
    return copies, (("q", float(fraction)), ("interpolation", request.interpolation))


def _largest(column: Column) -> float:
    return float(np.finfo(f"f{column.dtype.itemsize}").max)


def _extreme(batch: _Batch, column: Column, request: Request) -> _Reader:
    check_ordered(column)
    if column.dtype == object and batch.rows.any(call("is_missing", with_missing(column))):
        raise Decline("pandas 3.0 compares objects with a float in place of a missing one")
    place = batch.add(request.function, comparable(column, batch.rows))
    # With `skipna` it matters only whether any value is present, and the result shows that.
    count = None if request.skipna else batch.count(column)

    def read() -> Total:
        if batch.length or can_be_missing(column):
            value = take_result(batch.result, place, column.dtype)
        else:
            value = np.zeros(1, column.dtype)
        present = count() if count else 0 if pandas.isna(value)[0] else batch.length
        return Value(batch.question(column, request, present), value)

    return read


def _sum_or_mean(batch: _Batch, column: Column, request: Request) -> _Reader:
    if is_timedelta(column):
        return _of_timedeltas(batch, column, request)
    check_number(column, request)
    place = batch.add(request.function, column.expr)
    # Such a sum is a number whatever is missing, so nothing need be counted.
    is_plain = request.function == "sum" and request.skipna and not request.min_count
    count: Callable[[], int] = (lambda: batch.length) if is_plain else batch.count(column)
    return lambda: Number(batch.question(column, request, count()), batch.number(place))


def _spread(batch: _Batch, column: Column, request: Request) -> _Reader:
    check_number(column, request)
    if column.storage is Storage.ARROW and column.dtype.kind == "b":
        raise Decline(f"Arrow has no {request.function} of booleans")
    if column.storage is Storage.MASKED and request.ddof > 1:
        raise Decline("with too few nullable values pandas divides by zero")
    place, count = batch.add("var", column.expr, request.ddof), batch.count(column)
    finish: Callable[[float], float] = math.sqrt if request.function == "std" else float
    return lambda: Number(batch.question(column, request, count()), finish(batch.number(place)))


def _of_timedeltas(batch: _Batch, column: Column, request: Request) -> _Reader:
    if not request.skipna:
        raise Decline("pandas 3.0 adds NaT as a number, and may overflow")
    total = batch.add("sum", cast(column.expr, INT64))
    size = batch.add("sum", call("abs", cast(column.expr, FLOAT64)))
    count = batch.count(column)

    def read() -> Total:
        if batch.number(size) >= EXACT_IN_FLOAT:
            raise Decline("pandas would round or overflow this sum of timedeltas")
        ticks, present = batch.number(total), count()
        if request.function == "mean":
            ticks = int(ticks / max(present, 1))
        value = internals.time_array(np.array([ticks], np.int64), column.dtype)
        return Value(batch.question(column, request, present), value)

    return read


FUNCTIONS: dict[str, Callable[[_Batch, Column, Request], _Reader]] = {
    "count": _count,
    "min": _extreme,
    "max": _extreme,
    "sum": _sum_or_mean,
    "mean": _sum_or_mean,
    "std": _spread,
    "var": _spread,
    "prod": _prod,
    "nunique": _nunique,
    "any": _any_or_all,
    "all": _any_or_all,
    "median": _median_or_quantile,
}
"""The aggregates whose results pandas lays out alike. `quantile` has a layout of its own."""

_WITH_QUANTILE = {**FUNCTIONS, "quantile": _median_or_quantile}
