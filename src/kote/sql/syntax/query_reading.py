"""Reads sqlglot's tree of a query."""

import itertools
import math
from dataclasses import replace
from typing import cast

from sqlglot import exp

from kote.errors import ParserException
from kote.messages import refuse
from kote.sql.syntax import nodes
from kote.sql.syntax.nesting import MAX_NESTING, too_deep
from kote.sql.syntax.nodes import Expression, Query, SortKey, Source
from kote.sql.syntax.trees import (
    Parsed,
    carried,
    clauses,
    expression_of,
    incomplete,
    item_of,
    name_of,
    optional_expression,
)

MAX_GROUPING_SETS = 4096

_MODIFIERS = ("with_", "order", "limit", "offset")


def read_query(tree: exp.Expr | None) -> Query:
    body: nodes.Select | nodes.Values | nodes.SetOperation | Query
    if isinstance(tree, Parsed):
        return carried(tree, Query)
    if isinstance(tree, exp.Select):
        body = _select(tree)
    elif isinstance(tree, exp.SetOperation):
        body = _set_operation(tree)
    elif isinstance(tree, exp.Values):
        body = _values(tree)
    elif isinstance(tree, exp.Subquery):
        clauses(tree, "this", *_MODIFIERS)
        body = read_query(tree.this)
    else:
        raise incomplete("a query")
    return _modified(body, tree)


def _modified(
    body: nodes.Select | nodes.Values | nodes.SetOperation | Query, tree: exp.Expr
) -> Query:
    with_, order, limit, offset = map(tree.args.get, _MODIFIERS)
    if isinstance(body, Query) and not (with_ or order or limit or offset):
        return body
    return Query(
        body,
        read_common_tables(with_),
        read_order(order),
        _limit(limit) if limit else None,
        expression_of(clauses(offset, "expression")[0]) if offset else None,
    )


def _limit(tree: exp.Expr) -> Expression | None:
    count, options, _ = clauses(
        tree, "count" if isinstance(tree, exp.Fetch) else "expression", "limit_options", "direction"
    )
    if options:
        clauses(options, "rows")
    if isinstance(tree, exp.Fetch) and not isinstance(count, Parsed):
        return nodes.Constant("number", count.name if count else "1")
    return None if isinstance(count, exp.Var) else expression_of(count)


def read_common_tables(tree: exp.With | None) -> tuple[nodes.CommonTable, ...]:
    if not tree:
        return ()
    definitions, is_recursive = clauses(tree, "expressions", "recursive")
    tables = []
    for definition in definitions:
        query, alias, _ = clauses(definition, "this", "alias", "materialized")
        columns = tuple(map(name_of, alias.columns))
        tables.append(nodes.CommonTable(alias.name, columns, read_query(query), bool(is_recursive)))
    return tuple(tables)


def read_order(tree: exp.Expr | None) -> tuple[SortKey, ...]:
    if not tree:
        return ()
    keys = []
    for ordered in clauses(tree, "expressions")[0]:
        value, descending, nulls_first = clauses(ordered, "this", "desc", "nulls_first")
        keys.append(SortKey(expression_of(value), bool(descending), bool(nulls_first)))
    return tuple(keys)


def read_window(tree: exp.Window) -> nodes.Window:
    base, partition, order, frame, *_ = clauses(
        tree, "alias", "partition_by", "order", "spec", "this", "over"
    )
    return nodes.Window(
        base.name.lower() if base else "",
        tuple(map(expression_of, partition or ())),
        read_order(order),
        _frame(frame) if frame else None,
    )


def _frame(tree: exp.WindowSpec) -> nodes.Frame:
    def bound(value: str | exp.Expr | None, side: str | None) -> nodes.Bound:
        if not side:
            if value not in ("CURRENT ROW", None):
                raise incomplete("PRECEDING or FOLLOWING")
            return nodes.Bound("current")
        offset = None if value == "UNBOUNDED" else expression_of(cast(exp.Expr, value))
        return nodes.Bound("preceding" if side.upper() == "PRECEDING" else "following", offset)

    unit, start, start_side, end, end_side, exclude = clauses(
        tree, "kind", "start", "start_side", "end", "end_side", "exclude"
    )
    first, last = bound(start, start_side), bound(end, end_side)
    sides = ["preceding", "current", "following"]
    if (
        sides.index(first.side) > sides.index(last.side)
        or (first.side == "following" and first.offset is None)
        or (last.side == "preceding" and last.offset is None)
    ):
        raise ParserException("Parser Error: a window's frame cannot start after it ends")
    return nodes.Frame(unit.lower(), first, last, exclude.name.lower() if exclude else "no others")


def _values(tree: exp.Values) -> nodes.Values:
    rows = clauses(tree, "expressions", "alias", *_MODIFIERS)[0]
    return nodes.Values(tuple(tuple(map(expression_of, row.expressions)) for row in rows))


def _set_operation(tree: exp.SetOperation) -> nodes.SetOperation:
    def form(operation: exp.Expr) -> tuple[str, bool, bool]:
        distinct, by_name, *_ = clauses(
            operation, "distinct", "by_name", "this", "expression", *_MODIFIERS
        )
        return operation.key, not distinct, bool(by_name)

    operands, rest = [tree.expression], tree.this
    while (
        isinstance(rest, exp.Union)
        and form(rest) == form(tree)
        and not any(map(rest.args.get, _MODIFIERS))
    ):
        operands.append(rest.expression)
        rest = rest.this
    kind, keeps_duplicates, by_name = form(tree)
    queries = tuple(read_query(operand) for operand in [rest, *reversed(operands)])
    return nodes.SetOperation(kind, queries, keeps_duplicates, by_name)  # type: ignore[arg-type]


def _select(tree: exp.Select) -> nodes.Select:
    items, from_, joins, where, group, having, windows, qualify, distinct, sample, *_ = clauses(
        tree,
        *("expressions", "from_", "joins", "where", "group", "having", "windows", "qualify"),
        *("distinct", "sample", *_MODIFIERS),
    )
    if joins and not from_:
        raise incomplete("FROM before JOIN")
    source = read_source(from_.this, joins) if from_ else None
    if source and sample:
        source = _sample(source, sample)
    on = distinct.args.get("on") if distinct else None
    return nodes.Select(
        tuple(nodes.Item(nodes.Star()) if type(it) is exp.Star else item_of(it) for it in items),
        source,
        optional_expression(where),
        _grouping(group) if group else None,
        optional_expression(having),
        tuple((window.name.lower(), read_window(window)) for window in windows or ()),
        optional_expression(qualify),
        bool(distinct),
        tuple(map(expression_of, on.expressions)) if on else (),
    )


def _grouping(tree: exp.Group) -> nodes.Grouping:
    elements, by_all, rollups, cubes = clauses(tree, "expressions", "all", "rollup", "cube")
    if not elements:
        return nodes.Grouping(by_all=by_all)
    for suffix in [*(rollups or ()), *(cubes or ())]:
        elements = [type(suffix)(expressions=elements)]
    keys: list[Expression] = []

    def positions(element: exp.Expr) -> tuple[int, ...]:
        value = expression_of(element)
        is_tuple = isinstance(value, nodes.Call) and value.is_operator and value.name == "row"
        members = cast(nodes.Call, value).arguments if is_tuple else (value,)
        keys.extend(members)
        return tuple(range(len(keys) - len(members), len(keys)))

    def sets_of(element: exp.Expr) -> list[tuple[int, ...]]:
        if isinstance(element, exp.GroupingSets):
            return [each for member in element.expressions for each in sets_of(member)]
        if not isinstance(element, exp.Rollup | exp.Cube):
            return [positions(element)]
        members = [positions(member) for member in element.expressions]
        if isinstance(element, exp.Rollup):
            return [sum(members[:count], ()) for count in range(len(members), -1, -1)]
        return combined([[member, ()] for member in members])

    def combined(choices: list[list[tuple[int, ...]]]) -> list[tuple[int, ...]]:
        if math.prod(map(len, choices)) > MAX_GROUPING_SETS:
            raise ParserException(f"Parser Error: more than {MAX_GROUPING_SETS} grouping sets")
        return [sum(chosen, ()) for chosen in itertools.product(*choices)]

    sets = combined([sets_of(element) for element in elements])
    return nodes.Grouping(tuple(keys), tuple(sets))


def read_source(first: exp.Expr | None, joins: list[exp.Join] | None = None) -> Source:
    """A comma binds less tightly than JOIN, though sqlglot lists both alike."""
    if len(joins or ()) > MAX_NESTING:
        raise too_deep()
    listed = [_table(first)]
    for join in [*(cast(exp.Expr, first).args.get("joins") or ()), *(joins or ())]:
        right, on, using, side, kind, method = clauses(
            join, "this", "on", "using", "side", "kind", "method"
        )
        if not (on or using or side or kind or method):
            listed.append(read_source(right))
            continue
        if (kind == "OUTER" and not side) or (kind in ("INNER", "CROSS") and side):
            raise incomplete("LEFT, RIGHT or FULL before OUTER JOIN, and before no other")
        if kind in ("SEMI", "ANTI") and side not in (None, "LEFT"):
            refuse(f"{side} {kind} JOIN")
        listed[-1] = nodes.Join(
            listed[-1],
            read_source(right),
            (kind if kind in ("SEMI", "ANTI") else side or "inner").lower(),  # type: ignore[arg-type]
            optional_expression(on),
            tuple(map(name_of, using or ())),
            (method or "").lower(),  # type: ignore[arg-type]
        )
    source = listed[0]
    for other in listed[1:]:
        source = nodes.Join(source, other)
    return source


def read_table_name(tree: exp.Expr) -> nodes.TableName:
    if not isinstance(tree, exp.Table) or not isinstance(tree.this, exp.Identifier):
        raise incomplete("a table's name")
    return nodes.TableName(tuple(part.name for part in tree.parts))


def _table(tree: exp.Expr | None) -> Source:
    source: Source
    if isinstance(tree, exp.Table):
        this, ordinality, *_ = clauses(
            tree, "this", "ordinality", "db", "catalog", "alias", "sample", "joins", "pivots"
        )
        if isinstance(this, exp.Values):
            source = read_query(this)
        elif isinstance(this, Parsed):
            source = nodes.TableFunction(carried(this, nodes.Call), bool(ordinality))
        else:
            source = read_table_name(tree)
    elif isinstance(tree, exp.Subquery):
        inner = clauses(tree, "this", "alias", "sample", "joins", "pivots", *_MODIFIERS)[0]
        is_source = isinstance(inner, exp.Table | exp.Subquery | exp.Values)
        source = read_source(inner) if is_source else read_query(inner)
        if any(map(tree.args.get, _MODIFIERS)):
            source = _modified(nodes.all_of(source), tree)
    elif isinstance(tree, exp.Values):
        source = read_query(tree)
    elif isinstance(tree, Parsed):
        source = tree.this
    else:
        raise incomplete("a table")
    source = _aliased(source, tree)
    for pivot in tree.args.get("pivots") or ():
        source = _aliased(replace(pivot.this.this, source=source), pivot)
    return _sample(source, tree.args["sample"]) if tree.args.get("sample") else source


def _aliased(source: Source, tree: exp.Expr) -> Source:
    alias = tree.args.get("alias")
    return (
        nodes.Aliased(source, alias.name, tuple(map(name_of, alias.columns))) if alias else source
    )


def _sample(source: Source, tree: exp.TableSample) -> Source:
    size, percent, seed, method = clauses(tree, "size", "percent", "seed", "method")
    if method and method.name.upper() not in ("RESERVOIR", "BERNOULLI", "SYSTEM"):
        refuse(f"the sampling method {method.name}")
    amount = expression_of(size or percent)
    is_exact = not percent or bool(method and method.name.upper() == "RESERVOIR")
    return nodes.Sample(source, amount, bool(percent), int(seed.name) if seed else None, is_exact)
