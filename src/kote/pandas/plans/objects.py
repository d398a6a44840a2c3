"""Objects and periods that the engine holds as plain values, until a result needs them."""

from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from kote._engine import Type
from kote.pandas.internals import Values

OBJECT = np.dtype(object)

DATE_TICKS = Type("timestamp", sentinel=True, unit="s")
"""Under the dtype `object`, the midnights of `datetime.date`s."""
PERIOD_ORDINALS = Type("duration", sentinel=True, unit="s")
"""Under a period dtype. The kind serves only to make NaT the missing value."""


def boxed_texts(strings: Any) -> NDArray[np.object_]:
    """Python's strings, and NaN, from Arrow's."""
    objects: NDArray[np.object_] = strings.to_numpy()
    if strings.null_count:
        objects[strings.is_null().to_numpy()] = np.nan
    return objects


def boxed_ticks(ticks: NDArray[np.int64], dtype: Any) -> Values:
    if isinstance(dtype, pandas.PeriodDtype):
        return pandas.arrays.PeriodArray(ticks, dtype=dtype)
    codes, days = pandas.factorize(ticks)
    return pandas.DatetimeIndex(days.view("M8[s]")).date.take(codes)
