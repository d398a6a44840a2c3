"""Columns as pandas' arrays, a piece at a time, for rows that are too many to hold."""

from collections.abc import Iterator, Sequence

from kote import capacity
from kote.pandas.internals import Values
from kote.pandas.plans.column import Column
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.rows import Rows
from kote.sinks.streaming import most_rows_in_piece, pieces

_VALUE_BYTES = 16
_OBJECT_BYTES = 128


def are_too_many(rows: Rows, columns: Sequence[Column]) -> bool:
    """Whether computing these whole might strain the budget. Nothing runs."""
    if rows.is_memory:
        return False
    row_bytes = _VALUE_BYTES * len(columns) + _object_bytes(columns)
    return capacity.strains_budget(rows.guess_length() * row_bytes)


def most_rows(columns: Sequence[Column]) -> int:
    return most_rows_in_piece([column.expr for column in columns], _object_bytes(columns))


def arrays_by_piece(
    rows: Rows, columns: Sequence[Column], length: int | None = None
) -> Iterator[list[Values]]:
    """None is empty. With a `length`, all but the last have that many rows."""
    values = [column.expr for column in columns]
    for piece in pieces(rows.plan, values, length or most_rows(columns), is_exact=bool(length)):
        yield [column.take(piece, n) for n, column in enumerate(columns)]


def _object_bytes(columns: Sequence[Column]) -> int:
    carried = [c for c in columns if not c.has_open_dtype and c.storage is Storage.CARRIED]
    return sum(column.unread.row_bytes if column.unread else _OBJECT_BYTES for column in carried)
