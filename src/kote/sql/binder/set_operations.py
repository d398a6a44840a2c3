"""UNION, INTERSECT and EXCEPT."""

from collections.abc import Sequence

from kote import _engine
from kote._engine import Plan
from kote.errors import BinderException
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.grouping import group_by_values
from kote.sql.binder.ordering import row_number
from kote.sql.binder.rows import Column, Rows, join
from kote.sql.syntax.nodes import SetOperation


def bind_set_operation(operation: SetOperation, context: Context) -> Rows:
    parts = [context.bind_query(operand, context) for operand in operation.operands]
    if context.correlation and any(part.keys for part in parts):
        for part in parts:
            context.correlation.attach(part)
    parts = of_one_type(_by_name(parts) if operation.by_name else parts, operation.kind.upper())
    if operation.kind == "union":
        rows = stacked(parts)
        return rows if operation.keeps_duplicates else distinct(rows)
    left, right = parts
    if not operation.keeps_duplicates:
        return among(distinct(left), right, operation.kind == "intersect")
    # The nth copy of a row meets the nth on the other side.
    numbers = [row_number(side, side.values) for side in parts]
    return among(left, right, operation.kind == "intersect", _engine.call("eq", *numbers))


def among(left: Rows, right: Rows, is_wanted: bool, *also: _engine.Expr) -> Rows:
    """The left rows that are in `right`, or that are not. NULL equals NULL."""
    sides = [side.keys + [scalars.sort_key(it) for it in side.values] for side in (left, right)]
    same = [_engine.call("is_same", *pair) for pair in zip(*sides, strict=True)]
    plan, _ = join(left.plan, right.plan, "semi" if is_wanted else "anti", [], [*same, *also])
    return Rows(plan, left.columns, left.keys)


def distinct(rows: Rows) -> Rows:
    grouped = group_by_values(rows, rows.values)
    return Rows(grouped.plan, list(map(Column, rows.names, grouped.values)), grouped.keys)


def stacked(parts: Sequence[Rows]) -> Rows:
    plan = Plan.concat([(part.plan, part.exprs) for part in parts])
    return parts[0].moved(plan, plan.columns)


def of_one_type(parts: Sequence[Rows], where: str) -> list[Rows]:
    if len({len(part.columns) for part in parts}) > 1:
        raise BinderException(f"Binder Error: each side of {where} needs as many columns")
    columns = [
        scalars.unify(it, where, forces=True)
        for it in zip(*(part.values for part in parts), strict=True)
    ]
    return [
        part.with_values(row) for part, row in zip(parts, zip(*columns, strict=True), strict=True)
    ]


def _by_name(parts: Sequence[Rows]) -> list[Rows]:
    names: dict[str, str] = {}
    for part in parts:
        if len({name.lower() for name in part.names}) < len(part.columns):
            raise BinderException("Binder Error: a side of UNION BY NAME repeats a column's name")
        for name in part.names:
            names.setdefault(name.lower(), name)
    aligned = []
    for part in parts:
        values = {column.name.lower(): column.value for column in part.columns}
        columns = [
            Column(it, values.get(key) or scalars.constant(None)) for key, it in names.items()
        ]
        aligned.append(Rows(part.plan, columns, part.keys))
    return aligned
