"""Rows that SQL keeps in memory."""

from collections.abc import Sequence
from typing import NamedTuple

from kote._engine import Expr, Plan, Table
from kote.sql.running import store

_LARGE_PART = 1 << 20


class _Part(NamedTuple):
    table: Table
    rows: int


class StoredRows(NamedTuple):
    """Immutable: a plan goes on seeing the rows that it was made from."""

    parts: tuple[_Part, ...]

    @staticmethod
    def of(plan: Plan, values: Sequence[Expr]) -> "StoredRows":
        table = store(plan, values)
        return StoredRows((_Part(table, Plan.scan(table).row_count or 0),))

    @property
    def total(self) -> int:
        return sum(part.rows for part in self.parts)

    def scan(self) -> tuple[Plan, list[Expr]]:
        """A new plan each time, and its columns."""
        plans = [Plan.scan(part.table) for part in self.parts]
        if len(plans) == 1:
            return plans[0], plans[0].columns[:-1]
        plan = Plan.concat([(each, each.columns[:-1]) for each in plans])
        return plan, plan.columns

    def extended(self, more: "StoredRows") -> "StoredRows":
        """Small parts merge as they double, so that a row is copied only a few times."""
        parts = [part for part in self.parts + more.parts if part.rows] or [*self.parts]
        count, rows = 1, parts[-1].rows
        while count < len(parts) and parts[-count - 1].rows <= 2 * rows < _LARGE_PART:
            count += 1
            rows += parts[-count].rows
        if count > 1:
            parts[-count:] = StoredRows.of(*StoredRows(tuple(parts[-count:])).scan()).parts
        return StoredRows(tuple(parts))
