"""ALTER."""

from kote.messages import refuse
from kote.sql.syntax import statements
from kote.sql.syntax.grammar.pivots import Pivots
from kote.sql.syntax.nodes import Name
from kote.sql.syntax.statements import Alteration


class Alterations(Pivots):
    def _alter(self) -> statements.Statement:
        is_view = self._accept("view")
        if not is_view and not self._accept("table"):
            refuse(f"ALTER {self._word().upper()}")
        if_exists = self._accept("if", "exists")
        name = self._table_name()
        action: Alteration
        if self._accept("rename", "to"):
            action = statements.Rename(None, self._name())
        elif is_view:
            self._fail("RENAME TO")
        else:
            action = self._table_alteration()
        return statements.Alter("view" if is_view else "table", name, if_exists, action)

    def _table_alteration(self) -> Alteration:
        verb = self._word()
        if verb not in ("add", "alter", "drop", "rename"):
            self._fail("ADD, ALTER, DROP or RENAME")
        self._advance()
        if verb == "add" and self._accept("primary key", "("):
            return statements.Key(self._until(")", self._name), is_primary=True)
        if self._word() in ("check", "constraint", "foreign key", "unique"):
            refuse(f"ALTER TABLE {verb} {self._word()}".upper())
        self._accept("column")
        if verb == "add":
            return self._added_column()
        if verb == "drop":
            if_exists = self._accept("if", "exists")
            return statements.DropColumn(self._name(), if_exists)
        column = self._name()
        if verb == "alter":
            return self._column_alteration(column)
        self._expect("to")
        return statements.Rename(column, self._name())

    def _added_column(self) -> Alteration:
        keeps = self._accept("if", "not", "exists")
        name, type_name = self._name(), self._type_name()
        default = self._required() if self._accept("default") else None
        if self._word() in ("not", "check", "primary key", "references", "unique"):
            refuse("ADD COLUMN with a constraint")
        column = statements.ColumnDefinition(name, type_name, default=default)
        return statements.AddColumn(column, "keep" if keeps else "fail")

    def _column_alteration(self, column: str) -> Alteration:
        if self._accept("type") or self._accept("set", "data", "type"):
            type_name = self._type_name()
            value = self._required() if self._accept("using") else Name((column,))
            return statements.SetType(column, type_name, value)
        sets = self._accept("set")
        if not sets and not self._accept("drop"):
            self._fail("TYPE, SET or DROP")
        if self._accept("default"):
            return statements.SetDefault(column, self._required() if sets else None)
        self._expect("not", "null")
        return statements.SetNotNull(column, sets)
