"""The FROM clause."""

from collections.abc import Sequence

from kote.errors import BinderException
from kote.sources.redaction import MEMBER_SEPARATOR, shown
from kote.sources.table import Mentions, SourceTable
from kote.sql import scalars
from kote.sql.binder.context import Context, View
from kote.sql.binder.joins import bind_join
from kote.sql.binder.rows import Column, Rows, unique_names
from kote.sql.binder.sampling import apply_sample
from kote.sql.binder.table_functions import bind_table_function
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Source
from kote.sql.value import Value
from kote.sql_types import INTEGER, NULL


def bind_source(source: Source, context: Context, mentions: Mentions = None) -> Rows:
    match source:
        case nodes.TableName():
            common = context.common_tables.get(source.parts[0].lower())
            if common is not None and len(source.parts) == 1:
                return qualified(common(context), source.parts[0])
            table = context.environment.find_table(source, mentions)
            return qualified(_opened(table, context, mentions), _short_name(source.parts[-1]))
        case nodes.Aliased():
            rows = bind_source(source.source, context, None if source.columns else mentions)
            return qualified(rows, source.alias, source.columns)
        case nodes.TableFunction():
            found = bind_table_function(source, context)
            rows = found if isinstance(found, Rows) else _opened(found, context, mentions)
            return qualified(rows, source.call.name)
        case nodes.Sample():
            return apply_sample(bind_source(source.source, context, mentions), source, context)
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
    return Rows(rows.plan, columns, rows.keys)


def typed(value: Value) -> Value:
    """A table has no column of the type of a bare NULL."""
    return scalars.cast(value, INTEGER) if value.type == NULL else value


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


def _short_name(name: str) -> str:
    """A file is known by its name without its folder and its suffixes."""
    name = shown(name).rpartition(MEMBER_SEPARATOR)[2]
    return name.rpartition("/")[2].partition(".")[0] if "." in name else name
