"""The columns that `*` and `COLUMNS` stand for."""

import re
from dataclasses import replace

from kote.errors import BinderException
from kote.messages import suggestion
from kote.sql import scalars
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.naming import column_name, spelled
from kote.sql.binder.rows import Column, one_row
from kote.sql.binder.scope import Found, Scope
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Call, Expression, Item, Node, Star

_NAME_TESTS = ("like", "ilike", "glob", "regexp_full_match")


def expand_items(items: tuple[Item, ...], binder: Expressions) -> list[Item]:
    expanded = []
    for item in items:
        node = _as_star(item.value)
        if isinstance(node, Star) and not node.spreads:
            expanded += _members(node, binder)
        else:
            # An item that stands as it is keeps what is cached on it.
            expanded += [
                item if value is item.value else Item(value, _alias(item, name))
                for value, name in spread(node, binder)
            ]
    if not expanded:
        raise BinderException("Binder Error: the select list is empty once its stars are expanded")
    return expanded


def _as_star(node: Expression) -> Expression:
    """`* LIKE pattern` chooses columns by their names."""
    is_negated = isinstance(node, Call) and node.is_operator and node.name == "not"
    match node.arguments[0] if isinstance(node, Call) and is_negated else node:
        case Call(name, (Star(spreads=False) as star, pattern)) if name in _NAME_TESTS:
            test = nodes.operator(name, nodes.Name(("name",)), pattern)
            test = nodes.operator("not", test) if is_negated else test
            return replace(star, chooser=nodes.Lambda(("name",), test))
    return node


def _alias(item: Item, column: str | None) -> str | None:
    """After COLUMNS, \\0 in an alias is the column's name, and \\1 the pattern's first group."""
    if column is None or item.alias is None:
        return item.alias or column
    patterns = [it.pattern for it in item.value.landmarks if isinstance(it, Star) and it.pattern]
    found = re.search(patterns[0], column) if patterns else None
    groups = dict(enumerate([column, *(found.groups("") if found else ())]))
    return re.sub(r"\\(\d)", lambda mark: groups.get(int(mark[1]), ""), item.alias)


def spread(node: Expression, binder: Expressions) -> list[tuple[Expression, str | None]]:
    """`node` once for each column of the `COLUMNS` in it, with that column's name."""
    stars = [it for it in node.landmarks if isinstance(it, Star) and it.spreads]
    if not stars:
        return [(node, None)]
    choices = [_members(star, binder) for star in stars]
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
        return column_name(item.value)
    found = scope.find(item.value.parts)
    return found[0].name if found and not found[1] else item.value.parts[-1]


def _members(star: Star, binder: Expressions) -> list[Item]:
    scope = binder.scope
    visible = [column for column in scope.columns if not column.is_hidden]
    columns = scope.of_table(star.table) if star.table else visible
    members: list[tuple[Column | None, Item]] = [
        (column, Item(Found((column.name,), column), column.name)) for column in columns
    ]
    if not members:
        members = [(None, item) for item in _struct_members(star, scope)]
    if star.pattern is not None or star.chooser:
        chosen = _chosen(star, [item.alias or "" for _, item in members], binder)
        members = [member for member in members if (member[1].alias or "").lower() in chosen]
        if not members:
            wanted = spelled(star.chooser) if star.chooser else repr(star.pattern)
            raise BinderException(f"Binder Error: no column matches {wanted}")
    by_name: dict[str, list[int]] = {}
    for place, (_, item) in enumerate(members):
        by_name.setdefault((item.alias or "").lower(), []).append(place)

    def places(parts: tuple[str, ...]) -> list[int]:
        found = by_name.get(parts[-1].lower(), [])
        if len(parts) > 1:
            found = [at for at in found if (it := members[at][0]) and it.table == parts[-2].lower()]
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


def _chosen(star: Star, names: list[str], binder: Expressions) -> set[str]:
    """In lower case."""
    if star.chooser is None:
        try:
            return {name.lower() for name in names if re.search(star.pattern or "", name)}
        except re.error as error:
            raise BinderException(f"Binder Error: COLUMNS has a bad pattern: {error}") from None
    chooser = star.chooser
    if isinstance(chooser, nodes.Lambda):
        listed = nodes.operator("list_value", *(nodes.Constant("string", it) for it in names))
        chooser = Call("list_filter", (listed, chooser))
    chosen = scalars.python_value(Expressions(one_row(), binder.context.within(None)).bind(chooser))
    if isinstance(chosen, str):
        return _chosen(Star(pattern=chosen), names, binder)
    if not isinstance(chosen, list) or not all(isinstance(name, str) for name in chosen):
        raise BinderException("Binder Error: COLUMNS takes a star, a pattern, names or a lambda")
    if unknown := {name.lower() for name in chosen} - {name.lower() for name in names}:
        raise binder.scope.unknown((min(unknown),))
    return {name.lower() for name in chosen}


def _struct_members(star: Star, scope: Scope) -> list[Item]:
    if not star.table:
        raise BinderException("Binder Error: a star needs a FROM clause")
    found = scope.find((star.table,))
    if found is None or found[0].value.type.id != "STRUCT":
        raise scope.unknown((star.table, "*"))
    return [Item(nodes.Name((star.table, name)), name) for name in found[0].value.type.names]


def _substituted(node: Expression, replacements: dict[Node, Expression]) -> Expression:
    def replacement(member: Node) -> Node | None:
        is_kept = isinstance(member, nodes.Query) or not member.landmarks
        return member if is_kept else replacements.get(member)

    substituted: Expression = nodes.rewritten(node, replacement)
    return substituted
