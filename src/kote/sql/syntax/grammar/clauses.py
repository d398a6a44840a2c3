"""Where sqlglot's clauses are too lenient."""

from typing import Any

from sqlglot import exp

from kote.sql.syntax import nodes
from kote.sql.syntax.grammar.operands import Operands
from kote.sql.syntax.grammar.operators import QUERY_WORDS
from kote.sql.syntax.grammar.words import ONLY_FUNCTIONS, RESERVED, STRINGS, T
from kote.sql.syntax.nodes import Item, Query
from kote.sql.syntax.query_reading import read_query, read_table_name
from kote.sql.syntax.trees import Parsed

QUERY_STARTS = (*QUERY_WORDS, "(")
_CLAUSE_ORDER = (
    *("join", "inner", "left", "right", "full", "cross", "natural"),
    *("where", "group by", "having", "qualify", "order by", "limit"),
)


class Clauses(Operands):
    def _query_tree(self) -> exp.Expr | None:
        tree = self._parse_select(nested=True, parse_subquery_alias=False)
        if tree is None:
            self._fail("a query")
        return self._parse_query_modifiers(self._parse_set_operations(tree))

    def _parse_as_command(self, *_: Any) -> exp.Command:
        """sqlglot would pass on what it cannot parse as text."""
        self._fail()

    def _parse_select_query(self, *arguments: Any, **options: Any) -> exp.Expr | None:
        outer = self._depth
        if self._word() == "(":
            self._descend()
        try:
            if self._word() in ("describe", "summarize"):
                self._descend()
                self._advance()
                return Parsed(this=self._describe())
            return super()._parse_select_query(*arguments, **options)
        finally:
            self._depth = outer

    def _parse_cte(self) -> exp.Expr | None:  # type: ignore[override]
        outer = self._depth
        self._descend()
        try:
            return super()._parse_cte()
        finally:
            self._depth = outer

    def _parse_projections(self) -> tuple[list[exp.Expr], list[exp.Expr] | None]:
        items = self._parse_expressions()
        if not items:
            self._fail("an expression")
        return items, None

    def _parse_group(self, *arguments: Any, **options: Any) -> exp.Group | None:
        group = super()._parse_group(*arguments, **options)
        if group and not (group.expressions or group.args.get("all")):
            self._fail("an expression")
        return self._in_place(group, "group by")

    def _parse_where(self, *arguments: Any, **options: Any) -> exp.Where | None:
        return self._in_place(super()._parse_where(*arguments, **options), "where")

    def _parse_having(self, *arguments: Any, **options: Any) -> exp.Having | None:
        return self._in_place(super()._parse_having(*arguments, **options), "having")

    def _parse_qualify(self) -> exp.Qualify | None:
        return self._in_place(super()._parse_qualify(), "qualify")

    def _parse_order(self, *arguments: Any, **options: Any) -> exp.Expr | None:
        return self._in_place(super()._parse_order(*arguments, **options), "order by")

    def _parse_limit(self, *arguments: Any, **options: Any) -> exp.Expr | None:
        return self._in_place(super()._parse_limit(*arguments, **options), "limit")

    def _in_place(self, clause: T, keyword: str) -> T:
        """sqlglot takes a query's clauses in any order."""
        if clause and self._word() in _CLAUSE_ORDER[: _CLAUSE_ORDER.index(keyword)]:
            self._fail()
        return clause

    def _parse_partition_by(self) -> list[exp.Expr]:
        is_present = self._word() == "partition by"
        keys = super()._parse_partition_by()
        if is_present and not keys:
            self._fail("an expression")
        return keys

    def _parse_insert_table(self) -> exp.Expr | None:
        table = super()._parse_insert_table()
        self._accept("by", "position")
        return table

    def _parse_ddl_select(self) -> exp.Expr | None:
        return self._query_tree() if self._word() in QUERY_STARTS else None

    def _parse_expression(self) -> exp.Expr | None:
        if self._word(1) == ":" and self._is_name():
            alias = self._name()
            self._advance()
            return exp.Alias(this=Parsed(this=self._required()), alias=exp.Identifier(this=alias))
        value = self._parse_disjunction()
        if value is None:
            return None
        if self._accept("as"):
            alias = self._label()
        elif self._is_name():
            alias = self._name()
        else:
            return value
        return exp.Alias(this=value, alias=exp.Identifier(this=alias))

    def _parse_ordered(self, *arguments: Any, **options: Any) -> exp.Ordered | None:
        def key() -> exp.Expr | None:
            is_all = self._accept("all")
            value = Parsed(this=nodes.Star(spreads=True)) if is_all else self._parse_disjunction()
            if (self._word(), self._word(1)) == ("asc", "desc"):
                self._fail()
            return value

        return super()._parse_ordered(key)

    def _identifier(self) -> exp.Expr:
        """sqlglot would take some names for its own keywords."""
        return exp.Identifier(this=self._name())

    def _parse_field_def(self) -> exp.Expr | None:
        return self._parse_column_def(self._identifier()) if self._is_name() else None

    def _parse_primary_key_part(self) -> exp.Expr | None:
        return self._identifier()

    def _parse_using_identifiers(self) -> list[exp.Expr]:
        return self._parse_wrapped_csv(self._identifier, optional=True)

    def _parse_update_assignment(self) -> exp.Expr | None:
        column = self._name()
        self._expect("=")
        return Parsed(this=Item(self._required(), column))

    def _parse_table(self, *arguments: Any, **options: Any) -> exp.Expr | None:
        self._accept("lateral")  # Any source may refer to those before it.
        if self._word() in RESERVED and self._word() not in QUERY_STARTS:
            self._fail("a table")
        return super()._parse_table(*arguments, **options)

    def _parse_unnest(self, *_: Any, **__: Any) -> None:
        """It is a table function like any other."""

    def _parse_table_part(self, schema: bool = False) -> exp.Expr | None:
        if self._curr.token_type in STRINGS:
            return exp.Identifier(this=self._string(), quoted=True)
        is_call = not schema and self._word(1) == "("
        name = self._name(even_reserved=is_call and self._word() in ONLY_FUNCTIONS)
        return Parsed(this=self._call(name.lower())) if is_call else exp.Identifier(this=name)

    def _parse_join(self, *arguments: Any, **options: Any) -> exp.Join | None:
        if self._accept(","):
            is_last = not self._curr or self._word() in (")", "where", "group by", "order by")
            return None if is_last else exp.Join(this=self._parse_table())
        first = self._word()
        join = super()._parse_join(*arguments, **options)
        needs_condition = first not in ("cross", "natural", "positional", "array")
        if join and needs_condition != bool(join.args.get("on") or join.args.get("using")):
            self._fail(
                "ON or USING" if needs_condition else f"no condition in {first.upper()} JOIN"
            )
        return join

    def _describe(self) -> Query:
        summarizes = self._prev.text.lower() == "summarize"
        if self._word() == "table" and self._word(1) != "(":
            self._advance()
        if self._word() in QUERY_STARTS:
            return Query(nodes.Describe(read_query(self._query_tree()), summarizes))
        return Query(nodes.Describe(nodes.all_of(self._table_name()), summarizes))

    def _table_name(self) -> nodes.TableName:
        return read_table_name(self._parse_table_parts(schema=True))  # type: ignore[arg-type]
