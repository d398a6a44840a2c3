"""`nlargest` and `nsmallest`: a sort with missing values last, and a limit."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from kote._engine import Expr, Plan, call, literal
from kote.pandas.elementwise.ordering import comparable
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import to_pandas
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.index import by_rank
from kote.pandas.plans.rows import run_plan
from kote.pandas.plans.spacing import is_regular

_MOST_ROWS = 2**62


def _of_series(
    descending: bool, series: SeriesPlan, n: object = 5, keep: object = "first"
) -> ObjectPlan:
    return _by_one(series, series.column, descending, _count(n), keep)


def _of_frame(
    descending: bool, frame: FramePlan, n: object, columns: object, keep: object = "first"
) -> Any:
    positions = []
    for label in columns if isinstance(columns, list) else [columns]:
        position = frame.labels.find(label)
        if position is None or label in frame.index.names:
            raise Decline(f"{label!r} does not name exactly one column")
        positions.append(position)
    if len(positions) == 1:
        return _by_one(frame, frame.columns[positions[0]], descending, _count(n), keep)
    if not positions or type(keep) is not str or keep != "first":
        raise Decline("with several columns only keep='first' is a plain sort")
    return _by_several(frame, positions, descending, _count(n))


for _name, _descending in (("nlargest", True), ("nsmallest", False)):
    lowers(f"Series.{_name}")(functools.partial(_of_series, _descending))
    lowers(f"DataFrame.{_name}")(functools.partial(_of_frame, _descending))


def _count(n: object) -> int:
    if isinstance(n, bool) or not isinstance(n, int | np.integer) or n <= 0:
        raise Decline("n is not a positive integer")
    return min(int(n), _MOST_ROWS)


def _rank(column: Column, rows: Rows) -> Expr:
    kinds = {Storage.NUMPY: "biufmM", Storage.MASKED: "biuf", Storage.ARROW: "iuf"}
    if column.dtype.kind not in kinds.get(column.storage, ""):
        raise Decline(f"dtype {column.dtype} has no largest values")
    return comparable(column, rows)


def _by_one(plan: ObjectPlan, column: Column, descending: bool, n: int, keep: object) -> ObjectPlan:
    if type(keep) is not str or keep not in ("first", "last", "all"):
        raise Decline("keep is not valid")
    rows = plan.rows
    value = _rank(column, rows)
    keys = [(value, descending, False)]
    if keep == "all":
        return plan.with_rows(_down_to_nth(rows, value, descending, n).sort(keys), by_rank).cached()
    # When it keeps every row pandas ignores `keep`, and missing values stay in order regardless.
    if keep == "last" and n < rows.length():
        position = rows.position
        later_first = call("if_else", call("is_missing", value), position, call("neg", position))
        keys.append((later_first, False, False))
    return plan.with_rows(rows.plan.sort(keys).limit(n), by_rank).cached()


def _down_to_nth(rows: Rows, value: Expr, descending: bool, n: int) -> Plan:
    """The rows that rank no lower than the nth value, or all if there are fewer values."""
    present = rows.plan.filter(call("not", call("is_missing", value)))
    nth = run_plan(present.sort([(value, descending, False)]).limit(1, n - 1), [value])
    if not nth.rows:
        return rows.plan
    bound = literal(nth.take_numpy(0)[0].item(), value.type)
    return rows.plan.filter(call("ge" if descending else "le", value, bound))


def _by_several(frame: FramePlan, positions: Sequence[int], descending: bool, n: int) -> Any:
    """Computed at the call, because only the result shows whether pandas' way is a plain sort."""
    keys = [(_rank(frame.columns[p], frame.rows), descending, False) for p in positions]
    top = to_pandas(frame.with_rows(frame.rows.plan.sort(keys).limit(n), by_rank))
    # pandas goes on to the next column only among equal values, and missing ones are not equal.
    if any(top.iloc[:, position].hasnans for position in positions[:-1]):
        raise Decline("missing values in a leading column reach the result")
    # It also takes the rows twice, and the first order decides whether a range stays one.
    if is_regular(top.index):
        raise Decline("the result's labels are evenly spaced")
    return adopt(top)
