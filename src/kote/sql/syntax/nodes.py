"""The syntax of queries. Nodes are immutable, shared between threads, and compared by identity."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, TypeAlias, dataclass_transform

from kote.sources.redaction import MEMBER_SEPARATOR, shown


@dataclass_transform(frozen_default=True, eq_default=False)
class Node:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)

    def contents(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    def children(self) -> Iterator["Node"]:
        pending = list(reversed(self.contents().values()))
        while pending:
            member = pending.pop()
            if isinstance(member, Node):
                yield member
            elif isinstance(member, tuple):
                pending.extend(reversed(member))

    @cached_property
    def landmarks(self) -> tuple["Call | Subquery | Star | Position", ...]:
        """This node and those in it, outside subqueries, that need more than their own row."""
        if isinstance(self, Constant | Name):
            return ()
        nodes = walk(self, into_subqueries=False)
        return tuple(
            node
            for node in nodes
            if isinstance(node, Subquery | Star | Position)
            or (isinstance(node, Call) and not node.is_operator)
        )

    @cached_property
    def parameters(self) -> frozenset[str]:
        return frozenset(node.key for node in walk(self) if isinstance(node, Parameter))

    @cached_property
    def mentions(self) -> Counter[str]:
        """How often each name of a column or a table occurs at any depth, in lower case."""
        nodes = walk(self)
        return Counter(
            part.lower()
            for node in nodes
            if isinstance(node, Name | TableName | Join)
            for part in (node.using if isinstance(node, Join) else node.parts)
        )

    @cached_property
    def may_name_a_row(self) -> bool:
        """Whether a table's name stands alone somewhere, for a struct of all its columns."""
        tables, values = set(), set()
        for node in walk(self):
            if isinstance(node, Aliased):
                tables.add(node.alias.lower())
            elif isinstance(node, TableName):
                tables.add(node.short_name.lower())
            elif isinstance(node, Name):
                values.add(".".join(node.parts).lower())
        return not tables.isdisjoint(values)


class TypeName(Node):
    name: str
    """In lower case. "list", "array", "struct" and "enum" use the members below."""
    numbers: tuple[int, ...] = ()
    members: tuple["TypeName", ...] = ()
    names: tuple[str, ...] = ()


class Constant(Node):
    kind: Literal["number", "string", "boolean", "null"]
    text: str


class Name(Node):
    parts: tuple[str, ...]


class Position(Node):
    """`#2`: a column of FROM by its number."""

    number: int


class Parameter(Node):
    key: str
    """A name in lower case, or a number from 1."""


class Default(Node):
    pass


class Cast(Node):
    value: "Expression"
    to: TypeName
    tries: bool = False


class SortKey(Node):
    value: "Expression"
    descending: bool = False
    nulls_first: bool = False


class Bound(Node):
    side: Literal["preceding", "current", "following"]
    offset: "Expression | None" = None
    """Unbounded if there is none."""


class Frame(Node):
    unit: Literal["rows", "range", "groups"]
    first: Bound
    last: Bound
    exclude: Literal["no others", "current row", "group", "ties"] = "no others"


class Window(Node):
    base: str = ""
    """The named window that this one extends."""
    partition: tuple["Expression", ...] = ()
    order: tuple[SortKey, ...] = ()
    frame: Frame | None = None


class Call(Node):
    """A function, an aggregate or an operator. `count(*)` is `count_star()`."""

    name: str
    arguments: tuple["Expression", ...]
    names: tuple[str | None, ...] = ()
    """Of the arguments, if any has one."""
    is_operator: bool = False
    """Written with symbols or keywords, rather than as a name and arguments."""
    distinct: bool = False
    order: tuple[SortKey, ...] = ()
    filter: "Expression | None" = None
    ignores_nulls: bool = False
    over: Window | None = None


class Lambda(Node):
    names: tuple[str, ...]
    body: "Expression"


class Subquery(Node):
    kind: Literal["scalar", "exists", "any", "array"]
    query: "Query"
    text: str
    operand: "Expression | None" = None
    operator: str = "="
    """For "any": whether `operand operator row` holds for some row. ALL is NOT ANY."""


class Item(Node):
    value: "Expression"
    alias: str | None = None


class Star(Node):
    """`*`, `t.*` or `COLUMNS(...)`."""

    table: str = ""
    exclude: tuple[Name, ...] = ()
    replace: tuple[Item, ...] = ()
    rename: tuple[Item, ...] = ()
    pattern: str | None = None
    """A regular expression that a column's name must contain."""
    chooser: "Expression | None" = None
    """A list of names, or a lambda that tests a name."""
    spreads: bool = False
    """`COLUMNS`: the expression around it is repeated for each column."""

    @property
    def is_bare(self) -> bool:
        return self.pattern is None and not self.table and not any(self.children())


Expression: TypeAlias = (
    Constant | Name | Position | Parameter | Default | Cast | Call | Lambda | Subquery | Star
)


class TableName(Node):
    parts: tuple[str, ...]

    @property
    def short_name(self) -> str:
        """What qualifies its columns. A file is known without its folder and its suffixes."""
        name = shown(self.parts[-1]).rpartition(MEMBER_SEPARATOR)[2]
        return name.rpartition("/")[2].partition(".")[0] if "." in name else name


class TableFunction(Node):
    call: Call
    with_ordinality: bool = False


class Aliased(Node):
    source: "Source"
    alias: str
    columns: tuple[str, ...] = ()


class Sample(Node):
    source: "Source"
    size: Expression
    is_percentage: bool
    seed: int | None
    is_exact: bool
    """If not, the percentage is each row's chance."""


class Spread(Node):
    """A value whose distinct values become columns."""

    value: Expression
    choices: tuple[Item, ...] = ()
    """If there are none, all that occur."""


class Pivot(Node):
    source: "Source"
    on: tuple[Spread, ...]
    using: tuple[Item, ...]
    keys: tuple[str, ...]
    """If there are none, the columns that are not otherwise used."""


class Unpivot(Node):
    source: "Source"
    on: tuple[Item, ...]
    name: str = "name"
    value: str = "value"
    keeps_nulls: bool = False


JoinKind: TypeAlias = Literal["inner", "left", "right", "full", "semi", "anti"]


class Join(Node):
    left: "Source"
    right: "Source"
    kind: JoinKind = "inner"
    on: Expression | None = None
    using: tuple[str, ...] = ()
    method: Literal["", "natural", "asof", "positional"] = ""


class Grouping(Node):
    keys: tuple[Expression, ...] = ()
    sets: tuple[tuple[int, ...], ...] = ((),)
    """Positions in `keys`. ROLLUP and CUBE are spelled out."""
    by_all: bool = False


class Select(Node):
    items: tuple[Item, ...]
    source: "Source | None" = None
    where: Expression | None = None
    grouping: Grouping | None = None
    having: Expression | None = None
    windows: tuple[tuple[str, Window], ...] = ()
    qualify: Expression | None = None
    distinct: bool = False
    distinct_on: tuple[Expression, ...] = ()


class Values(Node):
    rows: tuple[tuple[Expression, ...], ...]


class SetOperation(Node):
    kind: Literal["union", "intersect", "except"]
    operands: tuple["Query", ...]
    """Two, or for a union any number."""
    keeps_duplicates: bool = False
    by_name: bool = False


class Describe(Node):
    query: "Query"
    summarizes: bool = False


class CommonTable(Node):
    name: str
    columns: tuple[str, ...]
    query: "Query"
    may_recur: bool = False


class Query(Node):
    body: "Select | Values | SetOperation | Describe | Query"
    common_tables: tuple[CommonTable, ...] = ()
    order: tuple[SortKey, ...] = ()
    """ORDER BY ALL is a star."""
    limit: Expression | None = None
    offset: Expression | None = None


Source: TypeAlias = TableName | TableFunction | Aliased | Sample | Pivot | Unpivot | Join | Query


def walk(root: Node, *, into_subqueries: bool = True) -> Iterator[Node]:
    """Each node once, parents first, from left to right."""
    seen: set[Node] = set()
    pending = [root]
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        yield node
        if isinstance(node, Subquery) and not into_subqueries:
            pending.extend([node.operand] if node.operand else [])
        elif not isinstance(node, Constant | Name):
            pending.extend(reversed(list(node.children())))


def rewritten(member: Any, replacement: Callable[[Node], Node | None]) -> Any:
    """A copy in which each node that has a replacement gives way to it."""
    if isinstance(member, tuple):
        return tuple(rewritten(each, replacement) for each in member)
    if not isinstance(member, Node):
        return member
    return replacement(member) or type(member)(
        **{name: rewritten(each, replacement) for name, each in member.contents().items()}
    )


def operator(name: str, *operands: Expression) -> Call:
    return Call(name, operands, is_operator=True)


def all_of(source: Source) -> Query:
    """`SELECT * FROM source`."""
    return Query(Select((Item(Star()),), source))
