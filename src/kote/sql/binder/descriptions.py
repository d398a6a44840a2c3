"""DESCRIBE and SUMMARIZE."""

from typing import NamedTuple

from kote.sql import analytics, scalars
from kote.sql.analytics import BoundCall
from kote.sql.binder.context import Context
from kote.sql.binder.naming import spelled
from kote.sql.binder.rows import Column, Rows
from kote.sql.binder.values import text_rows
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Query
from kote.sql.value import Value
from kote.sql_types import BIGINT, VARCHAR, SqlType, decimal

_QUARTILES = {"q25": 0.25, "q50": 0.5, "q75": 0.75}
_SUMMARY = {
    **dict.fromkeys(("column_name", "column_type", "min", "max"), VARCHAR),
    "approx_unique": BIGINT,
    **dict.fromkeys(("avg", "std", *_QUARTILES), VARCHAR),
    "count": BIGINT,
    "null_percentage": decimal(9, 2),
}


class Described(NamedTuple):
    name: str
    type: SqlType
    not_null: bool = False
    key: str | None = None
    default: str | None = None

    @property
    def nullable(self) -> str:
        return "NO" if self.not_null else "YES"


def described_columns(query: Query, context: Context) -> list[Described]:
    """A whole table's come with their rules."""
    match query.body:
        case nodes.Select([nodes.Item(nodes.Star(is_bare=True))], nodes.TableName() as name) if (
            not query.common_tables and (table := context.environment.stored_table(name))
        ):
            keys = {
                place: "PRI" if index.is_primary else "UNI"
                for index in sorted(table.indexes, key=lambda index: index.is_primary)
                if not index.name
                for place in index.columns
            }
            defaults = [spelled(it.default) if it.default else None for it in table.columns]
            return [
                Described(it.name, it.type, it.not_null, keys.get(place), defaults[place])
                for place, it in enumerate(table.columns)
            ]
    columns = context.bind_query(query, context.within(None)).columns
    return [Described(column.name, column.value.type) for column in columns]


def describe(query: Query, context: Context) -> Rows:
    return text_rows(
        ("column_name", "column_type", "null", "key", "default", "extra"),
        [
            [it.name, str(it.type), it.nullable, it.key, it.default, None]
            for it in described_columns(query, context)
        ],
    )


def summarize(query: Query, context: Context) -> Rows:
    """One pass gives a list for each statistic, and their elements become the rows."""
    rows = context.bind_query(query, context.within(None))
    wanted = [_statistics(value) for value in rows.values]
    plan, _, values = analytics.aggregate(
        rows.plan, [], [call for calls in wanted for call in calls.values()]
    )
    results = iter(values)
    summaries = []
    for column, calls in zip(rows.columns, wanted, strict=True):
        found = {name: next(results) for name in calls}
        found["column_name"] = scalars.constant(column.name)
        found["column_type"] = scalars.constant(str(column.value.type))
        nulls = scalars.call("-", [found["count"], found["present"]])
        share = scalars.call(
            "/", [nulls, scalars.call("nullif", [found["count"], scalars.constant(0)])]
        )
        found["null_percentage"] = scalars.call("*", [share, scalars.constant(100)])
        summaries.append(found)
    lists = [
        scalars.call(
            "list_value", [scalars.cast(it.get(name) or scalars.null(to), to) for it in summaries]
        )
        for name, to in _SUMMARY.items()
    ]
    plan, elements, _ = analytics.unnest(plan, lists)
    return Rows(plan, list(map(Column, _SUMMARY, elements)))


def _statistics(value: Value) -> dict[str, BoundCall]:
    names = {"min": "min", "max": "max", "approx_unique": "approx_count_distinct"}
    is_measured = value.type.is_number or value.type.is_timestamp or value.type.id == "DATE"
    names |= {"present": "count"} | ({"avg": "avg"} if is_measured else {})
    names |= {"std": "stddev"} if value.type.is_number else {}
    calls = {name: BoundCall(aggregate, [value]) for name, aggregate in names.items()}
    quantile = "quantile_cont" if value.type.is_float else "quantile_disc"
    for name, share in _QUARTILES.items() if is_measured else ():
        calls[name] = BoundCall(quantile, [value, scalars.constant(share)])
    return calls | {"count": BoundCall("count_star", [])}
