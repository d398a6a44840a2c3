"""Writing values into some rows of a column, which keeps its dtype or else raises."""

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise import few_objects, replacement, scalars
from kote.pandas.elementwise.numbers import Operand, describe
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import FLOAT64, INT64, STRING, Storage


def written(column: Column, chosen: Expr, value: Operand, rows: Rows) -> Column:
    """The column with `value` where `chosen` is true."""
    if (table := column.few_objects) is not None and type(value) in (bool, int, float, str):
        return few_objects.written(column, table, chosen, value)
    new = stored_in(column, value)
    if new is None and column.is_numpy("iu"):
        if type(value) is float and scalars.is_nan(value) and rows.any(chosen):
            column, new = Column(cast(column.expr, FLOAT64), NUMPY_FLOAT64), literal(None, FLOAT64)
        elif isinstance(value, Column) and value.is_numpy("f") and value.dtype == NUMPY_FLOAT64:
            new = cast(value.expr, column.expr.type)
            if rows.any(call("and", chosen, call("ne", cast(new, FLOAT64), value.expr))):
                raise Decline("a value is not a whole number of the column's dtype")
    if new is None:
        raise Decline(f"{column.dtype} may not hold {describe(value)}")
    return column.with_expr(call("if_else", chosen, new, column.expr))


def stored_in(column: Column, value: Operand) -> Expr | None:
    """`value` in the column's type, if the column takes it whatever the data."""
    is_time = column.is_numpy("mM")
    if value is pandas.NA and column.storage is Storage.NUMPY:
        return None
    if replacement.stands_for_missing(column, value) or (value is None and is_time):
        return scalars.missing_literal(column)
    return replacement.held(column, value)


def new_column(chosen: Expr, value: Column) -> Column:
    """`value` where `chosen` is true, and missing elsewhere."""
    if value.is_numpy("b"):
        places = call("if_else", chosen, cast(value.expr, INT64), literal(None, INT64))
        return Column.looked_up(np.array([False, True], object), places)
    if value.is_numpy("iu"):
        value = Column(cast(value.expr, FLOAT64), NUMPY_FLOAT64)
    is_usual = value.storage in (Storage.NUMPY, Storage.MASKED) or value.expr.type == STRING
    missing = scalars.missing_literal(value) if is_usual else None
    if missing is None or value.dtype == np.float16:
        raise Decline(f"no exact rule for a new column of {value.dtype}")
    return value.with_expr(call("if_else", chosen, value.expr, missing))
