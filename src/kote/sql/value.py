"""A bound SQL expression."""

from typing import NamedTuple

from kote._engine import Expr
from kote.sql_types import SqlType


class Value(NamedTuple):
    expr: Expr
    """Its engine type is `type.engine`."""
    type: SqlType
    adapts: bool = False
    """A string or integer as written, or as a parameter: it takes the type that its place needs."""
