"""Which columns an aggregate takes, and what the engine is given of them."""

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise.numbers import nan_is_missing
from kote.pandas.elementwise.ordering import comparable
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import FLOAT64, INT64, Storage

EXACT_IN_FLOAT = 2.0**53
"""pandas adds timedeltas as floats, which is exact while their sizes add up to less than this."""

LARGEST_PRODUCT = 1e300


def is_timedelta(column: Column) -> bool:
    return column.is_numpy("m")


def check_number(column: Column, request: Request) -> None:
    """Decline unless the engine adds the column's values as pandas does. Booleans count."""
    storage, dtype = column.storage, column.dtype
    is_number = dtype.kind in "biu" or (dtype.kind == "f" and getattr(dtype, "itemsize", 0) > 2)
    if not is_number or storage is Storage.CARRIED:
        raise Decline(f"the engine has no {request.function} of dtype {dtype}")
    if storage is not Storage.NUMPY and not nan_is_missing():
        raise Decline("pandas is set to leave NaN unmasked in nullable results")


def truth_test(column: Column, request: Request) -> Expr:
    """True in the rows that settle `any` or `all`: those that are true, or false."""
    check_number(column, request)
    if not request.skipna and column.storage is not Storage.NUMPY:
        raise Decline("missing values would make the answer unknown")
    value = column.expr
    zero = literal(False if value.type.kind == "bool" else 0, value.type)
    if request.function == "all":
        return call("eq", value, zero)
    is_true = call("ne", value, zero)
    if request.skipna and value.type.sentinel:
        return call("and", is_true, call("not", call("is_missing", value)))
    return is_true


def product_bounds(column: Column, request: Request) -> list[Expr]:
    """Values whose products exceed `LARGEST_PRODUCT` if the column's could overflow or underflow.

    Whether it does would depend on the order of the factors. Integers wrap alike in any order.
    """
    check_number(column, request)
    if column.dtype.kind != "f":
        return []
    if column.dtype.itemsize < 8:
        raise Decline("pandas rounds a product of float32 at every step")
    size, one = call("abs", cast(column.expr, FLOAT64)), literal(1.0, FLOAT64)
    size = call("if_else", call("gt", size, literal(0.0, FLOAT64)), size, one)
    return [call("if_else", call("gt", x, one), x, one) for x in (size, call("div", one, size))]


def ranked_number(column: Column, rows: Rows) -> Expr:
    """The column as the key of `arg_min` and `arg_max`."""
    check_ordered(column)
    value = comparable(column, rows)
    if value.type.kind in ("string", "date") or column.dtype == object:
        raise Decline(f"the engine does not find the place of an extreme {value.type.kind}")
    return cast(value, INT64) if value.type.kind == "bool" else value


def check_ordered(column: Column) -> None:
    if column.storage is Storage.CATEGORY and not column.dtype.ordered:
        raise Decline("the categories have no order")
