"""Computing a lazy object that a loop would otherwise have the engine work out again and again.

One run of a plan is cheaper than computing every column, but a run for each turn of a loop is not.
"""

from typing import Any

from kote._engine import Reservation
from kote.pandas.face.state import PLAN
from kote.pandas.internals import MANAGER
from kote.pandas.plans import ObjectPlan, SeriesPlan

# As in `for start in starts: part = filtered.iloc[start : start + size]`.
_MAX_SELECTIONS = 32
# As in `while len(df): df = df[mask]`.
_MAX_RUNS_IN_LINE = 8
# As in `for _ in steps: values = values - values.mean()`.
_DEEP = 12
_MAX_DEEP_RUNS = 4
_BYTES_PER_VALUE = 16


def compute_if_overused(obj: Any) -> None:
    """Call before a method of `obj` is lowered."""
    plan = obj.__dict__.get(PLAN)
    if plan is not None and _is_overused(plan):
        compute_if_room(obj)


def compute_if_room(obj: Any) -> bool:
    """Compute `obj` unless that would strain the budget, and say whether it is computed now."""
    plan = obj.__dict__.get(PLAN)
    if plan is not None and _has_room(plan):
        getattr(obj, MANAGER)
    return PLAN not in obj.__dict__


def note_run(obj: Any) -> None:
    """Call after a method of `obj` has given a value, and not a frame or Series."""
    plan = obj.__dict__.get(PLAN)
    if type(plan) is SeriesPlan and plan.depth > _DEEP:
        plan.rows.deep_runs += 1


def _is_overused(plan: ObjectPlan) -> bool:
    rows = plan.rows
    return (
        rows.runs_in_line >= _MAX_RUNS_IN_LINE
        or (rows.selections >= _MAX_SELECTIONS and rows.plan.row_count is None)
        or (rows.deep_runs >= _MAX_DEEP_RUNS and type(plan) is SeriesPlan and plan.depth > _DEEP)
    )


def _has_room(plan: ObjectPlan) -> bool:
    size = plan.rows.length() * (len(plan.columns) + 1) * _BYTES_PER_VALUE
    return Reservation.try_take(size) is not None
