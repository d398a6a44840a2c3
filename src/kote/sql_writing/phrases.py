"""Fragments of SQL with holes, `_a`, `_b` and so on, which are filled with trees."""

import functools
from collections import Counter
from typing import NoReturn

import sqlglot
from sqlglot import exp

DIALECTS = {
    "duckdb": "duckdb",
    "postgres": "postgres",
    "postgresql": "postgres",
    "clickhouse": "clickhouse",
}
"""sqlglot's name for each."""

_HOLES = ("_a", "_b", "_c", "_d")
_ATOMS = (exp.Column, exp.Paren, exp.Null, exp.Boolean, exp.Cast, exp.Case, exp.Window, exp.Tuple)


def _each(
    duckdb: str | None, postgres: str | None, clickhouse: str | None
) -> dict[str, str | None]:
    return {"duckdb": duckdb, "postgres": postgres, "clickhouse": clickhouse}


def _but_clickhouse(usual: str, clickhouse: str) -> dict[str, str | None]:
    return _each(usual, usual, clickhouse)


def _field(name: str, clickhouse: str) -> dict[str, str | None]:
    return _but_clickhouse(f"CAST(EXTRACT({name} FROM _a) AS BIGINT)", f"toInt64({clickhouse}(_a))")


PHRASES = {
    "bool": _but_clickhouse("CAST(_a AS BOOLEAN)", "toBool(_a)"),
    "bit": _each("_a", "CAST(_a AS INT)", "_a"),
    "nullable": _but_clickhouse("_a", "toNullable(_a)"),
    "integer": _but_clickhouse("CAST(_a AS BIGINT)", "toInt64(_a)"),
    "float64": _but_clickhouse("CAST(_a AS DOUBLE PRECISION)", "toFloat64(_a)"),
    "float32": _but_clickhouse("CAST(_a AS REAL)", "toFloat32(_a)"),
    "string": _but_clickhouse("CAST(_a AS TEXT)", "toString(_a)"),
    "timestamp": _but_clickhouse("CAST(_a AS TIMESTAMP)", "toDateTime64(_a, 6, 'UTC')"),
    "nanosecond times": _each("CAST(_a AS TIMESTAMP_NS)", None, "toDateTime64(_a, 9, 'UTC')"),
    "in UTC": _but_clickhouse("_a AT TIME ZONE 'UTC'", "_a"),
    "null": _but_clickhouse("NULL", "CAST(NULL AS Nullable(Int64))"),
    "without NaN": _but_clickhouse(
        "NULLIF(_a, CAST('NaN' AS DOUBLE PRECISION))", "if(isNaN(_a), NULL, _a)"
    ),
    "by code point": _each("_a", '_a COLLATE "C"', "_a"),
    # PostgreSQL can hash arrays, in which NULL equals NULL, but not IS NOT DISTINCT FROM.
    "is_same": _each("_a IS NOT DISTINCT FROM _b", "ARRAY[_a] = ARRAY[_b]", "_a <=> _b"),
    "float key": _but_clickhouse("_a", "_a + 0.0"),
    "divide by anything": _each(
        "_a / _b",
        "CASE WHEN _b = 0 THEN _a * CAST(REPLACE(CAST(_b AS TEXT), '0', 'Infinity')"
        " AS DOUBLE PRECISION) ELSE _a / NULLIF(_b, 0) END",
        "_a / _b",
    ),
    "quotient": _each("_a // _b", "_a / _b", "intDiv(_a, _b)"),
    "rint": _each("ROUND_EVEN(_a, 0)", "ROUND(_a)", "round(_a)"),
    "bit_and": _but_clickhouse("_a & _b", "bitAnd(_a, _b)"),
    "bit_or": _but_clickhouse("_a | _b", "bitOr(_a, _b)"),
    "length": _but_clickhouse("CAST(LENGTH(_a) AS BIGINT)", "toInt64(lengthUTF8(_a))"),
    "find": _but_clickhouse("CAST(STRPOS(_a, _b) AS BIGINT) - 1", "positionUTF8(_a, _b) - 1"),
    "starts_with": _but_clickhouse("STARTS_WITH(_a, _b)", "startsWith(_a, _b)"),
    "ends_with": _each("ENDS_WITH(_a, _b)", "RIGHT(_a, LENGTH(_b)) = _b", "endsWith(_a, _b)"),
    "substring": _but_clickhouse(
        "SUBSTRING(_a, CAST(_b AS INT), CAST(_c AS INT))", "substringUTF8(_a, _b, _c)"
    ),
    "replace": _but_clickhouse("REPLACE(_a, _b, _c)", "replaceAll(_a, _b, _c)"),
    "trim_left": _but_clickhouse("LTRIM(_a, _b)", "replaceRegexpOne(_a, '^[' || _b || ']+', '')"),
    "trim_right": _but_clickhouse("RTRIM(_a, _b)", "replaceRegexpOne(_a, '[' || _b || ']+$', '')"),
    "is_ascii": _each(
        "STRLEN(_a) = LENGTH(_a)", "OCTET_LENGTH(_a) = LENGTH(_a)", "lengthUTF8(_a) = length(_a)"
    ),
    "ascii_lower": _each("LOWER(_a)", 'LOWER(_a COLLATE "C")', "lower(_a)"),
    "ascii_upper": _each("UPPER(_a)", 'UPPER(_a COLLATE "C")', "upper(_a)"),
    "translate": _but_clickhouse("TRANSLATE(_a, _b, _c)", "translateUTF8(_a, _b, _c)"),
    "to us": _each(
        "EPOCH_US(_a)",
        "CAST(EXTRACT(EPOCH FROM _a) * 1000000 AS BIGINT)",
        "toUnixTimestamp64Micro(_a)",
    ),
    "from us": _each(
        "MAKE_TIMESTAMP(_a)",
        "CAST('1970-01-01' AS TIMESTAMP) + CAST(_a || ' microseconds' AS INTERVAL)",
        "fromUnixTimestamp64Micro(_a, 'UTC')",
    ),
    "to ns": _each("EPOCH_NS(_a)", None, "toUnixTimestamp64Nano(_a)"),
    "from ns": _each("MAKE_TIMESTAMP_NS(_a)", None, "fromUnixTimestamp64Nano(_a, 'UTC')"),
    "year": _field("YEAR", "toYear"),
    "quarter": _field("QUARTER", "toQuarter"),
    "month": _field("MONTH", "toMonth"),
    "day": _field("DAY", "toDayOfMonth"),
    "day_of_year": _field("DOY", "toDayOfYear"),
    "iso_day": _field("ISODOW", "toDayOfWeek"),
    "iso_year": _field("ISOYEAR", "toISOYear"),
    "iso_week": _field("WEEK", "toISOWeek"),
    "min of booleans": _but_clickhouse("BOOL_AND(_a)", "min(_a)"),
    "max of booleans": _but_clickhouse("BOOL_OR(_a)", "max(_a)"),
    "var 0": _but_clickhouse("VAR_POP(_a)", "varPopStable(_a)"),
    "var 1": _but_clickhouse("VAR_SAMP(_a)", "varSampStable(_a)"),
    "counted rows": _each(
        "SELECT 1 FROM RANGE(_a)",
        "SELECT 1 FROM GENERATE_SERIES(1, _a)",
        "SELECT 1 FROM numbers(_a)",
    ),
    "a Parquet file": _each(
        "SELECT 1 FROM READ_PARQUET(_a) AS source",
        None,
        "SELECT 1 FROM file(_a, 'Parquet') AS source",
    ),
    "a Parquet file under a key": _each(
        "SELECT 1 FROM READ_PARQUET(_a, hive_partitioning = FALSE) AS source",
        None,
        "SELECT 1 FROM file(_a, 'Parquet') AS source",
    ),
}
"""None where a dialect has no exact way."""


def refuse(what: str) -> NoReturn:
    raise NotImplementedError(f"sql_text has no SQL that means exactly the same as {what}")


@functools.cache
def _parsed(phrase: str, dialect: str) -> tuple[exp.Expr, Counter[str]]:
    text = PHRASES[phrase][dialect] if phrase in PHRASES else phrase
    if text is None:
        refuse(f"{phrase}, in the dialect {dialect}")
    tree = sqlglot.parse_one(text, dialect=dialect)
    return tree, Counter(column.name for column in tree.find_all(exp.Column))


def uses_of_holes(phrase: str, dialect: str) -> list[int]:
    return [_parsed(phrase, dialect)[1][hole] for hole in _HOLES]


def filled(phrase: str, dialect: str, *parts: exp.Expr | int) -> exp.Expr:
    """`phrase` is a key of `PHRASES`, or else SQL that is the same in every dialect."""
    by_hole = dict(zip(_HOLES, parts, strict=False))

    def fill(node: exp.Expr) -> exp.Expr:
        if not (isinstance(node, exp.Column) and node.name in by_hole):
            return node
        part = by_hole[node.name]
        tree = exp.Literal.number(part) if isinstance(part, int) else part.copy()
        is_operand = isinstance(node.parent, exp.Binary | exp.Unary | exp.In | exp.AtTimeZone)
        is_bare = isinstance(node.parent, exp.Paren) or not is_operand or _is_atom(tree)
        return tree if is_bare else exp.Paren(this=tree)

    return _parsed(phrase, dialect)[0].transform(fill)


def _is_atom(tree: exp.Expr) -> bool:
    if isinstance(tree, exp.Literal):
        return tree.is_string or not tree.name.startswith("-")
    return isinstance(tree, (*_ATOMS, exp.Anonymous, exp.Coalesce, exp.Nullif))
