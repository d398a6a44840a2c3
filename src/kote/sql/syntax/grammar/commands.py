"""The start of a statement, and the statements that sqlglot leaves opaque."""

import itertools
from collections.abc import Callable

from sqlglot import exp

from kote.messages import refuse
from kote.sql.syntax import nodes, statements
from kote.sql.syntax.grammar.alterations import Alterations
from kote.sql.syntax.grammar.clauses import QUERY_STARTS
from kote.sql.syntax.grammar.operators import Level
from kote.sql.syntax.nodes import Constant, Expression, Item, Query
from kote.sql.syntax.query_reading import read_query
from kote.sql.syntax.trees import Parsed

_LEFT_TO_SQLGLOT = ("create", "drop", "insert", "update", "delete", "truncate")
_QUALITIES = ("or", "replace", "temp", "temporary", "persistent")
_OTHER_OBJECTS = ("function", "macro", "schema", "secret", "sequence", "type")
_UNSUPPORTED = (
    *("attach", "call", "comment", "deallocate", "detach", "execute", "export", "force"),
    *("import", "install", "load", "merge", "prepare", "use"),
)


class Commands(Alterations):
    def _parse_statement(self) -> exp.Expr | None:
        word = self._word()
        if not self._curr or word == ";":
            self._match_text_seq(";")
            return None
        if word in QUERY_STARTS:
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

    def _show(self) -> statements.Statement:
        if self._word() == "all":
            refuse("SHOW ALL TABLES")
        return statements.ShowTables() if self._accept("tables") else self._describe()

    def _explain(self) -> statements.Statement:
        analyzes = self._accept("analyze") or self._accept("analyse")
        if self._word() == "(" and self._word(1) in ("analyze", "format"):
            refuse("EXPLAIN with options")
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
        options = self._until(")", option) if self._accept("(") else self._bare_copy_options()
        return statements.Copy("to" if is_out else "from", subject, columns, path, options)

    def _bare_copy_options(self) -> tuple[Item, ...]:
        """PostgreSQL's older form, without parentheses or commas."""
        options = []
        while (word := self._word()) in ("csv", "header", "delimiter", "escape", "null", "quote"):
            self._advance()
            if word == "csv":
                options.append(Item(Constant("string", word), "format"))
            elif word == "header":
                options.append(Item(Constant("boolean", "true"), word))
            else:
                self._accept("as")
                options.append(Item(Constant("string", self._string()), word))
        return tuple(options)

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

    def _pragma(self) -> statements.Statement:
        if self._accept("show_tables"):
            return statements.ShowTables()
        if self._accept("disable_progress_bar"):
            return statements.SetOption("enable_progress_bar", Constant("boolean", "false"))
        if self._accept("enable_progress_bar"):
            return statements.SetOption("enable_progress_bar", Constant("boolean", "true"))
        if self._accept("table_info"):
            return nodes.all_of(nodes.TableFunction(self._call("pragma_table_info")))
        return self._set()

    def _maintain(self) -> statements.Statement:
        word = self._prev.text.lower()
        self._accept("analyze")
        table = self._table_name() if word != "checkpoint" and self._is_name() else None
        return statements.Maintain(table, compacts=word != "analyze")

    def _transaction(self) -> statements.Statement:
        word = self._prev.text.lower()
        is_immediate = word == "begin" and self._accept("immediate")
        if self._word() in ("transaction", "work"):
            self._advance()
        if self._accept("read", "only"):
            refuse("a READ ONLY transaction")
        if word in ("begin", "start"):
            return statements.Transaction("begin immediate" if is_immediate else "begin")
        return statements.Transaction("commit" if word in ("commit", "end") else "rollback")


_COMMANDS: dict[str, Callable[[Commands], statements.Statement]] = {
    "desc": Commands._describe,
    "show": Commands._show,
    "explain": Commands._explain,
    "copy": Commands._copy,
    "alter": Commands._alter,
    "pragma": Commands._pragma,
    **dict.fromkeys(("set", "reset"), Commands._set),
    **dict.fromkeys(("analyze", "checkpoint", "vacuum"), Commands._maintain),
    **dict.fromkeys(
        ("begin", "start", "commit", "end", "rollback", "abort"), Commands._transaction
    ),
}
