"""Literals, casts and the ticks of times."""

import datetime
import math

from sqlglot import exp

from kote._engine import Array, Plan, Table, Type, first_row, lookup
from kote.settings import engine_settings
from kote.sql_types import TICKS_PER_SECOND
from kote.sql_writing.phrases import filled, refuse
from kote.sql_writing.relation import Relation

RANGES = {
    **{f"int{bits}": range(-(2 ** (bits - 1)), 2 ** (bits - 1)) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": range(2**bits) for bits in (8, 16, 32)},
}
FLOATS = ("float32", "float64")

_EPOCH = datetime.datetime(1970, 1, 1)


def typed(rows: Relation, value: exp.Expr, type: Type) -> exp.Expr:
    """In the SQL type that holds the engine's."""
    return rows.say(_phrase_for(type), value)


def _phrase_for(type: Type) -> str:
    if type.kind in RANGES or type.kind == "duration":
        return "integer"
    if type.kind in FLOATS:
        return "float64"
    if type.kind == "timestamp" and type.unit == "ns":
        return "nanosecond times"
    if type.kind not in ("bool", "string", "timestamp"):
        refuse(f"a value of type {type.kind}")
    return type.kind


def stored(dialect: str, value: exp.Expr, type: Type) -> exp.Expr:
    """A table's column as the statement holds it."""
    if type.kind == "duration":
        refuse("a table's column of durations")
    value = filled("nullable", dialect, filled("in UTC", dialect, value) if type.zone else value)
    value = filled(_phrase_for(type), dialect, value)
    if type.kind == "string":
        return filled("by code point", dialect, value)
    return filled("without NaN", dialect, value) if type.kind in FLOATS else value


def constant(rows: Relation, value: object, type: Type, *, is_compared: bool = False) -> exp.Expr:
    """`value` is as the engine gives it. What is only compared needs no type of its own."""
    if value is None or value != value:
        return typed(rows, rows.say("null"), type)
    if type.kind == "bool":
        return exp.Boolean(this=bool(value))
    if isinstance(value, bytes):
        if b"\0" in value:
            refuse("text with a NUL character")
        return text(rows, value.decode())
    if isinstance(value, float):
        is_parsed_exactly = rows.statement.dialect != "clickhouse" or math.isinf(value)
        spelled = exp.Literal(this=repr(value), is_string=is_parsed_exactly)
        return rows.say("float64", spelled)
    assert isinstance(value, int)
    if type.kind == "timestamp":
        return _moment(rows, value, type)
    number = exp.Literal.number(value)
    return number if is_compared and type.kind in RANGES else typed(rows, number, type)


def constants_in(rows: Relation, array: Array, type: Type) -> list[exp.Expr]:
    plan = Plan.scan(Table.of_length(len(array)))
    value, settings = lookup(array, plan.columns[-1]), engine_settings()
    items = (first_row(plan.limit(1, at), [value], settings)[0] for at in range(len(array)))
    return [constant(rows, item.value, type) for item in items]


def text(rows: Relation, value: str) -> exp.Expr:
    literal = exp.Literal.string(value)
    if rows.statement.dialect != "postgres" or "\\" not in value:
        return literal
    # Under an old setting a backslash escapes a quote, which would let the text out.
    return rows.say("REPLACE(_a, _b, CHR(92))", *_without_backslashes(value))


def _without_backslashes(value: str) -> tuple[exp.Expr, exp.Expr]:
    stand_in = next(it for it in map(chr, range(0x2400, 0xD800)) if it not in value)
    return exp.Literal.string(value.replace("\\", stand_in)), exp.Literal.string(stand_in)


def _moment(rows: Relation, ticks: int, type: Type) -> exp.Expr:
    per_second = TICKS_PER_SECOND[type.unit or ""]
    seconds, fraction = divmod(ticks, per_second)
    try:
        spelled = str(_EPOCH + datetime.timedelta(seconds=seconds))
    except OverflowError:
        refuse("a time outside the years 1 to 9999")
    if fraction:
        spelled += "." + str(per_second + fraction)[1:]
    return typed(rows, exp.Literal.string(spelled), type)


def to_ticks(rows: Relation, value: exp.Expr, type: Type) -> exp.Expr:
    if type.kind != "timestamp":
        return value
    if type.unit == "ns":
        return rows.say("to ns", value)
    ticks, step = rows.say("to us", value), 10**6 // TICKS_PER_SECOND[type.unit or ""]
    return ticks if step == 1 else rows.say("quotient", ticks, step)


def from_ticks(rows: Relation, ticks: exp.Expr, type: Type) -> exp.Expr:
    if type.kind != "timestamp":
        return ticks
    if type.unit == "ns":
        return rows.say("from ns", ticks)
    step = 10**6 // TICKS_PER_SECOND[type.unit or ""]
    return rows.say("from us", ticks if step == 1 else rows.say("_a * _b", ticks, step))


def fitted(rows: Relation, value: exp.Expr, type: Type) -> exp.Expr:
    """A result that was computed in 64 bits, wrapped or rounded to `type`."""
    if type.kind == "float32":
        return rows.say("float64", rows.say("float32", value))
    if type.kind not in RANGES or type.kind == "int64":
        return value
    span = RANGES[type.kind]
    low_bits = rows.say("bit_and", rows.say("_a + _b", value, -span.start), len(span) - 1)
    return rows.say("_a - _b", rows.say("integer", low_bits), -span.start)


def converted(rows: Relation, value: exp.Expr, old: Type, new: Type) -> exp.Expr:
    """As the engine's `cast`."""
    typed(rows, exp.Null(), new)
    if (old.kind, old.unit) == (new.kind, new.unit):
        return value
    value = to_ticks(rows, value, old)
    if new.kind == "bool":
        return rows.say("_a <> 0", value)
    if old.kind == "bool":
        value = rows.say("integer", rows.say("bit", value))
    if new.kind in FLOATS:
        if new.kind == "float32":
            return fitted(rows, value, new)
        return value if old.kind in FLOATS else rows.say("float64", value)
    span = RANGES.get(new.kind, RANGES["int64"])
    if old.kind in FLOATS:
        whole = rows.column(rows.say("CASE WHEN _a < 0 THEN CEIL(_a) ELSE FLOOR(_a) END", value))
        ends = (constant(rows, float(end), old) for end in (span.start, span.stop))
        fitting = rows.say("CASE WHEN _a < _b OR _a >= _c THEN 0 ELSE _a END", whole, *ends)
        value = rows.say("integer", fitting)
    elif old.kind != "bool":
        given = RANGES.get(old.kind, RANGES["int64"])
        if given.start < span.start or given.stop > span.stop:
            value = fitted(rows, value, new)
    return from_ticks(rows, value, new)
