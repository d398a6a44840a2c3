"""The pieces of SQL that a relation's methods take. Each must be only what is asked for."""

from collections.abc import Mapping
from dataclasses import fields

from kote.errors import InvalidInputException, ParserException
from kote.sql.syntax import nodes
from kote.sql.syntax.dialect import parse
from kote.sql.syntax.nodes import Expression, Item, Query, Select


def items(text: str) -> tuple[Item, ...]:
    return _parsed("SELECT", text, "items", "a list of expressions")[1].items


def expression(text: str) -> Expression:
    where = _parsed("SELECT 1 WHERE", text, "where", "one expression")[1].where
    assert where is not None
    return where


def grouping(text: str) -> nodes.Grouping | None:
    return _parsed("SELECT 1 GROUP BY", text, "grouping", "a list of keys")[1].grouping


def order(text: str) -> tuple[nodes.SortKey, ...]:
    return _parsed("SELECT 1 ORDER BY", text, "order", "a list of keys")[0].order


def table_name(text: str) -> nodes.TableName:
    """Text that SQL would not read as a name is the name itself."""
    try:
        source = _parsed("SELECT 1 FROM", text, "source", "a name")[1].source
    except ParserException:
        source = None
    return source if isinstance(source, nodes.TableName) else nodes.TableName((text,))


def marks(count: int, first: int = 1) -> tuple[nodes.Parameter, ...]:
    """`$1`, `$2` and so on."""
    return tuple(nodes.Parameter(str(number)) for number in range(first, first + count))


def options(given: Mapping[str, object]) -> tuple[tuple[Item, ...], dict[str, object]]:
    """Those that are not None, as options whose values are parameters, and those parameters."""
    values = {name: value for name, value in given.items() if value is not None}
    return tuple(Item(nodes.Parameter(name), name) for name in values), values


def _parsed(start: str, text: str, clause: str, what: str) -> tuple[Query, Select]:
    if not isinstance(text, str):
        raise InvalidInputException(f"Invalid Input Error: expected {what} as text, not {text!r}")
    match parse(f"{start} {text}"):
        case [Query(body=Select() as select) as query]:
            present = {
                it.name for node in (query, select) for it in fields(node) if getattr(node, it.name)
            }
            if present <= {"body", "items", clause}:
                return query, select
    raise ParserException(f"Parser Error: expected only {what}: {text}")
