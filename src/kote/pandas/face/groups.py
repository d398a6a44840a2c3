"""The groups that a user's function, or a loop over a group-by, is given.

A frame's group is *pending*: it has its labels, and takes a column only when asked for it. So the
columns that the function never reads are neither computed nor put in order.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from kote.pandas import internals
from kote.pandas.face.state import from_plan, is_lazy, is_own, own_classes, plan_of
from kote.pandas.internals import MANAGER, PENDING, Block, Manager
from kote.pandas.plans import Column, FramePlan, PositionIndex, Rows
from kote.pandas.plans.fallback import InPandas
from kote.pandas.plans.index import by_take
from kote.pandas.plans.slots import compute_slots
from kote.pandas.plans.stored import secure_shared
from kote.settings import options

CALLS = frozenset(
    f"{cls.__name__}.{method}"
    for cls in internals.GROUP_BYS
    for method in ("agg", "aggregate", "apply", "filter", "transform", "unique")
)
"""Those that may call a function on each group."""

# Past so many columns, the others are computed in one run and not in one each.
_MAX_SINGLE_COLUMNS = 8


class _SortedFrame:
    """A frame with its rows in the order of the groups."""

    def __init__(self, frame: Any, order: NDArray[np.intp]) -> None:
        self._order = order
        self._blocks: dict[int, Block] = {}
        self._whole: Manager = None
        if internals.computed_length(frame) < options.min_rows:
            self._whole = getattr(frame.take(order), MANAGER)
            self.columns, self.index = self._whole.axes
            return
        self._plan: FramePlan = plan_of(frame)
        self._rows = Rows.in_memory(len(order))
        self._taken: dict[int, Column] = {}
        self.columns, self.index = frame.columns, by_take(frame.index, order)
        secure_shared()

    def column(self, position: int) -> Block:
        if position not in self._blocks:
            if self._whole is None and len(self._taken) < _MAX_SINGLE_COLUMNS:
                ((stored, slot),), _ = compute_slots(self._rows, self._take([position]))
                self._blocks[position] = internals.column_block(stored.block, slot)
            else:
                self._blocks[position] = internals.block_of_column(self.whole(), position)
        return self._blocks[position]

    def whole(self) -> Manager:
        if self._whole is None:
            columns = self._take(range(len(self.columns)))
            index = PositionIndex(self._rows, self.index)
            self._whole = FramePlan(index, columns, self._plan.labels).to_manager()
            del self._plan
        return self._whole

    def _take(self, positions: Sequence[int]) -> list[Column]:
        wanted = [position for position in positions if position not in self._taken]
        sources = [self._plan.columns[position] for position in wanted]
        slots, _ = compute_slots(self._plan.rows, sources, remember=False)
        for position, source in zip(reversed(wanted), reversed(sources), strict=True):
            stored, slot = slots.pop()
            values = internals.take_values(stored.values(slot), self._order, fill=False)
            self._taken[position] = Column.from_values(values, self._rows)
            self._taken[position].block_key = source.block_key
        return [self._taken[position] for position in positions]


class _Pending:
    """Stands in for the manager of one group, as far as `axes` and `iget` go."""

    __slots__ = ("_frame", "_span", "axes")

    def __init__(self, frame: _SortedFrame, span: slice) -> None:
        self._frame, self._span = frame, span
        self.axes = [frame.columns.view(), internals.index_slice(frame.index, span)]

    def iget(self, position: int) -> Manager:
        return internals.column_slice(self._frame.column(position), self._span, self.axes[1].view())

    def to_manager(self) -> Manager:
        manager = internals.frame_slice(self._frame.whole(), self._span)
        internals.set_axes(manager, self.axes[1], self.axes[0])
        return manager


def _frame_groups(frame: _SortedFrame, spans: Iterator[slice]) -> Iterator[Any]:
    cls = own_classes[pandas.DataFrame]
    for span in spans:
        group = internals.new_object(cls)
        group.__dict__[PENDING] = _Pending(frame, span)
        yield group


def _series_groups(series: Any, spans: Iterator[slice]) -> Iterator[Any]:
    cls, index, name = type(series), series.index, series.name
    ((block, _),) = internals.blocks_of(series)
    for span in spans:
        manager = internals.column_slice(block, span, internals.index_slice(index, span))
        yield internals.object_over(cls, manager, name)


def _split(obj: Any, order: NDArray[np.intp], spans: Iterator[slice]) -> Iterable[Any] | None:
    if not is_own(obj) or obj.attrs or not internals.has_plain_flags(obj):
        return None
    with InPandas():
        if obj.ndim == 1:
            return _series_groups(obj.take(order), spans)
        return _frame_groups(_SortedFrame(obj, order), spans)


_install = internals.splitting_with(_split)


def prepare(grouped: Any) -> None:
    """Call before pandas' own group-by is asked for its groups."""
    _install(grouped)
    obj = grouped.obj
    if obj.ndim == 1 or not is_lazy(obj) or obj.attrs or not internals.has_plain_flags(obj):
        return
    frame: FramePlan = plan_of(obj)

    def without(keys: frozenset[Hashable]) -> Any:
        labels = frame.labels.tolist()
        return from_plan(frame.select([n for n, label in enumerate(labels) if label not in keys]))

    if frame.labels.is_text and all(key in frame.labels for key in grouped.exclusions):
        internals.exclude_keys_with(grouped, without)
