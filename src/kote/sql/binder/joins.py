"""Joins in FROM."""

from collections.abc import Callable
from dataclasses import replace

from kote import _engine
from kote._engine import Expr
from kote.errors import BinderException
from kote.messages import refuse
from kote.sql import scalars
from kote.sql.binder.as_of import join_as_of
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.filters import apply_filter, extends_plan, terms_of
from kote.sql.binder.rows import Column, Rows, join
from kote.sql.binder.scope import Found, Scope
from kote.sql.binder.subqueries import correlate
from kote.sql.binder.table_functions import ROW_MAKERS, spread_list
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Expression, Join, Source
from kote.sql.value import Value
from kote.sql_types import BIGINT


def bind_join(node: Join, context: Context, bind: Callable[[Source, Context], Rows]) -> Rows:
    left = bind(node.left, context)
    if node.kind == "full" or node.method == "positional":
        left = left.projected()  # So that even a constant is NULL beside an unmatched row.
    before = Expressions(left, context)
    if (spread := _spread(node, before)) is not None:
        return spread
    right, correlation = correlate(
        node.right,
        before,
        lambda inner: bind(node.right, inner),
        lambda lifted: lifted.without_rows is None,
    )
    links = correlation.conditions(right.keys)
    right = Rows(right.plan, right.columns)
    _check_names(left, right)
    pairs = _shared_columns(node, left, right)
    equalities = [nodes.operator("=", *(Found((it.name,), it) for it in pair)) for pair in pairs]
    terms: list[Expression] = terms_of(node.on) if node.on else [*equalities]
    if links and (node.kind in ("right", "full") or node.method in ("asof", "positional")):
        refuse(f"{(node.method or node.kind).upper()} JOIN with a side that depends on other rows")

    if node.method == "positional":
        joined = _side_by_side(left, right)
    elif node.method == "asof":
        joined = join_as_of(node, left, right, terms, context)
    elif any(map(extends_plan, terms)):
        joined = _through_pairs(node.kind, left, right, links, terms, context)
    else:
        binder = Expressions(left, context, scope=Scope(left.columns + right.columns))
        conditions = links + [binder.condition(term) for term in terms]
        joined = _joined(node.kind, left, right, conditions)
    if pairs and node.kind not in ("semi", "anti"):
        _merge(joined, node.kind, pairs, left.columns + right.columns)
    return joined


def _spread(node: Join, left: Expressions) -> Rows | None:
    """`FROM t, unnest(t.items)` repeats the rows of `t`, with no join."""
    source = node.right.source if isinstance(node.right, nodes.Aliased) else node.right
    if not isinstance(source, nodes.TableFunction) or source.call.name not in ROW_MAKERS:
        return None
    if node.kind != "inner" or node.using or node.method or not source.mentions:
        return None
    spread = spread_list(source, left)
    alias = node.right if isinstance(node.right, nodes.Aliased) else None
    names = alias.columns if alias else ()
    for place, column in enumerate(spread.columns):
        column.name = names[place] if place < len(names) else column.name
        column.table = alias.alias.lower() if alias else source.call.name
    rows = Rows(spread.plan, left.rows.columns + spread.columns, spread.keys)
    if node.on:
        apply_filter(Expressions(rows, left.context), node.on)
    return rows


def _check_names(left: Rows, right: Rows) -> None:
    repeated = {it.table for it in left.columns} & {it.table for it in right.columns}
    for table in repeated - {"", "unnamed_subquery"}:
        names = [
            {it.name.lower() for it in side.columns if it.table == table} for side in (left, right)
        ]
        if names[0] & names[1] and table not in ROW_MAKERS:
            raise BinderException(
                f'Binder Error: the table "{table}" is in FROM twice. Give one of them an alias.'
            )


def _shared_columns(node: Join, left: Rows, right: Rows) -> list[tuple[Column, Column]]:
    """Those that USING or NATURAL compares."""
    names = node.using
    if node.method == "natural":
        others = {it.name.lower() for it in right.columns if not it.is_hidden}
        names = tuple(
            it.name for it in left.columns if not it.is_hidden and it.name.lower() in others
        )
        if not names:
            raise BinderException("Binder Error: the sides of a NATURAL JOIN share no column")

    def find(scope: Scope, name: str) -> Column:
        if (found := scope.find((name,))) is None:
            raise scope.unknown((name,))
        return found[0]

    scopes = [Scope(side.columns) for side in (left, right) if names]
    return [(find(scopes[0], name), find(scopes[1], name)) for name in names]


def _joined(kind: nodes.JoinKind, left: Rows, right: Rows, conditions: list[Expr]) -> Rows:
    if kind in ("right", "full") and left.keys:
        refuse(f"{kind.upper()} JOIN with a side that depends on other rows")
    if kind == "right":
        swapped = _joined("left", right, left, conditions)
        count = len(right.columns)
        return Rows(swapped.plan, swapped.columns[count:] + swapped.columns[:count])
    exprs = [] if kind in ("semi", "anti") else right.exprs
    plan, exprs = join(left.plan, right.plan, kind, exprs, conditions)
    added = [] if kind in ("semi", "anti") else right.moved(plan, exprs).columns
    return Rows(plan, left.columns + added, left.keys)


def _through_pairs(
    kind: nodes.JoinKind,
    left: Rows,
    right: Rows,
    links: list[Expr],
    terms: list[Expression],
    context: Context,
) -> Rows:
    """For a condition with a subquery: filters the pairs, and then finds each left row's."""
    if kind in ("right", "full"):
        refuse(f"a subquery in the condition of a {kind.upper()} JOIN")
    if kind != "inner":
        if context.correlation:
            context.correlation.attach(left)
        plan, number = left.plan.number_rows()
        left.plan = plan.shared()
    pairs = _joined("inner", left, right, links)
    moved = dict(zip(left.columns + right.columns, pairs.columns, strict=True))
    for term in terms:
        apply_filter(Expressions(pairs, context), term)
    if kind == "inner":
        return pairs
    matches = Rows(pairs.plan, [moved[it] for it in right.columns], [number]).projected()
    same = _engine.call("eq", number, matches.keys[0])
    return _joined(kind, left, Rows(matches.plan, matches.columns), [same])


def _side_by_side(left: Rows, right: Rows) -> Rows:
    left.plan, left_number = left.plan.number_rows()
    right.plan, right_number = right.plan.number_rows()
    numbered = Rows(right.plan, [*right.columns, Column("", Value(right_number, BIGINT))])
    joined = _joined("full", left, numbered, [_engine.call("eq", left_number, right_number)])
    number = _engine.call("coalesce", left_number, joined.columns.pop().value.expr)
    return Rows(joined.plan.sort([(number, False, False)]), joined.columns)


def _merge(
    joined: Rows, kind: nodes.JoinKind, pairs: list[tuple[Column, Column]], before: list[Column]
) -> None:
    """Makes each pair of USING one column, in the place of the left one."""
    after = dict(zip(before, map(replace, joined.columns), strict=True))
    merged: dict[Column, Column] = {}
    for left, right in ((after[left], after[right]) for left, right in pairs):
        right.is_hidden = True
        if kind in ("right", "full"):
            left.is_hidden = True
            sides = [left.value, right.value] if kind == "full" else [right.value]
            merged[left] = Column(left.name, scalars.call("coalesce", sides))
    joined.columns = [
        each for column in after.values() for each in (merged.get(column), column) if each
    ]
