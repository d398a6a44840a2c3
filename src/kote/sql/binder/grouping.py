"""GROUP BY, aggregates, and the expressions that come after them."""

from collections.abc import Hashable, Mapping, Sequence

from kote import _engine
from kote._engine import Expr, Plan
from kote.errors import BinderException
from kote.messages import refuse
from kote.sql import analytics, scalars
from kote.sql.binder.correlation import Parts
from kote.sql.binder.expressions import Expressions, extract
from kote.sql.binder.ordering import listed_position
from kote.sql.binder.rows import TRUE, Column, Rows, join
from kote.sql.binder.shapes import Compound, Shapes
from kote.sql.syntax.nodes import Call, Expression, Grouping, Item, Node
from kote.sql.value import Value
from kote.sql_types import BIGINT, BOOLEAN

_GROUPING = ("grouping", "grouping_id")


def aggregates_in(node: Node) -> list[Call]:
    return [
        it
        for it in node.landmarks
        if isinstance(it, Call) and not it.over and analytics.is_aggregate(it.name)
    ]


class GroupedExpressions(Expressions):
    """Over groups: a column of FROM can be used only as part of a key."""

    def __init__(
        self, rows: Rows, before: Expressions, shapes: Shapes, keys: Mapping[Hashable, Value]
    ) -> None:
        super().__init__(rows, before.context, scope=before.scope)
        self._shapes = shapes
        self._keys = keys
        self._has_compound_keys = any(isinstance(shape, Compound) for shape in keys)
        self.flags: dict[Hashable, Expr] = {}
        """For each key that some grouping set leaves out, 1 in the rows of those sets."""

    def _compound(self, node: Expression) -> Value:
        if self._has_compound_keys and (key := self._keys.get(self._shapes.of(node))):
            return key
        if isinstance(node, Call) and node.name in _GROUPING:
            return self._grouping(node)
        return super()._compound(node)

    def find(self, parts: Parts) -> Value | None:
        if self.prefers_aliases and (found := self.scope.find(parts)):
            is_unqualified = len(found[1]) == len(parts) - 1
            if is_unqualified and not self._key(*found) and (aliased := self._alias(parts)):
                return aliased
        return super().find(parts)

    def _key(self, column: Column, fields: Parts) -> Value | None:
        for used in range(len(fields), -1, -1):
            if key := self._keys.get(self._shapes.of_column(column, fields[:used])):
                return extract(key, fields[used:])
        return None

    def _column(self, column: Column, fields: Parts) -> Value:
        self.local_uses += 1
        if key := self._key(column, fields):
            return key
        raise BinderException(
            f'Binder Error: the column "{column.name}" must be in GROUP BY, or inside an aggregate'
        )

    def _grouping(self, call: Call) -> Value:
        zero, two = (_engine.literal(number, BIGINT.engine) for number in (0, 2))
        bits = zero
        for shape in map(self._shapes.of, call.arguments):
            if shape not in self._keys:
                raise BinderException("Binder Error: GROUPING takes only keys of GROUP BY")
            bits = _engine.call("add", _engine.call("mul", bits, two), self.flags.get(shape, zero))
        return Value(bits, BIGINT)


def group(
    binder: Expressions, grouping: Grouping, items: Sequence[Item], calls: Sequence[Call]
) -> GroupedExpressions:
    shapes = Shapes(binder)
    written = _keys_written(grouping, items)
    keys = {shapes.of(node): binder.bind(node) for node in written}
    bound = {shapes.of(call): _bind_aggregate(binder, call) for call in calls}
    chosen = [range(len(written))] if grouping.by_all else grouping.sets
    sets = [{shapes.of(written[place]) for place in each} for each in chosen]

    rows = binder.rows
    source = rows.plan if len(sets) == 1 else rows.plan.shared()
    parts = [_grouping_set(binder, source, keys, each, list(bound.values())) for each in sets]
    partial = [shape for shape in keys if any(shape not in each for each in sets)]
    grouped = parts[0]
    flags: list[Expr] = []
    if len(parts) > 1:
        marks = [
            [_engine.literal(int(it not in each), BIGINT.engine) for it in partial] for each in sets
        ]
        plan = Plan.concat(
            [(it.plan, it.exprs + mark) for it, mark in zip(parts, marks, strict=True)]
        )
        grouped, flags = grouped.moved(plan, plan.columns), plan.columns[len(grouped.exprs) :]

    values = grouped.values
    found = dict(zip(keys, values, strict=False))
    after = GroupedExpressions(grouped, binder, shapes, found)
    after.flags = dict(zip(partial, flags, strict=True))
    results = dict(zip(bound, values[len(keys) :], strict=True))
    after.known.update({call: results[shapes.of(call)] for call in calls})
    # Even a constant key is NULL in the sets that leave it out.
    after.known.update({it: found[shapes.of(it)] for it in written if shapes.of(it) in partial})
    return after


def over_no_rows(binder: Expressions, calls: Sequence[Call]) -> GroupedExpressions:
    """Binds expressions as if the aggregates in them had seen no row."""
    after = GroupedExpressions(binder.rows, binder, Shapes(binder), {})
    after.known.update({it: analytics.over_no_rows(binder.analytic_call(it)) for it in calls})
    return after


def _keys_written(grouping: Grouping, items: Sequence[Item]) -> list[Expression]:
    if grouping.by_all:
        aliases = {it.alias.lower() for it in items if it.alias and aggregates_in(it.value)}
        return [
            item.value
            for item in items
            if not any(isinstance(it, Call) and _is_late(it) for it in item.value.landmarks)
            and item.value.mentions.keys() - aliases
        ]
    places = [listed_position(key, len(items), "GROUP BY") for key in grouping.keys]
    return [
        key if place is None else items[place].value
        for key, place in zip(grouping.keys, places, strict=True)
    ]


def _is_late(call: Call) -> bool:
    return bool(call.over) or analytics.is_aggregate(call.name) or call.name in _GROUPING


def _bind_aggregate(binder: Expressions, call: Call) -> analytics.BoundCall:
    correlation = binder.context.correlation
    before = binder.local_uses, correlation.uses if correlation else 0
    bound = binder.analytic_call(call)
    if correlation and binder.local_uses == before[0] and correlation.uses > before[1]:
        refuse("an aggregate, inside a subquery, of only the outer query's columns")
    return bound


def _grouping_set(
    binder: Expressions,
    source: Plan,
    keys: Mapping[Hashable, Value],
    chosen: set[Hashable],
    calls: list[analytics.BoundCall],
) -> Rows:
    """All of `keys`, NULL unless they are chosen, and then the results of `calls`."""
    present = [value for shape, value in keys.items() if shape in chosen]
    grouped = group_by_values(Rows(source, [], binder.rows.keys), present, calls)
    found, results = iter(grouped.values), grouped.values[len(present) :]
    values = [next(found) if it in chosen else scalars.null(keys[it].type) for it in keys]
    rows = Rows(grouped.plan, [Column("", value) for value in values + results], grouped.keys)
    correlation = binder.context.correlation
    if present or not rows.keys or correlation is None or correlation.domain is None:
        return rows

    # An aggregate without keys has a row even for outer rows that gave it no input.
    whole = Rows(correlation.domain, [], correlation.domain.columns).projected()
    same = [_engine.call("is_same", *pair) for pair in zip(whole.keys, rows.keys, strict=True)]
    whole.plan, (*found_exprs, mark) = join(
        whole.plan, rows.plan, "first", [*(value.expr for value in results), TRUE], same
    )
    for call, result, expr in zip(calls, results, found_exprs, strict=True):
        cases = [Value(mark, BOOLEAN), Value(expr, result.type), analytics.over_no_rows(call)]
        values.append(scalars.call("case", cases))
    whole.columns = [Column("", value) for value in values]
    return whole


def group_by_values(
    rows: Rows, values: Sequence[Value], calls: Sequence[analytics.BoundCall] = ()
) -> Rows:
    """Unnamed columns: each distinct combination of `values`, then the results of `calls`."""
    keys = [scalars.sort_key(value) for value in values]
    # Where a key is not the value itself, one of the group's values stands for it.
    stand_ins = [
        analytics.BoundCall("first", [value])
        for key, value in zip(keys, values, strict=True)
        if key is not value.expr
    ]
    plan, found, results = analytics.aggregate(rows.plan, rows.keys + keys, [*calls, *stand_ins])
    firsts = iter(results[len(calls) :])
    grouped = [
        Value(column, value.type) if key is value.expr else next(firsts)
        for key, value, column in zip(keys, values, found[len(rows.keys) :], strict=True)
    ]
    columns = [Column("", value) for value in grouped + results[: len(calls)]]
    return Rows(plan, columns, found[: len(rows.keys)])
