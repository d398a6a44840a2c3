"""`+` on text."""

from kote._engine import TextFunction, literal
from kote.pandas.elementwise.numbers import Operand, describe
from kote.pandas.elementwise.scalars import is_text
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import STRING, engine_type


def holds_text(operand: Operand) -> bool:
    """Whether this is a column of dtype `str`, `string` or one of Arrow's strings."""
    return isinstance(operand, Column) and engine_type(operand.dtype) == STRING


def concatenated(left: Operand, right: Operand) -> Column:
    """At least one operand holds text."""
    dtype = (left if holds_text(left) else right).dtype
    parts = []
    for operand in (left, right):
        if isinstance(operand, Column) and operand.dtype == dtype:
            parts.append(operand.expr)
        elif is_text(operand):
            parts.append(literal(str(operand), STRING))
        else:
            raise Decline(f"no exact rule for {describe(left, right)}")
    return Column(TextFunction.concatenate()(*parts), dtype)
