"""How pandas hands values and rows to a user's function, and what it makes of the answers."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray
from pandas._libs import lib
from pandas._libs.internals import BlockValuesRefs
from pandas.core.apply import frame_apply
from pandas.core.dtypes.cast import find_common_type

from kote.pandas.internals.names import SINCE_3_1, Values
from kote.pandas.internals.shortcuts import series_over


def row_dtype(dtypes: Sequence[Any]) -> Any:
    """The dtype of a row across columns of these dtypes."""
    return find_common_type(list(dtypes))


def mapped_values(answers: list[Any], dtype: Any) -> Values:
    """The array that `map` makes of a function's answers to values of `dtype`."""
    values = lib.maybe_convert_objects(np.fromiter(answers, object, len(answers)))
    if dtype.kind in "mM":
        index = pandas.Index(values, copy=False)
        return index.to_numpy() if isinstance(index, pandas.MultiIndex) else index._data
    if SINCE_3_1 and isinstance(dtype, pandas.StringDtype):
        return pandas.array([], dtype)._cast_pointwise_result(values)
    return values


def one_series_for_each(
    cls: Any, rows: Iterable[NDArray[np.object_]], names: Iterable[Hashable], columns: Any
) -> Iterator[Any]:
    """Rows as `apply` gives them: one Series, whose contents change."""
    series = series_over(cls, np.empty(len(columns), object), columns, None)
    state, manager = series.__dict__, series._mgr
    for state["_name"], values in zip(names, rows, strict=True):
        state["_mgr"] = manager
        block = manager.blocks[0]
        block.values = values
        block.refs = BlockValuesRefs(block)
        yield series


def pandas_rows(frame: Any) -> Iterator[Any]:
    """The same from pandas, for a computed frame of any dtypes."""
    rows: Iterator[Any] = frame_apply(frame, id, axis=1, args=(), kwargs={}).series_generator
    return rows


def applied(frame: Any, answers: list[Any], axis: int, result_type: object) -> Any:
    """What `apply` makes of a function's answers for each column or row. `frame` stays lazy."""
    call = frame_apply(frame, id, axis=axis, result_type=result_type, args=(), kwargs={})
    return call.wrap_results(dict(enumerate(answers)), call.result_index)
