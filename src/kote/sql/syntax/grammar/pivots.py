"""PIVOT and UNPIVOT: as queries of their own, and after a table."""

from dataclasses import replace
from typing import Any

from sqlglot import exp

from kote.messages import refuse
from kote.sql.syntax import nodes
from kote.sql.syntax.grammar.clauses import Clauses
from kote.sql.syntax.grammar.operators import Level
from kote.sql.syntax.nodes import Item, Pivot, Spread, Unpivot
from kote.sql.syntax.query_reading import read_source
from kote.sql.syntax.trees import Parsed, item_of

_TABLE_BEFORE = nodes.TableName(())
"""Stands for it until the tree is read."""


class Pivots(Clauses):
    def _parse_select_query(self, *arguments: Any, **options: Any) -> exp.Expr | None:
        if self._word() not in ("pivot", "unpivot"):
            return super()._parse_select_query(*arguments, **options)
        self._advance()
        return self._reshaping_query()

    def _parse_simplified_pivot(self, *_: Any, **__: Any) -> Any:
        """sqlglot comes here from an opening parenthesis."""
        return self._reshaping_query()

    def _reshaping_query(self) -> exp.Expr | None:
        is_unpivot = self._prev.text.lower() == "unpivot"
        self._descend()
        source = read_source(self._parse_table())
        reshaped = self._unpivot_of(source) if is_unpivot else self._pivot_of(source)
        self._depth -= 1
        select = exp.Select(expressions=[exp.Star()], from_=exp.From(this=Parsed(this=reshaped)))
        return self._parse_query_modifiers(select)

    def _pivot_of(self, source: nodes.Source) -> Pivot:
        on = self._parse_csv(self._spread) if self._accept("on") else ()
        using = self._items() if self._accept("using") else ()
        return Pivot(source, tuple(on), using, self._pivot_keys())

    def _unpivot_of(self, source: nodes.Source) -> Unpivot:
        self._expect("on")
        unpivot = Unpivot(source, self._items())
        if not self._accept("into", "name"):
            return unpivot
        name = self._label()
        if not self._accept("values"):
            self._expect("value")
        unpivot = replace(unpivot, name=name, value=self._label())
        if self._word() == ",":
            refuse("UNPIVOT into several values")
        return unpivot

    def _parse_pivot(self) -> exp.Pivot | None:
        reshaped: Pivot | Unpivot
        if self._accept("pivot", "("):
            using = self._items()
            self._expect("for")
            on = [self._spread()]
            while self._word() not in (")", "group by"):
                on.append(self._spread())
            reshaped = Pivot(_TABLE_BEFORE, tuple(on), using, self._pivot_keys())
        elif self._accept("unpivot"):
            reshaped = self._unpivot_clause()
        else:
            return None
        self._expect(")")
        return exp.Pivot(this=Parsed(this=reshaped), alias=self._parse_table_alias())

    def _unpivot_clause(self) -> Unpivot:
        keeps_nulls = self._accept("include", "nulls")
        self._accept("exclude", "nulls")
        self._expect("(")
        if self._word() == "(":
            refuse("UNPIVOT into several values")
        value = self._label()
        self._expect("for")
        name = self._label()
        self._expect("in", "(")
        on = self._items()
        self._expect(")")
        return Unpivot(_TABLE_BEFORE, on, name, value, keeps_nulls)

    def _spread(self) -> Spread:
        value = self._required(Level.OTHER)
        if not self._accept("in"):
            return Spread(value)
        if self._starts_subquery() or not self._accept("("):
            refuse("IN of PIVOT with anything but a list of values")
        choices = self._items()
        self._expect(")")
        return Spread(value, choices)

    def _pivot_keys(self) -> tuple[str, ...]:
        return tuple(self._parse_csv(self._name)) if self._accept("group by") else ()

    def _items(self) -> tuple[Item, ...]:
        return tuple(map(item_of, self._parse_projections()[0]))
