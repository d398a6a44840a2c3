"""Tables and views as JSON. The names of syntax nodes and their fields are part of the format."""

import dataclasses
import functools
import json
from typing import Any

from kote.errors import IOException
from kote.sql.catalog.entries import Entry, Index, StoredTable, StoredView, TableColumn
from kote.sql.syntax import nodes
from kote.sql.syntax.nesting import deep_stack
from kote.sql_types import SqlType
from kote.store.rows import StoredRows

NODES: dict[str, type[nodes.Node]] = {
    name: it
    for name, it in vars(nodes).items()
    if isinstance(it, type) and issubclass(it, nodes.Node) and it is not nodes.Node
}


def definition_of(entry: Entry) -> str:
    with deep_stack:
        if isinstance(entry, StoredView):
            return json.dumps({"view": entry.name, **_written_fields(entry, "name")})
        columns = [it._asdict() for it in entry.columns]
        indexes = [it._asdict() for it in entry.indexes]
        rules = {"columns": columns, "indexes": indexes, "checks": entry.checks}
        return json.dumps({"table": entry.name, **_written(rules)})


def entry_of(definition: str, rows: StoredRows | None) -> Entry:
    read = _parsed(definition)
    if rows is None:
        return StoredView(read["view"], read["query"], read["columns"])
    return StoredTable(read["table"], read["columns"], rows, read["indexes"], read["checks"])


@functools.lru_cache(maxsize=1024)
def _parsed(definition: str) -> dict[str, Any]:
    try:
        with deep_stack:
            read: dict[str, Any] = _read(json.loads(definition))
        if "table" in read:
            read["columns"] = tuple(TableColumn(**it) for it in read["columns"])
            read["indexes"] = tuple(Index(**it) for it in read["indexes"])
    except (KeyError, TypeError) as error:
        raise IOException(
            f"IO Error: a stored definition has SQL that this kote does not know: {error}"
        ) from None
    return read


def _written(value: Any) -> Any:
    if isinstance(value, nodes.Node):
        assert NODES.get(type(value).__name__) is type(value)
        return {"node": type(value).__name__, **_written_fields(value)}
    if isinstance(value, SqlType):
        return {"sql_type": value.id, **_written_fields(value, "id")}
    if isinstance(value, dict):
        return {name: _written(it) for name, it in value.items()}
    return list(map(_written, value)) if isinstance(value, tuple | list) else value


def _written_fields(value: Any, skipped: str = "") -> dict[str, Any]:
    """A field at its default is left out, so that a new one changes no stored text."""
    fields = (it for it in dataclasses.fields(value) if it.init and it.name != skipped)
    held = ((it, getattr(value, it.name)) for it in fields)
    return {field.name: _written(it) for field, it in held if it != field.default}


def _read(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_read, value))
    if not isinstance(value, dict):
        return value
    fields = {name: _read(it) for name, it in value.items()}
    if "node" in fields:
        return NODES[fields.pop("node")](**fields)
    return SqlType(fields.pop("sql_type"), **fields) if "sql_type" in fields else fields
