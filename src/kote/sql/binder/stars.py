"""The columns that `*` and `COLUMNS` stand for."""

import re
from typing import Any

from kote.errors import BinderException
from kote.sql.binder.naming import spelled
from kote.sql.binder.rows import Column, suggestion
from kote.sql.binder.scope import Found, Scope
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Expression, Item, Node, Star


def expand_items(items: tuple[Item, ...], scope: Scope) -> list[Item]:
    expanded = []
    for item in items:
        if isinstance(item.value, Star) and not item.value.spreads:
            expanded += _members(item.value, scope)
        else:
            expanded += [
                Item(value, item.alias or name) for value, name in spread(item.value, scope)
            ]
    if not expanded:
        raise BinderException("Binder Error: the select list is empty once its stars are expanded")
    return expanded


def spread(node: Expression, scope: Scope) -> list[tuple[Expression, str | None]]:
    """`node` once for each column of the `COLUMNS` in it, with that column's name."""
    stars = [it for it in node.landmarks if isinstance(it, Star) and it.spreads]
    if not stars:
        return [(node, None)]
    choices = [_members(star, scope) for star in stars]
    if len({tuple(item.alias for item in members) for members in choices}) > 1:
        raise BinderException("Binder Error: each COLUMNS in an expression must be the same")
    return [
        (
            _substituted(node, {star: it.value for star, it in zip(stars, row, strict=True)}),
            row[0].alias,
        )
        for row in zip(*choices, strict=True)
    ]


def name_of(item: Item, scope: Scope) -> str:
    if item.alias is not None:
        return item.alias
    if not isinstance(item.value, nodes.Name):
        return spelled(item.value)
    found = scope.find(item.value.parts)
    return found[0].name if found and not found[1] else item.value.parts[-1]


def _members(star: Star, scope: Scope) -> list[Item]:
    table = star.table.lower()
    columns = [it for it in scope.columns if (it.table == table if table else not it.is_hidden)]
    members: list[tuple[Column | None, Item]] = [
        (column, Item(Found((column.name,), column), column.name)) for column in columns
    ]
    if not members:
        members = [(None, item) for item in _struct_members(star, scope)]
    if star.pattern is not None:
        try:
            pattern = re.compile(star.pattern)
        except re.error as error:
            raise BinderException(f"Binder Error: COLUMNS has a bad pattern: {error}") from None
        members = [member for member in members if pattern.search(member[1].alias or "")]
        if not members:
            raise BinderException(f"Binder Error: no column matches {star.pattern!r}")

    def places(parts: tuple[str, ...]) -> list[int]:
        found = [
            place
            for place, (column, item) in enumerate(members)
            if (item.alias or "").lower() == parts[-1].lower()
            and (len(parts) == 1 or (column is not None and column.table == parts[-2].lower()))
        ]
        if not found:
            raise BinderException(
                f'Binder Error: the star has no column "{".".join(parts)}".'
                + suggestion(parts[-1], [item.alias or "" for _, item in members])
            )
        return found

    items = [item for _, item in members]
    for replacement in star.replace:
        for place in places((replacement.alias or "",)):
            items[place] = replacement
    for renaming in star.rename:
        assert isinstance(renaming.value, nodes.Name)
        for place in places(renaming.value.parts):
            items[place] = Item(items[place].value, renaming.alias)
    excluded = {place for name in star.exclude for place in places(name.parts)}
    return [item for place, item in enumerate(items) if place not in excluded]


def _struct_members(star: Star, scope: Scope) -> list[Item]:
    if not star.table:
        raise BinderException("Binder Error: a star needs a FROM clause")
    found = scope.find((star.table,))
    if found is None or found[0].value.type.id != "STRUCT":
        raise scope.unknown((star.table, "*"))
    return [Item(nodes.Name((star.table, name)), name) for name in found[0].value.type.names]


def _substituted(member: Any, replacements: dict[Node, Expression]) -> Any:
    if isinstance(member, tuple):
        return tuple(_substituted(each, replacements) for each in member)
    if not isinstance(member, Node) or isinstance(member, nodes.Query) or not member.landmarks:
        return member
    if member in replacements:
        return replacements[member]
    return type(member)(
        **{name: _substituted(each, replacements) for name, each in member.contents().items()}
    )
