"""What a query, or a part of its FROM clause, is bound to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from kote import _engine
from kote._engine import Expr, Plan, Table
from kote.sql.value import Value
from kote.sql_types import BIGINT

ROW_ID = "rowid"
TRUE = _engine.literal(True, _engine.Type("bool"))


@dataclass(slots=True, eq=False)
class Column:
    name: str
    loaded: Value | None
    """None if the query never mentions the column."""
    table: str = ""
    """What qualifies it, in lower case."""
    is_hidden: bool = False
    """Found only through its table, because USING merged it with another."""
    is_implicit: bool = False
    """A hidden column that its name alone finds, though no star does: `rowid`."""

    @property
    def value(self) -> Value:
        assert self.loaded is not None
        return self.loaded

    def moved(self, expr: Expr) -> "Column":
        value = Value(expr, self.value.type)
        return Column(self.name, value, self.table, self.is_hidden, self.is_implicit)


@dataclass(slots=True, eq=False)
class Rows:
    """Columns stay expressions over `plan`, which grows as subqueries and windows are added."""

    plan: Plan
    columns: list[Column]
    keys: list[Expr] = field(default_factory=list)
    """In a correlated subquery, which rows of the outer query each row is for. Groups, windows and
    limits keep rows with different keys apart."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def values(self) -> list[Value]:
        return [column.value for column in self.columns]

    @property
    def exprs(self) -> list[Expr]:
        """The keys, then the columns that are loaded."""
        return self.keys + [column.loaded.expr for column in self.columns if column.loaded]

    def moved(self, plan: Plan, exprs: Sequence[Expr]) -> "Rows":
        """The same columns over another plan, given the counterparts of `self.exprs`."""
        rest = iter(exprs[len(self.keys) :])
        columns = [it.moved(next(rest)) if it.loaded else it for it in self.columns]
        return Rows(plan, columns, list(exprs[: len(self.keys)]))

    def projected(self) -> "Rows":
        """With a new column of the plan for each expression."""
        plan = self.plan.project(self.exprs, [])
        return self.moved(plan, plan.columns)

    def shared(self) -> "Rows":
        """To be used more than once in a plan. All uses see the same rows."""
        rows = self.projected()
        rows.plan = rows.plan.shared()
        return rows

    def with_values(self, values: Iterable[Value]) -> "Rows":
        return Rows(self.plan, list(map(Column, self.names, values)), self.keys)


def row_id(position: Expr, table: str, columns: Iterable[Column]) -> list[Column]:
    """The implicit column of a stored table, unless one of its own has the name."""
    if any(column.name.lower() == ROW_ID for column in columns):
        return []
    return [Column(ROW_ID, Value(position, BIGINT), table, is_hidden=True, is_implicit=True)]


def one_row() -> Rows:
    return Rows(Plan.scan(Table.of_length(1)), [])


def join(
    left: Plan,
    right: Plan,
    kind: Literal["inner", "left", "full", "first", "semi", "anti"],
    values: Sequence[Expr],
    conditions: Sequence[Expr] = (),
    *,
    only_if: Expr | None = None,
) -> tuple[Plan, list[Expr]]:
    """Gives `values` for each matching right row. `conditions` may use both plans' columns.

    A left row that fails `only_if` matches nothing, and is compared with nothing.
    """
    residual = all_true(conditions) if conditions else None
    inputs = right.columns if conditions else []
    plan, columns = left.join(
        right,
        kind,
        [only_if] if only_if else [],
        [TRUE] if only_if else [],
        [*values, *inputs],
        residual=residual,
        matches_missing=False,
        any_order=True,
    )
    return plan, columns[: len(values)]


def all_true(conditions: Sequence[Expr]) -> Expr:
    if len(conditions) <= 1:
        return conditions[0] if conditions else TRUE
    half = len(conditions) // 2
    return _engine.call("and", all_true(conditions[:half]), all_true(conditions[half:]))
