"""VALUES."""

import itertools
from collections.abc import Mapping, Sequence

from kote import _engine
from kote._engine import Plan, Table
from kote.errors import BinderException
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.rows import Column, Rows, one_row
from kote.sql.binder.set_operations import stacked
from kote.sql.syntax.nodes import Expression
from kote.sql.value import Value
from kote.sql_types import VARCHAR, SqlType


def bind_values(
    rows: Sequence[Sequence[Expression]], context: Context, types: Sequence[SqlType] = ()
) -> Rows:
    """Each column is cast to its type, or without `types` to the one that its values share."""
    if len({len(row) for row in rows}) > 1:
        raise BinderException("Binder Error: the rows of VALUES must all have the same length")
    start = one_row()
    binder = Expressions(start, context)
    binder.expects_vector = any(type.is_list for type in types)
    sources, table = [], []
    for row in rows:
        binder.rows = Rows(start.plan, [])
        binder.known.clear()
        table.append([binder.bind(node) for node in row])
        sources.append(binder.rows)
    written = list(zip(*table, strict=True))
    if types:
        columns = [
            [scalars.cast(it, to) for it in each] for each, to in zip(written, types, strict=True)
        ]
    else:
        columns = [scalars.unify(each, "VALUES", forces=True) for each in written]
    if context.correlation and any(source.keys for source in sources):
        for source in sources:
            context.correlation.attach(source)

    def is_constant(pair: tuple[Rows, Sequence[Value]]) -> bool:
        return not pair[0].keys and all(value.expr.is_literal for value in pair[1])

    parts = []
    pairs = zip(sources, zip(*columns, strict=True), strict=True)
    for are_constant, members in itertools.groupby(pairs, is_constant):
        run = list(members)
        if are_constant and len(run) > 1:
            parts.append(constant_rows([values for _, values in run]))
        else:
            parts += [Rows(it.plan, _named(values), it.keys) for it, values in run]
    return parts[0] if len(parts) == 1 else stacked(parts)


def constant_rows(rows: Sequence[Sequence[Value]]) -> Rows:
    """At least one row, of literals."""
    plan = Plan.scan(Table.of_length(len(rows)))
    values = [
        Value(
            _engine.lookup(
                _engine.array_of([it.expr.value for it in each], each[0].expr.type), plan.columns[0]
            ),
            each[0].type,
        )
        for each in zip(*rows, strict=True)
    ]
    return Rows(plan, _named(values))


def listed_rows(columns: Mapping[str, SqlType], rows: Sequence[Sequence[object]]) -> Rows:
    """A small table of Python values."""
    table = constant_rows(
        [
            list(map(scalars.cast, map(scalars.constant, row), columns.values()))
            for row in rows or [[None] * len(columns)]
        ]
    )
    return Rows(table.plan.limit(len(rows)), list(map(Column, columns, table.values)))


def text_rows(names: Sequence[str], rows: Sequence[Sequence[str | None]]) -> Rows:
    return listed_rows(dict.fromkeys(names, VARCHAR), rows)


def _named(values: Sequence[Value]) -> list[Column]:
    return [Column(f"col{place}", Value(it.expr, it.type)) for place, it in enumerate(values)]
