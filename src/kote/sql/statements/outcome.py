"""What a statement leaves behind."""

from typing import NamedTuple

from kote import _engine
from kote._engine import Plan, Table
from kote.sql.binder.rows import Column, Rows
from kote.sql.catalog.entries import Catalog
from kote.sql.value import Value
from kote.sql_types import BIGINT, BOOLEAN


class Outcome(NamedTuple):
    catalog: Catalog
    rows: Rows


def counted(count: int | None = None) -> Rows:
    """The number of rows that a statement wrote, or no row at all."""
    value = Value(_engine.literal(count, BIGINT.engine), BIGINT)
    return Rows(Plan.scan(Table.of_length(int(count is not None))), [Column("Count", value)])


def succeeded() -> Rows:
    value = Value(_engine.literal(None, BOOLEAN.engine), BOOLEAN)
    return Rows(Plan.scan(Table.of_length(0)), [Column("Success", value)])
