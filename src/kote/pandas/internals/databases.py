"""How `read_sql` gives dtypes to a driver's objects."""

from collections.abc import Callable, Iterable
from typing import Any

from pandas.io import sql

__all__ = ["as_dates", "column_of_objects"]

as_dates: Callable[..., Any] = sql._handle_date_column
"""What `parse_dates` makes of a Series. It takes `utc` and `format`."""


def column_of_objects(objects: Iterable[object], coerce_float: bool, backend: str) -> Any:
    """The Series that pandas makes of one column's values."""
    return sql._convert_arrays_to_dataframe(list(zip(objects)), [0], coerce_float, backend)[0]
