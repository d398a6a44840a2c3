"""Computing a lazy object that a loop would otherwise have the engine work out again and again.

One run of a plan is cheaper than computing every column, but a run for each turn of a loop is not.
"""

from typing import Any

from kote._engine import Reservation
from kote.pandas.face.state import PLAN, ROWS, become, install, plan_of
from kote.pandas.internals import MANAGER, has_plain_flags
from kote.pandas.plans import ObjectPlan, SeriesPlan
from kote.pandas.plans.stored import is_exposed
from kote.settings import options

# As in `for start in starts: part = filtered.iloc[start : start + size]`.
_MAX_SELECTIONS = 32
# The same where each turn computes every column of its part.
_MAX_BUSY_SELECTIONS = 8
# The same on rows that cost nothing to find.
_MAX_SLICES = 128
# As in `for key in keys: part = df[df.key == key]; part.a.sum(), part.b.max(), len(part)`.
_MAX_QUESTIONS = 2
_TURNS_OF_A_LOOP = 3
# Beyond both of these, fetching every column may cost more than many questions.
_NARROW = 32
_SHORT = 1_000_000
# Selections from a computed frame, each of which reads its blocks anew.
_MAX_READINGS = 8
# As in `while len(df): df = df[mask]`.
_MAX_RUNS_IN_LINE = 8
# As in `for _ in steps: values = values - values.mean()`.
_DEEP = 12
_MAX_DEEP_RUNS = 4
_BYTES_PER_VALUE = 16
# As in `(train - train.mean()) / train.std()`.
_SUMMARIES = frozenset(f"DataFrame.{name}" for name in ("mean", "std", "median", "min", "max"))


def compute_if_overused(obj: Any) -> None:
    """Call before a method of `obj` is lowered."""
    plan = obj.__dict__.get(PLAN)
    if plan is None:
        _keep_plan_if_overused(obj)
    elif _is_overused(plan):
        # All data in memory of one length has these rows.
        plan.rows.slices = 0
        compute_if_room(obj)
    elif plan.rows.origin is not None:
        compute_if_busy_part(obj)


def compute_if_scattered(obj: Any, call: str) -> None:
    """Gathering all the columns of a sample costs far more than a summary, so do it just once."""
    plan = obj.__dict__.get(PLAN)
    if plan is not None and plan.rows.is_scattered and call in _SUMMARIES:
        compute_if_room(obj)


def compute_if_busy_part(obj: Any) -> None:
    """Compute the few rows that a mask chose in a loop, if they will be asked many questions."""
    plan = obj.__dict__.get(PLAN)
    if plan is not None and plan.rows.origin is not None and _is_busy_part(plan):
        plan.rows.origin.index.rows.has_busy_parts = _compute_if_small(obj, plan)


def compute_if_room(obj: Any) -> bool:
    """Compute `obj` unless that would strain the budget, and say whether it is computed now."""
    plan = obj.__dict__.get(PLAN)
    if plan is not None and _has_room(plan):
        getattr(obj, MANAGER)
    return PLAN not in obj.__dict__


def note_run(obj: Any) -> None:
    """Call after a method of `obj` has given a value, and not a frame or Series."""
    plan = obj.__dict__.get(PLAN)
    if plan is not None:
        plan.rows.questions += 1
    if type(plan) is SeriesPlan and plan.depth > _DEEP:
        plan.rows.deep_runs += 1


def _is_overused(plan: ObjectPlan) -> bool:
    rows = plan.rows
    most = _MAX_BUSY_SELECTIONS if rows.has_busy_parts else _MAX_SELECTIONS
    return (
        rows.runs_in_line >= _MAX_RUNS_IN_LINE
        or rows.slices >= _MAX_SLICES
        or (rows.selections >= most and rows.plan.row_count is None)
        or (rows.deep_runs >= _MAX_DEEP_RUNS and type(plan) is SeriesPlan and plan.depth > _DEEP)
    )


def _keep_plan_if_overused(obj: Any) -> None:
    """Reading a computed frame into a plan costs a loop of filters as much as the filters do."""
    rows = obj.__dict__.get(ROWS)
    if rows is not None and rows.selections >= _MAX_READINGS and obj.ndim == 2:
        rows.selections = _TURNS_OF_A_LOOP
        if has_plain_flags(obj) and not is_exposed(obj):
            plan = plan_of(obj)
            become(obj, plan, plan)


def _is_busy_part(plan: ObjectPlan) -> bool:
    rows = plan.rows
    assert rows.origin is not None
    whole = rows.origin.index.rows
    is_busy = rows.questions >= _MAX_QUESTIONS and whole.selections >= _TURNS_OF_A_LOOP
    if not (is_busy or whole.has_busy_parts) or (rows.known_length or 0) >= options.min_rows:
        return False
    return len(plan.columns) <= _NARROW or (whole.known_length or _SHORT) < _SHORT


def _compute_if_small(obj: Any, plan: ObjectPlan) -> bool:
    """One run, which stops as soon as there turn out to be too many rows.

    Those are then counted, so that this is not tried again.
    """
    first = plan.limit(options.min_rows)
    manager = first.to_manager()
    if first.rows.length() == options.min_rows:
        plan.rows.length()
        return False
    plan.rows.known_length = first.rows.length()
    install(obj, plan, manager)
    return True


def _has_room(plan: ObjectPlan) -> bool:
    size = plan.rows.length() * (len(plan.columns) + 1) * _BYTES_PER_VALUE
    return Reservation.try_take(size) is not None
