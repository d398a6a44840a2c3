"""Finding the keys that a call names, and making two of them comparable."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas.elementwise.gaps import must_widen
from kote.pandas.elementwise.ordering import comparable, is_nullable_float
from kote.pandas.lowerings.joining.conversion import common_dtype, converted, decoded
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, Rows
from kote.pandas.plans.dtypes import INT64, Dtype, Storage
from kote.pandas.plans.rows import run_plan


@dataclass(slots=True)
class Key:
    """One side of an equality."""

    column: Column
    label: Hashable = None
    """What the caller named it by. `None` for a level of an index that is used as a whole."""
    position: int | None = None
    """Its place among the frame's columns. `None` for a level."""


def listed(labels: Any) -> list[Hashable]:
    """A label or a list of labels, as a list. Declines arrays, which are keys themselves."""
    items = list(labels) if type(labels) in (list, tuple) else [labels]
    if not items or not all(isinstance(item, str) or type(item) is int for item in items):
        raise Decline("the keys are not names of columns or levels")
    if len(set(items)) < len(items):
        raise Decline("a key is named twice")
    return items


def named_keys(frame: FramePlan, labels: Sequence[Hashable]) -> list[Key]:
    keys = []
    for label in labels:
        position = frame.labels.find(label)
        levels = [n for n, name in enumerate(frame.index.names) if name == label]
        if position is not None and not levels:
            keys.append(Key(frame.columns[position], label, position))
        elif len(levels) == 1 and label not in frame.labels:
            keys.append(Key(frame.index.levels()[levels[0]], label))
        else:
            raise Decline("a key does not name exactly one column or level")
    return keys


def index_keys(plan: ObjectPlan) -> list[Key]:
    return [Key(level) for level in plan.index.levels()]


def matched_keys(
    left: Column, left_rows: Rows, right: Column, right_rows: Rows
) -> tuple[Column, Column]:
    """Two keys in one dtype, equal where pandas finds them equal.

    Declines where pandas raises, warns or compares Python objects.
    """
    for column, rows in ((left, left_rows), (right, right_rows)):
        comparable(column, rows)
        if column.storage is Storage.CARRIED:
            raise Decline(f"no exact rule for keys of {column.dtype}")
        if column.storage is Storage.ARROW and is_nullable_float(column):
            raise Decline("pandas tells Arrow's 0.0 from -0.0 on some paths only")
    if left.dtype != right.dtype:
        left, right = (decoded(c) if c.storage is Storage.CATEGORY else c for c in (left, right))
    dtype = _matching_dtype(left, right)
    ours, theirs = converted(left, dtype, left_rows), converted(right, dtype, right_rows)
    return Column(ours, dtype), Column(theirs, dtype)


def _matching_dtype(left: Column, right: Column) -> Dtype:
    if left.dtype != right.dtype and all(
        isinstance(column.dtype, pandas.DatetimeTZDtype) for column in (left, right)
    ):
        right = Column(right.expr, pandas.DatetimeTZDtype(right.dtype.unit, left.dtype.tz))
    dtype = common_dtype([left, right])
    if dtype.kind == "f" and left.dtype.kind != "f" and right.dtype.kind != "f":
        raise Decline("signed keys meet unsigned 64-bit ones")
    return dtype


def require_whole_numbers(floats: Column, rows: Rows, integers: Column) -> None:
    """Decline if a float key would not survive a cast to the other key's dtype: pandas warns."""
    if floats.storage is not Storage.NUMPY or not must_widen(integers.dtype):
        raise Decline("nullable float keys meet integer ones")
    values = floats.expr
    again = cast(cast(values, integers.expr.type), values.type)
    if rows.any(call("or", call("lt", values, again), call("gt", values, again))):
        raise Decline("integer keys meet floats that are not whole")


def has_duplicates(rows: Rows, keys: Sequence[Expr]) -> bool:
    counted = rows.plan.aggregate(keys, [("count_rows", [], 0)])
    repeated = counted.filter(call("gt", counted.columns[-1], literal(1, INT64)))
    return run_plan(repeated.limit(1), ()).rows > 0
