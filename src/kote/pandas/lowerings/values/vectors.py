"""`Series.vec`, which pandas does not have: how far each row's vector is from one other."""

import copy
import functools
from typing import Any, NamedTuple

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from kote import _engine
from kote._engine import Array, Expr, SqlFunction
from kote.pandas import internals
from kote.pandas.face.registry import own_accessors
from kote.pandas.face.state import from_plan, plan_of
from kote.pandas.internals import Values
from kote.pandas.plans import Column, Decline, SeriesPlan
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import FLOAT64, INT64
from kote.pandas.plans.stored import secure_shared
from kote.sources.float_lists import plain_floats
from kote.sql_types import DOUBLE, FLOAT, SqlType, array_of, native_type

_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


class VectorMethods:
    """Each method gives a float64 Series. It is NaN for a missing vector, or one with a NaN.

    The cells are NumPy arrays, lists or Arrow's lists, all as long as the query.
    """

    def __init__(self, series: Any) -> None:
        dtype = series.dtype
        if dtype != np.dtype(object) and not _is_list_of_numbers(dtype):
            raise AttributeError(f"Can only use .vec accessor with vectors, not {dtype} values")
        self._series = series

    def cosine_distance(self, query: ArrayLike) -> Any:
        """From 0 to 2. It is 2 only if either vector is zero, which thus ranks last."""
        return self._measured("cosine_distance", query)

    def cosine_similarity(self, query: ArrayLike) -> Any:
        """From -1 to 1. It is -1 only if either vector is zero."""
        return self._measured("cosine_similarity", query)

    def l2_distance(self, query: ArrayLike) -> Any:
        return self._measured("l2", query)

    def inner_product(self, query: ArrayLike) -> Any:
        return self._measured("product", query)

    distance = l2_distance
    dot = dot_product = inner_product

    def norm(self) -> Any:
        return self._measured("l2")

    def _measured(self, measure: str, *queries: ArrayLike) -> Any:
        given = [_checked_query(query) for query in queries]
        try:
            series: SeriesPlan = plan_of(self._series)
            vectors, cells = _vectors_of(series, len(given[0]) if given else None)
        except Decline as decline:
            raise NotImplementedError(f".vec is not available: {decline.reason}") from None
        finally:
            secure_shared()
        constants = [_engine.literal(it.tobytes(), vectors.type) for it in given]
        value = _measuring(measure, cells.element, *[DOUBLE] * len(given))(vectors, *constants)
        if "cosine" in measure:
            value = _SEPARATE_COSINE(value)
        column = Column(_engine.cast(value, FLOAT64), np.dtype(np.float64))
        if cells.are_writable:
            # Measuring them now costs less than a copy would.
            column = Column.from_values(compute(series.rows, [column])[0], series.rows)
        result = from_plan(series.with_column(column))
        result.attrs = copy.deepcopy(self._series.attrs)
        return result


own_accessors["vec"] = VectorMethods

_SEPARATE_COSINE = SqlFunction("separate_cosine", [native_type(DOUBLE)], native_type(DOUBLE), [])


@functools.cache
def _measuring(measure: str, *elements: SqlType) -> SqlFunction:
    types = [native_type(plain_floats(element)) for element in elements]
    return SqlFunction("try_vector_measure", types, native_type(DOUBLE), [measure])


def _is_list_of_numbers(dtype: object) -> bool:
    if not (isinstance(dtype, pandas.ArrowDtype) and isinstance(dtype.pyarrow_dtype, _LISTS)):
        return False
    element = dtype.pyarrow_dtype.value_type
    return bool(pa.types.is_floating(element) or pa.types.is_integer(element))


def _checked_query(query: ArrayLike) -> NDArray[np.float64]:
    given = np.asarray(query)
    if given.dtype.kind not in "iuf":
        raise TypeError(f"The query vector must hold numbers, not {given.dtype}")
    if given.ndim != 1 or not given.size:
        raise ValueError(f"The query must be one vector, but has the shape {given.shape}")
    if len(faults := np.flatnonzero(~np.isfinite(given))):
        raise ValueError(f"The query vector has {given[faults[0]]} at index {faults[0]}")
    return given.astype("<f8")


class _Cells(NamedTuple):
    array: Array
    element: SqlType
    lengths: set[int]
    """The least and the greatest, if there is any vector."""
    are_writable: bool = False
    """Whether `array` looks into the user's NumPy arrays."""


def _vectors_of(series: SeriesPlan, length: int | None) -> tuple[Expr, _Cells]:
    """Plain floats. The array that the rows pick from may hold anything in its other places."""

    def read(column: Column) -> tuple[Expr, _Cells]:
        cells = _cells_of(column.carried_values(), str(series.name))
        if length is not None and (others := cells.lengths - {length}):
            raise ValueError(f"The query has {length} elements, but a vector has {min(others)}")
        return _engine.lookup(cells.array, column.expr), cells

    # Objects are looked at one by one, so only those that pass the filters should be.
    if series.column.expr.type == INT64 and series.column.dtype != np.dtype(object):
        try:
            return read(series.column)
        except (TypeError, ValueError):
            pass
    (values,) = compute(series.rows, [series.column])
    return read(Column.from_values(values, series.rows))


def _cells_of(values: Values, name: str) -> _Cells:
    if not isinstance(values, np.ndarray):
        return _arrow_cells(internals.arrow_chunks(values), name)
    if found := _engine.view_vector_cells(tuple(values), name):
        array, width, *lengths = found
        return _Cells(array, FLOAT if width == 4 else DOUBLE, set(lengths), are_writable=True)
    is_missing = pandas.isna(values)
    present = values[~is_missing]
    try:
        elements = np.concatenate([np.empty(0), *present], dtype=np.float64)
    except (TypeError, ValueError):
        raise TypeError("Can only use .vec accessor with lists or arrays of numbers") from None
    ends = np.zeros(len(values) + 1, np.int64)
    ends[1:][~is_missing] = np.fromiter(map(len, present), np.int64)
    lists = pa.LargeListArray.from_arrays(ends.cumsum(), elements, mask=pa.array(is_missing))
    return _arrow_cells(pa.chunked_array([lists]), name)


def _arrow_cells(lists: pa.ChunkedArray, name: str) -> _Cells:
    if lists.type.value_type not in (pa.float32(), pa.float64()):
        lists = lists.cast(pa.large_list(pa.float64()), safe=False)
    element = FLOAT if lists.type.value_type == pa.float32() else DOUBLE
    type = plain_floats(element)
    if pa.types.is_fixed_size_list(lists.type):
        type = array_of(element, lists.type.list_size)
        lengths = {type.width}
    else:
        lengths = set(pc.min_max(pc.list_value_length(lists)).as_py().values()) - {None}
    return _Cells(_engine.sql_array(lists, native_type(type), name), element, lengths)
