"""Subqueries in expressions, as joins with the rows that they are asked of."""

import itertools
from collections.abc import Callable
from typing import Protocol

from kote import _engine
from kote._engine import Expr
from kote.errors import BinderException
from kote.sql import analytics, scalars
from kote.sql.binder.context import Context
from kote.sql.binder.correlation import Correlation, Parts
from kote.sql.binder.rows import TRUE, Rows, all_true, join
from kote.sql.syntax.nodes import Call, Expression, Node, Query, Subquery
from kote.sql.value import Value
from kote.sql_types import BIGINT, BOOLEAN

_TOO_MANY = "a subquery used as an expression returned more than one row"
_IN = ("any", "=")
_KEYED_COLUMNS = 2
_EXTREMES = {"<": ["max"], "<=": ["max"], ">": ["min"], ">=": ["min"], "<>": ["min", "max"]}


class Outer(Protocol):
    """What binds the expressions around a subquery."""

    rows: Rows
    context: Context

    def bind(self, node: Expression) -> Value: ...
    def find(self, parts: Parts) -> Value | None: ...


def correlate(
    node: Node,
    outer: Outer,
    bind: Callable[[Context], Rows],
    accepts: Callable[[Correlation], bool],
) -> tuple[Rows, Correlation]:
    """Binds `node` within `outer`, with a domain unless lifting gives what the caller `accepts`."""
    correlation = Correlation(outer.find, node.body if isinstance(node, Query) else None)
    outer_names = outer.context.findings.outer_names
    if node not in outer_names:
        rows = bind(outer.context.within(correlation))
        if not correlation.used or (not correlation.needs_domain and accepts(correlation)):
            return rows, correlation
        outer_names[node] = list(correlation.used)
    correlation = correlation.with_domain(outer.rows, outer_names[node])
    rows = bind(outer.context.within(correlation))
    correlation.attach(rows)
    return rows, correlation


def _bind(subquery: Subquery, outer: Outer) -> tuple[Rows, Correlation]:
    def accepts(lifted: Correlation) -> bool:
        if subquery.kind in ("exists", "any"):
            return lifted.without_rows is None
        return not lifted.residual and (subquery.kind == "scalar" or lifted.without_rows is None)

    query = subquery.query
    return correlate(query, outer, lambda inner: inner.bind_query(query, inner), accepts)


def filter_by_subquery(term: Expression, outer: Outer) -> bool:
    """Applies a term of WHERE as a semi or an anti join, if it is one."""
    is_negated = isinstance(term, Call) and term.is_operator and term.name == "not"
    subquery = term.arguments[0] if isinstance(term, Call) and is_negated else term
    if not isinstance(subquery, Subquery):
        return False
    if subquery.kind != "exists" and (is_negated or (subquery.kind, subquery.operator) != _IN):
        return False
    operands = _operands(subquery, outer)
    rows, correlation = _bind(subquery, outer)
    conditions = correlation.conditions(rows.keys)
    if operands:
        conditions += _comparisons("=", operands, rows)
    kind = "anti" if is_negated else "semi"
    outer.rows.plan, _ = join(outer.rows.plan, rows.plan, kind, [], conditions)  # type: ignore[arg-type]
    return True


def bind_subquery(subquery: Subquery, outer: Outer) -> Value:
    operands = _operands(subquery, outer)
    rows, correlation = _bind(subquery, outer)
    if subquery.kind == "exists":
        return Value(_matches(outer.rows, rows, correlation.conditions(rows.keys)), BOOLEAN)
    if subquery.kind == "any":
        return _any(subquery.operator, operands, outer.rows, rows, correlation)
    _expect_columns(rows, 1)
    value = rows.values[0]
    if subquery.kind == "array":
        (elements,) = _summaries(outer.rows, rows, correlation, [("list", [value])])
        return scalars.call("coalesce", [elements, scalars.call("list_value", [])])
    if correlation.without_rows is not None:
        outer.rows.plan, (found, is_found) = join(
            outer.rows.plan,
            rows.plan,
            "first",
            [value.expr, TRUE],
            correlation.conditions(rows.keys),
        )
        cases = [Value(is_found, BOOLEAN), Value(found, value.type), correlation.without_rows[0]]
        is_null = cases[2].expr.is_literal and cases[2].expr.value is None
        return cases[1] if is_null else scalars.call("case", cases)
    return _only_value(outer.rows, rows, correlation)


def _only_value(outer: Rows, rows: Rows, correlation: Correlation) -> Value:
    value = rows.values[0]
    if not rows.keys and rows.plan.row_count in (0, 1):
        outer.plan, (found,) = join(outer.plan, rows.plan, "first", [value.expr])
        return Value(found, value.type)
    if not rows.keys:
        rows.plan = rows.plan.limit(2)
    first, count = _summaries(outer, rows, correlation, [("first", [value]), ("count_star", [])])
    is_ambiguous = scalars.call(">", [count, scalars.constant(1)])
    failure = scalars.cast(scalars.call("error", [scalars.constant(_TOO_MANY)]), value.type)
    return scalars.call("case", [is_ambiguous, failure, first])


def _operands(subquery: Subquery, outer: Outer) -> list[Value]:
    operand = subquery.operand
    if isinstance(operand, Call) and operand.name == "row":
        return [outer.bind(member) for member in operand.arguments]
    return [outer.bind(operand)] if operand else []


def _expect_columns(rows: Rows, count: int) -> None:
    if len(rows.columns) != count:
        raise BinderException(
            f"Binder Error: a subquery returns {len(rows.columns)} columns, not {count}"
        )


def _comparisons(operator: str, operands: list[Value], rows: Rows) -> list[Expr]:
    _expect_columns(rows, len(operands))
    if operator != "=" and len(operands) > 1:
        pair = [scalars.call("row", operands), scalars.call("row", rows.values)]
        return [scalars.call(operator, pair).expr]
    return [scalars.call(operator, pair).expr for pair in zip(operands, rows.values, strict=True)]


def _matches(outer: Rows, rows: Rows, conditions: list[Expr], only_if: Expr | None = None) -> Expr:
    plan = rows.plan if conditions else rows.plan.limit(1)
    outer.plan, (mark,) = join(outer.plan, plan, "first", [TRUE], conditions, only_if=only_if)
    return _engine.call("not", _is_null(mark))


def _summaries(
    outer: Rows, rows: Rows, correlation: Correlation, calls: list[tuple[str, list[Value]]]
) -> list[Value]:
    """Aggregates of each outer row's own rows. They may be NULL where it has none."""
    bound = [analytics.BoundCall(name, arguments) for name, arguments in calls]
    plan, keys, values = analytics.aggregate(rows.plan, rows.keys, bound)
    exprs = [value.expr for value in values]
    outer.plan, exprs = join(outer.plan, plan, "first", exprs, correlation.conditions(keys))
    return [Value(expr, value.type) for expr, value in zip(exprs, values, strict=True)]


def _is_null(value: Expr) -> Expr:
    return _engine.call("is_missing", value)


def _may_equal(
    operands: list[Value], outer: Rows, rows: Rows, conditions: list[Expr], tests: list[Expr]
) -> Expr:
    """Whether some row has NULL or the operand in each column, a NULL operand matching anything.

    As one condition that would compare all pairs. So the first columns get a join for each way to
    pass, in which they are keys or filters.
    """
    keyed = min(len(tests), _KEYED_COLUMNS)
    rest = [_engine.call("coalesce", test, TRUE) for test in tests[keyed:]]
    found = []
    for ways in itertools.product(("equal", "null operand", "null value"), repeat=keyed):
        if set(ways) == {"equal"} and not rest:
            continue
        chosen = list(zip(ways, operands, rows.values, tests, strict=False))
        keys = [test for way, _, _, test in chosen if way == "equal"]
        left = [_is_null(operand.expr) for way, operand, _, _ in chosen if way == "null operand"]
        right = [_is_null(value.expr) for way, _, value, _ in chosen if way == "null value"]
        candidates = Rows(rows.plan.filter(all_true(right)), [])
        only_if = all_true(left) if left else None
        found.append(_matches(outer, candidates, conditions + keys + rest, only_if))
    return scalars.call("or", [Value(each, BOOLEAN) for each in found]).expr


def _any(
    operator: str, operands: list[Value], outer: Rows, rows: Rows, correlation: Correlation
) -> Value:
    """True if the comparison is for some row, else NULL if it is that for some row, else false."""
    tests = _comparisons(operator, operands, rows)
    conditions = correlation.conditions(rows.keys)
    rows.plan = rows.plan.shared()
    if correlation.residual or len(operands) > 1:
        holds = _matches(outer, rows, conditions + tests)
        if operator == "=":
            is_unknown = _may_equal(operands, outer, rows, conditions, tests)
        else:
            is_unknown = _matches(outer, rows, [*conditions, _is_null(all_true(tests))])
    else:
        (operand,), (value,) = operands, rows.values
        if operator != "=" and value.type != operand.type:
            operand, value = scalars.unify([operand, value], "ANY")
        extremes = [(name, [value]) for name in _EXTREMES.get(operator, [])]
        counts = [("count_star", []), ("count", [value])]
        total, present, *ends = _summaries(outer, rows, correlation, counts + extremes)
        if ends:
            holds = scalars.call("or", [scalars.call(operator, [operand, it]) for it in ends]).expr
        else:
            holds = _matches(outer, rows, conditions + tests)
        # Every row counts as NULL when the operand is.
        zero = _engine.literal(0, BIGINT.engine)
        known = _engine.call("if_else", _is_null(operand.expr), zero, present.expr)
        is_unknown = _engine.call("gt", total.expr, known)
    false, null = (_engine.literal(truth, BOOLEAN.engine) for truth in (False, None))
    otherwise = _engine.call("if_else", is_unknown, null, false)
    return Value(_engine.call("if_else", holds, TRUE, otherwise), BOOLEAN)
