"""The syntax of statements other than queries."""

from typing import Literal, TypeAlias

from kote.sql.syntax.nodes import (
    CommonTable,
    Expression,
    Item,
    Node,
    Query,
    Source,
    TableName,
    TypeName,
)

IfPresent: TypeAlias = Literal["fail", "replace", "keep"]


class ColumnDefinition(Node):
    name: str
    type: TypeName
    not_null: bool = False
    default: Expression | None = None


class Key(Node):
    columns: tuple[str, ...]
    is_primary: bool = False


class CreateTable(Node):
    name: TableName
    if_present: IfPresent
    columns: tuple[ColumnDefinition, ...] = ()
    keys: tuple[Key, ...] = ()
    checks: tuple[Expression, ...] = ()


class CreateFromQuery(Node):
    kind: Literal["table", "view"]
    name: TableName
    if_present: IfPresent
    columns: tuple[str, ...]
    query: Query


class CreateIndex(Node):
    name: str
    if_present: IfPresent
    table: TableName
    columns: tuple[str, ...]
    is_unique: bool


class Drop(Node):
    kind: Literal["table", "view", "index"]
    name: TableName
    if_exists: bool


class Insert(Node):
    table: TableName
    columns: tuple[str, ...]
    query: Query | None
    """None for DEFAULT VALUES."""
    by_name: bool = False
    returning: tuple[Item, ...] = ()


class Change(Node):
    """An UPDATE, or with no assignments a DELETE."""

    table: TableName
    alias: str
    assignments: tuple[Item, ...] = ()
    source: Source | None = None
    where: Expression | None = None
    returning: tuple[Item, ...] = ()
    common_tables: tuple[CommonTable, ...] = ()


class Copy(Node):
    direction: Literal["to", "from"]
    subject: Query | TableName
    columns: tuple[str, ...]
    path: Expression
    options: tuple[Item, ...]


class Explain(Node):
    query: Query
    analyzes: bool


class ShowTables(Node):
    pass


class SetOption(Node):
    name: str
    value: Expression | None
    """None for RESET."""


class Transaction(Node):
    action: Literal["begin", "commit", "rollback"]


Statement: TypeAlias = (
    Query
    | CreateTable
    | CreateFromQuery
    | CreateIndex
    | Drop
    | Insert
    | Change
    | Copy
    | Explain
    | ShowTables
    | SetOption
    | Transaction
)
