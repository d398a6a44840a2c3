"""The `filters=` of `read_parquet`, which Arrow evaluates and not pandas.

A comparison with a null is never true, not even `!=`. `in` is never null, so `not in` keeps nulls
unless `None` is among the values.
"""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas
import pyarrow as pa

from kote._engine import Array, Expr, Type, call, cast, is_in, literal
from kote.pandas.elementwise.logic import folded
from kote.pandas.elementwise.scalars import is_text
from kote.pandas.plans import Decline
from kote.pandas.plans.dtypes import INT64, STRING

_COMPARISONS = {"=": "eq", "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_MEMBERSHIPS = ("in", "not in")
_EPOCH = datetime.date(1970, 1, 1)
# Arrow converts an integer to a float only if single precision holds it exactly.
_EXACT_FLOAT32 = 2**24


class ColumnTest(NamedTuple):
    column: str
    operator: str
    operand: Any


def parse_filters(filters: object) -> list[list[ColumnTest]]:
    """Alternatives, each a list of tests that must all hold."""
    match filters:
        case [[str(), *_], *_]:
            return [_parse_tests(filters)]
        case [_, *_]:
            return [_parse_tests(tests) for tests in filters]
    raise Decline("filters is not a list of tuples, or of such lists")


def _parse_tests(tests: object) -> list[ColumnTest]:
    if not isinstance(tests, list | tuple) or not tests:
        raise Decline("an alternative in filters is not a list of tuples")
    parsed = []
    for test in tests:
        match test:
            case [str(column), str(op), operand] if op in _COMPARISONS or op in _MEMBERSHIPS:
                parsed.append(ColumnTest(column, op, operand))
            case _:
                raise Decline("a filter is not (column, operator, value)")
    return parsed


def condition_of(alternatives: Sequence[Sequence[ColumnTest]], columns: Mapping[str, Expr]) -> Expr:
    """True for the rows that Arrow would keep."""
    return folded("or", [folded("and", [_test(t, columns) for t in ts]) for ts in alternatives])


def _test(test: ColumnTest, columns: Mapping[str, Expr]) -> Expr:
    value = columns.get(test.column)
    # Arrow compares a uint64 as int64, and fails where one does not fit.
    if value is None or value.type.kind in ("uint64", "float16", "duration"):
        raise Decline(f"filters tests {test.column!r}, whose type has no exact comparison here")
    if value.type.kind.startswith("float") and test.operator in ("!=", *_MEMBERSHIPS):
        raise Decline("what Arrow does with NaN and zero here depends on the file's statistics")
    if test.operator in _MEMBERSHIPS:
        found = _is_among(value, test.operand)
        return found if test.operator == "in" else call("not", found)

    operand = _operand(test.operand, value.type)
    if value.type.kind == "float32":
        value = cast(value, Type("float64", sentinel=value.type.sentinel))
    elif "int" in value.type.kind:
        bounds = np.iinfo(value.type.kind)
        value = value if bounds.min <= int(operand) <= bounds.max else cast(value, INT64)
    holds = call(_COMPARISONS[test.operator], value, literal(operand, value.type))
    if test.operator == "!=" and value.type.sentinel:
        return call("and", holds, call("not", call("is_missing", value)))
    return holds


def _is_among(value: Expr, candidates: object) -> Expr:
    if not isinstance(candidates, list | tuple | set | frozenset | range):
        raise Decline("the values of an 'in' filter are not a list, tuple or set")
    present = [candidate for candidate in candidates if candidate is not None]
    if len({type(candidate) for candidate in present}) != 1:
        raise Decline("the values of an 'in' filter are not of one type")
    operands = [_operand(candidate, value.type) for candidate in present]
    if value.type.kind == "string":
        found = is_in(value, Array.from_arrow(pa.chunked_array([operands], pa.string()), STRING))
    else:
        found = is_in(cast(value, INT64), Array.from_numpy(np.array(operands, np.int64), INT64))
    return call("or", found, call("is_missing", value)) if len(present) < len(candidates) else found


def _operand(operand: object, column: Type) -> bool | int | float | str:
    """`operand` as the engine holds values of the column, if Arrow too takes it unchanged."""
    if isinstance(operand, np.int64 | np.float64 | np.bool_):
        operand = operand.item()
    kind = column.kind
    if type(operand) is bool and kind == "bool":
        return operand
    if type(operand) is str and kind == "string" and is_text(operand):
        return operand
    if type(operand) is int and "int" in kind and -(2**63) <= operand < 2**63:
        return operand
    if type(operand) is int and "float" in kind and abs(operand) <= _EXACT_FLOAT32:
        return float(operand)
    if type(operand) is float and "float" in kind:
        return operand
    if type(operand) is datetime.date and kind == "date":
        return (operand - _EPOCH).days
    if type(operand) in (datetime.datetime, pandas.Timestamp) and kind == "timestamp":
        return _ticks(pandas.Timestamp(operand), column)
    raise Decline(f"filters compares a column of {kind} with a {type(operand).__name__}")


def _ticks(moment: Any, column: Type) -> int:
    try:
        # Arrow drops an operand's nanoseconds, and may refuse to compare two zones.
        if moment.nanosecond or (pa.scalar(moment).type.tz or "") != column.zone:
            raise Decline("a time in filters has nanoseconds, or another zone than the column")
        return int(moment.as_unit(column.unit, round_ok=False).asm8.view(np.int64))
    except ValueError:
        raise Decline("a time in filters does not fit the column's unit") from None
