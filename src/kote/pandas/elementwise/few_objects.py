"""Object columns that pick from a short table, such as booleans with gaps. See `few_objects`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal, lookup
from kote.pandas.internals import Values
from kote.pandas.plans import Column
from kote.pandas.plans.dtypes import INT64, engine_array


def answered(column: Column, table: Values, ask: Callable[[Any], Any]) -> Expr:
    """For each row, the NumPy number or boolean that `ask` gives for its object."""
    answers = np.array(ask(pandas.Series([*table, np.nan], dtype=object)))
    places = call("coalesce", column.expr, literal(len(table), INT64))
    return lookup(engine_array(answers, "answers")[0], places)


def as_key(column: Column) -> Column:
    """Integers that are equal where `factorize` finds the objects so. Any other column as it is."""
    if (table := column.few_objects) is None:
        return column
    return Column(answered(column, table, lambda each: each.factorize()[0]), np.dtype(np.intp))


def written(column: Column, table: Values, chosen: Expr, value: object) -> Column:
    """The column with this object where `chosen` is true."""
    longer = np.array([*table, value], object)
    places = call("if_else", chosen, literal(len(table), INT64), column.expr)
    return Column.looked_up(longer, places)


def booleans(truth: Expr, missing: object) -> Column:
    """`False` and `True` as objects, and `missing` in the gaps of `truth`."""
    places = call("coalesce", cast(truth, INT64), literal(2, INT64))
    return Column.looked_up(np.array([False, True, missing], object), places)
