"""Taking sqlglot's trees apart, so that no clause goes unread."""

from typing import Any, TypeVar

from sqlglot import exp

from kote.errors import ParserException
from kote.messages import refuse
from kote.sql.syntax.nodes import Expression, Item, Name, Node

N = TypeVar("N", bound=Node)

_SPELLINGS = {
    "locks": "FOR UPDATE",
    "when": "AT",
    "key_expressions": "USING KEY",
    "limit_options": "LIMIT with PERCENT or WITH TIES",
}


class Parsed(exp.Expression):
    """Carries one of our nodes inside sqlglot's tree."""


def incomplete(what: str) -> ParserException:
    return ParserException(f"Parser Error: expected {what}")


def clauses(tree: exp.Expr, *known: str) -> list[Any]:
    """The `known` parts of `tree`, in that order. Any other that is present is refused."""
    for key, value in tree.args.items():
        if value and key not in known:
            spelling = _SPELLINGS.get(key, key.replace("_", " ").strip().upper())
            refuse(f"{spelling} in {tree.key.upper()}")
    return [tree.args.get(key) for key in known]


def carried(tree: exp.Expr | None, kind: type[N]) -> N:
    if not isinstance(tree, Parsed) or not isinstance(tree.this, kind):
        raise incomplete(f"a {kind.__name__.lower()}")
    return tree.this


def expression_of(tree: exp.Expr | None) -> Expression:
    if isinstance(tree, exp.Where | exp.Having | exp.Qualify):
        tree = tree.this
    if not isinstance(tree, Parsed):
        raise incomplete("an expression")
    node: Expression = tree.this
    return node


def optional_expression(tree: exp.Expr | None) -> Expression | None:
    return expression_of(tree) if tree else None


def item_of(tree: exp.Expr) -> Item:
    if isinstance(tree, exp.Alias):
        return Item(expression_of(tree.this), tree.alias)
    return Item(expression_of(tree))


def name_of(tree: exp.Expr) -> str:
    """A column that stands alone, as in USING or a key."""
    if isinstance(tree, exp.Identifier | exp.Column):
        return tree.name
    if isinstance(tree, exp.Ordered | exp.ColumnDef):
        return name_of(tree.this)
    if isinstance(tree, Parsed) and isinstance(tree.this, Name) and len(tree.this.parts) == 1:
        return tree.this.parts[0]
    raise incomplete("a column's name")
