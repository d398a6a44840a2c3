"""`interpolate`."""

import functools

from kote._engine import Expr, call
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.windows.partitions import EVERY_ROW, Partitions, as_rows, missing_where
from kote.pandas.plans import Column, Decline, ObjectPlan


@lowers("Series.interpolate", "DataFrame.interpolate")
def interpolate(
    plan: ObjectPlan,
    method: object = "linear",
    *,
    limit: object = None,
    limit_direction: object = None,
    limit_area: object = None,
) -> ObjectPlan:
    over = Partitions(plan.rows)
    fill = functools.partial(
        interpolated, limit=limit, limit_direction=limit_direction, limit_area=limit_area
    )
    if not any(column.dtype == NUMPY_FLOAT64 for column in plan.columns):
        raise Decline("there are no floats to interpolate")
    return plan.with_columns([fill(over, column, method) for column in plan.columns])


def interpolated(
    over: Partitions,
    column: Column,
    /,
    method: object = "linear",
    *,
    limit: object = None,
    limit_direction: object = None,
    limit_area: object = None,
) -> Column:
    direction = "forward" if limit_direction is None else limit_direction
    reach = EVERY_ROW if limit is None else as_rows(limit)
    are_names = all(type(name) is str for name in (method, direction))
    if not (are_names and method == "linear" and direction in ("forward", "backward", "both")):
        raise Decline("the engine interpolates only linearly, in a direction given by name")
    is_inside = type(limit_area) is str and limit_area == "inside"
    if reach < 1 or not (limit_area is None or is_inside):
        raise Decline("the limit is too small, or its area is not the inside")
    if column.is_numpy("biu"):
        return column
    if column.dtype != NUMPY_FLOAT64:
        raise Decline(f"the engine does not interpolate dtype {column.dtype}")

    def is_beyond(rows: int, backward: bool) -> Expr:
        nearest = over.compute("fill", column.expr, parameter=rows, descending=backward)
        return call("is_missing", nearest)

    result = over.compute("smooth_gaps", column.expr)
    if direction != "both":
        result = missing_where(is_beyond(reach, direction == "backward"), result)
    elif limit is not None:
        result = missing_where(call("and", is_beyond(reach, False), is_beyond(reach, True)), result)
    if is_inside:
        is_outside = call("or", is_beyond(EVERY_ROW, False), is_beyond(EVERY_ROW, True))
        result = missing_where(is_outside, result)
    return column.with_expr(result)
