"""The engine's expressions as SQL's."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

from sqlglot import exp

from kote._engine import Array, Expr, Type, view_of_expr
from kote.sql_types import TICKS_PER_SECOND
from kote.sql_writing.conversions import (
    FLOATS,
    constant,
    constants_in,
    converted,
    fitted,
    from_ticks,
    to_ticks,
    typed,
)
from kote.sql_writing.phrases import refuse
from kote.sql_writing.relation import Relation, is_large
from kote.sql_writing.texts import of_text

LookUp = Callable[[Relation, Array, str, Type, exp.Expr], exp.Expr]
"""Gives an array's values, from its name, its type and the positions."""

_RELATIONS = {"eq": "=", "ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_ARITHMETIC = {"add": "_a + _b", "sub": "_a - _b", "mul": "_a * _b"}
_AS_THEY_ARE = {
    "kept": "_a",
    "and": "_a AND _b",
    "or": "_a OR _b",
    "not": "NOT _a",
    "xor": "_a <> _b",
    "is_missing": "_a IS NULL",
    "coalesce": "COALESCE(_a, _b)",
    "if_else": "CASE WHEN _a THEN _b ELSE _c END",
    "only_if": "CASE WHEN _b THEN _a END",
    "sqrt": "SQRT(CASE WHEN _a >= 0 THEN _a END)",
    "neg": "-_a",
    "abs": "ABS(_a)",
    "floor": "FLOOR(_a)",
    "ceil": "CEIL(_a)",
    "format_integer": "string",
    **{name: name for name in ("bit_and", "bit_or", "is_same", "length", "rint")},
}
_MAY_NOT_FIT = ("sqrt", "neg", "abs")
_CALENDAR = ("year", "quarter", "month", "day", "day_of_year", "iso_year", "iso_week")
# In seconds: the step of a field, and the span after which it starts again.
_CLOCK = {
    "hour": (3600, 86400),
    "minute": (60, 3600),
    "second": (1, 60),
    "second_of_day": (1, 86400),
}
_ROUNDED_TIME = re.compile(r"(floor|ceil)_time\[(\d+)\]")
_MAX_EXPONENT = 8


class Values:
    """Writes `exprs` on `rows`, to which it may add columns."""

    def __init__(self, rows: Relation, look_up: LookUp, exprs: Sequence[Expr]) -> None:
        self._rows, self._say, self._look_up = rows, rows.say, look_up
        self._done: dict[int, exp.Expr] = {}
        self._uses: Counter[int] = Counter()
        pending = list(exprs)
        while pending:
            _, _, arguments, identity, _ = view_of_expr(pending.pop())
            self._uses[identity] += 1
            pending += arguments if self._uses[identity] == 1 else ()

    def __call__(self, expr: Expr) -> exp.Expr:
        form, name, arguments, identity, constants = view_of_expr(expr)
        if form == "column":
            return self._rows.columns[identity]
        if form == "literal":
            return constant(self._rows, expr.value, expr.type)
        if identity not in self._done:
            typed(self._rows, exp.Null(), expr.type)
            if form == "lookup":
                value = self._look_up(self._rows, constants, name, expr.type, self(arguments[0]))
            else:
                value = self._call(name, arguments, expr.type, constants)
            # Deep trees would also exhaust the stack of whatever writes or reads them.
            is_kept = is_large(value) and (self._uses[identity] > 1 or expr.depth % 8 == 0)
            self._done[identity] = self._rows.column(value) if is_kept else value
        return self._done[identity]

    def ordered(self, expr: Expr) -> exp.Expr:
        """As a column that sorts as the engine's does."""
        value = self(expr)
        is_text = expr.type.kind == "string"
        return self._rows.column(self._say("by code point", value) if is_text else value, "key")

    def key(self, expr: Expr) -> exp.Expr:
        """As a column that is equal where the engine takes two rows for one group."""
        value = self(expr)
        is_float = expr.type.kind in FLOATS
        return self._rows.column(self._say("float key", value) if is_float else value, "key")

    def _call(self, name: str, arguments: list[Expr], type: Type, constants: object) -> exp.Expr:
        first = arguments[0].type
        if name in _RELATIONS:
            return self._comparison(_RELATIONS[name], *arguments)
        values = [self(argument) for argument in arguments]
        if name in _AS_THEY_ARE:
            result = self._say(_AS_THEY_ARE[name], *values)
            if name == "abs" and type.kind not in FLOATS:
                result = self._say("integer", result)
            return fitted(self._rows, result, type) if name in _MAY_NOT_FIT else result
        if name in (*_ARITHMETIC, "div"):
            return self._arithmetic(name, arguments, values, type)
        if name in ("floordiv", "mod") and type.kind not in FLOATS:
            divisor = arguments[1].value if arguments[1].is_literal else None
            return fitted(self._rows, self._floored(name, values[0], divisor or values[1]), type)
        if name == "mod" and _is_power_of_two(arguments[1]):
            rest = self._say("_a - FLOOR(_a / _b) * _b", *values)
            return fitted(self._rows, self._say("without NaN", rest), type)
        if name == "cast":
            return converted(self._rows, values[0], first, type)
        if name == "is_in":
            return self._membership(values[0], first, constants)
        if name == "position":
            return self._position(values[0], first, constants)
        if name == "pow" and arguments[1].is_literal and type.kind not in FLOATS:
            return self._power(values[0], arguments[1].value, type)
        if first.kind == "string":
            return of_text(self._rows, name, values)
        if first.kind in ("timestamp", "duration"):
            return self._of_times(name, arguments, values, type)
        return refuse(f"the function {name}, of {first.kind}")

    def _comparison(self, relation: str, left: Expr, right: Expr) -> exp.Expr:
        sides = [
            constant(self._rows, it.value, it.type, is_compared=True) if it.is_literal else self(it)
            for it in (left, right)
        ]
        if left.type.kind == "string" and relation not in ("=", "<>"):
            sides[0] = self._say("by code point", sides[0])
        test = self._say(f"_a {relation} _b", *sides)
        return self._say(f"COALESCE(_a, {relation == '<>'})", test) if left.type.sentinel else test

    def _arithmetic(
        self, name: str, arguments: list[Expr], values: list[exp.Expr], type: Type
    ) -> exp.Expr:
        ordinary = [
            it.is_literal and isinstance(it.value, float) and 0 < abs(it.value) < math.inf
            for it in arguments
        ]
        division = "_a / _b" if ordinary[1] else "divide by anything"
        result = self._say(_ARITHMETIC.get(name, division), *values)
        if type.kind in FLOATS and not any(ordinary):
            result = self._say("without NaN", result)
        return fitted(self._rows, result, type)

    def _floored(self, name: str, value: exp.Expr, divisor: object) -> exp.Expr:
        """SQL rounds a quotient towards zero, and NumPy down. A divisor of 0 gives 0."""
        say = self._say
        if isinstance(divisor, int):
            by, by_zero = say("integer", divisor), None
        else:
            assert isinstance(divisor, exp.Expr)
            divisor = self._rows.column(divisor)
            by, by_zero = say("CASE WHEN _a = 0 THEN 1 ELSE _a END", divisor), divisor
        value = self._rows.column(value)
        rest = self._rows.column(say("_a % _b", value, by))
        is_rounded_up = say("_a <> 0 AND (_a < 0) <> (_b < 0)", rest, by)
        if name == "mod":
            return say("CASE WHEN _c THEN _a + _b ELSE _a END", rest, by, is_rounded_up)
        result = say(
            "_a - CASE WHEN _b THEN 1 ELSE 0 END", say("quotient", value, by), is_rounded_up
        )
        return (
            say("CASE WHEN _b = 0 THEN _a * 0 ELSE _a END", result, by_zero) if by_zero else result
        )

    def _membership(self, value: exp.Expr, type: Type, candidates: object) -> exp.Expr:
        if not isinstance(candidates, list):
            refuse("isin with more than 10,000 values")
        if not candidates:
            return exp.Boolean(this=False)
        listed = [constant(self._rows, it, type, is_compared=True) for it in candidates]
        test = exp.In(this=exp.Paren(this=value.copy()), expressions=listed)
        return self._say("COALESCE(_a, FALSE)", test)

    def _position(self, value: exp.Expr, type: Type, candidates: object) -> exp.Expr:
        if not isinstance(candidates, Array):
            refuse("a look-up among no values, or more than 1,000")
        value = self._rows.column(value)
        cases = [
            exp.If(this=self._say("_a = _b", value, item), true=exp.Literal.number(place))
            for place, item in enumerate(constants_in(self._rows, candidates, type))
        ]
        return self._say("integer", exp.Case(ifs=cases, default=exp.Literal.number(-1)))

    def _power(self, value: exp.Expr, exponent: object, type: Type) -> exp.Expr:
        if not (isinstance(exponent, int) and 1 <= exponent <= _MAX_EXPONENT):
            refuse(f"an integer to the power {exponent!r}")
        product = value = self._rows.column(value)
        for _ in range(exponent - 1):
            product = fitted(self._rows, self._say("_a * _b", product, value), type)
        return product

    def _of_times(
        self, name: str, arguments: list[Expr], values: list[exp.Expr], type: Type
    ) -> exp.Expr:
        rows, say, first = self._rows, self._say, arguments[0].type
        if name in _CALENDAR:
            return say(name, values[0])
        if name == "day_of_week":
            return say("_a - 1", say("iso_day", values[0]))
        if name == "month_number":
            time = rows.column(values[0])
            return say("(_a - 1970) * 12 + _b - 1", say("year", time), say("month", time))
        ticks = [
            to_ticks(rows, it, given.type) for it, given in zip(values, arguments, strict=True)
        ]
        per_second = TICKS_PER_SECOND[first.unit or ""]
        if name in ("time_add", "time_sub"):
            return from_ticks(rows, say(_ARITHMETIC[name.removeprefix("time_")], *ticks), type)
        if name == "whole_days":
            return self._floored("floordiv", ticks[0], 86400 * per_second)
        if name in _CLOCK:
            step, span = (seconds * per_second for seconds in _CLOCK[name])
            return say("quotient", self._floored("mod", ticks[0], span), step)
        if found := _ROUNDED_TIME.fullmatch(name):
            step = int(found[2])
            later = ticks[0] if found[1] == "floor" else say("_a + _b", ticks[0], step - 1)
            return from_ticks(rows, say("_a - _b", later, self._floored("mod", later, step)), type)
        if name != "rescale_time":
            refuse(f"the function {name}, of times")
        wanted = TICKS_PER_SECOND[type.unit or ""]
        if wanted < per_second:
            return from_ticks(rows, self._floored("floordiv", ticks[0], per_second // wanted), type)
        if type.kind == "timestamp":
            return typed(rows, values[0], type)
        return say("_a * _b", ticks[0], wanted // per_second)


def _is_power_of_two(divisor: Expr) -> bool:
    """From 1 up, so that dividing by it neither rounds nor overflows."""
    value = divisor.value if divisor.is_literal else None
    return isinstance(value, float) and value >= 1 and math.frexp(value)[0] == 0.5
