"""The name of a column that has no alias: its expression, with operators spelled as functions."""

from kote.sql.clickhouse.dialect import PARAMETER
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Call, Expression

OPERATOR_FUNCTIONS = {
    "+": "plus",
    "-": "minus",
    "*": "multiply",
    "/": "divide",
    "%": "modulo",
    "=": "equals",
    "<>": "notEquals",
    "<": "less",
    "<=": "lessOrEquals",
    ">": "greater",
    ">=": "greaterOrEquals",
    "||": "concat",
    "is_null": "isNull",
    "subscript": "arrayElement",
    "case": "multiIf",
}
_NEGATED = {"is_null": "isNotNull", "in": "notIn", "like": "notLike", "ilike": "notILike"}
_LONGEST = 10_000


def name_of(node: Expression) -> str:
    match node:
        case nodes.Name():
            return ".".join(node.parts)
        case nodes.Constant(kind="string"):
            return "'" + node.text.replace("\\", "\\\\").replace("'", "\\'") + "'"
        case nodes.Constant():
            return node.text
        case nodes.Cast():
            return f"CAST({name_of(node.value)}, '{_type_name(node.to)}')"
        case nodes.Lambda():
            return f"lambda(tuple({', '.join(node.names)}), {name_of(node.body)})"
        case nodes.Subquery():
            return f"({node.text})"
        case Call(name="not", arguments=[Call(is_operator=True) as inner]) if (
            inner.name in _NEGATED
        ):
            return _call(inner, _NEGATED[inner.name])
        case Call():
            name = OPERATOR_FUNCTIONS.get(node.name, node.name) if node.is_operator else node.name
            return _call(node, name)[:_LONGEST]
    return "*"


def _call(call: Call, name: str) -> str:
    parts = [name_of(argument) for argument in call.arguments]
    match call.name if call.is_operator else "", parts:
        case "list_value", _:
            return f"[{', '.join(parts)}]"
        case "row", _:
            return f"({', '.join(parts)})"
        case "-", [_]:
            name = "negate"
        case "in", [value, *candidates] if len(candidates) > 1:
            parts = [value, f"({', '.join(candidates)})"]
        case "between", [value, low, high]:
            return f"and(greaterOrEquals({value}, {low}), lessOrEquals({value}, {high}))"
    count = len(parts) - call.names.count(PARAMETER)
    parameters = f"({', '.join(parts[count:])})" if parts[count:] else ""
    text = f"{name}{'Distinct' * call.distinct}{parameters}({', '.join(parts[:count])})"
    return f"{text} OVER (...)" if call.over else text


def _type_name(type: nodes.TypeName) -> str:
    inside = ", ".join([*map(_type_name, type.members), *map(str, type.numbers)])
    return (type.names[0] if type.names else type.name.title()) + (inside and f"({inside})")
