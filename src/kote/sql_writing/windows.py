"""Functions of a row's place among those of its partition."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlglot import exp

from kote._engine import Expr
from kote.sql_writing.aggregates import Reductions
from kote.sql_writing.conversions import FLOATS, fitted
from kote.sql_writing.phrases import refuse
from kote.sql_writing.relation import Relation, SortKey, over
from kote.sql_writing.values import Values

_RUNNING = {
    "running_sum": "sum",
    "running_kahan_sum": "sum",
    "running_min": "min",
    "running_max": "max",
}
_MOVING = ("moving_sum", "moving_mean", "moving_min", "moving_max", "moving_var")
_SO_FAR = (None, 0)


class WindowCall(NamedTuple):
    """As `Plan.window` describes it."""

    column: Expr
    function: str
    arguments: list[Expr]
    parameter: float
    descending: bool
    missing_first: bool
    first: tuple[str, int] | None
    last: tuple[str, int] | None
    min_count: int


def windowed(
    rows: Relation, values: Values, keys: Sequence[exp.Expr], call: WindowCall
) -> exp.Expr:
    function, arguments, say = call.function, call.arguments, rows.say
    if function.startswith("rank_"):
        key = SortKey(values.ordered(arguments[0]), call.descending, call.missing_first)
        return say("float64", _rank(rows, keys, function, key))
    order = [key.reversed() if call.descending else key for key in rows.order]

    def within(frame: tuple[int | None, int | None]) -> Reductions:
        return Reductions(rows, values, keys, lambda reduced: over(reduced, keys, order, frame))

    if function == "row_number":
        return rows.number(keys, order)
    if function in _RUNNING:
        if arguments[0].type.kind == "float32" and _RUNNING[function] == "sum":
            refuse("a running sum of float32")
        so_far = rows.column(within(_SO_FAR)(_RUNNING[function], arguments, 0))
        present = say("CASE WHEN _b IS NOT NULL THEN _a END", so_far, values(arguments[0]))
        return (
            present if arguments[0].type.kind in FLOATS else fitted(rows, present, call.column.type)
        )
    if function in _MOVING:
        if any(end and end[0] != "rows" for end in (call.first, call.last)):
            refuse("a rolling window of time")
        moving = within((call.first and call.first[1], call.last and call.last[1]))
        result = moving(function.removeprefix("moving_"), arguments, call.parameter)
        enough = say("_a >= _b", moving("count", arguments, 0), call.min_count)
        return say("CASE WHEN _b THEN _a END", result, enough)
    if function == "shift":
        one_row = within((-int(call.parameter), -int(call.parameter)))
        value = one_row.extreme("min", rows.column(values(arguments[0])), arguments[0].type)
        exists = one_row("count_rows", (), 0)
        return say("CASE WHEN _a = 1 THEN _b ELSE _c END", exists, value, values(arguments[1]))
    if function == "fill":
        run = [*keys, rows.column(within(_SO_FAR)("count", arguments, 0))]
        of_run = Reductions(rows, values, run, lambda reduced: over(reduced, run))
        latest = of_run.extreme("min", rows.column(values(arguments[0])), arguments[0].type)
        if not call.parameter < 2**53:
            return latest
        distance = rows.number(run, order)
        return say("CASE WHEN _b <= _c THEN _a END", latest, distance, int(call.parameter))
    whole = Reductions(rows, values, keys, lambda reduced: over(reduced, keys))
    return whole(function, arguments, call.parameter)


def _rank(rows: Relation, keys: Sequence[exp.Expr], function: str, key: SortKey) -> exp.Expr:
    if function == "rank_first":
        return rows.say("_a + 1", rows.number(keys, [key, *rows.order]))
    if function == "rank_dense":
        return over(rows.say("DENSE_RANK()"), keys, [key])
    lowest = over(rows.say("RANK()"), keys, [key])
    # Without a frame, a count runs to the last of the row's ties.
    highest = over(rows.say("COUNT(*)"), keys, [key])
    if function == "rank_average":
        return rows.say("_a / 2", rows.say("float64", rows.say("_a + _b", lowest, highest)))
    return lowest if function == "rank_min" else highest
