"""`shift`, `diff`, `pct_change`, `ffill` and `bfill`: each row takes the value of another."""

import numpy as np

from kote._engine import Expr, call, cast, literal
from kote.pandas import internals
from kote.pandas.elementwise import arithmetic, boxes
from kote.pandas.elementwise.ordering import can_be_missing, with_missing
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64, held_literal, is_nan
from kote.pandas.elementwise.times import arithmetic as time_arithmetic
from kote.pandas.lowerings.windows.partitions import Partitions, with_gaps
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import FLOAT64, Storage, engine_type

_FLOAT32 = np.dtype(np.float32)


def shifted(
    over: Partitions,
    column: Column,
    periods: int,
    fill_value: object = internals.NO_DEFAULT,
    *,
    widens_empty: bool = False,
) -> Column:
    """`widens_empty`: room is made for missing values even if there are no rows to shift."""
    if periods == 0 and (fill_value is internals.NO_DEFAULT or not over.are_groups):
        return column
    # Among objects only a group-by leaves NaN in the gaps.
    if not (over.are_groups and boxes.has_text_objects(column)):
        _check_movable(column)
    is_float = column.is_numpy("f")
    if fill_value is not internals.NO_DEFAULT and not (is_float and is_nan(fill_value)):
        edge = _edge(over, column, fill_value)
        moved = over.compute("shift", column.expr, edge, parameter=periods)
        return column.with_expr(over.kept(moved, edge) if periods else moved)
    if periods == 0:
        return column
    result = with_gaps(column, _moved(over, column.expr, periods))
    if widens_empty or can_be_missing(column) or over.rows.known_length:
        return result
    return Column.deferred(lambda: column if over.rows.is_empty() else result)


def difference(over: Partitions, column: Column, periods: int) -> Column:
    _check_movable(column)
    if column.is_numpy("mM"):
        return time_arithmetic.calculate("sub", column, shifted(over, column, periods), over.rows)
    _check_number(column)
    if column.storage is Storage.NUMPY and column.dtype.kind != "f":
        if column.dtype.name in ("int8", "int16"):
            column = Column(cast(column.expr, engine_type(_FLOAT32)), _FLOAT32)
        elif not over.are_groups:
            # The integers are subtracted first, and may wrap.
            gaps = call("sub", column.expr, _moved(over, column.expr, periods))
            return Column(cast(gaps, FLOAT64), NUMPY_FLOAT64)
    return arithmetic.calculate("sub", column, shifted(over, column, periods), over.rows)


def relative_change(over: Partitions, column: Column, periods: int) -> Column:
    _check_movable(column)
    _check_number(column)
    earlier = with_gaps(column, _moved(over, column.expr, periods))
    ratio = arithmetic.calculate("truediv", column, earlier, over.rows)
    return arithmetic.calculate("sub", ratio, 1, over.rows)


def filled(over: Partitions, column: Column, limit: int, backward: bool) -> Column:
    if not can_be_missing(column):
        return over.finished(column)
    _check_movable(column)
    values = over.compute("fill", with_missing(column), parameter=limit, descending=backward)
    return with_gaps(column, over.kept(values))


def _moved(over: Partitions, value: Expr, periods: int) -> Expr:
    return over.kept(over.compute("shift", value, literal(None, value.type), parameter=periods))


def _edge(over: Partitions, column: Column, fill_value: object) -> Expr:
    edge = held_literal(column, fill_value)
    # A group-by promotes by the fill value's own type, even where the value would fit.
    is_foreign = isinstance(fill_value, np.generic) or (
        isinstance(fill_value, float) and column.dtype.kind != "f"
    )
    if edge is None or (over.are_groups and is_foreign):
        raise Decline(f"the fill value may change dtype {column.dtype}")
    return edge


def _check_movable(column: Column) -> None:
    if column.storage is Storage.CARRIED or column.expr.type.kind == "float16":
        raise Decline(f"missing values of dtype {column.dtype} are left to pandas")


def _check_number(column: Column) -> None:
    if column.dtype.kind not in "iuf":
        raise Decline(f"the engine does not subtract or divide dtype {column.dtype} here")
