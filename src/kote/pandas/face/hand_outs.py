"""Arrays that the user takes from a Series and can write through, past copy-on-write.

As in pandas, such a write must reach the frame that the column came from, and no earlier result.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas

from kote.pandas import internals
from kote.pandas.face.state import PARENT
from kote.pandas.internals import Values, part_of_pandas
from kote.pandas.plans.fallback import running
from kote.pandas.plans.stored import detach_readers

_HandOut: TypeAlias = Callable[..., Values]

SERIES_MEMBERS = frozenset({"array", "values", "to_numpy", "__array__"})


def guarded_member(inner: _HandOut) -> _HandOut:
    """For each of `SERIES_MEMBERS`."""

    @functools.wraps(inner)
    @part_of_pandas
    def member(self: Any, /, *args: Any, **kwargs: Any) -> Values:
        values = inner(self, *args, **kwargs)
        # pandas takes these arrays only to read them.
        if not running.in_pandas and _writes_to(self, values):
            _allow_writes(self)
        return values

    return member


def guarded_constructor(inner: _HandOut) -> _HandOut:
    """For `pandas.array`, which with `copy=False` may give the array of a Series."""

    @functools.wraps(inner)
    @part_of_pandas
    def array(data: Any, dtype: Any = None, copy: bool = True) -> Values:
        values = inner(data, dtype, copy)
        if not copy and isinstance(data, pandas.Series):
            _allow_writes(data)
        return values

    return array


def _writes_to(series: Any, values: Values) -> bool:
    if not isinstance(values, np.ndarray):
        return True
    buffers = internals.buffers_of(internals.values_of(series)) if values.flags.writeable else ()
    return any(np.may_share_memory(values, buffer) for buffer in buffers)


def _allow_writes(series: Any) -> None:
    if (parent := series.__dict__.pop(PARENT, lambda: None)()) is not None:
        internals.share_array(series, parent)
    detach_readers(series)
