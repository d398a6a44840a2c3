"""Building indexes cheaply, and looking inside them."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas
import pyarrow as pa
from numpy.typing import NDArray
from pandas.core.indexes.base import ensure_index, ensure_index_from_sequences

from kote.pandas.internals.names import Values

_STR = pandas.StringDtype("pyarrow", na_value=np.nan)


def texts_of(index: Any) -> list[str] | None:
    """The labels of an Index of the default `str` dtype, if none is missing."""
    values: Any = index._data if type(index) is pandas.Index else None
    if type(values) is not pandas.arrays.ArrowStringArray or values.dtype.na_value is pandas.NA:
        return None
    return None if values._pa_array.null_count else list(values._pa_array.to_pylist())


def text_index(texts: Sequence[str], name: Hashable) -> Any:
    """The reverse of `texts_of`, at a fraction of the constructor's cost."""
    values = pandas.arrays.ArrowStringArray(pa.array(texts, pa.large_string()), dtype=_STR)
    return pandas.Index._simple_new(values, name=name)


def as_index(labels: Any) -> Any:
    """What pandas makes of labels that are assigned to an axis."""
    return ensure_index(labels)


def index_from_arrays(arrays: Sequence[Values], names: Sequence[Hashable]) -> Any:
    """The index that `set_index` makes of these columns."""
    return ensure_index_from_sequences(list(arrays), list(names))


def flat_index(values: Values) -> Any:
    """An Index of the array's own dtype, without a copy."""
    is_numbers = isinstance(values, np.ndarray) and values.dtype.kind in "iu"
    if is_numbers or type(values) is pandas.arrays.ArrowStringArray:
        return pandas.Index._simple_new(values)
    return pandas.Index(values, dtype=values.dtype, copy=False)


LABEL_MEMBERS = frozenset(
    [
        "_format_multi",
        "_id",
        "_is_multi",
        "_typ",
        "_values",
        "dtype",
        "dtypes",
        "empty",
        "get_level_values",
        "is_",
        "name",
        "names",
        "freq",
        "ndim",
        "nlevels",
        "shape",
        "size",
        "to_flat_index",
        "to_frame",
        "to_list",
        "to_numpy",
        "tolist",
        "values",
    ]
)
"""What a MultiIndex answers alike whatever unused values its levels hold."""


def take_over_index(index: Any, model: Any, identity: Any) -> None:
    """Make `index` be `model` in place, and the same index as the views of `identity`."""
    object.__setattr__(index, "__dict__", {**model.__dict__, "_id": identity._id})
    object.__setattr__(index, "__class__", type(model))


def with_sorted_levels(index: Any) -> Any:
    """A MultiIndex as `sort_index` leaves it."""
    return index._sort_levels_monotonic()


def period_edges(grouper: Any, times: Any) -> NDArray[np.int64]:
    """The first tick of each period that a `Grouper` with a `freq` lays over `times`, and more."""
    bounds, _, _ = grouper._get_time_bins(times)
    _, edges = grouper._adjust_bin_edges(bounds, times.asi8)
    return np.asarray(edges + (grouper.closed == "right"), np.int64)
