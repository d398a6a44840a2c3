"""`isin`."""

from typing import Any

import numpy as np
import pandas
import pyarrow as pa
from numpy.typing import NDArray

from kote._engine import Array, Expr, call, cast, is_in
from kote.pandas import internals
from kote.pandas.elementwise import numbers, scalars
from kote.pandas.elementwise.comparison import by_category
from kote.pandas.elementwise.scalars import NUMPY_BOOL
from kote.pandas.plans import Column, Decline, SeriesPlan
from kote.pandas.plans.dtypes import INT64, STRING, Storage

_COLLECTIONS = (list, tuple, set, frozenset, range)
_ARRAYS = (pandas.Series, pandas.Index, internals.ExtensionArray)
_EXACT_IN_FLOAT = 2**53


def is_among(column: Column, candidates: Any) -> Column:
    is_array = type(candidates) is np.ndarray or isinstance(candidates, _ARRAYS)
    if not (type(candidates) in _COLLECTIONS or (is_array and candidates.ndim == 1)):
        raise Decline(f"the values are in a {type(candidates).__name__}")
    storage = column.storage
    if storage is Storage.CATEGORY:
        return by_category(column, lambda values: pandas.Series(values).isin(candidates).to_numpy())
    if storage is Storage.CARRIED:
        raise Decline(f"the engine does not compute on {column.dtype}")
    if is_array and isinstance(candidates.dtype, pandas.CategoricalDtype):
        candidates = candidates.unique()
    if column.expr.type == STRING:
        found = _among_texts(column, candidates)
    elif storage is Storage.NUMPY and column.dtype.kind in "mM":
        found = _among_times(column, candidates)
    else:
        found = _among_numbers(column, _as_numbers(candidates))
    masked = storage is Storage.MASKED
    return Column(found, numbers.dtype_in(storage, NUMPY_BOOL) if masked else NUMPY_BOOL)


def is_among_integers(column: Column, candidates: SeriesPlan) -> Column | None:
    """For plain integers on both sides, without holding the candidates. None if that fails."""
    theirs = candidates.column
    if not all(it.storage is Storage.NUMPY and it.dtype.kind == "i" for it in (column, theirs)):
        return None
    value, candidate = cast(column.expr, INT64), cast(theirs.expr, INT64)
    found = candidates.rows.includes(value, candidate)
    return None if found is None else Column(found, NUMPY_BOOL)


def _or_missing(found: Expr, column: Column, wanted: bool) -> Expr:
    return call("or", found, call("is_missing", column.expr)) if wanted else found


def _among_texts(column: Column, candidates: Any) -> Expr:
    if isinstance(getattr(candidates, "dtype", None), pandas.StringDtype):
        texts = pa.array(candidates, pa.large_string())
    else:
        items = list(candidates)
        allowed = {str, np.str_, type(None)}
        if column.storage is Storage.STRING:
            items = [None if item is pandas.NA or scalars.is_nan(item) else item for item in items]
        if not set(map(type, items)) <= allowed:
            raise Decline("not all the values are text")
        try:
            texts = pa.array(items, pa.large_string())
        except UnicodeError:
            raise Decline("a value is not valid Unicode") from None
    if column.storage is Storage.ARROW and texts.null_count:
        raise Decline("a value is missing")
    present = texts.drop_null()
    chunks = present if isinstance(present, pa.ChunkedArray) else pa.chunked_array([present])
    found = is_in(column.expr, Array.from_arrow(chunks, STRING))
    return _or_missing(found, column, texts.null_count > 0)


def _among_times(column: Column, candidates: Any) -> Expr:
    type_ = column.expr.type
    if getattr(candidates, "dtype", None) is not None and candidates.dtype == column.dtype:
        ticks = internals.buffers_of(pandas.array(candidates))[0].view(np.int64)
    else:
        kind = pandas.Timestamp if type_.kind == "timestamp" else pandas.Timedelta
        times = [scalars.as_time(column, item) for item in candidates if type(item) is kind]
        if len(times) != len(candidates) or any(time is None for time in times):
            raise Decline("not all the values are times like the column's")
        pairs = [scalars.ticks_of(time, type_) for time in times]
        if not all(exact for _, exact in pairs):
            raise Decline("a value is finer than the column's unit")
        ticks = np.array([tick for tick, _ in pairs], np.int64)
    present = ticks[ticks != np.iinfo(np.int64).min]
    found = is_in(column.expr, Array.from_numpy(present, type_, owner=present))
    return _or_missing(found, column, len(present) < len(ticks))


def _as_numbers(candidates: Any) -> NDArray[Any]:
    if type(candidates) in _COLLECTIONS:
        types = set(map(type, candidates))
        if types <= {int, np.int64, np.int32, float, np.float64} or types <= {bool, np.bool_}:
            return np.array(list(candidates))
    elif isinstance(candidates.dtype, np.dtype | pandas.CategoricalDtype | internals.MaskedDtype):
        return np.asarray(candidates)
    raise Decline("not all the values are plain numbers")


def _among_numbers(column: Column, values: NDArray[Any]) -> Expr:
    dtype, kind = scalars.number_dtype(column), values.dtype.kind
    if dtype is None or kind not in "biuf" or values.dtype.itemsize > 8:
        raise Decline(f"no exact rule for {column.dtype} among {values.dtype}")
    if len(values) and (dtype.kind == "b") != (kind == "b"):
        raise Decline("booleans are looked for among numbers, or the reverse")
    if column.storage is Storage.ARROW and not (dtype == np.int64 and kind == "i"):
        raise Decline(f"no exact rule for {column.dtype} among {values.dtype}")
    if values.dtype == dtype and kind in "iu":
        return is_in(column.expr, Array.from_numpy(values, column.expr.type, owner=values))
    present = values[values == values]
    has_nan = len(present) < len(values)
    if column.storage is Storage.MASKED and has_nan:
        raise Decline("NaN is looked for in a nullable column")
    # pandas compares unlike kinds as floats or as objects, which agree on small enough values.
    if dtype.kind != kind or kind == "f":
        sizes = np.abs(present.astype(np.float64))
        if (np.isfinite(sizes) & (sizes >= _EXACT_IN_FLOAT)).any():
            raise Decline("a value is too large to compare across dtypes")
    with np.errstate(all="ignore"):
        narrowed = present.astype(dtype)
    wanted = narrowed[narrowed == present]
    found = is_in(column.expr, Array.from_numpy(wanted, column.expr.type, owner=wanted))
    return _or_missing(found, column, has_nan and dtype.kind == "f")
