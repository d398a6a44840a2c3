"""PIVOT and UNPIVOT, as the queries that they stand for."""

import itertools
import math

from kote.errors import BinderException
from kote.messages import refuse
from kote.running import first_row
from kote.sql import analytics, scalars
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.naming import column_name
from kote.sql.binder.ordering import constant_of
from kote.sql.binder.rows import Rows
from kote.sql.binder.stars import expand_items, name_of
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Call, Constant, Expression, Item, Name, Query, Select, operator
from kote.sql.value import Value

MAX_PIVOT_COLUMNS = 100_000

_INPUT = nodes.TableName(("pivot input",))
_TEXT = nodes.TypeName("varchar")


def bind_pivot(node: nodes.Pivot | nodes.Unpivot, rows: Rows, context: Context) -> Rows:
    """`rows` are those of the node's source, as a table."""
    if rows.keys:
        refuse("PIVOT or UNPIVOT of rows that depend on an outer query")
    context = context.within(None).defining(_INPUT.parts[0], lambda _: rows.projected())
    if isinstance(node, nodes.Pivot):
        return context.bind_query(_pivot(node, rows, context), context)
    return context.bind_query(_unpivot(node, rows, context), context)


def _pivot(node: nodes.Pivot, rows: Rows, context: Context) -> Query:
    """First a row for each cell that has input, then a column for each combination of choices."""
    using = node.using or (Item(Call("count_star", ())),)
    if not all(map(_has_aggregate, using)):
        raise BinderException("Binder Error: each value of PIVOT's USING needs an aggregate")
    used = {name for it in (*using, *(each.value for each in node.on)) for name in it.mentions}
    names = node.keys or [name for name in rows.names if name.lower() not in used]
    keys = [Item(Name((name,))) for name in names]
    if not node.on:
        return _grouped(keys, list(using), _INPUT)
    choices = [_choices(spread, context) for spread in node.on]
    if math.prod(map(len, choices)) * len(using) > MAX_PIVOT_COLUMNS:
        raise BinderException(f"Binder Error: PIVOT makes at most {MAX_PIVOT_COLUMNS} columns")
    axes = [
        Item(it.value if it.choices else nodes.Cast(it.value, _TEXT), f"pivot axis {place}")
        for place, it in enumerate(node.on)
    ]
    results = [Item(it.value, f"pivot result {place}") for place, it in enumerate(using)]
    nothing = Constant("boolean", "false")
    empties = [
        nodes.Subquery("scalar", Query(Select((it,), _INPUT, nothing)), "") for it in results
    ]
    cells = []
    for chosen in itertools.product(*choices):
        pairs = zip(axes, chosen, strict=True)
        test = operator("and", *(operator("is_same", _column(it), to.value) for it, to in pairs))
        has_input = operator(">", Call("count_star", (), filter=test), Constant("number", "0"))
        for written, result, empty in zip(using, results, empties, strict=True):
            label = [choice.alias or "" for choice in chosen]
            label += [written.alias or column_name(written.value)] * (
                len(using) > 1 or bool(written.alias)
            )
            found = Call("first", (_column(result),), filter=test)
            cells.append(Item(operator("case", has_input, found, empty), "_".join(label)))
    if not keys and not cells:
        raise BinderException("Binder Error: this PIVOT would have no column")
    return _grouped(keys, cells, _grouped(keys + axes, results, _INPUT))


def _has_aggregate(item: Item) -> bool:
    return any(isinstance(it, Call) and analytics.is_aggregate(it.name) for it in item.landmarks)


def _column(item: Item) -> Name:
    return Name((item.alias or "",))


def _grouped(keys: list[Item], values: list[Item], source: nodes.Source) -> Query:
    places = tuple(Constant("number", str(place + 1)) for place in range(len(keys)))
    grouping = nodes.Grouping(places, (tuple(range(len(keys))),))
    return Query(Select((*keys, *values), source, grouping=grouping))


def _choices(spread: nodes.Spread, context: Context) -> list[Item]:
    """Each with its label. Those that are not listed are found now."""
    if spread.choices:
        return [_labelled(choice, context) for choice in spread.choices]
    context.findings.is_repeatable = False
    text = Item(nodes.Cast(spread.value, _TEXT), "text")
    is_present = operator("not", operator("is_null", spread.value))
    distinct = Query(
        Select((text,), _INPUT, is_present, distinct=True),
        limit=Constant("number", str(MAX_PIVOT_COLUMNS + 1)),
    )
    listed = Item(Call("list", (_column(text),), order=(nodes.SortKey(_column(text)),)))
    rows = context.bind_query(Query(Select((listed,), distinct)), context)
    texts = scalars.python_value(Value(first_row(rows.plan, rows.exprs)[0], rows.values[0].type))
    assert isinstance(texts, list | None)
    return [Item(Constant("string", each), each) for each in texts or ()]


def _labelled(choice: Item, context: Context) -> Item:
    value: Expression = choice.value
    if isinstance(value, Name):
        value = Constant("string", ".".join(value.parts))  # A bare word stands for itself.
    text = scalars.python_value(constant_of(nodes.Cast(value, _TEXT), context, "A value of PIVOT"))
    return Item(value, choice.alias or ("NULL" if text is None else str(text)))


def _unpivot(node: nodes.Unpivot, rows: Rows, context: Context) -> Query:
    binder = Expressions(rows, context)
    items = expand_items(node.on, binder)
    if any(isinstance(it.value, Call) and it.value.name == "row" for it in items):
        refuse("UNPIVOT into several values")
    used = {name for item in items for name in item.mentions}
    labels, values = [], []
    for item in items:
        columns = [it for it in nodes.walk(item.value) if isinstance(it, Name)]
        if not columns:
            raise BinderException("Binder Error: each value of UNPIVOT must use a column")
        labels.append(Constant("string", name_of(Item(columns[0], item.alias), binder.scope)))
        values.append(nodes.rewritten(item.value, _by_name))
    outputs = [Item(Name((name,))) for name in rows.names if name.lower() not in used]
    outputs += [
        Item(Call("unnest", (operator("list_value", *members),)), name)
        for members, name in ((labels, node.name), (values, node.value))
    ]
    query = Query(Select(tuple(outputs), _INPUT))
    is_present = operator("not", operator("is_null", nodes.Position(len(outputs))))
    return query if node.keeps_nulls else Query(Select((Item(nodes.Star()),), query, is_present))


def _by_name(node: nodes.Node) -> Name | None:
    """What a star found belongs to the rows before they were projected."""
    return Name(node.parts) if isinstance(node, Name) else None
