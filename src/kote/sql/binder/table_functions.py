"""Functions in FROM: those that make rows, and the arguments of those that read them."""

from kote import _engine
from kote._engine import Expr, Plan, Table
from kote.errors import BinderException
from kote.messages import refuse
from kote.sources.table import SourceTable
from kote.sql import analytics, scalars
from kote.sql.binder.context import Context, View
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.ordering import constant_of
from kote.sql.binder.rows import Column, Rows, one_row
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Call, Expression
from kote.sql.value import Value
from kote.sql_types import BIGINT, NULL, list_of

ROW_MAKERS = ("range", "generate_series", "unnest")


def bind_table_function(source: nodes.TableFunction, context: Context) -> Rows | SourceTable | View:
    call = source.call
    if call.distinct or call.order or call.filter or call.over:
        raise BinderException(f"Binder Error: {call.name} in FROM takes only arguments")
    if call.name in ROW_MAKERS:
        binder = Expressions(one_row(), context)
        arguments = [binder.bind(argument) for argument in call.arguments]
        if call.name == "unnest" or not all(_is_whole_constant(it) for it in arguments):
            return spread_list(source, binder)
        return _counted(source, arguments)
    if source.with_ordinality:
        refuse(f"WITH ORDINALITY for {call.name}")
    positional, options = arguments_of(call)
    return context.environment.read(
        call.name,
        [_python_value(node, context, call) for node in positional],
        {name: _python_value(node, context, call) for name, node in options.items()},
    )


def arguments_of(call: Call) -> tuple[list[Expression], dict[str, Expression]]:
    """The positional ones, and the options by their names in lower case."""
    positional, options = [], {}
    for name, node in zip(call.names or [None] * len(call.arguments), call.arguments, strict=True):
        name, node = (name, node) if name else _option(node)
        if name:
            options[name.lower()] = node
        else:
            positional.append(node)
    return positional, options


def spread_list(source: nodes.TableFunction, binder: Expressions) -> Rows:
    """Repeats each of the binder's rows for the elements of its list. Only those are columns."""
    call = source.call
    if call.name == "unnest" and (len(call.arguments) != 1 or call.names):
        raise BinderException("Binder Error: UNNEST in FROM takes one list")
    value = binder.bind(call.arguments[0] if call.name == "unnest" else call)
    if value.type == NULL:
        value = scalars.null(list_of(NULL))
    if not value.type.is_list:
        raise BinderException(f"Binder Error: UNNEST in FROM takes a list, not {value.type}")
    plan, (element,), position = analytics.unnest(binder.rows.plan, [value])
    return Rows(plan, _columns(source, element, position), binder.rows.keys)


def _is_whole_constant(value: Value) -> bool:
    return value.type.is_integer and value.expr.is_literal and value.expr.value is not None


def _counted(source: nodes.TableFunction, arguments: list[Value]) -> Rows:
    name = source.call.name
    numbers = [scalars.python_value(scalars.cast(argument, BIGINT)) for argument in arguments]
    match numbers:
        case [int(stop)]:
            start, step = 0, 1
        case [int(start), int(stop)]:
            step = 1
        case [int(start), int(stop), int(step)] if step != 0:
            pass
        case _:
            raise BinderException(
                f"Binder Error: {name} takes a stop, or a start, a stop and a step that is not 0"
            )
    if name == "generate_series":
        stop += 1 if step > 0 else -1
    count = max(0, -((start - stop) // step))
    plan = Plan.scan(Table.of_length(min(count, 2**63 - 1)))
    position = value = plan.columns[0]
    if step != 1:
        value = _engine.call("mul", value, _engine.literal(step, value.type))
    if start != 0:
        value = _engine.call("add", value, _engine.literal(start, value.type))
    return Rows(plan, _columns(source, Value(value, BIGINT), position))


def _columns(source: nodes.TableFunction, value: Value, position: Expr) -> list[Column]:
    columns = [Column(source.call.name, value)]
    if source.with_ordinality:
        ordinality = _engine.call("add", position, _engine.literal(1, position.type))
        columns.append(Column("ordinality", Value(ordinality, BIGINT)))
    return columns


def _option(node: Expression) -> tuple[str | None, Expression]:
    """`header = true` names an option, though it reads as a comparison."""
    if isinstance(node, Call) and node.is_operator and node.name == "=":
        name, value = node.arguments
        if isinstance(name, nodes.Name) and len(name.parts) == 1:
            return name.parts[0], value
    return None, node


def _python_value(node: Expression, context: Context, call: Call) -> object:
    if isinstance(node, nodes.Name):
        return ".".join(node.parts)  # A bare word stands for itself.
    return scalars.python_value(constant_of(node, context, f"An argument of {call.name}"))
