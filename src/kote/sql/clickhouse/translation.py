"""A query of ClickHouse as one of ours that has the same meaning."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from kote.errors import BinderException, CatalogException
from kote.messages import refuse
from kote.sources.table import unique_names
from kote.sql.clickhouse.dialect import NAMED_VALUE
from kote.sql.clickhouse.expressions import Expressions, Known, is_count
from kote.sql.clickhouse.names import name_of
from kote.sql.clickhouse.tables import Columns, open_files, open_function, stored_columns
from kote.sql.environment import StatementEnvironment
from kote.sql.readers.files import reading_for
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Item, Query, Select, Source


@dataclass(frozen=True)
class Translator:
    environment: StatementEnvironment
    joins_give_nulls: bool
    common_tables: Mapping[str, Columns] = field(default_factory=dict)
    values: Mapping[str, nodes.Expression] = field(default_factory=dict)
    """What WITH names, besides tables."""
    numbers: Iterator[int] = field(default_factory=itertools.count)

    def query(self, query: Query, is_outermost: bool = False) -> tuple[Query, Columns]:
        tables = []
        for table in query.common_tables:
            if table.name == NAMED_VALUE and isinstance(table.query.body, Select):
                (item,) = table.query.body.items
                self = replace(self, values={**self.values, item.alias or "": item.value})
                continue
            if table.may_recur:
                refuse("WITH RECURSIVE, in ClickHouse's dialect,")
            defined, columns = self.query(table.query)
            tables.append(replace(table, query=defined))
            self = replace(self, common_tables={**self.common_tables, table.name.lower(): columns})
        query, body = replace(query, common_tables=tuple(tables)), query.body
        if isinstance(body, Select):
            return self._select(body, query, is_outermost)
        if isinstance(body, nodes.SetOperation) and not (query.order or query.limit):
            operands, described = zip(*map(self.query, body.operands), strict=True)
            columns = [
                (it[0][0], any(flag for _, flag in it)) for it in zip(*described, strict=False)
            ]
            return replace(query, body=replace(body, operands=operands)), columns
        if isinstance(body, nodes.SetOperation):
            refuse("ORDER BY or LIMIT after a UNION, which ClickHouse applies to its last query,")
        if not isinstance(body, Query) or query.order:
            refuse("this kind of query, in ClickHouse's dialect,")
        inner, columns = self.query(body)
        return replace(query, body=inner), columns

    def _expressions(self, columns: list[Known]) -> Expressions:
        return Expressions(columns, lambda query: self.query(query)[0], self.values)

    def _select(self, select: Select, query: Query, is_outermost: bool) -> tuple[Query, Columns]:
        source, known = self._source(select.source) if select.source else (None, [])
        written = [each for item in select.items for each in _expanded(item, known)]
        aliases = {it.alias: it.value for it in select.items if it.alias}
        binder = self._expressions(known)
        binder.aliases = {**self.values, **aliases}
        items, columns = [], []
        for item in written:
            value = binder.item(item)
            name = item.alias or _column_name(item.value, known)
            is_unsigned = is_outermost and is_count(item.value)
            node = nodes.Cast(value.node, nodes.TypeName("ubigint")) if is_unsigned else value.node
            items.append(Item(node, name))
            columns.append((name, value.is_nullable))
        grouping = select.grouping
        if grouping:
            keys = [binder.value(key) for key in grouping.keys]
            if len(grouping.sets) > 1 and not all(key.is_nullable for key in keys):
                refuse("ROLLUP, CUBE or GROUPING SETS of a key that is not Nullable")
            grouping = replace(grouping, keys=tuple(key.node for key in keys))
        body = Select(
            tuple(items),
            source,
            select.where and binder.condition(select.where),
            grouping,
            select.having and binder.condition(select.having),
            tuple((name, binder.window(window)) for name, window in select.windows),
            select.qualify and binder.condition(select.qualify),
            select.distinct,
            tuple(binder.value(key).node for key in select.distinct_on),
        )
        order = (_by_position(key, written) for key in query.order)
        return replace(query, body=body, order=tuple(map(binder.sort_key, order))), columns

    def _source(self, source: Source) -> tuple[Source, list[Known]]:
        alias = f"_{next(self.numbers)}"
        if isinstance(source, nodes.Aliased) and not source.columns:
            alias, source = source.alias, source.source
        elif isinstance(source, nodes.TableName):
            alias = source.parts[-1].replace(".", "_")
        match source:
            case nodes.Join():
                return self._join(source)
            case nodes.TableFunction():
                source, columns = open_function(source.call, self.environment)
            case nodes.TableName(parts=[name]) if name.lower() in self.common_tables:
                columns = self.common_tables[name.lower()]
            case nodes.TableName() if stored := stored_columns(source, self.environment):
                columns = stored
            case nodes.TableName(parts=[name]) if "." in name:
                source, columns = open_files(reading_for("file", [name]), self.environment)
            case nodes.TableName():
                name = ".".join(source.parts)
                raise CatalogException(
                    f'Catalog Error: there is no table "{name}". A variable is Python({name}).'
                )
            case Query():
                source, columns = self.query(source)
            case _:
                refuse("this kind of table, in ClickHouse's dialect,")
        names = unique_names(name for name, _ in columns)
        known = [Known(alias, name, it[1]) for name, it in zip(names, columns, strict=True)]
        return nodes.Aliased(source, alias), known

    def _join(self, join: nodes.Join) -> tuple[Source, list[Known]]:
        (left, before), (right, added) = self._source(join.left), self._source(join.right)
        on = join.on and self._expressions(before + added).condition(join.on)
        using = {name.lower() for name in join.using}

        def optional(column: Known) -> Known:
            if column.name.lower() in using and not column.is_hidden:
                return column
            if self.joins_give_nulls or column.is_nullable:
                return column._replace(is_nullable=True)
            return column._replace(is_filled=True)

        if any(it.is_filled and it.name.lower() in using for it in before):
            refuse("USING a column that an earlier outer join fills with defaults")
        added = [it._replace(is_hidden=it.name.lower() in using) for it in added]
        if join.kind in ("left", "full"):
            added = list(map(optional, added))
        if join.kind in ("right", "full"):
            before = list(map(optional, before))
        known = before if join.kind in ("semi", "anti") else before + added
        return replace(join, left=left, right=right, on=on), known


def _expanded(item: Item, known: list[Known]) -> list[Item]:
    star = item.value
    if not isinstance(star, nodes.Star):
        return [item]
    if star.exclude or star.replace or star.rename or star.spreads:
        refuse("a star with modifiers, in ClickHouse's dialect,")
    chosen = [it for it in known if (it.table == star.table if star.table else not it.is_hidden)]
    if not chosen:
        raise BinderException("Binder Error: * matches no column")
    merged = {it.name.lower() for it in known if it.is_hidden}
    names = (
        (it.name,) if it.name.lower() in merged and not star.table else (it.table, it.name)
        for it in chosen
    )
    return [Item(nodes.Name(parts)) for parts in names]


def _column_name(node: nodes.Expression, known: list[Known]) -> str:
    """A column keeps its table's name only if an earlier table has one like it."""
    if isinstance(node, nodes.Name) and len(node.parts) == 2:
        first = next((it for it in known if it.name == node.parts[1]), None)
        if first is not None and first.table == node.parts[0]:
            return first.name
    return name_of(node)


def _by_position(key: nodes.SortKey, items: list[Item]) -> nodes.SortKey:
    place = key.value.text if isinstance(key.value, nodes.Constant) else ""
    if not (place.isdigit() and 1 <= int(place) <= len(items)):
        return key
    item = items[int(place) - 1]
    return replace(key, value=nodes.Name((item.alias,)) if item.alias else item.value)
