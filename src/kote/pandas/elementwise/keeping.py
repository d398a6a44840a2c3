"""Telling the engine which costly columns will be used again."""

from kote._engine import Expr, kept
from kote.pandas.plans import Column, Rows


def reused(value: Expr, rows: Rows) -> Expr:
    """`value`, which more than one run will probably need for all of `rows`."""
    return kept(value, expected_rows=rows.known_length or 0)


def named(column: Column, rows: Rows) -> Column:
    """A column that is put in a frame. One that is not yet an expression is left as it is."""
    if column.depth < 2:
        return column
    value = reused(column.expr, rows)
    return column if value is column.expr else column.with_expr(value)
