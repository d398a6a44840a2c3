"""A lazy query, with the interface of DuckDB's relations."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from kote.errors import InvalidInputException
from kote.messages import refuse, suggestion
from kote.sources.table import SourceTable, unique_names
from kote.sql.binder.filters import terms_of
from kote.sql.binder.rows import Rows
from kote.sql.environment import Captures, embedded
from kote.sql.relations import fragments
from kote.sql.relations.shorthands import Shorthands
from kote.sql.session import Session
from kote.sql.statements.kinds import gives_rows
from kote.sql.syntax import nodes, statements
from kote.sql.syntax.dialect import parse
from kote.sql.syntax.nodes import Call, Cast, Constant, Expression, Item, Query, Select, Source
from kote.sql.syntax.statements import Statement
from kote.sql_types import quoted

_STAR = (Item(nodes.Star()),)
_JOINS: dict[str, nodes.JoinKind] = {
    "inner": "inner",
    "left": "left",
    "right": "right",
    "outer": "full",
    "full": "full",
    "semi": "semi",
    "anti": "anti",
}
_SUMMARIES = ("count", "mean", "stddev", "min", "max", "median")
_FOR_ANY_TYPE = ("count", "min", "max")
_MOST_TERMS = 16
"""Each filter binds those that it joins once more."""
_numbers = itertools.count(1)


class Relation(Shorthands):
    """It keeps the variables and parameters that it was made from, and can run many times."""

    def __init__(
        self, session: Session, query: Query, captures: Captures | None = None, alias: str = ""
    ) -> None:
        super().__init__(session, query, captures or Captures({}), alias or self.new_alias())
        self._rows_from: Select | None = None
        """Its FROM and WHERE, if it has nothing else, so that its tables can still be named."""

    @staticmethod
    def new_alias() -> str:
        return f"unnamed_relation_{next(_numbers)}"

    @classmethod
    def of_source(cls, session: Session, source: Source, alias: str = "") -> Self:
        return cls._of_select(session, Select(_STAR, source), alias)

    @classmethod
    def _of_select(cls, session: Session, select: Select, alias: str) -> Self:
        relation = cls(session, Query(select), None, alias)
        relation._rows_from = None if relation._captures.variables else select
        return relation

    def _base(self) -> Select:
        return self._rows_from or Select(_STAR, self._as_source())

    def _joinable(self) -> Source:
        base = self._base()
        return base.source if base.source and not base.where else self._as_source()

    def _derived(self, query: Query) -> Self:
        return type(self)(self._session, query, None, self.alias)

    def _select(self, items: Sequence[Item], grouping: nodes.Grouping | None = None) -> Self:
        return self._derived(Query(replace(self._base(), items=tuple(items), grouping=grouping)))

    def set_alias(self, alias: str) -> Self:
        return self.of_source(self._session, embedded(alias, self._as_variable()), alias)

    def filter(self, filter_expr: str) -> Self:
        base, condition = self._base(), fragments.expression(filter_expr)
        terms = terms_of(base.where) if base.where else []
        reads = self._bound.reads
        is_long = len(terms) >= _MOST_TERMS or reads.relations or reads.stages
        # A join's tables must stay within reach of later steps.
        if terms and is_long and not isinstance(base.source, nodes.Join):
            base = Select(_STAR, self._as_source())
        elif terms:
            condition = nodes.operator("and", *terms, condition)
        return self._of_select(self._session, replace(base, where=condition), self.alias)

    def project(self, *args: str, groups: str = "") -> Self:
        if not args:
            raise InvalidInputException("Invalid Input Error: at least one expression is needed")
        items = [item for text in args for item in self._items(text)]
        return self._select(items, fragments.grouping(groups) if groups else None)

    select = project

    def select_types(self, types: Sequence[object]) -> Self:
        casts = self.project(*(f"CAST(NULL AS {type})" for type in types))
        places = [at for at, type in enumerate(self.types, 1) if type in casts.types]
        if not places:
            raise InvalidInputException("Invalid Input Error: no column has one of these types")
        return self._select([Item(nodes.Position(at), self.columns[at - 1]) for at in places])

    select_dtypes = select_types

    def __getitem__(self, name: str) -> Self:
        if not isinstance(name, str):
            raise TypeError(
                "a relation is indexed by the name of a column; fetchall() gives its rows"
            )
        return self._select([Item(nodes.Name((name,)))])

    def __getattr__(self, name: str) -> Self:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self:
            raise AttributeError(
                f'A relation has no method, and this one no column, "{name}".'
                + suggestion(name, [*self.columns, *dir(self)])
            )
        return self[name]

    def aggregate(self, aggr_expr: str | Sequence[str], group_expr: str = "") -> Self:
        """With no `group_expr`, the expressions that aggregate nothing are the keys."""
        texts = [aggr_expr] if isinstance(aggr_expr, str) else aggr_expr
        grouping = fragments.grouping(group_expr) if group_expr else nodes.Grouping(by_all=True)
        return self._select([item for text in texts for item in self._items(text)], grouping)

    def order(self, order_expr: str) -> Self:
        return self._derived(Query(self._base(), order=fragments.order(order_expr)))

    def sort(self, *names: str) -> Self:
        return self.order(", ".join(quoted(it) if it in self.columns else it for it in names))

    def limit(self, n: int, offset: int = 0) -> Self:
        count, skipped = (Constant("number", f"{it:d}") for it in (n, offset))
        return self._derived(Query(self._base(), limit=count, offset=skipped))

    def distinct(self) -> Self:
        return self._derived(Query(replace(self._base(), distinct=True)))

    def unique(self, unique_aggr: str) -> Self:
        return self.project(unique_aggr).distinct()

    def join(self, other_rel: "Relation", condition: str, how: str = "inner") -> Self:
        """`condition` is an expression, or the names of columns that both have."""
        if (kind := _JOINS.get(how.strip().lower())) is None:
            raise InvalidInputException(f"Invalid Input Error: how is one of {', '.join(_JOINS)}")
        terms = [item.value for item in self._items(condition)]
        names = tuple(
            it.parts[0] for it in terms if isinstance(it, nodes.Name) and not it.parts[1:]
        )
        on = None if len(names) == len(terms) else fragments.expression(condition)
        return self._joined(other_rel, kind, on, () if on else names)

    def cross(self, other_rel: "Relation") -> Self:
        return self._joined(other_rel, "inner", None, ())

    def _joined(
        self, other: "Relation", kind: nodes.JoinKind, on: Expression | None, using: tuple[str, ...]
    ) -> Self:
        if self.alias.lower() == _checked(other).alias.lower():
            raise InvalidInputException(
                f'Invalid Input Error: both relations are called "{self.alias}"; use set_alias'
            )
        right = other._joinable() if other._session is self._session else other._as_source()
        return self.of_source(self._session, nodes.Join(self._joinable(), right, kind, on, using))

    def union(self, union_rel: "Relation") -> Self:
        """Like the next two, it keeps duplicates."""
        return self._combined("union", union_rel)

    def except_(self, other_rel: "Relation") -> Self:
        return self._combined("except", other_rel)

    def intersect(self, other_rel: "Relation") -> Self:
        return self._combined("intersect", other_rel)

    def _combined(self, kind: Literal["union", "intersect", "except"], other: "Relation") -> Self:
        operands = self._all_rows(), _checked(other)._all_rows()
        return self._derived(Query(nodes.SetOperation(kind, operands, keeps_duplicates=True)))

    def describe(self) -> Self:
        """A row for each of some statistics."""

        def summaries(place: int, is_number: bool) -> Expression:
            values = [
                Call(name, (nodes.Position(place),))
                if is_number or name in _FOR_ANY_TYPE
                else Constant("null", "NULL")
                for name in _SUMMARIES
            ]
            to = nodes.TypeName("double" if is_number else "varchar")
            return nodes.operator("list_value", *(Cast(value, to) for value in values))

        labels = nodes.operator("list_value", *(Constant("string", it) for it in _SUMMARIES))
        values = enumerate(self._bound.rows.values, 1)
        lists = [labels, *(summaries(place, value.type.is_number) for place, value in values)]
        names = unique_names(["aggr", *self.columns])
        row = Query(Select(tuple(map(Item, lists, names)), self._as_source()))
        spread = (Item(Call("unnest", (nodes.Name((name,)),)), name) for name in names)
        return self._derived(Query(Select(tuple(spread), row)))

    def query(self, virtual_table_name: str, sql_query: str) -> "Relation | None":
        """Runs SQL in which this relation has that name."""
        return relation_of(self._session, parse(sql_query), None, "", {virtual_table_name: self})

    def insert(self, values: Sequence[object]) -> None:
        """Adds one row, if this is a table."""
        match self._rows_from:
            case Select(source=nodes.TableName() as name, where=None):
                row = fragments.marks(len(values))
                self._session.execute(
                    statements.Insert(name, (), Query(nodes.Values((row,)))), values
                )
            case _:
                refuse("insert into a relation that is not a table")


def _checked(other: object) -> Relation:
    if not isinstance(other, Relation):
        raise TypeError(f"expected a relation, not {type(other).__name__}")
    return other


def relation_of(
    session: Session,
    script: Sequence[Statement],
    parameters: object,
    alias: str,
    named: dict[str, Any] | None = None,
) -> Relation | None:
    """Runs all but a last query, which is left to the relation. None if there are no rows."""
    variables = {name: it._as_variable() for name, it in (named or {}).items()}
    for number, statement in enumerate(script, 1):
        is_last = number == len(script)
        captures = session.captures_for(statement, parameters if is_last else None)
        captures.variables.update(variables)
        if is_last and isinstance(statement, Query):
            return Relation(session, statement, captures, alias)
        rows = session.run_whole(statement, captures)
        if is_last and gives_rows(statement):
            return _relation_over(session, rows, alias)
    return None


def _relation_over(session: Session, rows: Rows, alias: str) -> Relation:
    def open_table(*_: object) -> SourceTable:
        own = rows.projected()
        return SourceTable(own.plan, own.names, lambda place: own.values[place][:2])

    return Relation.of_source(session, embedded(alias or "result", open_table), alias)
