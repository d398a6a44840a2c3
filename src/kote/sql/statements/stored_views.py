"""What a view may hold if it is to outlive its connection."""

from kote.errors import InvalidInputException
from kote.sources.redaction import redacted, shown
from kote.sql.binder.context import Context, View
from kote.sql.binder.table_functions import arguments_of
from kote.sql.environment import Embedded, StatementEnvironment
from kote.sql.syntax import nodes


class _NeedsPython(Exception):
    pass


def without_relations(query: nodes.Query, context: Context) -> nodes.Query | None:
    """With each relation's query in its place. None if one of those holds a Python object."""
    environment = context.environment
    assert isinstance(environment, StatementEnvironment)

    def inlined(outer: nodes.Query) -> nodes.Query:
        defined = {it.name.lower() for it in nodes.walk(outer) if isinstance(it, nodes.CommonTable)}

        def replacement(node: nodes.Node) -> nodes.Node | None:
            if not isinstance(node, Embedded):
                return None
            view = node.open(environment, ())
            if not isinstance(view, View) or not isinstance(view.environment, StatementEnvironment):
                raise _NeedsPython
            inner, taken = inlined(view.query), view.environment.captures
            is_foreign = view.environment.database is not environment.database
            names = set(inner.mentions)
            # A name would mean another table under the outer query's WITH.
            if (
                is_foreign
                or taken.parameters
                or taken.variables
                or taken.vectors
                or defined & names
            ):
                raise _NeedsPython
            return inner

        result: nodes.Query = nodes.rewritten(outer, replacement)
        return result

    try:
        return inlined(query)
    except _NeedsPython:
        return None


def refuse_secrets(query: nodes.Query) -> None:
    if any(map(_holds_secret, nodes.walk(query))):
        raise InvalidInputException(
            "Invalid Input Error: this view holds credentials, or a URL's query, and those are "
            "never written to a database. Make it a TEMP view."
        )


def _holds_secret(node: nodes.Node) -> bool:
    if isinstance(node, nodes.TableName):
        return any(shown(part) != part for part in node.parts)
    if not isinstance(node, nodes.TableFunction):
        return False
    call = node.call
    positional, options = arguments_of(call)
    texts = [it.text for it in nodes.walk(call) if isinstance(it, nodes.Constant)]
    is_anonymous = "NOSIGN" in map(str.upper, [*texts, *call.mentions])
    return (
        "storage_options" in options
        or (call.name == "postgresql" and len(positional) > 3)
        or (call.name == "s3" and len(positional) > 2 and not is_anonymous)
        or any(redacted(text) != text for text in (*texts, "".join(texts)))
    )
