"""Vectors, in any of the forms that models give, as one matrix of finite float32."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kote.memory.refusal import InvalidArgument

Matrix = NDArray[np.float32]


def as_one_row(vector: Any) -> Matrix:
    """A model that is asked about one text may give a matrix of one row."""
    is_row = getattr(vector, "ndim", 1) == 2 and len(vector) == 1
    return as_matrix(vector if is_row else [vector], 1)


def as_matrix(vectors: Any, count: int) -> Matrix:
    """A row for each of `count` texts."""
    matrix = _stacked(vectors)
    if matrix.dtype.kind not in "iuf":
        raise InvalidArgument(f"An embedding must hold only numbers, not {matrix.dtype} values")
    if matrix.ndim != 2 or len(matrix) != count or not matrix.shape[1]:
        raise InvalidArgument(
            f"One vector is needed for each of {count} texts, but the shape is {matrix.shape}"
        )
    with np.errstate(over="ignore"):
        floats = np.ascontiguousarray(matrix, np.float32)
    if not (np.isfinite(floats.min()) and np.isfinite(floats.max())):
        row, index = divmod(int(np.isfinite(floats).argmin()), floats.shape[1])
        fault = "NaN" if np.isnan(floats[row, index]) else f"{matrix[row, index]}, beyond FLOAT,"
        whose = f"Embedding {row}" if count > 1 else "The embedding"
        raise InvalidArgument(f"{whose} has {fault} at position {index + 1} (index {index})")
    return floats


def _stacked(vectors: Any) -> NDArray[Any]:
    if isinstance(vectors, pandas.Series):
        is_arrow = isinstance(vectors.dtype, pandas.ArrowDtype)
        vectors = pa.array(vectors) if is_arrow else vectors.to_numpy()
    if isinstance(vectors, pa.Array | pa.ChunkedArray):
        return _from_arrow(vectors)
    is_objects = isinstance(vectors, np.ndarray) and vectors.dtype == object and vectors.ndim == 1
    if is_objects or isinstance(vectors, Iterator):
        vectors = list(vectors)
    if isinstance(vectors, list | tuple):
        try:
            _require_one_length(np.fromiter(map(len, vectors), np.int64))
        except TypeError:
            raise InvalidArgument("An embedding must be a list or an array of numbers") from None
    try:
        return np.asarray(vectors)
    except ValueError:
        raise InvalidArgument("An embedding must hold only numbers") from None


def _from_arrow(lists: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    if not isinstance(lists.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        raise InvalidArgument(f"Embeddings must be lists of numbers, not {lists.type}")
    lengths = np.asarray(pc.list_value_length(lists).fill_null(0))
    _require_one_length(lengths)
    return np.asarray(pc.list_flatten(lists)).reshape(len(lists), lengths.max(initial=0))


def _require_one_length(lengths: NDArray[Any]) -> None:
    if len(others := np.flatnonzero(lengths != lengths[:1])):
        raise InvalidArgument(
            f"Embedding {others[0]} has {lengths[others[0]]} elements, but the first has "
            f"{lengths[0]}"
        )
