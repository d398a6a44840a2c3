"""The frame that a method or a function of the same name reshapes."""

from typing import Any

from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.joining.request import require_many_rows
from kote.pandas.plans import Decline, FramePlan


def reshaped_frame(obj: Any) -> FramePlan:
    require_many_rows([obj])
    if obj.ndim != 2 or obj.attrs:
        raise Decline("the data is not a frame, or has attrs")
    frame: FramePlan = plan_of(obj)
    if not (frame.labels.is_flat and frame.labels.index.is_unique):
        raise Decline("the labels repeat or have levels")
    return frame
