"""A relation's methods that apply one aggregate or window function."""

import abc
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

from kote.errors import InvalidInputException
from kote.sql.relations import fragments
from kote.sql.relations.outputs import Outputs
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Call, Constant, Expression, Item


def _aggregate(function: str) -> Callable[..., Any]:
    def method(
        self: "Shorthands",
        expression: str,
        groups: str = "",
        window_spec: str = "",
        projected_columns: str = "",
    ) -> Any:
        return self.apply(function, expression, groups, "", projected_columns, window_spec)

    return method


def _by_other_column(function: str) -> Callable[..., Any]:
    def method(
        self: "Shorthands",
        arg_column: str,
        value_column: str,
        groups: str = "",
        window_spec: str = "",
        projected_columns: str = "",
    ) -> Any:
        return self.apply(
            function, arg_column, groups, value_column, projected_columns, window_spec
        )

    return method


def _quantile(function: str) -> Callable[..., Any]:
    def method(
        self: "Shorthands",
        expression: str,
        q: float | Sequence[float] = 0.5,
        groups: str = "",
        window_spec: str = "",
        projected_columns: str = "",
    ) -> Any:
        listed = ", ".join(map(_fraction, q if isinstance(q, Sequence) else [q]))
        share = f"[{listed}]" if isinstance(q, Sequence) else listed
        return self.apply(function, expression, groups, share, projected_columns, window_spec)

    return method


def _fraction(share: float) -> str:
    short = f"{share:f}"
    return short if float(short) == share else repr(float(share))


def _ranking(function: str) -> Callable[..., Any]:
    def method(self: "Shorthands", window_spec: str, projected_columns: str = "") -> Any:
        return self._applied(function, [()], "", projected_columns, window_spec)

    return method


def _edge_value(function: str) -> Callable[..., Any]:
    def method(
        self: "Shorthands", expression: str, window_spec: str = "", projected_columns: str = ""
    ) -> Any:
        return self.apply(function, expression, "", "", projected_columns, window_spec)

    return method


def _neighbour(function: str) -> Callable[..., Any]:
    def method(
        self: "Shorthands",
        expression: str,
        window_spec: str,
        offset: int = 1,
        default_value: str = "NULL",
        *,
        projected_columns: str = "",
    ) -> Any:
        more = f"{offset:d}, {default_value}"
        return self.apply(function, expression, "", more, projected_columns, window_spec)

    return method


class Shorthands(Outputs):
    @abc.abstractmethod
    def _select(self, items: Sequence[Item], grouping: nodes.Grouping | None = None) -> Self: ...

    def _items(self, text: str) -> tuple[Item, ...]:
        """The name of a column needs no quotes."""
        return (Item(nodes.Name((text,))),) if text in self.columns else fragments.items(text)

    def apply(
        self,
        function_name: str,
        function_aggr: str,
        group_expr: str = "",
        function_parameter: str = "",
        projected_columns: str = "",
        window_spec: str = "",
    ) -> Self:
        """The function of each expression in `function_aggr`."""
        more = [it.value for it in self._items(function_parameter)] if function_parameter else []
        arguments = [(it.value, *more) for it in self._items(function_aggr)]
        return self._applied(
            function_name.lower(), arguments, group_expr, projected_columns, window_spec
        )

    def _applied(
        self,
        function: str,
        arguments: Sequence[tuple[Expression, ...]],
        groups: str,
        projected: str,
        window: str,
    ) -> Self:
        if groups and window:
            raise InvalidInputException("Invalid Input Error: give groups or a window, not both")
        model = fragments.expression(f"f() {window}")
        if not isinstance(model, Call) or model.is_operator:
            raise InvalidInputException(f"Invalid Input Error: {window!r} is not a window")
        calls = [
            replace(model, name="count_star")
            if function == "count" and isinstance(each[0], nodes.Star)
            else replace(model, name=function, arguments=each)
            for each in arguments
        ]
        items = [*(self._items(projected) if projected else ()), *map(Item, calls)]
        grouping = fragments.grouping(groups) if groups else nodes.Grouping(by_all=True)
        return self._select(items, None if window else grouping)

    any_value = _aggregate("any_value")
    avg = mean = _aggregate("avg")
    bit_and = _aggregate("bit_and")
    bit_or = _aggregate("bit_or")
    bit_xor = _aggregate("bit_xor")
    bool_and = _aggregate("bool_and")
    bool_or = _aggregate("bool_or")
    count = _aggregate("count")
    favg = _aggregate("favg")
    first = _aggregate("first")
    fsum = _aggregate("fsum")
    geomean = _aggregate("geomean")
    last = _aggregate("last")
    max = _aggregate("max")
    median = _aggregate("median")
    min = _aggregate("min")
    mode = _aggregate("mode")
    product = _aggregate("product")
    std = stddev = stddev_samp = _aggregate("stddev_samp")
    stddev_pop = _aggregate("stddev_pop")
    sum = _aggregate("sum")
    var = variance = var_samp = _aggregate("var_samp")
    var_pop = _aggregate("var_pop")
    arg_max = _by_other_column("arg_max")
    arg_min = _by_other_column("arg_min")
    quantile = quantile_disc = _quantile("quantile_disc")
    quantile_cont = _quantile("quantile_cont")
    cume_dist = _ranking("cume_dist")
    dense_rank = rank_dense = _ranking("dense_rank")
    percent_rank = _ranking("percent_rank")
    rank = _ranking("rank")
    row_number = _ranking("row_number")
    first_value = _edge_value("first_value")
    last_value = _edge_value("last_value")
    lag = _neighbour("lag")
    lead = _neighbour("lead")

    def string_agg(
        self,
        expression: str,
        sep: str = ",",
        groups: str = "",
        window_spec: str = "",
        projected_columns: str = "",
    ) -> Self:
        arguments = [(it.value, Constant("string", sep)) for it in self._items(expression)]
        return self._applied("string_agg", arguments, groups, projected_columns, window_spec)

    def n_tile(self, window_spec: str, num_buckets: int, projected_columns: str = "") -> Self:
        return self.apply("ntile", f"{num_buckets:d}", "", "", projected_columns, window_spec)

    def nth_value(
        self, expression: str, window_spec: str, offset: int, *, projected_columns: str = ""
    ) -> Self:
        return self.apply(
            "nth_value", expression, "", f"{offset:d}", projected_columns, window_spec
        )

    def value_counts(self, expression: str, groups: str = "") -> Self:
        return self.apply("count", expression, groups, "", expression)

    list = _aggregate("list")
