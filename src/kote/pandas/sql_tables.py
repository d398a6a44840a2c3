"""Plans that cross between the faces: a lazy frame as a table, and a query as a lazy frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas

from kote import _engine
from kote._engine import Plan
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.state import from_plan, is_lazy, plan_of
from kote.pandas.plans import Column, Decline, FramePlan, Labels, PositionIndex, Rows
from kote.pandas.plans.dtypes import INT64, Storage, engine_type
from kote.sources.table import Mentions, SourceTable, TypedExpr
from kote.sources.variables.arrays import array_column, as_sql, category_reader, in_microseconds
from kote.sources.variables.tables import Opener, lazy_frame_openers, mentioned_places
from kote.sql.value import Value
from kote.sql_types import DATE, TIMESTAMP, TIMESTAMP_TZ, VARCHAR

__all__ = ["adopt", "lazy_frame"]


def _opener_of(frame: Any) -> Opener | None:
    if not (isinstance(frame, pandas.DataFrame) and is_lazy(frame)):
        return None
    try:
        recorded: FramePlan = plan_of(frame)
    except Decline:
        return None
    names = recorded.names()

    def open_table(mentions: Mentions) -> SourceTable:
        places = mentioned_places(names, mentions)
        typed = [_as_sql(recorded.columns[place], names[place]) for place in places]
        # Frames may share their rows, but each table of a query needs columns of its own.
        plan = recorded.rows.plan.project([it for it, _ in typed], [names[at] for at in places])
        columns = dict(
            zip(places, zip(plan.columns, (it for _, it in typed), strict=True), strict=True)
        )
        return SourceTable(plan, names, columns.__getitem__)

    return open_table if names else None


lazy_frame_openers.append(_opener_of)


def _as_sql(column: Column, name: str) -> TypedExpr:
    # Imported late, since most programs never run SQL.
    from kote.sql import scalars

    value = column.expr
    if column.storage is Storage.CATEGORY:
        return category_reader(column.dtype, name)(value)
    if column.storage is Storage.CARRIED and value.type == INT64:
        return array_column(column.carried_values(), name)(value)
    if isinstance(column.dtype, pandas.PeriodDtype):
        return array_column(pandas.array([], column.dtype), name)(value)
    if value.type.kind == "duration":
        since_epoch = Value(_engine.cast(in_microseconds(value), TIMESTAMP.engine), TIMESTAMP)
        epoch = Value(_engine.literal(0, TIMESTAMP.engine), TIMESTAMP)
        return scalars.call("-", [since_epoch, epoch])[:2]
    if column.storage is Storage.CARRIED and value.type.kind == "timestamp":
        return scalars.cast(Value(*as_sql(value)), DATE)[:2]
    return as_sql(value)


def lazy_frame(plan: Plan, names: Sequence[str], values: Sequence[Value]) -> Any:
    """`plan` must give the same rows whenever it runs. None if a column has to be computed now."""
    if not all(map(_can_wait, values)):
        return None
    rows = Rows(plan)
    columns = [_column_of(value, rows) for value in values]
    return from_plan(FramePlan(PositionIndex(rows), columns, Labels.of_texts(names)))


def _can_wait(value: Value) -> bool:
    type = value.type
    is_plain = type.is_float or (type.is_integer and not type.is_wide) or type.is_timestamp
    return (is_plain or type.id in ("BOOLEAN", "VARCHAR")) and not value.expr.can_fail


def _column_of(value: Value, rows: Rows) -> Column:
    """With the dtype that computing it at once would give, which may depend on its NULLs."""
    expr, type = value.expr, value.type
    missing = _engine.call("is_missing", expr)

    def typed(dtype: Any) -> Column:
        return Column(_engine.cast(expr, engine_type(dtype)), dtype)

    def text() -> Column:
        if rows.any(_engine.call("not", missing)):
            return typed(pandas.StringDtype("pyarrow", np.nan))
        return Column.looked_up(np.array([None]), _engine.literal(0, INT64))

    if type == VARCHAR:
        return Column.deferred(text)
    if type == TIMESTAMP_TZ:
        return typed(pandas.DatetimeTZDtype("us", "UTC"))
    if type.is_timestamp or type.is_float:
        return typed(np.dtype(f"M8[{expr.type.unit}]" if type.is_timestamp else expr.type.kind))
    plain = np.dtype(expr.type.kind)
    return Column.deferred(
        lambda: typed(pandas.array(np.empty(0, plain)).dtype if rows.any(missing) else plain)
    )
