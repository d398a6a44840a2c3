"""Reductions, by group or over a window."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from kote._engine import Expr, Type
from kote.sql_writing.conversions import FLOATS, constant, converted
from kote.sql_writing.phrases import filled, refuse
from kote.sql_writing.relation import Relation, SortKey, over
from kote.sql_writing.values import Values

_PICKS = ("first", "last", "first_row", "last_row", "arg_min", "arg_max")


class Reductions:
    """Among the rows of equal `keys`. `framed` may make a window function of an aggregate."""

    def __init__(
        self,
        rows: Relation,
        values: Values,
        keys: Sequence[exp.Expr],
        framed: Callable[[exp.Expr], exp.Expr] = lambda aggregate: aggregate,
    ) -> None:
        self._rows, self._values, self._keys, self._framed = rows, values, keys, framed

    def __call__(self, function: str, arguments: Sequence[Expr], parameter: float) -> exp.Expr:
        if function == "count_rows":
            return self._finished("integer", self._reduced("COUNT(*)"))
        rows, type = self._rows, arguments[-1].type
        if function in ("min", "max"):
            return self.extreme(function, self._values.ordered(arguments[0]), type)
        value = rows.column(self._values(arguments[-1]))
        if function == "count":
            return self._finished("integer", self._reduced("COUNT(_a)", value))
        if function in _PICKS:
            return self._picked(function, arguments, value)
        if type.kind == "bool":
            value = converted(rows, value, type, Type("int64"))
        if function == "sum":
            total = self._finished("COALESCE(_a, 0)", self._reduced("SUM(_a)", value))
            return self._finished("without NaN" if type.kind in FLOATS else "integer", total)
        if function == "mean":
            mean = self._reduced("AVG(_a)", rows.say("float64", value))
            return self._finished("without NaN", mean)
        if function == "var" and parameter in (0, 1):
            variance = self._finished("without NaN", self._reduced(f"var {parameter:.0f}", value))
            count = self._reduced("COUNT(_a)", value)
            return self._finished("CASE WHEN _b > _c THEN _a END", variance, count, int(parameter))
        if function in ("quantile_low", "quantile_high"):
            rank = rows.number(self._keys, [SortKey(value)])
            count = rows.column(over(rows.say("COUNT(_a)", value), self._keys))
            share = constant(rows, parameter, Type("float64"))
            rounded = "FLOOR" if function == "quantile_low" else "CEIL"
            is_it = rows.say(f"_a = {rounded}(_b * (_c - 1))", rank, share, count)
            return self._reduced("MIN(CASE WHEN _b THEN _a END)", value, is_it)
        return refuse(
            f"the reduction {function}" + (f" with ddof={parameter:g}" * (function == "var"))
        )

    def extreme(self, function: str, value: exp.Expr, type: Type) -> exp.Expr:
        phrase = f"{function} of booleans" if type.kind == "bool" else f"{function.upper()}(_a)"
        return self._reduced(phrase, value)

    def _picked(self, function: str, arguments: Sequence[Expr], value: exp.Expr) -> exp.Expr:
        rows = self._rows
        order = [key.reversed() if function.startswith("last") else key for key in rows.order]
        if function in ("first", "last"):
            order.insert(0, SortKey(rows.column(rows.say("_a IS NULL", value))))
        elif function.startswith("arg_"):
            key = self._values.ordered(arguments[0])
            order.insert(0, SortKey(key, descending=function == "arg_max"))
            value = rows.say("CASE WHEN _b IS NOT NULL THEN _a END", value, key)
        only = rows.say("CASE WHEN _b = 0 THEN _a END", value, rows.number(self._keys, order))
        return self.extreme("min", only, arguments[-1].type)

    def _reduced(self, phrase: str, *parts: exp.Expr) -> exp.Expr:
        return self._framed(self._rows.say(phrase, *parts))

    def _finished(self, phrase: str, *parts: exp.Expr | int) -> exp.Expr:
        """Not `say`, which might move an aggregate to where the rows are not yet grouped."""
        return filled(phrase, self._rows.statement.dialect, *parts)
