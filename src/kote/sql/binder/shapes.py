"""Telling when two expressions are the same."""

from collections.abc import Hashable

from kote.sql.binder.correlation import Parts
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.rows import Column
from kote.sql.binder.scope import Found
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Node


class Compound:
    """The shape of anything but a column."""


class Shapes:
    """Gives expressions that mean the same an equal shape, however their columns are spelled."""

    def __init__(self, binder: Expressions) -> None:
        self._scope = binder.scope
        self._aliases = dict(binder.aliases)
        self._compounds: dict[Hashable, Compound] = {}
        self._known: dict[Node, Hashable] = {}

    def of(self, member: object) -> Hashable:
        if isinstance(member, tuple):
            return tuple([self.of(each) for each in member])
        if not isinstance(member, Node):
            return member
        if member not in self._known:
            self._known[member] = self._of_node(member)
        return self._known[member]

    def of_column(self, column: Column, fields: Parts = ()) -> Hashable:
        return column, tuple(name.lower() for name in fields)

    def _of_node(self, node: Node) -> Hashable:
        if isinstance(node, nodes.Name):
            return self._of_name(node)
        if isinstance(node, nodes.Subquery):
            parts: Hashable = node.kind, node.text, node.operator, self.of(node.operand)
        else:
            parts = self.of(tuple(node.contents().values()))
        return self._compounds.setdefault((type(node).__name__, parts), Compound())

    def _of_name(self, name: nodes.Name) -> Hashable:
        found = (name.column, ()) if isinstance(name, Found) else self._scope.find(name.parts)
        if found is not None:
            return self.of_column(*found)
        spelling = ".".join(name.parts).lower()
        if (aliased := self._aliases.pop(spelling, None)) is None:
            return spelling
        try:
            return self.of(aliased)
        finally:
            self._aliases[spelling] = aliased
