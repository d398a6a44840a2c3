"""The table's columns, and what must change for it to take new values."""

import functools
from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa

from kote.memory.metadata import TEXT, TIME
from kote.memory.refusal import InvalidArgument
from kote.sources.arrow_table import sql_type_of
from kote.sql_types import BIGINT, DOUBLE, TIMESTAMP, SqlType, quoted

Columns = Mapping[str, SqlType]
"""By name, in the table's order. Empty before the first memory is added."""

TABLE = "memory"
VECTORS = "emb"
DISTANCE = "distance"

_FIXED_TYPES = {"text": TEXT, "ts": TIME}


class Changes(NamedTuple):
    statements: list[str]
    widened: list[str]
    """The columns of integers that those make DOUBLE."""


def check_key(key: object) -> str:
    if not isinstance(key, str) or not key or "\0" in key or not _is_unicode(key):
        raise InvalidArgument(f"A key of metadata must be text, not {key!r}")
    if key.lower() in (VECTORS, DISTANCE):
        raise InvalidArgument(f"{key!r} is a column of Memory's own, and cannot be metadata")
    return str(key)


def check_width(columns: Columns, width: int) -> None:
    if width != columns[VECTORS].width:
        raise InvalidArgument(
            f"The vector has {width} elements, but those in this memory have "
            f"{columns[VECTORS].width}"
        )


def is_same_kind(values: pa.DataType, column: SqlType) -> bool:
    """Whether such values mean the same in that column. Any two numbers do."""
    given = _sql_type(values)
    if given.is_number:
        return column.is_integer or column == DOUBLE
    return given == column or (given.is_timestamp and column == TIMESTAMP)


def changes_for(columns: Columns, rows: pa.Table) -> Changes:
    """Raises unless the table can then hold every value of `rows` as it is."""
    changes = Changes([], [])
    width = rows.schema.field(VECTORS).type.list_size
    if columns:
        check_width(columns, width)
    else:
        changes.statements.append(
            f"create table {TABLE} (text varchar not null, {VECTORS} float[{width}] not null,"
            " ts timestamptz not null)"
        )
    known = {name: _sql_type(type) for name, type in _FIXED_TYPES.items()} | dict(columns)
    spellings = {name.lower(): name for name in known}
    for key, values in zip(rows.column_names, rows.columns, strict=True):
        if (spelt := spellings.setdefault(key.lower(), key)) != key:
            raise InvalidArgument(f"{key!r} and {spelt!r} would be one column: SQL ignores case")
        if key == VECTORS or pa.types.is_null(values.type):
            continue
        given, held = _sql_type(values.type), known.get(key)
        if held is None:
            changes.statements.append(f"alter table {TABLE} add column {quoted(key)} {given}")
        elif not is_same_kind(values.type, held):
            raise InvalidArgument(f"{key!r} holds {held} values, so it cannot take a {given}")
        elif given == DOUBLE and held.is_integer and not _fits(values, pa.int64()):
            changes.statements.append(f"alter table {TABLE} alter column {quoted(key)} type double")
            changes.widened.append(key)
        elif given == BIGINT and held == DOUBLE and not _fits(values, pa.float64()):
            raise InvalidArgument(f"{key!r} holds DOUBLE values, and this integer is too large")
    return changes


@functools.cache
def _sql_type(values: pa.DataType) -> SqlType:
    return sql_type_of(values, "")


def _fits(numbers: pa.ChunkedArray, type: pa.DataType) -> bool:
    try:
        numbers.cast(type)
    except pa.ArrowInvalid:
        return False
    return True


def _is_unicode(text: str) -> bool:
    return text.encode(errors="replace").decode() == text
