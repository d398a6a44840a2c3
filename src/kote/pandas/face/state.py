"""The two states of a frame or Series: lazy, with a plan, or computed, with pandas' manager.

A lazy object has no manager in its `__dict__`, so pandas' first look at it reaches `Gate`. From
then on pandas finds the manager as it always does, at no extra cost.
"""

from typing import Any

import pandas

from kote import _engine
from kote.capacity import fits_in_memory
from kote.pandas import internals
from kote.pandas.internals import MANAGER, PENDING
from kote.pandas.plans import Decline, FramePlan, Labels, ObjectPlan, SeriesPlan
from kote.pandas.plans.rows import state_lock
from kote.pandas.plans.stored import distrust

PLAN = "_kote_plan"
# The index and columns objects that the user has been given, and may rename in place.
INDEX = "_kote_index"
COLUMNS = "_kote_columns"
# A weak reference to the lazy frame that a Series was selected from.
PARENT = "_kote_parent"
# The `Rows` of a computed object, so that what `checkpoints` counts there outlives a call.
ROWS = "_kote_rows"
# The columns that a loop has read cells of.
CELLS = "_kote_cells"
# On kote's two classes, the pandas class that each stands for.
STANDS_FOR = "_kote_stands_for"

# Past these a result is computed, and the chain goes on from memory. Plans get less room, because
# the optimizer's time grows faster than their depth.
_EXPRESSION_DEPTH = 200
_PLAN_DEPTH = 64
# A plan that joins or concatenates a frame with itself doubles in size at each step.
_PLAN_SIZE = 128
# Optimising a node takes about as long as computing this many values.
_VALUES_PER_NODE = 4000
# A result that may not fit in memory waits until it nears the engine's own limits.
_MAX_DEPTH = _engine.MAX_DEPTH // 2
_MAX_PLAN_SIZE = 200_000
# A deep expression goes a little sooner, so that the frame that carries a chain of windows is
# computed, and lets go of them, before each new window is.
_HEAD_START = 8

own_classes: dict[type, Any] = {}
"""kote's class for `pandas.DataFrame` and for `pandas.Series`."""


class Gate:
    """Computes a lazy object when pandas first asks for its manager."""

    def __get__(self, obj: Any, cls: type | None = None) -> Any:
        if obj is None:
            return self
        state = obj.__dict__
        if (pending := state.get(PENDING)) is not None:
            state.setdefault(MANAGER, pending.to_manager())
            forget_plan(obj)
        while MANAGER not in state:
            plan = state.get(PLAN)
            if plan is None:
                break
            install(obj, plan, plan.to_manager())
        if MANAGER not in state:
            raise AttributeError(MANAGER)
        return state[MANAGER]


def install(obj: Any, plan: ObjectPlan, manager: internals.Manager) -> None:
    """Make a lazy object a computed one, given what its plan computes to."""
    state = obj.__dict__
    with state_lock:
        # Another thread may have got here first, or have assigned a column.
        if state.get(PLAN) is plan:
            internals.set_axes(manager, state.get(INDEX), state.get(COLUMNS))
            state[MANAGER] = manager
            forget_plan(obj)


def forget_plan(obj: Any) -> None:
    for key in (PLAN, INDEX, COLUMNS, CELLS, PENDING):
        obj.__dict__.pop(key, None)


def is_lazy(obj: object) -> bool:
    return PLAN in getattr(obj, "__dict__", ())


def is_own(obj: object) -> bool:
    """Whether this is a frame or Series of kote's own class, and not of a user's subclass."""
    return STANDS_FOR in type(obj).__dict__


def is_plain(obj: object) -> bool:
    """Whether this is a frame or Series of pandas' own class. kote's equal those, hence `is`."""
    return type(obj) is pandas.DataFrame or type(obj) is pandas.Series


def plan_of(obj: Any) -> Any:
    """The `FramePlan` or `SeriesPlan` of a frame or Series as it is now, lazy or not.

    Raises `Decline` for a user's subclass, and for flags that pandas must enforce.
    """
    state = obj.__dict__
    plan = state.get(PLAN)
    if not internals.has_plain_flags(obj):
        raise Decline("duplicate labels are forbidden by the object's flags")
    if plan is None:
        if not (is_own(obj) or is_plain(obj)):
            raise Decline(f"{type(obj).__name__} is a subclass")
        if is_plain(obj):
            distrust(obj)
        plan = (SeriesPlan if obj.ndim == 1 else FramePlan).in_memory(obj)
        if not is_plain(obj):
            state[ROWS] = plan.rows
        return plan
    if (index := state.get(INDEX)) is not None:
        followed = plan.index.following(index)
        plan = plan if followed is plan.index else plan.with_index(followed)
    if type(plan) is SeriesPlan:
        return plan if plan.name is obj.name else plan.renamed(obj.name)
    if (columns := state.get(COLUMNS)) is not None:
        labels = plan.labels
        if columns.name is not labels.name or not (labels.is_text or _same_names(columns, labels)):
            plan = plan.with_labels(Labels.of(columns))
    return plan


def _same_names(columns: Any, labels: Labels) -> bool:
    return all(old is new for old, new in zip(labels.index.names, columns.names, strict=True))


def from_plan(plan: ObjectPlan) -> Any:
    """A new lazy frame or Series."""
    if isinstance(plan, SeriesPlan):
        obj = internals.new_object(own_classes[pandas.Series], plan.name)
    else:
        obj = internals.new_object(own_classes[pandas.DataFrame])
    obj.__dict__[PLAN] = plan
    if _is_deep(plan):
        getattr(obj, MANAGER)
    return obj


def become(obj: Any, old: ObjectPlan, new: ObjectPlan) -> None:
    """Change an object in place. `old` is what `plan_of` gave for it."""
    state = obj.__dict__
    with state_lock:
        index, columns = state.get(INDEX), state.get(COLUMNS)
        if PLAN not in state:
            index, columns = obj.index, obj.columns if obj.ndim == 2 else None
        state[PLAN] = new
        state[INDEX] = index if new.index is old.index else None
        same_labels = getattr(new, "labels", None) is getattr(old, "labels", None)
        state[COLUMNS] = columns if same_labels else None
        state.pop(MANAGER, None)
    if _is_deep(new):
        getattr(obj, MANAGER)


def to_pandas(plan: ObjectPlan) -> Any:
    """A computed frame or Series of pandas' own class."""
    if isinstance(plan, SeriesPlan):
        return internals.object_over(pandas.Series, plan.to_manager(), plan.name)
    return internals.object_over(pandas.DataFrame, plan.to_manager())


def _is_deep(plan: ObjectPlan) -> bool:
    rows = plan.rows.plan
    depth, size = rows.depth + min(plan.depth, _HEAD_START), rows.size
    is_long = depth > _PLAN_DEPTH or plan.depth > _EXPRESSION_DEPTH
    if not is_long and size <= _PLAN_SIZE:
        return False
    if max(depth, plan.depth) > _MAX_DEPTH or size > _MAX_PLAN_SIZE:
        return True
    width = len(plan.columns)
    is_worth_it = is_long or size * _VALUES_PER_NODE > _engine.rows_scanned(rows) * width
    return is_worth_it and fits_in_memory(rows, width)
