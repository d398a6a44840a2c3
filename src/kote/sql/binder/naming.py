"""The name of a result's column that has no alias: its expression, spelled as DuckDB does."""

import re

from kote.sources.redaction import redacted
from kote.sql.binder.type_names import bind_type
from kote.sql.syntax import nodes
from kote.sql.syntax.grammar.words import without_secrets
from kote.sql.syntax.nodes import Call, Expression

_SYMBOLS = {
    "<>": "!=",
    "like": "~~",
    "ilike": "~~*",
    "glob": "~~~",
    "is_same": "IS NOT DISTINCT FROM",
    "and": "AND",
    "or": "OR",
}
_NEGATIONS = {
    "like": "!~~",
    "ilike": "!~~*",
    "is_same": "IS DISTINCT FROM",
    "=": "!=",
    "<>": "=",
    "<": ">=",
    "<=": ">",
    ">": "<=",
    ">=": "<",
}
_LONGEST = 10_000
_TAKES_KEYS = re.compile(r"\b(postgresql|s3)\W*\(|storage_options", re.IGNORECASE)


def column_name(node: Expression) -> str:
    """It is printed and saved with the result, so it shows no subquery's credentials."""
    name = spelled(node)
    for text in (it.text for it in node.landmarks if isinstance(it, nodes.Subquery)):
        if _TAKES_KEYS.search(text) or redacted(text) != text:
            return without_secrets(name)
    return name


def spelled(node: Expression) -> str:
    match node:
        case nodes.Name():
            return ".".join(node.parts)
        case nodes.Constant(kind="string"):
            return "'" + node.text.replace("'", "''") + "'"
        case nodes.Constant(kind="boolean"):
            return f"CAST('{node.text[0]}' AS BOOLEAN)"
        case nodes.Constant():
            return node.text
        case nodes.Parameter():
            return f"${node.key}"
        case nodes.Position():
            return f"#{node.number}"
        case nodes.Cast():
            return f"{'TRY_' * node.tries}CAST({spelled(node.value)} AS {bind_type(node.to)})"
        case nodes.Subquery(operand=operand) if operand:
            return f"({spelled(operand)} {node.operator} ANY({node.text}))"
        case nodes.Subquery():
            return f"{'' if node.kind == 'scalar' else node.kind.upper()}({node.text})"
        case nodes.Lambda():
            return f"(lambda {', '.join(node.names)}: {spelled(node.body)})"
        case Call():
            return (_operator(node) if node.is_operator else _function(node))[:_LONGEST]
    return "*"


def _operator(call: Call, *, negated: bool = False) -> str:
    name, operands = call.name, call.arguments
    inner = operands[0] if name == "not" else None
    if isinstance(inner, Call) and inner.name in (*_NEGATIONS, "is_null", "in"):
        return _operator(inner, negated=True)
    if name == "case":
        return _case(operands)
    parts = [spelled(operand) for operand in operands]
    match name, parts:
        case _, []:
            return name
        case "not", [value]:
            return f"(NOT {value})"
        case "is_null", [value]:
            return f"({value} IS {'NOT ' * negated}NULL)"
        case "in", [value, *candidates]:
            return f"({value} {'NOT ' * negated}IN ({', '.join(candidates)}))"
        case "between", [value, low, high]:
            return f"({value} BETWEEN {low} AND {high})"
        case "subscript", [value, index]:
            return f"{value}[{index}]"
        case "slice", [value, first, last]:
            return f"{value}[{first}:{last}]"
        case "struct_extract", [value, member]:
            return f"({value}).{member[1:-1]}"
        case "list_value" | "row", _:
            return f"main.{name}({', '.join(parts)})"
        case _, [value]:
            return f"{name}({value})"
    symbol = _NEGATIONS[name] if negated else _SYMBOLS.get(name, name)
    return "(" + f" {symbol} ".join(parts) + ")"


def _case(operands: tuple[Expression, ...]) -> str:
    """Cut short, since nested subjects are spelled once for each WHEN."""
    text = "CASE "
    for when, then in zip(operands[:-1:2], operands[1::2], strict=True):
        if len(text) < _LONGEST:
            text += f" WHEN ({spelled(when)}) THEN ({spelled(then)})"
    return f"{text} ELSE {spelled(operands[-1])} END"


def _function(call: Call) -> str:
    names = call.names or [None] * len(call.arguments)
    listed = ", ".join(
        f"{name} := {spelled(value)}" if name else spelled(value)
        for name, value in zip(names, call.arguments, strict=True)
    )
    name = {"coalesce": "COALESCE", "count_star": "count" if call.over else ""}.get(call.name)
    text = (
        f"{name or call.name}({'DISTINCT ' * call.distinct}"
        f"{listed}{_order(call.order)}{' IGNORE NULLS' * call.ignores_nulls})"
    )
    if call.filter:
        text += f" FILTER (WHERE {spelled(call.filter)})"
    return f"{text} OVER ({_window(call.over)})" if call.over else text


def _order(keys: tuple[nodes.SortKey, ...]) -> str:
    listed = ", ".join(
        spelled(key.value) + " DESC" * key.descending + " NULLS FIRST" * key.nulls_first
        for key in keys
    )
    return listed and f" ORDER BY {listed}"


def _window(window: nodes.Window) -> str:
    def bound(end: nodes.Bound) -> str:
        if end.side == "current":
            return "CURRENT ROW"
        return f"{spelled(end.offset) if end.offset else 'UNBOUNDED'} {end.side.upper()}"

    text = window.base
    if window.partition:
        text += f" PARTITION BY {', '.join(map(spelled, window.partition))}"
    text += _order(window.order)
    if frame := window.frame:
        text += f" {frame.unit.upper()} BETWEEN {bound(frame.first)} AND {bound(frame.last)}"
    return text.strip()
