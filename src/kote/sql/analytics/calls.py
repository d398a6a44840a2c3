"""Aggregates and windows as the binder hands them over."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from kote._engine import Expr
from kote.sql.value import Value


class Ordering(NamedTuple):
    value: Value
    descending: bool = False
    nulls_first: bool = False


class BoundCall(NamedTuple):
    name: str
    arguments: Sequence[Value]
    distinct: bool = False
    order: Sequence[Ordering] = ()
    filter: Value | None = None
    ignores_nulls: bool = False


class FrameEnd(NamedTuple):
    side: Literal["preceding", "current", "following"]
    offset: Value | None
    """Unbounded if there is none."""


class BoundWindow(NamedTuple):
    partition: list[Expr]
    order: list[Ordering]
    unit: Literal["rows", "range", "groups"]
    first: FrameEnd
    last: FrameEnd
    exclude: Literal["no others", "current row", "group", "ties"]
