"""Units, and the range of times that each can hold."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas

from kote._engine import Expr, call, cast, rescale_time
from kote.pandas.elementwise.logic import folded, is_outside
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import Dtype, engine_type

Unit = Literal["s", "ms", "us", "ns"]
PER_SECOND: dict[Any, int] = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
MOST = 2**63 - 1


def is_time(operand: object) -> bool:
    return isinstance(operand, Column) and operand.is_numpy("mM")


def time_dtype(kind: str, unit: Unit | None, zone: object = None) -> Dtype:
    """`kind` is NumPy's: "M" for datetimes and "m" for timedeltas."""
    return np.dtype(f"{kind}8[{unit}]") if zone is None else pandas.DatetimeTZDtype(unit, zone)


def zone_of(column: Column) -> Any:
    return getattr(column.dtype, "tz", None)


def column_of(ticks: Expr, dtype: Dtype) -> Column:
    return Column(cast(ticks, engine_type(dtype)), dtype)


def require_within(value: Expr, most: float, rows: Rows) -> None:
    if rows.any(is_outside(value, -most, most)):
        raise Decline("a time may overflow")


def require_no_overflow(result: Expr, sources: Sequence[Expr], safe: int, rows: Rows) -> None:
    """Decline if `result` is NaT where no source is. Sources up to `safe` ticks cannot cause it."""
    if rows.any(folded("or", [is_outside(source, -safe, safe) for source in sources])):
        present = [call("not", call("is_missing", source)) for source in sources]
        if rows.any(folded("and", [call("is_missing", result), *present])):
            raise Decline("a time overflows")


def in_unit(value: Expr, unit: Unit, rows: Rows) -> Expr:
    factor = PER_SECOND[unit] // PER_SECOND[value.type.unit]
    if factor > 1:
        require_within(value, MOST // factor, rows)
    return rescale_time(value, unit)


def as_unit(column: Column, unit: Unit, rows: Rows) -> Column:
    dtype = time_dtype(column.dtype.kind, unit, zone_of(column))
    return Column(in_unit(column.expr, unit, rows), dtype)
