"""The arrays behind columns."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray
from pandas.core.arrays import masked
from pandas.core.arrays._mixins import NDArrayBackedExtensionArray
from pandas.core.construction import sanitize_array
from pandas.core.dtypes.concat import concat_compat
from pandas.core.internals.blocks import maybe_coerce_values

from kote.pandas.internals.names import Values


def column_values_from(value: Any, length: int) -> Values:
    """The new array that pandas makes when a scalar or a sequence is assigned to a column."""
    values = sanitize_array(value, pandas.RangeIndex(length), copy=True, allow_2d=True)
    return maybe_coerce_values(values)


def joined_values(first: Values, *others: Values) -> Values:
    """Arrays of one dtype, end to end."""
    if isinstance(first, np.ndarray):
        return np.concatenate([first, *others])
    return type(first)._concat_same_type([first, *others])


joined_in_common_dtype: Callable[[Sequence[Values]], Values] = concat_compat
"""The same for arrays of any dtypes."""


def values_of(obj: Any) -> Values:
    """The array behind a Series or an Index. It must not be written to."""
    return obj._values


def buffers_of(values: Values) -> tuple[NDArray[Any], ...]:
    """The NumPy arrays that hold `values`: data, codes or ticks, and then any mask."""
    if isinstance(values, np.ndarray):
        return (values,)
    if isinstance(values, masked.BaseMaskedArray):
        return values._data, values._mask
    if isinstance(values, NDArrayBackedExtensionArray):
        return (values._ndarray,)
    if isinstance(values, pandas.arrays.IntervalArray):
        return (*buffers_of(values._left), *buffers_of(values._right))
    return ()


def size_in_bytes(values: Values) -> int:
    # The categories belong to the dtype, and measuring those with a time zone gives a warning.
    if isinstance(values, pandas.Categorical):
        return int(values._codes.nbytes)
    # Arrow's `nbytes` works out which parts of the buffers are in use, which is slow.
    is_arrow = isinstance(values, pandas.arrays.ArrowExtensionArray)
    return int(values._pa_array.get_total_buffer_size() if is_arrow else values.nbytes)


def arrow_chunks(values: Values) -> Any:
    return values._pa_array


def time_array(ticks: NDArray[Any], dtype: Any) -> Values:
    """Wrap int64 ticks, in UTC if the dtype has a zone, without a copy."""
    cls = pandas.arrays.TimedeltaArray if dtype.kind == "m" else pandas.arrays.DatetimeArray
    return cls._simple_new(ticks.view(dtype.base), dtype=dtype)


def categorical_array(codes: NDArray[Any], dtype: Any) -> Values:
    return pandas.Categorical.from_codes(codes, dtype=dtype, validate=False)


def take_values(values: Values, positions: NDArray[Any], *, fill: bool) -> Values:
    """With `fill`, the position -1 gives the missing value."""
    if fill:
        return pandas.api.extensions.take(values, positions, allow_fill=True)
    return values.take(positions)


def register_arrow_extension_types() -> None:
    """Let Arrow recognise the periods and intervals that pandas writes."""
    import pandas.core.arrays.arrow.extension_types  # noqa: F401
