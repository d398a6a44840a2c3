"""Pairs of columns for `corr` and `cov`: what the engine computes, and what makes it exact."""

from collections.abc import Sequence

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise.ordering import can_be_missing
from kote.pandas.lowerings.reductions.columns import check_number
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.plans import Column, Decline, FramePlan
from kote.pandas.plans.dtypes import FLOAT64, INT64
from kote.pandas.plans.totals import Aggregate

_NAN = literal(None, FLOAT64)
# Products of squares of larger values overflow, in an order that is pandas' own.
_LARGEST = 1e70


class Pairs:
    """`corr` or `cov` of every pair of columns, as a frame computes it.

    `aggregates` are for the engine, and the methods take their values.
    """

    def __init__(
        self, function: str, columns: Sequence[Column], min_periods: object, ddof: object = 1
    ) -> None:
        if min_periods is None:
            min_periods = 1
        if type(min_periods) is not int or not 0 < min_periods < 2**31:
            raise Decline("min_periods is not a positive count")
        if type(ddof) is not int or not 0 <= ddof < 2**31:
            raise Decline("ddof is not a count")
        for column in columns:
            check_number(column, Request(function))
        self._function, self._ddof, self._least = function, ddof, min_periods
        self._width = len(columns)
        self.aggregates: list[Aggregate] = [("count_rows", (), 0)]
        values = [cast(column.expr, FLOAT64) for column in columns]
        floats = [n for n, column in enumerate(columns) if column.dtype.kind == "f"]
        self._sizes = [self._add("max", call("abs", values[n])) for n in floats]
        self._places: dict[tuple[int, int], tuple[int, int]] = {}
        for i, x in enumerate(values):
            for j, y in enumerate(values[: i + 1]):
                count = 0
                if can_be_missing(columns[i]) or can_be_missing(columns[j]):
                    count = self._add("count", call("add", x, y))
                self._places[i, j] = self._add(function, x, y, parameter=ddof), count

    def _add(self, function: str, *arguments: Expr, parameter: float = 0) -> int:
        self.aggregates.append((function, arguments, parameter))
        return len(self.aggregates) - 1

    def result(self, values: Sequence[Expr], i: int, j: int) -> Expr:
        place, count = self._places[max(i, j), min(i, j)]
        if self._least <= 1:
            return values[place]
        enough = call("ge", values[count], literal(self._least, INT64))
        return call("if_else", enough, values[place], _NAN)

    def count(self, values: Sequence[Expr], i: int, j: int) -> Expr:
        """How many rows have both values."""
        return values[self._places[max(i, j), min(i, j)][1]]

    def doubts(self, values: Sequence[Expr]) -> list[Expr]:
        """Conditions under which pandas warns, or has a rule of its own."""
        doubts = [call("gt", values[n], literal(_LARGEST, FLOAT64)) for n in self._sizes]
        if self._function == "cov":
            doubts.append(call("le", values[0], literal(self._ddof, INT64)))
        if self._function == "cov" and self._ddof != 1:
            counts = (self.count(values, n, n) for n in range(self._width))
            doubts += [call("lt", count, values[0]) for count in counts]
        return doubts


def paired_columns(frame: FramePlan, function: str, numeric_only: object) -> FramePlan:
    if type(numeric_only) is not bool:
        raise Decline("numeric_only is not a bool")
    if function == "cov" and any(column.dtype.kind in "mM" for column in frame.columns):
        raise Decline("pandas refuses times, even with numeric_only")
    return Request(function, numeric_only=numeric_only).select(frame)


def check_pearson(method: object) -> None:
    if type(method) is not str or method != "pearson":
        raise Decline("the engine has only Pearson's correlation")
