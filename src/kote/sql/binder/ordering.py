"""ORDER BY, LIMIT and OFFSET."""

from collections.abc import Sequence

from kote import _engine
from kote._engine import Expr
from kote.errors import BinderException
from kote.running import first_row
from kote.sql import scalars
from kote.sql.analytics import Ordering
from kote.sql.analytics.aggregates import sorted_by
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.rows import Rows, one_row
from kote.sql.binder.stars import spread
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Expression
from kote.sql.value import Value
from kote.sql_types import BIGINT

_SAFE_DIGITS = 18


def listed_position(key: Expression, count: int, clause: str) -> int | None:
    """The place in the select list that a number stands for."""
    if isinstance(key, nodes.Position) and clause == "ORDER BY":
        number = key.number
    elif (
        isinstance(key, nodes.Constant) and key.kind == "number" and key.text.lstrip("-").isdigit()
    ):
        number = int(key.text)
    else:
        return None
    if not 1 <= number <= count:
        raise BinderException(f"Binder Error: a number in {clause} must be from 1 to {count}")
    return number - 1


def bind_order(
    keys: Sequence[nodes.SortKey],
    binder: Expressions,
    names: Sequence[str],
    values: Sequence[Value],
) -> list[Ordering]:
    """A bare name or number means a column of the result before it means anything else."""
    named = {name.lower(): value for name, value in zip(names[::-1], values[::-1], strict=True)}

    def bound(key: Expression) -> Value:
        if (place := listed_position(key, len(values), "ORDER BY")) is not None:
            return values[place]
        if isinstance(key, nodes.Name) and len(key.parts) == 1 and key.parts[0].lower() in named:
            return named[key.parts[0].lower()]
        if isinstance(key, nodes.Parameter) or (
            isinstance(key, nodes.Constant) and key.kind != "null"
        ):
            raise BinderException(
                "Binder Error: ordering by a constant or a parameter has no effect"
            )
        return binder.bind(key)

    orderings = []
    for key in keys:
        is_all = isinstance(key.value, nodes.Star) and key.value.is_bare
        chosen = values if is_all else [bound(each) for each, _ in spread(key.value, binder)]
        orderings += [Ordering(value, key.descending, key.nulls_first) for value in chosen]
    return orderings


def apply_order(rows: Rows, orderings: Sequence[Ordering]) -> None:
    ties = [
        key._replace(value=finer)
        for key in orderings
        if (finer := scalars.unbounded_cosine(key.value))
    ]
    rows.plan = sorted_by(rows.plan, [*orderings, *ties])


def limits_of(query: nodes.Query, context: Context) -> tuple[int | None, int]:
    return _count(query.limit, context, "LIMIT"), _count(query.offset, context, "OFFSET") or 0


def apply_limit(rows: Rows, query: nodes.Query, context: Context) -> None:
    count, offset = limits_of(query, context)
    if not rows.keys:
        rows.plan = rows.plan.limit(count, offset)
        return
    number = row_number(rows, [])
    rows.plan = rows.plan.filter(_engine.call("ge", number, _engine.literal(offset, number.type)))
    if count is not None:
        end = _engine.literal(min(offset + count, 2**63 - 1), number.type)
        rows.plan = rows.plan.filter(_engine.call("lt", number, end))


def row_number(rows: Rows, values: Sequence[Value]) -> Expr:
    """From 0, among the rows with the same keys and `values`."""
    keys = rows.keys + [scalars.sort_key(value) for value in values]
    rows.plan, (number,) = rows.plan.window(keys, [("row_number", [], 0)], keeps=False)
    return number


def constant_of(node: Expression, context: Context, clause: str) -> Value:
    """The value of an expression that uses no column. A subquery in it runs now."""
    binder = Expressions(one_row(), context.within(None))
    try:
        value = binder.bind(node)
    except BinderException as error:
        raise BinderException(f"{error} {clause} must be the same for every row.") from None
    if value.expr.is_literal:
        return value
    context.findings.is_repeatable = False
    return Value(first_row(binder.rows.plan, [value.expr])[0], value.type)


def _count(node: Expression | None, context: Context, clause: str) -> int | None:
    if node is None:
        return None
    match node:
        case nodes.Constant("number", text) if text.isdecimal() and len(text) <= _SAFE_DIGITS:
            return int(text)
    count = constant_of(
        nodes.Cast(node, nodes.TypeName(BIGINT.id.lower())), context, clause
    ).expr.value
    assert count is None or isinstance(count, int)
    if count is not None and count < 0:
        raise BinderException(f"Binder Error: {clause} cannot be negative")
    return count
