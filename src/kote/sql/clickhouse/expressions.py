"""ClickHouse's expressions in our dialect.

ClickHouse gives a default where SQL gives NULL, unless the type is Nullable. The binder's types do
not say that, so it is worked out here.
"""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from kote.errors import BinderException, CatalogException
from kote.messages import refuse, suggestion
from kote.sql.clickhouse import functions
from kote.sql.clickhouse import typed as typed
from kote.sql.clickhouse.names import OPERATOR_FUNCTIONS
from kote.sql.relations.fragments import expression
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Call, Cast, Constant, Expression, Node, TypeName, operator

_TABLES = ("PREDICATES", "SCALARS", "DEFAULTING", "STATISTICS", "COUNTS", "LISTS")
_FORMS = {
    name.lower(): (table, forms)
    for table in _TABLES
    for names, forms in getattr(functions, table).items()
    for name in names.split()
}
_CONVERSIONS = {
    **{name: f"to{name}" for name in (*functions.INTEGERS, "float32", "float64", "bool", "string")},
    **dict.fromkeys(("date", "date32"), "todate"),
    **dict.fromkeys(("datetime", "timestamp"), "todatetime"),
    **dict.fromkeys(("int", "integer"), "toint32"),
    **dict.fromkeys(("varchar", "text"), "tostring"),
    "bigint": "toint64",
    "double": "tofloat64",
    "float": "tofloat32",
}
_FLOATS = {"float32": "float", "float64": "double"}
_DAY_OR_LONGER = ("week", "month", "quarter", "year")
_BOOLEAN, _FLAG = TypeName("boolean"), TypeName("utinyint")


class Known(NamedTuple):
    """A column of FROM."""

    table: str
    name: str
    is_nullable: bool
    is_filled: bool = False
    """An outer join leaves NULL in it, which stands for the default."""
    is_hidden: bool = False


class Translated(NamedTuple):
    node: Expression
    is_nullable: bool
    is_predicate: bool = False
    """It is a BOOLEAN here, and a UInt8 in ClickHouse."""


@dataclass
class Expressions:
    columns: Sequence[Known]
    translate_query: Callable[[nodes.Query], nodes.Query]
    aliases: Mapping[str, Expression] = field(default_factory=dict)
    """Anywhere in a query, these come before columns."""
    _open: set[str] = field(default_factory=set)
    _known: dict[tuple[Node, frozenset[str]], Translated] = field(default_factory=dict)

    def value(self, node: Expression) -> Translated:
        found = self._translated(node)
        return (
            Translated(Cast(found.node, _FLAG), found.is_nullable) if found.is_predicate else found
        )

    def condition(self, node: Expression) -> Expression:
        """Only for where NULL is as good as false."""
        match node:
            case nodes.Subquery(kind="any", operand=operand) if operand is not None:
                return self._subquery(node)
            case Call(name="and", is_operator=True):
                return operator("and", *map(self.condition, node.arguments))
        return self._truth(node).node

    def item(self, item: nodes.Item) -> Translated:
        return self.value(nodes.Name((item.alias,)) if item.alias else item.value)

    def sort_key(self, key: nodes.SortKey) -> nodes.SortKey:
        """NaN comes after the numbers in either direction."""
        if isinstance(key.value, Constant | nodes.Star):
            return key
        value = self.value(key.value).node
        is_moved = key.descending != key.nulls_first
        return replace(key, value=Call("_clickhouse_without_nan", (value,)) if is_moved else value)

    def window(self, window: nodes.Window) -> nodes.Window:
        partition = tuple(self.value(it).node for it in window.partition)
        return replace(window, partition=partition, order=tuple(map(self.sort_key, window.order)))

    def _truth(self, node: Expression) -> Translated:
        found = self._translated(node)
        return (
            found
            if found.is_predicate
            else Translated(Cast(found.node, _BOOLEAN), found.is_nullable, True)
        )

    def _translated(self, node: Expression) -> Translated:
        key = node, frozenset(self._open)
        if key not in self._known:
            self._known[key] = self._translate(node)
        return self._known[key]

    def _translate(self, node: Expression) -> Translated:
        match node:
            case nodes.Name():
                return self._name(node)
            case Constant(kind="number") if not node.text.lstrip("-").isdigit():
                return Translated(Cast(Constant("string", node.text), TypeName("double")), False)
            case Constant():
                return Translated(node, node.kind == "null")
            case Cast():
                return self._cast(node)
            case Call():
                return self._call(node)
            case nodes.Lambda():
                shadowed = [Known("", name, False) for name in node.names]
                aliases = {key: it for key, it in self.aliases.items() if key not in node.names}
                inner = Expressions(
                    [*shadowed, *self.columns], self.translate_query, aliases, self._open
                )
                return Translated(replace(node, body=inner.value(node.body).node), False)
            case nodes.Subquery(kind="any", operand=operand) if operand is not None:
                # A NULL in the set matches nothing, and does not make the answer unknown.
                value = self.value(operand)
                form = "case when $1 is not null then coalesce($2, false) end"
                return Translated(
                    _filled(form, [value.node, self._subquery(node)]), value.is_nullable, True
                )
            case nodes.Subquery():
                return Translated(
                    self._subquery(node), node.kind == "scalar", node.kind == "exists"
                )
            case _:
                return refuse(f"{type(node).__name__.upper()} here, in ClickHouse's dialect,")

    def _subquery(self, node: nodes.Subquery) -> Expression:
        operand = node.operand and self.value(node.operand).node
        return replace(node, query=self.translate_query(node.query), operand=operand)

    def _name(self, node: nodes.Name) -> Translated:
        first = node.parts[0]
        if len(node.parts) == 1 and first in self.aliases and first not in self._open:
            self._open.add(first)
            try:
                return self._translated(self.aliases[first])
            finally:
                self._open.remove(first)
        parts = [part.lower() for part in node.parts]
        for it in self.columns:
            name = it.name.lower()
            if parts == [it.table.lower(), name] or (parts == [name] and not it.is_hidden):
                # Of two columns of one name, ClickHouse takes the first table's.
                is_shared = (
                    sum(name == each.name.lower() for each in self.columns if not each.is_hidden)
                    > 1
                )
                column = nodes.Name((it.table, it.name)) if it.table and is_shared else node
                filled = Call("_clickhouse_or_default", (column,))
                return Translated(filled if it.is_filled else column, it.is_nullable)
        if parts in (["nan"], ["inf"]):
            return Translated(Cast(Constant("string", first), TypeName("double")), False)
        return Translated(node, True)

    def _cast(self, node: Cast) -> Translated:
        is_nullable = node.to.name == "nullable"
        to = node.to.members[0] if is_nullable else node.to
        if to.name == "interval":
            return Translated(node, False)
        if to.name == "array" and to.members and to.members[0].name in _FLOATS and not node.tries:
            vector = self.value(node.value)
            floats = TypeName("list", members=(TypeName(_FLOATS[to.members[0].name]),))
            return Translated(Cast(vector.node, floats), vector.is_nullable)
        if to.name not in _CONVERSIONS or to.numbers or node.tries:
            refuse(f"CAST to {to.name}, in ClickHouse's dialect,")
        converted = self._call(Call(_CONVERSIONS[to.name], (node.value,)))
        if converted.is_nullable and not is_nullable:
            form = "case when $1 is null then error('this type is not Nullable') else $1 end"
            return Translated(_filled(form, [converted.node]), False)
        return Translated(converted.node, is_nullable)

    def _call(self, call: Call) -> Translated:
        name, arguments = call.name, call.arguments
        if call.is_operator:
            name = (
                "negate"
                if name == "-" and len(arguments) == 1
                else OPERATOR_FUNCTIONS.get(name, name)
            )
        name = name.lower()
        if call.order or call.ignores_nulls:
            refuse(f"ORDER BY or IGNORE NULLS in {call.name}")
        base = name.removesuffix("if")
        for candidate in (name, base):
            if _FORMS.get(candidate, ("SCALARS",))[0] not in ("PREDICATES", "SCALARS"):
                return self._aggregate(call, candidate, has_condition=candidate != name)
        if call.over or call.distinct or call.filter or call.names:
            refuse(f"ClickHouse's aggregate or window function {call.name}")
        if (special := self._special(name, arguments)) is not None:
            return special
        if name not in _FORMS:
            raise CatalogException(
                f'Catalog Error: the function "{call.name}" of ClickHouse is not supported.'
                + suggestion(name, _FORMS)
            )
        values = [self.value(it) for it in arguments]
        nullable = [it.is_nullable for it in values]
        is_nullable = all(nullable) if name in ("coalesce", "ifnull") else any(nullable)
        is_nullable |= name.endswith("ornull") or name in ("nullif", "tonullable")
        table, forms = _FORMS[name]
        node = _applied(call.name, forms, [it.node for it in values])
        return Translated(
            node, is_nullable and name not in functions.NEVER_NULL, table == "PREDICATES"
        )

    def _special(self, name: str, arguments: Sequence[Expression]) -> Translated | None:
        """What takes conditions or any number of arguments, or looks at its constants."""

        def combined(function: str, parts: Sequence[Translated], is_predicate: bool) -> Translated:
            node = operator(function, *(it.node for it in parts))
            return Translated(node, any(it.is_nullable for it in parts), is_predicate)

        match name, arguments:
            case "and" | "or" | "not", [_, *_]:
                return combined(name, [self._truth(it) for it in arguments], True)
            case "if" | "multiif", [_, _, _, *rest] if len(rest) % 2 == 0:
                parts = [
                    Translated(self.condition(it), False) if at % 2 == 0 else self.value(it)
                    for at, it in enumerate(arguments[:-1])
                ]
                return combined("case", [*parts, self.value(arguments[-1])], False)
            case "in", [tested, *candidates]:
                present = [
                    it for it in candidates if not (isinstance(it, Constant) and it.kind == "null")
                ]
                return combined(
                    "in", [self.value(it) for it in (tested, *(present or candidates))], True
                )
            case "concat", [_, *_]:
                texts = [self.value(Call("tostring", (it,))) for it in arguments]
                return functools.reduce(lambda *pair: combined("||", pair, False), texts)
            case "arrayelement", [_, _]:
                found = combined("subscript", [self.value(it) for it in arguments], False)
                filled = Call("_clickhouse_or_default", (found.node,))
                return found if found.is_nullable else Translated(filled, False)
            case "date_trunc" | "datetrunc", [Constant(kind="string") as unit, time]:
                value = self.value(time)
                to = TypeName("date" if unit.text.lower() in _DAY_OR_LONGER else "timestamp_s")
                return Translated(
                    Cast(Call("date_trunc", (unit, value.node)), to), value.is_nullable
                )
            case "formatdatetime", [time, Constant(kind="string") as format]:
                value = self.value(time)
                ours = Constant("string", re.sub("%.?", _directive, format.text))
                return Translated(Call("strftime", (value.node, ours)), value.is_nullable)
            case "date_part", [Constant(kind="string") as unit, time]:
                return self._call(Call(unit.text, (time,)))
            case _, [Cast() as amount] if name.startswith("to_") and name.endswith("s"):
                # The grammar has written out INTERVAL n unit.
                count: Any = amount.value
                count = count.arguments[0].value if amount.to.name != "double" else count
                return self._call(Call(f"tointerval{name[3:-1]}", (count,)))
        return None

    def _aggregate(self, call: Call, name: str, has_condition: bool) -> Translated:
        table, forms = _FORMS[name]
        arguments = list(call.arguments)
        conditions = [call.filter] if call.filter else []
        if has_condition and arguments:
            conditions.append(arguments.pop(call.names.count(None) - 1))
        values = [self.value(it) for it in arguments]

        def refined(bare: Expression) -> Call:
            assert isinstance(bare, Call)
            terms = [*filter(None, [bare.filter]), *map(self.condition, conditions)]
            return replace(
                bare,
                distinct=bare.distinct or call.distinct,
                filter=operator("and", *terms) if terms else None,
                over=call.over and self.window(call.over),
            )

        node: Expression = refined(_applied(call.name, forms, [it.node for it in values]))
        is_nullable = table in ("DEFAULTING", "STATISTICS") and any(it.is_nullable for it in values)
        if table == "STATISTICS":
            count = refined(Call("count", (values[0].node,)))
            number = "coalesce($1, 'nan'::double)"
            form = f"case when $2 > 0 then {number} end" if is_nullable else number
            return Translated(_filled(form, [node, count]), is_nullable)
        if table != "COUNTS" and not is_nullable:
            node = Call("_clickhouse_or_default", (node,))
        return Translated(
            Call("_clickhouse_narrow", (node,)) if name == "sum" else node, is_nullable
        )


def is_count(node: Expression) -> bool:
    name = node.name.lower().removesuffix("if") if isinstance(node, Call) else ""
    return name in _FORMS and _FORMS[name][0] == "COUNTS"


def _directive(found: re.Match[str]) -> str:
    if found[0] not in functions.DIRECTIVES:
        refuse(f"{found[0]} in formatDateTime")
    return functions.DIRECTIVES[found[0]]


def _applied(name: str, forms: str, arguments: Sequence[Expression]) -> Expression:
    if forms.endswith("(...)"):
        return Call(forms.removesuffix("(...)"), tuple(arguments))
    for form in forms.split("; "):
        if len(expression(form).parameters) == len(arguments):
            return _filled(form, arguments)
    raise BinderException(f"Binder Error: {name} is not supported with {len(arguments)} arguments")


def _filled(form: str, arguments: Sequence[Expression]) -> Expression:
    def argument(node: Node) -> Node | None:
        return arguments[int(node.key) - 1] if isinstance(node, nodes.Parameter) else None

    filled: Expression = nodes.rewritten(expression(form), argument)
    return filled
