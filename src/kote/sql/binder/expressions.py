"""Expressions over some rows."""

import importlib.metadata
import secrets
from collections.abc import Mapping

from kote import _engine
from kote._engine import Expr
from kote.errors import BinderException
from kote.messages import refuse
from kote.sql import analytics, scalars
from kote.sql.binder.context import Context
from kote.sql.binder.correlation import Parts
from kote.sql.binder.rows import Column, Rows
from kote.sql.binder.scope import Found, Scope
from kote.sql.binder.subqueries import bind_subquery
from kote.sql.binder.type_names import bind_type
from kote.sql.catalog.entries import DATABASE, SCHEMA
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Call, Expression, Node
from kote.sql.value import Value
from kote.sql_types import BOOLEAN, DATE, TIME, TIMESTAMP, TIMESTAMP_TZ, SqlType

CLOCKS: dict[str, SqlType] = {
    **dict.fromkeys(
        ("now", "current_timestamp", "get_current_timestamp", "transaction_timestamp"), TIMESTAMP_TZ
    ),
    **dict.fromkeys(("localtimestamp", "current_localtimestamp"), TIMESTAMP),
    **dict.fromkeys(("current_date", "today"), DATE),
    **dict.fromkeys(("current_time", "localtime"), TIME),
}
_ELEMENT_STRIDE = 2**32 + 15
"""Numbers the elements of all rows apart. It is odd, so that wrapping around loses no bits."""


class Expressions:
    """Binding a subquery or a random value adds to `rows.plan`, so read that afterwards."""

    def __init__(
        self,
        rows: Rows,
        context: Context,
        aliases: Mapping[str, Expression] | None = None,
        scope: Scope | None = None,
    ) -> None:
        self.rows = rows
        self.context = context
        self.scope = scope or Scope(rows.columns)
        self.aliases = dict(aliases or {})
        """Of the select list. A column of the same name comes first."""
        self.prefers_aliases = False
        """Whether one comes before a column that GROUP BY has left out."""
        self.known: dict[Node, Value] = {}
        """Calls already bound. Aggregates, windows and UNNEST are put here ahead of their use."""
        self.named: dict[str, Value] = {}
        """What comes before any column: lambdas' parameters, and aggregates that subqueries use."""
        self._lambda_positions: list[Value] = []
        self.is_lifting = False
        self.local_uses = 0
        self.expects_vector = False
        """Only then may a name be a Python variable: elsewhere it is a mistyped column."""

    def bind(self, node: Expression) -> Value:
        if isinstance(node, nodes.Name):
            return self._name(node)
        value = self.known.get(node)
        if isinstance(node, nodes.Constant):
            return value or _constant(node)
        if value is None:
            value = self.known[node] = self._compound(node)
        return value

    def condition(self, node: Expression) -> Expr:
        return scalars.cast(self.bind(node), BOOLEAN).expr

    def ordering(self, key: nodes.SortKey) -> analytics.Ordering:
        return analytics.Ordering(self.bind(key.value), key.descending, key.nulls_first)

    def analytic_call(self, call: Call) -> analytics.BoundCall:
        if call.names:
            raise BinderException(f"Binder Error: {call.name} takes no named arguments")
        return analytics.BoundCall(
            call.name,
            [self.bind(argument) for argument in call.arguments],
            call.distinct,
            [self.ordering(key) for key in call.order],
            scalars.cast(self.bind(call.filter), BOOLEAN) if call.filter else None,
            call.ignores_nulls,
        )

    def find(self, parts: Parts) -> Value | None:
        """A column, an alias, a table's whole row, or a column of an outer query."""
        if parameter := self.named.get(parts[0].lower()):
            return extract(parameter, parts[1:])
        found = self.scope.find(parts)
        if found is not None:
            return self._column(*found)
        if (aliased := self._alias(parts)) is not None:
            return aliased
        if len(parts) == 1 and (columns := self.scope.of_table(parts[0])) and _are_loaded(columns):
            members = [self._column(column, ()) for column in columns]
            return scalars.call("struct_pack", members, [column.name for column in columns])
        correlation = self.context.correlation
        return correlation.find(parts, self.rows, self.is_lifting) if correlation else None

    def _name(self, name: nodes.Name) -> Value:
        value = self._column(name.column, ()) if isinstance(name, Found) else self.find(name.parts)
        if value is None and self.expects_vector and len(name.parts) == 1:
            value = self.context.environment.vector(name.parts[0])
        if value is None:
            raise self.scope.unknown(name.parts, list(self.aliases))
        return value

    def _vector(self, node: Expression) -> Value:
        outer, self.expects_vector = self.expects_vector, True
        try:
            return self.bind(node)
        finally:
            self.expects_vector = outer

    def _column(self, column: Column, fields: Parts) -> Value:
        self.local_uses += 1
        return extract(column.value, fields)

    def _alias(self, parts: Parts) -> Value | None:
        name = parts[0].lower()
        node = self.aliases.pop(name, None)  # It cannot refer to itself.
        if node is None:
            return None
        try:
            value = self.bind(node)
        finally:
            self.aliases[name] = node
        return extract(value, parts[1:]) if len(parts) == 1 or value.type.id == "STRUCT" else None

    def _compound(self, node: Expression) -> Value:
        match node:
            case Call():
                return self._call(node)
            case nodes.Cast():
                bind = self._vector if node.to.name in ("list", "array") else self.bind
                return scalars.cast(bind(node.value), bind_type(node.to), tries=node.tries)
            case nodes.Parameter():
                return self.context.environment.parameter(node.key)
            case nodes.Subquery():
                was_lifting, self.is_lifting = self.is_lifting, False
                value = bind_subquery(node, self)
                self.is_lifting = was_lifting
                return value
            case nodes.Position():
                visible = [column for column in self.scope.columns if not column.is_hidden]
                if not 1 <= node.number <= len(visible):
                    raise BinderException(f"Binder Error: there is no column #{node.number}")
                return self._column(visible[node.number - 1], ())
        raise BinderException(f"Binder Error: {type(node).__name__.upper()} is not allowed here")

    def _call(self, call: Call) -> Value:
        name = call.name
        if not call.is_operator:
            _check_scalar(call)
        if not call.arguments and name in CLOCKS:
            now = scalars.cast(scalars.constant(self.context.findings.now), TIMESTAMP)
            return scalars.cast(now, CLOCKS[name])
        if not call.arguments and name in scalars.RANDOM_FUNCTIONS:
            self.context.findings.is_repeatable = False
            self.rows.plan, number = self.rows.plan.number_rows()
            for position in self._lambda_positions:
                stride = _engine.literal(_ELEMENT_STRIDE, number.type)
                number = _engine.call("add", _engine.call("mul", number, stride), position.expr)
            return scalars.random_value(name, number, secrets.randbits(63))
        if name == "/" and self.context.environment.divides_integers:
            name = "//"
        match name, call.arguments:
            case "version", ():
                return scalars.constant(f"v{importlib.metadata.version('kote')}")
            case "current_schema" | "current_database" | "current_catalog", ():
                return scalars.constant(SCHEMA if name == "current_schema" else DATABASE)
            case "age", (since,):
                return scalars.call(name, [self.bind(Call("current_date", ())), self.bind(since)])
            case _, (values, nodes.Lambda() as function) if name in scalars.LAMBDA_FUNCTIONS:
                return self._apply(name, self.bind(values), function)
        if any(isinstance(argument, nodes.Lambda) for argument in call.arguments):
            refuse(f"{name} with a lambda")
        names = call.names
        if name == "struct_pack":
            names = tuple(
                given or (value.parts[-1] if isinstance(value, nodes.Name) else None)
                for given, value in zip(
                    names or [None] * len(call.arguments), call.arguments, strict=True
                )
            )
        bind = self._vector if name in scalars.VECTOR_FUNCTIONS else self.bind
        return scalars.call(name, [bind(argument) for argument in call.arguments], names)

    def _apply(self, name: str, values: Value, function: nodes.Lambda) -> Value:
        if len(function.names) not in (1, 2):
            raise BinderException("Binder Error: a lambda takes an element, and perhaps its index")
        if any(isinstance(it, nodes.Subquery) for it in function.landmarks):
            raise BinderException("Binder Error: a lambda cannot hold a subquery")
        parameters = scalars.lambda_parameters(values)
        outer = self.named
        names = (each.lower() for each in function.names)
        self.named = outer | dict(zip(names, parameters, strict=False))
        self._lambda_positions.append(parameters[1])
        try:
            return scalars.call_lambda(name, values, parameters, self.bind(function.body))
        finally:
            self._lambda_positions.pop()
            self.named = outer


def extract(value: Value, fields: Parts) -> Value:
    for name in fields:
        value = scalars.call("struct_extract", [value, scalars.constant(name)])
    return value


def _are_loaded(columns: list[Column]) -> bool:
    return all(column.loaded for column in columns)


def _constant(node: nodes.Constant) -> Value:
    if node.kind == "number":
        return scalars.number(node.text)
    if node.kind == "string":
        return scalars.constant(node.text)
    return scalars.constant(None if node.kind == "null" else node.text == "true")


def _check_scalar(call: Call) -> None:
    name = call.name
    if call.over:
        raise BinderException(f"Binder Error: the window function {name} is not allowed here")
    if analytics.is_aggregate(name) or name in ("grouping", "grouping_id"):
        raise BinderException(f"Binder Error: the aggregate {name} is not allowed here")
    if name == "unnest":
        raise BinderException("Binder Error: UNNEST is allowed only in SELECT and FROM")
    if name == "try":
        refuse("TRY")
    if call.distinct or call.order or call.filter or call.ignores_nulls:
        raise BinderException(
            f"Binder Error: {name} is not an aggregate, so it takes no DISTINCT, ORDER BY, FILTER "
            "or IGNORE NULLS"
        )
