"""UNNEST in a select list: a row for each element of a list, or a column for each struct field."""

from collections.abc import Sequence

from kote.errors import BinderException
from kote.messages import refuse
from kote.sql import analytics, scalars
from kote.sql.binder.expressions import Expressions, extract
from kote.sql.binder.rows import Column
from kote.sql.syntax.nodes import Call, Expression, Node
from kote.sql.value import Value
from kote.sql_types import NULL, list_of


def unnests_in(node: Node) -> list[Call]:
    return [it for it in node.landmarks if isinstance(it, Call) and it.name == "unnest"]


def bind_unnests(binder: Expressions, calls: Sequence[Call]) -> None:
    """Lists at the same depth advance side by side, and the shorter ones end in NULLs."""
    if any(unnests_in(argument) for call in calls for argument in call.arguments):
        refuse("UNNEST of UNNEST, other than through recursive := true,")
    values = [_argument(binder, call) for call in calls]
    pending = [place for place, value in enumerate(values) if value.type.is_list]
    while pending:
        lists = [values[place] for place in pending]
        binder.rows.plan, elements, _ = analytics.unnest(binder.rows.plan, lists)
        for place, element in zip(pending, elements, strict=True):
            values[place] = element
        pending = [it for it in pending if values[it].type.is_list and _recurs(binder, calls[it])]
    binder.known.update(zip(calls, values, strict=True))


def columns_of(binder: Expressions, node: Expression, name: str) -> list[Column]:
    """What an item of the select list gives: one column, unless it unnests a struct."""
    value = binder.bind(node)
    if not isinstance(node, Call) or node.name != "unnest" or value.type.id != "STRUCT":
        return [Column(name, Value(value.expr, value.type))]
    recurs = _recurs(binder, node)
    if not recurs and binder.bind(node.arguments[0]).type.is_list:
        return [Column(name, value)]
    return _fields(value, recurs)


def _fields(struct: Value, recurs: bool) -> list[Column]:
    columns = []
    for name in struct.type.names:
        value = extract(struct, (name,))
        is_nested = recurs and value.type.id == "STRUCT"
        columns += _fields(value, recurs) if is_nested else [Column(name, value)]
    return columns


def _argument(binder: Expressions, call: Call) -> Value:
    if not call.arguments or call.over or call.filter or call.order or call.distinct:
        raise BinderException("Binder Error: UNNEST takes one list or struct")
    value = binder.bind(call.arguments[0])
    _recurs(binder, call)
    if value.type == NULL:
        return scalars.null(list_of(NULL))
    if not value.type.is_list and value.type.id != "STRUCT":
        raise BinderException(f"Binder Error: UNNEST takes a list or a struct, not {value.type}")
    return value


def _recurs(binder: Expressions, call: Call) -> bool:
    if len(call.arguments) == 1:
        return False
    if [name and name.lower() for name in call.names] != [None, "recursive"]:
        refuse("an option of UNNEST other than recursive")
    return bool(scalars.python_value(binder.bind(call.arguments[1])))
