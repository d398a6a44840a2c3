"""The statement so far: WITH tables, each of which adds to the one before."""

import itertools
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlglot import exp

from kote.sql_writing.phrases import filled, uses_of_holes

# A larger operand that is needed twice becomes a column, so that the text grows as the plan does.
_MAX_REPEATED_NODES = 12


class SortKey(NamedTuple):
    value: exp.Expr
    descending: bool = False
    missing_first: bool = False

    def reversed(self) -> "SortKey":
        return SortKey(self.value, not self.descending, not self.missing_first)


def ordering(keys: Sequence[SortKey]) -> exp.Order | None:
    ordered = [
        exp.Ordered(
            this=key.value.copy(), desc=key.descending or None, nulls_first=key.missing_first
        )
        for place, key in enumerate(keys)
        if all(key.value != earlier.value for earlier in keys[:place])
    ]
    return exp.Order(expressions=ordered) if keys else None


def over(
    function: exp.Expr,
    keys: Sequence[exp.Expr] = (),
    order: Sequence[SortKey] = (),
    rows: tuple[int | None, int | None] | None = None,
) -> exp.Expr:
    """`rows` are the frame's ends, as offsets from the current row. None is the partition's end."""
    window = exp.Window(this=function, partition_by=[key.copy() for key in keys], over="OVER")
    window.set("order", ordering(order))
    if rows is not None:
        frame = exp.WindowSpec(kind="ROWS")
        for end, offset, side in zip(
            ("start", "end"), rows, ("PRECEDING", "FOLLOWING"), strict=True
        ):
            if offset:
                side = "PRECEDING" if offset < 0 else "FOLLOWING"
            frame.set(end, "UNBOUNDED" if offset is None else exp.Literal.number(abs(offset)))
            frame.set(f"{end}_side", side)
        window.set("spec", frame)
    return window


class Statement:
    """Names that it makes are unique in it, and none is among `reserved`."""

    def __init__(self, dialect: str, reserved: Collection[str]) -> None:
        self.dialect = dialect
        self.tables: list[exp.CTE] = []
        self._reserved = {name.lower() for name in reserved}
        self._numbers = {"c": itertools.count(1), "step": itertools.count(1)}

    def new_column(self, hint: str = "") -> exp.Column:
        return exp.column(self._new_name("c", "_".join(re.findall("[a-z0-9]+", hint.lower()))[:24]))

    def add(self, query: exp.Expr) -> exp.Table:
        name = exp.to_identifier(self._new_name("step", ""))
        self.tables.append(exp.CTE(this=query, alias=exp.TableAlias(this=name)))
        return exp.Table(this=name.copy())

    def _new_name(self, kind: str, hint: str) -> str:
        names = (f"{kind}{number}_{hint}".rstrip("_") for number in self._numbers[kind])
        return next(name for name in names if name not in self._reserved)


class Relation:
    """Rows, which keep every column that they were ever given, until they are grouped.

    So a tree that holds on them now also holds after any later call.
    """

    def __init__(
        self,
        statement: Statement,
        query: exp.Expr,
        columns: dict[int, exp.Expr],
        order: Iterable[SortKey],
    ) -> None:
        self.statement = statement
        self.columns = columns
        """For each of the engine's, by its id."""
        self.order = list(order)
        """No two rows tie, unless their order is not defined."""
        self.table = statement.add(query)
        self._last: exp.Select | None = None
        """The last table, if it only adds columns."""

    def say(self, phrase: str, *parts: exp.Expr | int) -> exp.Expr:
        uses = uses_of_holes(phrase, self.statement.dialect)
        held = [
            self.column(part)
            if count > 1 and not isinstance(part, int) and is_large(part)
            else part
            for part, count in zip(parts, uses, strict=False)
        ]
        return filled(phrase, self.statement.dialect, *held)

    def column(self, value: exp.Expr, hint: str = "") -> exp.Expr:
        """`value` under a name of its own."""
        if isinstance(value, exp.Column):
            return value
        used = {column.name for column in value.find_all(exp.Column)}
        if self._last is None or not used.isdisjoint(self._last.named_selects):
            added = self.select()
            self.then(added)
            self._last = added
        column = self.statement.new_column(hint)
        self._last.append("expressions", exp.alias_(value, column.name))
        return column

    def select(self, *values: exp.Expr) -> exp.Select:
        """Of `values`, or else of every column."""
        source = exp.From(this=self.table.copy())
        return exp.Select(expressions=list(values) or [exp.Star()], from_=source)

    def then(self, query: exp.Expr) -> None:
        self.table, self._last = self.statement.add(query), None

    def keep(self, condition: exp.Expr) -> None:
        self.then(self.select().where(condition, copy=False))

    def number(
        self, keys: Sequence[exp.Expr] = (), order: Sequence[SortKey] | None = None
    ) -> exp.Expr:
        """A column that counts from 0 among the rows of equal `keys`."""
        counted = over(exp.RowNumber(), keys, self.order if order is None else order)
        return self.column(self.say("_a - 1", self.say("integer", counted)), "row")

    def join(self, other: "Relation", side: str, condition: exp.Expr) -> None:
        joined = exp.Join(this=other.table.copy(), on=condition, side=side or None)
        query = self.select()
        query.append("joins", joined)
        self.then(query)


def is_large(tree: exp.Expr) -> bool:
    return next(itertools.islice(tree.walk(), _MAX_REPEATED_NODES, None), None) is not None
