"""A result as a pandas frame, of the dtypes that DuckDB gives."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kote._engine import Result
from kote.sql import face_loaders
from kote.sql.results.arrays import take_column, take_objects, take_text
from kote.sql_types import DATE, TIMESTAMP_TZ, VARCHAR, SqlType


def frame_of(
    result: Result, names: Sequence[str], types: Sequence[SqlType], date_as_object: bool
) -> Any:
    import pandas

    columns = {
        name: _pandas_array(result, place, type, date_as_object)
        for place, (name, type) in enumerate(zip(names, types, strict=True))
    }
    frame = pandas.DataFrame(columns, copy=False)
    return face_loaders[0]().adopt(frame)


def _pandas_array(result: Result, column: int, type: SqlType, date_as_object: bool) -> Any:
    import pandas

    if type == VARCHAR:
        text = take_text(result, column)
        if text.null_count == len(text):
            return np.full(len(text), None)
        return pandas.arrays.ArrowStringArray(text, dtype=pandas.StringDtype("pyarrow", np.nan))
    if type.id == "ENUM":
        codes, mask = result.take_numpy(column)
        codes = codes if mask is None else np.where(mask, -1, codes)
        return pandas.Categorical.from_codes(codes, list(type.names), ordered=True)
    takes = take_objects if date_as_object and type == DATE else take_column
    data, mask = takes(result, column, type)
    if mask is not None:
        if data.dtype.kind in "biu":
            masked = (
                pandas.arrays.BooleanArray if data.dtype == bool else pandas.arrays.IntegerArray
            )
            return masked(data, mask)
        is_object = data.dtype == object
        data[mask] = (pandas.NaT if type == DATE else pandas.NA) if is_object else None
    return pandas.array(data).tz_localize("UTC") if type == TIMESTAMP_TZ else data
