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
    is_temporary: bool = False


class CreateFromQuery(Node):
    kind: Literal["table", "view"]
    name: TableName
    if_present: IfPresent
    columns: tuple[str, ...]
    query: Query
    is_temporary: bool = False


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


class Alter(Node):
    kind: Literal["table", "view"]
    name: TableName
    if_exists: bool
    action: "Alteration"


class Rename(Node):
    column: str | None
    """None for the table itself."""
    to: str


class AddColumn(Node):
    column: ColumnDefinition
    if_present: IfPresent


class DropColumn(Node):
    column: str
    if_exists: bool


class SetType(Node):
    column: str
    type: TypeName
    value: Expression


class SetDefault(Node):
    column: str
    default: Expression | None


class SetNotNull(Node):
    column: str
    not_null: bool


Alteration: TypeAlias = Rename | AddColumn | DropColumn | SetType | SetDefault | SetNotNull | Key


class OnConflict(Node):
    action: Literal["nothing", "update", "replace"]
    key: tuple[str, ...] = ()
    """Without one, any unique key."""
    assignments: tuple[Item, ...] = ()
    where: Expression | None = None
    alias: str = ""
    """Of the table."""
    takes_turns: bool = False
    """Whether new rows that share a key each meet the one before. If not, the first stands."""


class Insert(Node):
    table: TableName
    columns: tuple[str, ...]
    query: Query | None
    """None for DEFAULT VALUES."""
    by_name: bool = False
    returning: tuple[Item, ...] = ()
    on_conflict: OnConflict | None = None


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


class Maintain(Node):
    """ANALYZE, CHECKPOINT or VACUUM. A table in memory needs none of them."""

    table: TableName | None
    compacts: bool


class SetOption(Node):
    name: str
    value: Expression | None
    """None for RESET."""


class Transaction(Node):
    action: Literal["begin", "begin immediate", "commit", "rollback"]


Statement: TypeAlias = (
    Query
    | CreateTable
    | CreateFromQuery
    | CreateIndex
    | Drop
    | Alter
    | Insert
    | Change
    | Copy
    | Explain
    | ShowTables
    | Maintain
    | SetOption
    | Transaction
)
