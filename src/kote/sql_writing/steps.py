"""A plan's operators, and the finished statement."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlglot import ErrorLevel, exp

from kote._engine import Expr, Plan, view_of_expr, view_of_plan, without_unused_columns
from kote.sql_writing.aggregates import Reductions
from kote.sql_writing.conversions import typed
from kote.sql_writing.phrases import refuse
from kote.sql_writing.relation import Relation, SortKey, Statement, ordering
from kote.sql_writing.sources import Sources, TableNames
from kote.sql_writing.values import Values
from kote.sql_writing.windows import WindowCall, windowed

# Rows must be read in their order, and what an outer join or an empty group lacks must be NULL.
_CLICKHOUSE_SETTINGS = {
    "max_threads": 1,
    "input_format_parquet_preserve_order": 1,
    "join_use_nulls": 1,
    "cast_keep_nullable": 1,
}


class Output(NamedTuple):
    name: str
    value: Expr


def statement_for(
    plan: Plan,
    outputs: Sequence[Output],
    dialect: str,
    names: TableNames,
    reserved: Collection[str],
) -> str:
    """`reserved` are names that tables may have."""
    statement = Statement(dialect, [*reserved, *(output.name for output in outputs)])
    sources = Sources(statement, names)
    labels = [output.name for output in outputs]
    projected = without_unused_columns(plan.project([it.value for it in outputs], labels))
    rows = _Steps(statement, sources).rows_of(projected)
    if not sources.reads_a_table:
        refuse("data in memory that no table holds: name one in `tables`")
    selected = []
    for name, column in zip(labels, projected.columns, strict=True):
        value = rows.columns[_id(column)]
        if column.type.kind == "duration":
            refuse(f"the column {name!r}, of durations")
        if column.type.zone:
            value = rows.say("in UTC", value)
        elif column.type.kind == "bool":
            value = rows.say("bool", value)
        selected.append(exp.alias_(value, name, quoted=True))
    query = rows.select(*selected)
    query.set("order", ordering(rows.order))
    query.set("with_", exp.With(expressions=statement.tables))
    if dialect == "clickhouse":
        settings = [exp.var(name).eq(value) for name, value in _CLICKHOUSE_SETTINGS.items()]
        query.set("settings", settings)
    return query.sql(dialect, pretty=True, unsupported_level=ErrorLevel.RAISE, copy=False)


def _id(column: Expr) -> int:
    return view_of_expr(column)[3]


class _Steps:
    """A plan that is used twice is written twice, so that no two tables share a column's name."""

    def __init__(self, statement: Statement, sources: Sources) -> None:
        self._statement, self._sources = statement, sources

    def rows_of(self, plan: Plan) -> Relation:
        (kind, *fields), inputs = view_of_plan(plan)
        match kind:
            case "scan":
                return self._sources.scan(*fields)
            case "shared":
                return self.rows_of(fields[0])
            case "cache":
                return self.rows_of(inputs[0])
            case "concat":
                return self._concat([self.rows_of(part) for part in inputs], *fields)
        step = getattr(self, f"_{kind}", None) or refuse(f"the step {kind!r}")
        rows: Relation = step(*map(self.rows_of, inputs), *fields)
        return rows

    def _values(self, rows: Relation, exprs: Sequence[Expr]) -> Values:
        return Values(rows, self._sources.look_up, exprs)

    def _filter(self, rows: Relation, terms: list[Expr]) -> Relation:
        rows.keep(exp.and_(*map(self._values(rows, terms), terms)))
        return rows

    def _project(self, rows: Relation, definitions: list[tuple[int, Expr]]) -> Relation:
        values = self._values(rows, [value for _, value in definitions])
        trees = {column: values(value) for column, value in definitions}
        rows.columns = {column: rows.column(tree) for column, tree in trees.items()}
        return rows

    def _sort(self, rows: Relation, keys: list[tuple[Expr, bool, bool]]) -> Relation:
        values = self._values(rows, [value for value, _, _ in keys])
        rows.order[:0] = [SortKey(values.ordered(value), *order) for value, *order in keys]
        return rows

    def _limit(self, rows: Relation, count: int | None, offset: int, from_end: bool) -> Relation:
        query = rows.select()
        query.set("order", ordering([key.reversed() if from_end else key for key in rows.order]))
        if count is not None:
            query = query.limit(min(count, 2**62), copy=False)
        rows.then(query.offset(min(offset, 2**62), copy=False) if offset else query)
        return rows

    def _number_rows(self, rows: Relation, column: int, first: int) -> Relation:
        number = rows.number()
        rows.columns[column] = rows.column(rows.say("_a + _b", number, first)) if first else number
        rows.order = [SortKey(number)]
        return rows

    def _window(self, rows: Relation, keys: list[Expr], fields: list[tuple[Any, ...]]) -> Relation:
        calls = [WindowCall(*each) for each in fields]
        values = self._values(rows, [*keys, *(it for call in calls for it in call.arguments)])
        partition = [values.key(key) for key in keys]
        for call in calls:
            value = windowed(rows, values, partition, call)
            rows.columns[_id(call.column)] = rows.column(value, call.function)
        return rows

    def _aggregate(
        self,
        rows: Relation,
        keys: list[tuple[int, Expr]],
        calls: list[tuple[Expr, str, list[Expr], float]],
        keeps_order: bool,
    ) -> Relation:
        arguments = (argument for _, _, arguments, _ in calls for argument in arguments)
        values = self._values(rows, [*(key for _, key in keys), *arguments])
        columns = {column: values.key(key) for column, key in keys}
        grouped = list({key.name: key for key in columns.values()}.values())
        reductions = Reductions(rows, values, grouped)
        selected = [key.copy() for key in grouped]

        def reduced(value: exp.Expr, hint: str) -> exp.Expr:
            column = self._statement.new_column(hint)
            selected.append(exp.alias_(value, column.name))
            return column

        for column, function, given, parameter in calls:
            columns[_id(column)] = reduced(reductions(function, given, parameter), function)
        order = []
        if keeps_order and keys:
            order.append(SortKey(reduced(rows.say("MIN(_a)", rows.number()), "row")))
        if not selected:
            reduced(rows.say("COUNT(*)"), "count")
        query = rows.select(*selected)
        query.set("group", exp.Group(expressions=[key.copy() for key in grouped]) if keys else None)
        result = Relation(self._statement, query, columns, order or map(SortKey, grouped))
        # A key that is a table's row number no longer brings that table's columns with it.
        for key_id, _ in keys:
            if self._sources.is_row_number(columns[key_id]):
                result.columns[key_id] = result.column(result.say("_a + 0", columns[key_id]))
        return result

    def _join(
        self,
        left: Relation,
        right: Relation,
        kind: str,
        left_keys: list[Expr],
        right_keys: list[Expr],
        residual: Expr | None,
        matches_missing: bool,
    ) -> Relation:
        if residual is not None:
            refuse("a join on more than equal keys")
        these = list(map(self._values(left, left_keys).key, left_keys))
        those = list(map(self._values(right, right_keys).key, right_keys))
        phrase = "is_same" if matches_missing else "_a = _b"
        tests = [left.say(phrase, *pair) for pair in zip(these, those, strict=True)]
        condition = exp.and_(*tests) if tests else left.say("1 = 1")
        if kind in ("first", "semi", "anti"):
            match_number = right.number(those)
            right.keep(right.say("_a = 0", match_number))
            right.order = []
        if kind == "full":
            # Where there is no left row this is NULL, which sorts last.
            left.order = [SortKey(left.number())]
        left.join(right, {"inner": "", "semi": "", "full": "FULL"}.get(kind, "LEFT"), condition)
        if kind == "anti":
            left.keep(left.say("_a IS NULL", match_number))
        left.columns = {**right.columns, **left.columns}
        left.order += right.order
        return left

    def _concat(self, parts: list[Relation], columns: list[Expr]) -> Relation:
        names = [self._statement.new_column(hint) for hint in ("part", "row", *[""] * len(columns))]
        queries = []
        for place, part in enumerate(parts):
            values = [
                part.say("integer", place),
                part.number(),
                *(typed(part, part.columns[_id(column)], column.type) for column in columns),
            ]
            queries.append(part.select(*map(exp.alias_, values, (name.name for name in names))))
        query: exp.Expr = queries[0]
        for other in queries[1:]:
            query = exp.Union(this=query, expression=other, distinct=False)
        by_id: dict[int, exp.Expr] = dict(zip(map(_id, columns), names[2:], strict=True))
        return Relation(self._statement, query, by_id, [SortKey(name) for name in names[:2]])
