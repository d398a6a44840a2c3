"""pandas' own layouts of summaries, given figures that were computed elsewhere."""

import datetime
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import pandas
from pandas.core.reshape import pivot
from pandas.core.tools.times import to_time
from pandas.io.formats import info

time_of_day: Callable[[Any], datetime.time | None] = to_time
"""An end of `between_time`."""


def normalized_table(table: Any, normalize: object, margins: object, margins_name: object) -> Any:
    """What `crosstab` makes of its counts."""
    return pivot._normalize(table, normalize=normalize, margins=margins, margins_name=margins_name)


def print_info(
    empty: Any,
    index: Any,
    counts: Callable[[], Any],
    size: Callable[[bool], int],
    memory_usage: object,
    **options: Any,
) -> None:
    """`info` of a plain object that is like `empty`, but has rows under `index`.

    `counts` gives each column's present values, and `size` the bytes, given whether to look deep.
    """
    model = (info.DataFrameInfo if empty.ndim == 2 else info.SeriesInfo)(empty, memory_usage)
    members = {
        "non_null_counts": property(lambda _: counts()),
        "memory_usage_bytes": property(lambda self: size(self.memory_usage == "deep")),
        "dtypes": model.dtypes,
        "dtype_counts": model.dtype_counts,
    }
    data = pandas.DataFrame(index=index)
    if empty.ndim == 2:
        members["ids"] = empty.columns
    else:
        data = pandas.Series(False, index, name=empty.name)
    type("Info", (type(model),), members)(data, memory_usage).render(**options)


def weighted_value_counts(grouped: Any, weights: Any, options: dict[str, object]) -> Any:
    """`value_counts` of a group-by of our own, in which each row stands for `weights` rows.

    pandas groups the object once more, by the values too, and asks that for its sizes.
    """
    counts = pandas.Series(weights, grouped.obj.index)

    def regroup(*args: Any, **kwargs: Any) -> Any:
        return SimpleNamespace(size=counts.groupby(*args, **kwargs).sum)

    object.__setattr__(grouped.obj, "groupby", regroup)
    return grouped.value_counts(**options)
