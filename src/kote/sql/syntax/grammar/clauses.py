"""Where sqlglot's clauses and statements are too lenient, or stay opaque."""

import itertools
from collections.abc import Callable
from typing import Any

from sqlglot import exp

from kote.sql.syntax import nodes, statements
from kote.sql.syntax.grammar.operands import Operands
from kote.sql.syntax.grammar.operators import Level
from kote.sql.syntax.grammar.words import ONLY_FUNCTIONS, RESERVED, STRINGS
from kote.sql.syntax.nodes import Constant, Expression, Item, Query
from kote.sql.syntax.queries import read_query, read_table_name
from kote.sql.syntax.trees import Parsed, refuse

_QUERY_STARTS = ("select", "with", "values", "from", "table", "describe", "(")
_LEFT_TO_SQLGLOT = ("create", "drop", "insert", "update", "delete", "truncate")
_QUALITIES = ("or", "replace", "temp", "temporary", "persistent")
_OTHER_OBJECTS = ("function", "macro", "schema", "secret", "sequence", "type")
_UNSUPPORTED = (
    *("alter", "analyze", "attach", "call", "checkpoint", "comment", "deallocate", "detach"),
    *("execute", "export", "force", "import", "install", "load", "merge", "pivot", "prepare"),
    *("summarize", "unpivot", "use", "vacuum"),
)


class Clauses(Operands):
    def _parse_statement(self) -> exp.Expr | None:
        word = self._word()
        if not self._curr or word == ";":
            self._match_text_seq(";")
            return None
        if word in _QUERY_STARTS:
            return self._query_tree()
        if word in ("create", "drop"):
            kind = next(it for it in map(self._word, itertools.count(1)) if it not in _QUALITIES)
            if kind in _OTHER_OBJECTS:
                refuse(f"{word} {kind}".upper())
        if word in _LEFT_TO_SQLGLOT:
            return super()._parse_statement()
        if word in _UNSUPPORTED:
            refuse(word.upper())
        if word not in _COMMANDS:
            self._fail()
        self._advance()
        return Parsed(this=_COMMANDS[word](self))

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
            if self._word() == "describe":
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
        return group

    def _parse_ddl_select(self) -> exp.Expr | None:
        return self._query_tree() if self._word() in _QUERY_STARTS else None

    def _parse_expression(self) -> exp.Expr | None:
        if self._word(1) == ":" and self._is_name():
            alias = self._name()
            self._advance()
            return exp.Alias(this=Parsed(this=self._required()), alias=exp.Identifier(this=alias))
        value = self._parse_disjunction()
        if value is None:
            return None
        if self._accept("as"):
            is_text = self._curr.token_type in STRINGS
            alias = self._string() if is_text else self._name(even_reserved=True)
        elif self._is_name() and not self._ends_item():
            alias = self._name()
        else:
            return value
        return exp.Alias(this=value, alias=exp.Identifier(this=alias))

    def _ends_item(self) -> bool:
        """Whether the name that comes next starts a clause, and so is no alias."""
        return False

    def _parse_ordered(self, *arguments: Any, **options: Any) -> exp.Ordered | None:
        def every_column() -> exp.Expr:
            return Parsed(this=nodes.Star(spreads=True))

        if self._accept("all"):
            return super()._parse_ordered(every_column)
        return super()._parse_ordered(*arguments, **options)

    def _parse_update_assignment(self) -> exp.Expr | None:
        column = self._name()
        self._expect("=")
        return Parsed(this=Item(self._required(), column))

    def _parse_table(self, *arguments: Any, **options: Any) -> exp.Expr | None:
        self._accept("lateral")  # Any source may refer to those before it.
        if self._word() in RESERVED and self._word() not in _QUERY_STARTS:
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
        if join and needs_condition and not (join.args.get("on") or join.args.get("using")):
            self._fail("ON or USING")
        return join

    def _describe(self) -> Query:
        if self._word() == "table" and self._word(1) != "(":
            self._advance()
        if self._word() in _QUERY_STARTS:
            return Query(nodes.Describe(read_query(self._query_tree())))
        return Query(nodes.Describe(nodes.all_of(self._table_name())))

    def _table_name(self) -> nodes.TableName:
        return read_table_name(self._parse_table_parts(schema=True))  # type: ignore[arg-type]

    def _show(self) -> statements.Statement:
        if self._word() == "all":
            refuse("SHOW ALL TABLES")
        return statements.ShowTables() if self._accept("tables") else self._describe()

    def _explain(self) -> statements.Statement:
        analyzes = self._accept("analyze") or self._accept("analyse")
        if self._word() in _LEFT_TO_SQLGLOT:
            refuse(f"EXPLAIN {self._word().upper()}")
        return statements.Explain(read_query(self._query_tree()), analyzes)

    def _option_value(self) -> Expression:
        """A bare word stands for itself."""

        def plain(value: Expression) -> Expression:
            if isinstance(value, nodes.Name):
                return Constant("string", ".".join(value.parts))
            if isinstance(value, nodes.Call) and value.name == "row":
                return nodes.operator("list_value", *map(plain, value.arguments))
            return value

        return plain(self._required(Level.OTHER))

    def _copy(self) -> statements.Statement:
        def option() -> Item:
            name = self._name(even_reserved=True).lower()
            is_flag = self._word() in (",", ")")
            return Item(Constant("boolean", "true") if is_flag else self._option_value(), name)

        subject = self._subquery("scalar").query if self._word() == "(" else self._table_name()
        columns = self._until(")", self._name) if self._accept("(") else ()
        is_out = self._accept("to")
        if not is_out and (isinstance(subject, Query) or not self._accept("from")):
            self._fail("TO")
        path = Constant("string", self._string()) if self._word() == "" else self._required()
        self._accept("with")
        options = self._until(")", option) if self._accept("(") else ()
        return statements.Copy("to" if is_out else "from", subject, columns, path, options)

    def _set(self) -> statements.Statement:
        command = self._prev.text.lower()
        if self._word() in ("global", "session", "local"):
            self._advance()
        if self._word() == "variable":
            refuse("SET VARIABLE")
        name = "timezone" if self._accept("time", "zone") else self._name().lower()
        if command == "reset":
            return statements.SetOption(name, None)
        if not (self._accept("=") or self._accept("to")) and command == "pragma":
            refuse(f"PRAGMA {name}")
        return statements.SetOption(name, self._option_value())

    def _transaction(self) -> statements.Statement:
        word = self._prev.text.lower()
        if self._word() in ("transaction", "work"):
            self._advance()
        if word in ("begin", "start"):
            return statements.Transaction("begin")
        return statements.Transaction("commit" if word in ("commit", "end") else "rollback")


_COMMANDS: dict[str, Callable[[Clauses], statements.Statement]] = {
    "desc": Clauses._describe,
    "show": Clauses._show,
    "explain": Clauses._explain,
    "copy": Clauses._copy,
    **dict.fromkeys(("set", "reset", "pragma"), Clauses._set),
    **dict.fromkeys(("begin", "start", "commit", "end", "rollback", "abort"), Clauses._transaction),
}
