"""`&`, `|`, `^` and `~`: three-valued on nullable booleans, and bitwise on integers."""

from kote._engine import Expr, call, literal
from kote.pandas.elementwise import numbers, scalars
from kote.pandas.elementwise.numbers import Operand, describe
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import Storage, engine_type


def combine(name: str, left: Operand, right: Operand) -> Column:
    """`name` is "and", "or" or "xor"."""
    storage = numbers.result_storage(left, right)
    common = numbers.common_dtype(left, right)
    if common.kind != "b":
        integers = all(_is_integer(operand) for operand in (left, right))
        if not integers or common.kind == "f" or storage is not Storage.NUMPY:
            raise Decline(f"no exact rule for {describe(left, right)}")
        name = f"bit_{name}"
    operands = (numbers.converted(o, common, engine_type(common)) for o in (left, right))
    return Column(call(name, *operands), numbers.dtype_in(storage, common))


def _is_integer(operand: Operand) -> bool:
    return operand.dtype.kind in "iu" if isinstance(operand, Column) else type(operand) is int


def inverted(column: Column) -> Column:
    dtype = scalars.number_dtype(column)
    if dtype is None or dtype.kind == "f":
        raise Decline(f"no exact rule for {column.dtype}")
    return column.with_expr(call("not" if dtype.kind == "b" else "bit_not", column.expr))


def condition_of(column: Column) -> Expr:
    """A column as a mask. A missing value in it selects nothing."""
    dtype = scalars.number_dtype(column)
    if dtype is None or dtype.kind != "b":
        raise Decline(f"the mask is of {column.dtype}")
    return column.expr


def unless(condition: Expr) -> Expr:
    """True where `condition` is false or missing."""
    return call("not", call("coalesce", condition, scalars.FALSE))


def folded(function: str, operands: list[Expr]) -> Expr:
    """`function` over all `operands`, as a balanced tree, so that thousands stay shallow."""
    while len(operands) > 1:
        pairs = zip(operands[::2], operands[1::2], strict=False)
        operands = [call(function, *pair) for pair in pairs] + operands[len(operands) // 2 * 2 :]
    return operands[0]


def is_outside(value: Expr, least: float, most: float) -> Expr:
    """False where the value is missing. Statistics can rule this out."""
    below = call("lt", value, literal(least, value.type))
    return call("or", below, call("gt", value, literal(most, value.type)))
