"""The FROM clause."""

from collections.abc import Sequence
from dataclasses import replace

from kote.errors import BinderException
from kote.sources.table import Mentions, SourceTable, unique_names
from kote.sql import scalars
from kote.sql.binder.context import Context, View
from kote.sql.binder.joins import bind_join
from kote.sql.binder.pivots import bind_pivot
from kote.sql.binder.rows import Column, Rows, row_id
from kote.sql.binder.sampling import apply_sample
from kote.sql.binder.system_tables import system_function, system_table
from kote.sql.binder.table_functions import bind_table_function
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Source
from kote.sql.value import Value
from kote.sql_types import INTEGER, NULL, SqlType


def bind_source(source: Source, context: Context, mentions: Mentions = None) -> Rows:
    match source:
        case nodes.TableName():
            common = context.common_tables.get(source.parts[0].lower())
            if common is not None and len(source.parts) == 1:
                return qualified(common(context), source.parts[0])
            listed = system_table(source, context)
            rows = listed or _named_table(source, context, mentions)
            return qualified(rows, source.short_name)
        case nodes.Aliased():
            rows = bind_source(source.source, context, None if source.columns else mentions)
            return qualified(rows, source.alias, source.columns)
        case nodes.TableFunction():
            found = system_function(source, context) or bind_table_function(source, context)
            rows = found if isinstance(found, Rows) else _opened(found, context, mentions)
            return qualified(rows, source.call.name)
        case nodes.Sample():
            return apply_sample(bind_source(source.source, context, mentions), source, context)
        case nodes.Pivot() | nodes.Unpivot():
            rows = qualified(bind_source(source.source, replace(context, shows_row_ids=False)), "")
            return qualified(bind_pivot(source, rows, context), "")
        case nodes.Join():
            needed = None if source.method == "natural" else mentions
            return bind_join(source, context, lambda side, inner: bind_source(side, inner, needed))
    return qualified(context.bind_query(source, context), "unnamed_subquery")


def qualified(rows: Rows, table: str, names: Sequence[str] = ()) -> Rows:
    """`rows` as a table of that name, whose first columns are renamed."""
    visible = [column for column in rows.columns if not column.is_hidden]
    if len(names) > len(visible):
        raise BinderException(
            f'Binder Error: "{table}" has {len(visible)} columns, but {len(names)} are named'
        )
    renamed = unique_names([*names, *(column.name for column in visible[len(names) :])])
    table = table.lower()
    columns = [Column(name, it.loaded, table) for name, it in zip(renamed, visible, strict=True)]
    columns += [replace(it, table=table) for it in rows.columns if it.is_implicit]
    return Rows(rows.plan, columns, rows.keys)


def typed(value: Value) -> Value:
    """A table has no column of the type of a bare NULL."""
    return scalars.cast(value, _without_null(value.type))


def _without_null(type: SqlType) -> SqlType:
    children = tuple(map(_without_null, type.children))
    return INTEGER if type == NULL else replace(type, children=children)


def _named_table(name: nodes.TableName, context: Context, mentions: Mentions) -> Rows:
    rows = _opened(context.environment.find_table(name, mentions), context, mentions)
    if context.shows_row_ids and context.environment.stored_table(name):
        rows.plan, position = rows.plan.number_rows()
        rows.columns += row_id(position, "", rows.columns)
    return rows


def _opened(table: SourceTable | View, context: Context, mentions: Mentions) -> Rows:
    if isinstance(table, View):
        return qualified(
            context.bind_query(table.query, context.for_view(table)), "", table.columns
        )
    columns = [
        Column(
            name, Value(*table.column(at)) if mentions is None or name.lower() in mentions else None
        )
        for at, name in enumerate(unique_names(table.names))
    ]
    return Rows(table.plan, columns)
