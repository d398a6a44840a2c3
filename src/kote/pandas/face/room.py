"""Refusing a call that pandas would run out of memory on, before the frame is computed for it."""

from typing import Any

import numpy as np
import pandas

from kote import capacity
from kote.pandas import internals
from kote.pandas.face.inherited import BOX_VALUES, COPY_COLUMNS, INTERLEAVE
from kote.pandas.face.state import PLAN
from kote.pandas.internals import MANAGER
from kote.pandas.plans.column import require_room_to_compute
from kote.pandas.plans.dtypes import Storage, storage_of
from kote.pandas.plans.fallback import InPandas
from kote.pandas.plans.rows import ADVICE

_POINTER_BYTES = 8
_SAMPLE_VALUES = 1 << 16


def require_room(call: str, obj: Any, reason: str | None) -> None:
    """Before pandas runs a method of `obj`: as a fallback for some `reason`, or as a hand-out."""
    if reason is None and call not in BOX_VALUES and call not in INTERLEAVE:
        return
    plan = obj.__dict__.get(PLAN)
    if plan is None:
        count = internals.row_count(obj) * (obj.shape[1] if obj.ndim == 2 else 1)
    else:
        count = plan.rows.guess_length() * len(plan.columns)
    if count < capacity.FEW_VALUES:
        return
    advice = ADVICE
    if reason is not None:
        advice = f"pandas runs this call on whole columns ({reason}). {ADVICE}"
    if plan is not None:
        dtypes = [column.dtype for column in plan.columns if not column.has_open_dtype]
        require_room_to_compute(plan.rows, plan.columns, _least_extra(call, dtypes), advice)
        getattr(obj, MANAGER)
    if call in BOX_VALUES or call in INTERLEAVE or call in COPY_COLUMNS:
        dtypes = list(obj.dtypes) if obj.ndim == 2 else [obj.dtype]
        extra = _least_extra(call, dtypes) + (_object_bytes(obj) if _boxes(call, dtypes) else 0)
        capacity.require_room(len(obj) * extra, advice, len(obj))


def _boxes(call: str, dtypes: list[Any]) -> bool:
    has_text = any(isinstance(dtype, pandas.StringDtype) for dtype in dtypes)
    return call in BOX_VALUES or (call in INTERLEAVE and has_text)


def _least_extra(call: str, dtypes: list[Any]) -> int:
    """The bytes for each row that the call needs besides its input, without any objects."""
    if _boxes(call, dtypes):
        return _POINTER_BYTES * len(dtypes)
    if call in COPY_COLUMNS or (call in INTERLEAVE and len(set(dtypes)) > 1):
        return sum(dtype.itemsize if isinstance(dtype, np.dtype) else 1 for dtype in dtypes)
    return 0


def _object_bytes(obj: Any) -> int:
    """For each row, by a sample from all over."""
    with InPandas():
        frame = obj if obj.ndim == 2 else obj.to_frame()
        count = _SAMPLE_VALUES // frame.shape[1] + 1
        sample = frame.take(np.linspace(0, len(frame) - 1, count, dtype=np.int64))
        size = 0
        for _, column in sample.items():
            storage = storage_of(column.dtype)
            if storage is Storage.NUMPY:
                size += capacity.objects_size(column.tolist())
            elif storage is Storage.STRING:
                # Text that repeats may be one object.
                size += capacity.objects_size(column.unique().tolist())
    return int(size // count)
