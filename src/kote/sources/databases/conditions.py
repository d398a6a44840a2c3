"""The engine's filters as a database's, where those are true of exactly the same rows.

Only columns are compared, and only with constants: arithmetic would overflow or divide by zero
where the engine's does not.
"""

import datetime
import math
from collections.abc import Mapping, Sequence

from kote._engine import Expr, Type, view_of_expr
from kote.sources.databases.columns import Dialect, Unsupported, quoted_text
from kote.sql_types import TICKS_PER_SECOND

_RELATIONS = {"eq": "=", "total_eq": "=", "ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_BY_BYTES = {"postgres": 'COLLATE "C"', "sqlite": "COLLATE BINARY"}
_INTEGERS = ("int8", "int16", "int32", "int64")
_EPOCH = datetime.datetime(1970, 1, 1)
_MAX_TERMS = 100
_MAX_DEPTH = 50
_MAX_LENGTH = 500_000


def conjuncts(terms: Sequence[Expr]) -> list[Expr]:
    """The same filter in as many terms as it can be."""
    found: list[Expr] = []
    pending = list(reversed(terms))
    while pending:
        form, name, arguments, _, _ = view_of_expr(term := pending.pop())
        if form == "call" and name in ("and", "kept") and len(found) < _MAX_TERMS:
            pending += reversed(arguments)
        else:
            found.append(term)
    return found


def conditions_for(
    terms: Sequence[Expr], columns: Mapping[int, str], dialect: Dialect
) -> list[str]:
    """One for each term that has one. `columns` gives SQL for the engine's, by their ids."""
    writer, conditions = _Writer(columns, dialect), []
    for term in terms:
        try:
            if term.depth <= _MAX_DEPTH:
                conditions.append(writer.condition(term))
        except (Unsupported, UnicodeError, OverflowError):
            continue
    return conditions


class _Writer:
    """A condition is NULL just where the engine's is missing, so that NOT keeps them equal."""

    def __init__(self, columns: Mapping[int, str], dialect: Dialect) -> None:
        self._columns, self._dialect = columns, dialect

    def condition(self, term: Expr) -> str:
        sql = self._condition(term)
        if len(sql) > _MAX_LENGTH:
            raise Unsupported("the condition is too long")
        return sql

    def _condition(self, term: Expr) -> str:
        form, name, arguments, _, candidates = view_of_expr(term)
        match form, name, arguments:
            case "literal", _, _:
                return "NULL" if term.value is None else str(term.value)
            case "column", _, _:
                return self._operand(term)
            case "call", "kept", [value]:
                return self.condition(value)
            case "call", "and" | "or", [left, right]:
                return f"({self.condition(left)} {name.upper()} {self.condition(right)})"
            case "call", "not", [value]:
                return f"(NOT {self.condition(value)})"
            case "call", "coalesce", [value, other]:
                return f"COALESCE({self.condition(value)}, {self.condition(other)})"
            case "call", "is_missing", [value]:
                operand = (
                    self.condition(value) if value.type.kind == "bool" else self._operand(value)
                )
                return f"({operand} IS NULL)"
            case "call", "is_in", [value] if candidates:
                listed = ", ".join(self._constant(it, value.type) for it in candidates)
                return f"COALESCE({self._test(value, 'IN', f'({listed})')}, false)"
            case "call", _, [left, right] if name in _RELATIONS:
                return self._comparison(name, left, right)
        raise Unsupported(name)

    def _comparison(self, name: str, value: Expr, constant: Expr) -> str:
        relation = _RELATIONS[name]
        if value.is_literal:
            value, constant, relation = constant, value, _MIRRORED.get(relation, relation)
        if not constant.is_literal or (name == "total_eq" and value.type.sentinel):
            raise Unsupported("no side is a constant")
        test = self._test(value, relation, self._constant(constant.value, constant.type))
        if value.type.sentinel:
            return f"COALESCE({test}, {relation == '<>'})"
        if value.type.kind.startswith("float") and self._dialect == "postgres" and ">" in relation:
            # There NaN is the greatest of floats.
            return test if relation == "<>" else f"({test} AND {self._operand(value)} <> 'NaN')"
        return test

    def _test(self, value: Expr, relation: str, constant: str) -> str:
        operand = self._operand(value)
        if value.type.kind != "string":
            return f"({operand} {relation} {constant})"
        exact = f"({operand} {_BY_BYTES[self._dialect]} {relation} {constant})"
        # Equal bytes are equal under any collation, and only the column's own can use its index.
        is_equality = relation in ("=", "IN")
        return f"({operand} {relation} {constant} AND {exact})" if is_equality else exact

    def _operand(self, value: Expr) -> str:
        """NULL where the engine's value is missing."""
        form, name, arguments, identity, _ = view_of_expr(value)
        if form == "column" and identity in self._columns:
            return self._columns[identity]
        if form != "call" or name not in ("kept", "cast", "rescale_time"):
            raise Unsupported(name)
        operand, old, new = self._operand(arguments[0]), arguments[0].type, value.type
        if old.kind in _INTEGERS and new.kind in _INTEGERS[_INTEGERS.index(old.kind) :]:
            return operand
        if old.kind in _INTEGERS and new.kind == "float64":
            return f"CAST({operand} AS double precision)"
        if old.kind == new.kind == "float64":
            hides_nan = new.sentinel and not old.sentinel and self._dialect == "postgres"
            return f"NULLIF({operand}, 'NaN')" if hides_nan else operand
        if old.kind == new.kind == "timestamp" and old.zone == new.zone:
            is_refined = name == "rescale_time" and new.unit == "us" and old.unit != "ns"
            if old.unit == new.unit or is_refined:
                return operand
        raise Unsupported(f"a conversion to {new.kind}")

    def _constant(self, value: object, type: Type) -> str:
        match value:
            case bytes():
                return quoted_text(value.decode(), self._dialect)
            case float() if self._dialect == "postgres" and not math.isnan(value):
                return f"CAST('{value}' AS float8)"
            case float() if value * 1024 % 1 == 0 and abs(value) < 2**40:
                # SQLite may round other decimals the wrong way.
                return f"({int(value * 1024)} / 1024.0)"
            case int() if type.kind == "bool":
                return str(bool(value))
            case int() if type.kind in _INTEGERS:
                return str(value)
            case int() if type.kind == "date":
                return f"DATE '{_EPOCH.date() + datetime.timedelta(value)}'"
            case int() if type.kind == "timestamp" and type.unit in ("s", "ms", "us"):
                since = datetime.timedelta(
                    microseconds=value * 10**6 // TICKS_PER_SECOND[type.unit]
                )
                moment = _EPOCH + since
                return f"TIMESTAMPTZ '{moment}Z'" if type.zone else f"TIMESTAMP '{moment}'"
        raise Unsupported(f"a constant of type {type.kind}")
