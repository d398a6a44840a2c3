"""`+` on text."""

import numpy as np

from kote._engine import TextFunction, literal
from kote.pandas.elementwise import boxes
from kote.pandas.elementwise.numbers import Operand, describe
from kote.pandas.elementwise.scalars import is_text
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import STRING, engine_type


def holds_text(operand: Operand) -> bool:
    """Whether this is a column of dtype `str`, `string` or one of Arrow's strings."""
    return isinstance(operand, Column) and engine_type(operand.dtype) == STRING


def holds_any_text(operand: Operand) -> bool:
    """The same, or strings that are objects."""
    return holds_text(operand) or (isinstance(operand, Column) and boxes.has_text_objects(operand))


def holds_engine_text(column: Column) -> bool:
    """The same, without a pass over objects in memory to take them over."""
    return holds_text(column) or (column.dtype == object and column.expr.type == STRING)


def concatenated(left: Operand, right: Operand) -> Column:
    """At least one operand holds text of any kind."""
    model = next(filter(holds_text, (left, right)), None)
    dtype = np.dtype(object) if model is None else model.dtype
    parts = []
    for operand in (left, right):
        plain = boxes.unboxed(operand) if isinstance(operand, Column) else None
        if plain is not None and plain.dtype == (boxes.STR if model is None else dtype):
            parts.append(operand.expr)
        elif is_text(operand):
            parts.append(literal(str(operand), STRING))
        else:
            raise Decline(f"no exact rule for {describe(left, right)}")
    return Column(TextFunction.concatenate()(*parts), dtype)
