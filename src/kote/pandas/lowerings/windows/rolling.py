"""`rolling` and `expanding` on a Series or a frame."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import pandas

from kote.pandas.face import companions
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.lowerings.windows import frames, moving
from kote.pandas.lowerings.windows.frames import Frame
from kote.pandas.lowerings.windows.partitions import Partitions
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, Rows
from kote.pandas.plans.column import compute


@dataclasses.dataclass(frozen=True, slots=True)
class Windowed:
    """The state of a `Rolling` or an `Expanding`. As in pandas, it sees later changes to the
    object, but keeps the times that it was made with."""

    cls: type
    obj: Any
    frame: Frame
    in_pandas: Callable[[], Any]
    rows: Rows
    times: Column | None = None
    backwards: bool = False
    on: object = None
    selection: object = None

    def deferred(self) -> Any:
        return companions.deferred(self.cls, self, self.in_pandas)

    def times_on(self, rows: Rows) -> Column | None:
        """An object gets new rows when it is computed or changed in place."""
        if self.times is None or rows is self.rows:
            return self.times
        if rows.length() != self.rows.length():
            raise Decline("the object changed its length after the window was made")
        return Column.from_values(compute(self.rows, [self.times])[0], rows)


@lowers("Series.rolling", "DataFrame.rolling", takes_object=True)
def rolling(
    obj: Any,
    window: object,
    min_periods: object = None,
    center: object = False,
    *,
    on: object = None,
    closed: object = None,
) -> Any:
    plan = plan_of(obj)
    times = None if on is None else frames.times_on(plan, on)
    backwards = False
    if frames.is_time_span(window):
        times = times or frames.times_of(plan.index)
        frame = frames.frame_of_time(times, window, min_periods, center, closed)
        backwards = frames.runs_backwards(Partitions(plan.rows), times)
    else:
        frame = frames.frame_of_rows(window, min_periods, center, closed)
    cls = pandas.api.typing.Rolling
    build = functools.partial(cls, obj, window, min_periods, center, on=on, closed=closed)
    return Windowed(cls, obj, frame, build, plan.rows, times, backwards, on).deferred()


@lowers("Series.expanding", "DataFrame.expanding", takes_object=True)
def expanding(obj: Any, min_periods: object = 1) -> Any:
    cls = pandas.api.typing.Expanding
    build = functools.partial(cls, obj, min_periods)
    return Windowed(
        cls, obj, frames.expanding_frame(min_periods), build, plan_of(obj).rows
    ).deferred()


def _select(windowed: Windowed, key: object) -> Any:
    if windowed.selection is not None:
        raise Decline("columns are already selected")
    selection = list(key) if type(key) is list else key
    moving.selected(plan_of(windowed.obj), selection)
    build = windowed.in_pandas
    changes: dict[str, Any] = {"selection": selection, "in_pandas": lambda: build()[selection]}
    return dataclasses.replace(windowed, **changes).deferred()


def _aggregate(windowed: Windowed, request: Request) -> ObjectPlan:
    plan = plan_of(windowed.obj)
    if windowed.selection is not None:
        plan = moving.selected(plan, windowed.selection)
    times = windowed.times_on(plan.rows)
    axis = [frames.axis_of(times, windowed.backwards)] if times and windowed.frame.by_time else []
    aggregated = functools.partial(moving.aggregated, Partitions(plan.rows), windowed.frame, axis)
    if times is None or windowed.on is None or not isinstance(plan, FramePlan):
        return aggregated(plan, request)
    place = _place_of_on(plan, windowed.on)
    result = aggregated(plan.without([place]), request)
    assert isinstance(result, FramePlan)
    before = sum(label in result.labels for label in plan.labels.tolist()[:place])
    return result.insert(before, str(windowed.on), times)


def _place_of_on(frame: FramePlan, on: object) -> int | None:
    """pandas leaves the column out of the result if it equals the index, or shares its name."""
    index = frame.index
    are_numbers = not index.has_levels() and index.levels()[0].dtype.kind in "iu"
    if not are_numbers or on in index.names or frame.rows.is_empty():
        raise Decline("the index could be taken for the column of times")
    if not (frame.labels.is_text and frame.labels.index.is_unique):
        raise Decline("the labels are not distinct strings")
    return frame.labels.find(on)


moving.register(("Rolling", "Expanding"), _aggregate, _select)
