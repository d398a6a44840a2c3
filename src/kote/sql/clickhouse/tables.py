"""Stored tables, and table functions: `file`, `url`, `s3`, databases, `Python` and `numbers`."""

from typing import Any

import pyarrow as pa

from kote.errors import BinderException, CatalogException
from kote.messages import refuse
from kote.sources.table import SourceTable, unique_names
from kote.sql.binder.queries import bind_query, new_context
from kote.sql.catalog.entries import StoredTable, key_of
from kote.sql.environment import StatementEnvironment, Variable, embedded
from kote.sql.readers.files import Reading, reading_for
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Call, Constant, Expression, Source, operator

Columns = list[tuple[str, bool]]
"""Their names, and whether each is Nullable."""


def stored_columns(name: nodes.TableName, environment: StatementEnvironment) -> Columns | None:
    """Of a table or a view in the database, if there is one of this name."""
    entry = environment.catalog.get(key_of(name) or "")
    if entry is None:
        return None
    if isinstance(entry, StoredTable):
        return [(column.name, not column.not_null) for column in entry.columns]
    return [(it, True) for it in bind_query(nodes.all_of(name), new_context(environment)).names]


def open_function(call: Call, environment: StatementEnvironment) -> tuple[Source, Columns]:
    match call.name.lower(), call.arguments:
        case "numbers", [count]:
            return _numbers(Constant("number", "0"), count)
        case "numbers", [start, count]:
            return _numbers(start, count)
        case "python", [variable]:
            return _variable(_word(variable), environment)
        case ("file" | "url" | "s3") as function, arguments:
            return open_files(reading_for(function, list(map(_word, arguments))), environment)
        case ("postgresql" | "sqlite") as function, arguments:
            return _database(function, list(map(_word, arguments)), environment)
        case _:
            return refuse(f"the table function {call.name} with {len(call.arguments)} arguments")


def open_files(reading: Reading, environment: StatementEnvironment) -> tuple[Source, Columns]:
    is_csv = reading.function == "read_csv"
    options = {"nullstr": ["", "\\N"], **reading.options} if is_csv else reading.options
    table = environment.read(reading.function, [reading.paths], options)
    assert isinstance(table, SourceTable)
    if is_csv and all(name.removeprefix("column").isdigit() for name in table.names):
        table = table._replace(names=[f"c{place}" for place, _ in enumerate(table.names, 1)])
    required = {name for name in table.names if name in table.required}
    unused = [table]

    def open_table(found: StatementEnvironment, mentions: object) -> SourceTable:
        """A table of WITH or a subquery may be bound more than once."""
        if unused:
            return unused.pop()
        source: Any = open_files(reading, found)[0]
        again: SourceTable = source.source.open(found, mentions)
        return again

    return _described("file", open_table, list(table.names), required)


def _database(
    function: str, arguments: list[str], environment: StatementEnvironment
) -> tuple[Source, Columns]:
    table = environment.read(function, arguments, {})
    assert isinstance(table, SourceTable)
    return _described(
        function, lambda found, _: found.read(function, arguments, {}), list(table.names), set()
    )


def _variable(name: str, environment: StatementEnvironment) -> tuple[Source, Columns]:
    variable = environment.captures.variables.get(name) or environment.variable(name)
    if variable is None:
        raise CatalogException(f'Catalog Error: there is no variable "{name}"')
    value: Any = environment.captures.objects.get(name)
    table = variable(environment, ())
    if isinstance(table, SourceTable):
        names = list(table.names)
    else:
        names = bind_query(table.query, new_context(environment).for_view(table)).names
    required: set[str] = set()
    if isinstance(getattr(value, "schema", None), pa.Schema):
        required = _required(value.schema)
    elif hasattr(value, "iloc"):
        plain = (dtype.kind in "biu" and not hasattr(dtype, "na_value") for dtype in value.dtypes)
        required = {name for name, is_plain in zip(names, plain, strict=True) if is_plain}
    return _described(name, variable, names, required)


def _required(schema: pa.Schema) -> set[str]:
    return {field.name for field in schema if not field.nullable}


def _described(
    alias: str, variable: Variable, names: list[str], required: set[str]
) -> tuple[Source, Columns]:
    return embedded(alias, variable), [(it, it not in required) for it in unique_names(names)]


def _numbers(start: Expression, count: Expression) -> tuple[Source, Columns]:
    ends = (nodes.Cast(it, nodes.TypeName("bigint")) for it in (start, operator("+", start, count)))
    counted = nodes.TableFunction(Call("range", tuple(ends)))
    return nodes.Aliased(counted, "numbers", ("number",)), [("number", False)]


def _word(node: Expression) -> str:
    if isinstance(node, nodes.Name):
        return ".".join(node.parts)
    if isinstance(node, Constant) and node.kind == "string":
        return node.text
    raise BinderException("Binder Error: a table function takes names and strings")
