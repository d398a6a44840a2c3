"""An object as it was when it was grouped by a `Grouper`, or resampled.

pandas sorts the object at that call. If it was in order, later changes to it are seen, and
otherwise they are not. So after a change the work is left to pandas.
"""

import weakref
from collections.abc import Callable
from typing import Any

from kote.pandas import internals
from kote.pandas.face.state import is_lazy, plan_of, to_pandas
from kote.pandas.internals import MANAGER
from kote.pandas.plans import Decline, ObjectPlan, SeriesPlan


class Snapshot:
    """`group` makes pandas' own group-by or resampler of a plain object."""

    def __init__(self, plan: ObjectPlan, group: Callable[[Any], Any], obj: Any = None) -> None:
        if obj is not None and obj.attrs:
            raise Decline("which results keep the attrs depends on the aggregate")
        self._plan, self._group, self._obj = plan, group, obj
        self._parts = [] if obj is None else [weakref.ref(part) for part in _parts(obj)]

    def detached(self) -> "Snapshot":
        """For a column that is taken now, and so sees no later change."""
        self.check()
        return Snapshot(self._plan, self._group)

    def check(self) -> None:
        if not self._is_current():
            raise Decline("the object changed after it was grouped")

    def in_pandas(self) -> Any:
        plain = to_pandas(self._plan)
        grouped = self._group(plain)
        obj = self._obj
        # A resampler has an object of its own over the same manager, so it sees no new rows.
        is_shared = getattr(grouped.obj, MANAGER) is getattr(plain, MANAGER)
        if (
            is_shared
            and obj is not None
            and (grouped.obj is plain or obj.index.equals(plain.index))
        ):
            grouped.obj = obj
        return grouped

    def _is_current(self) -> bool:
        obj = self._obj
        if obj is None:
            return True
        if obj.attrs or (isinstance(self._plan, SeriesPlan) and obj.name is not self._plan.name):
            return False
        if is_lazy(obj):
            return plan_of(obj) is self._plan
        then, now = [part() for part in self._parts], _parts(obj)
        return len(then) == len(now) and all(a is b for a, b in zip(then, now, strict=True))


def _parts(obj: Any) -> list[Any]:
    """What pandas replaces when it changes an object that a plan refers to."""
    return [] if is_lazy(obj) else [*obj.axes, *(block for block, _ in internals.blocks_of(obj))]
