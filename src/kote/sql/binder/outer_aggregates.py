"""An aggregate in a subquery belongs to the outer query if all its columns do."""

from kote.sql.analytics import is_aggregate
from kote.sql.binder.scope import Scope
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Call, Expression, Name, Node


def claimed(node: Expression, scope: Scope, claims: dict[str, Call]) -> Expression:
    """`node` with a name, which is added to `claims`, for each such aggregate of `scope`.

    What a subquery's own columns are is not known yet, so only qualified names can be told apart.
    """
    names: dict[Node, Name] = {}
    for subquery in node.landmarks:
        if not isinstance(subquery, nodes.Subquery):
            continue
        members = list(nodes.walk(subquery.query))
        inner = _tables_in(members)
        calls = (it for it in members if isinstance(it, Call) and not it.over)
        for call in calls:
            if is_aggregate(call.name) and _uses(call, scope, inner):
                names[call] = Name((f"outer aggregate {len(claims)}",))
                claims[names[call].parts[0]] = call
    return nodes.rewritten(node, names.get) if names else node


def _tables_in(members: list[Node]) -> set[str]:
    aliased = [it for it in members if isinstance(it, nodes.Aliased)]
    renamed = {it.source for it in aliased}
    names = [it.alias for it in aliased]
    for member in members:
        if isinstance(member, nodes.TableName) and member not in renamed:
            names.append(member.short_name)
        elif isinstance(member, nodes.TableFunction):
            names.append(member.call.name)
    return {name.lower() for name in names}


def _uses(call: Call, scope: Scope, inner_tables: set[str]) -> bool:
    used = [it.parts for it in nodes.walk(call) if isinstance(it, Name)]
    return bool(used) and all(
        len(parts) > 1 and parts[0].lower() not in inner_tables and scope.of_table(parts[0])
        for parts in used
    )
