"""The `cat` accessor."""

import functools
from typing import Any

import numpy as np
import pandas

from kote.pandas.elementwise import distinct
from kote.pandas.face.companions import deferred
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan, plan_of
from kote.pandas.plans import Column, Decline, SeriesPlan
from kote.pandas.plans.dtypes import Storage

_RECODINGS = (
    *("add_categories", "remove_categories", "rename_categories", "reorder_categories"),
    *("set_categories", "as_ordered", "as_unordered", "remove_unused_categories"),
)
_COLLECTIONS = (list, tuple, dict, range, np.ndarray, pandas.Index)


@lowers("Series.cat", takes_object=True)
def accessor(obj: Any) -> Any:
    """Like pandas' accessor, it takes the values as they are now."""
    series = plan_of(obj)
    if series.column.storage is not Storage.CATEGORY:
        return Decline("the values are not categorical")
    cls: Any = pandas.Series.cat
    return deferred(cls, series, lambda: cls(from_plan(series)))


@lowers("CategoricalAccessor.codes")
def codes(series: SeriesPlan) -> SeriesPlan:
    value = series.column.expr
    return SeriesPlan(
        series.index, Column(value, np.dtype(value.type.kind)), _name_of_codes(series)
    )


def _name_of_codes(series: SeriesPlan) -> Any:
    return series.name if _codes_keep_name() else None


@functools.cache
def _codes_keep_name() -> bool:
    return pandas.Series([0], dtype="category", name="kept").cat.codes.name is not None


@lowers("CategoricalAccessor.categories")
def categories(series: SeriesPlan) -> Any:
    return series.column.dtype.categories


@lowers("CategoricalAccessor.ordered")
def ordered(series: SeriesPlan) -> Any:
    return series.column.dtype.ordered


def _recode(method: str, series: SeriesPlan, /, *args: Any, **kwargs: Any) -> SeriesPlan:
    for argument in (*args, *kwargs.values()):
        if not (isinstance(argument, _COLLECTIONS) or pandas.api.types.is_scalar(argument)):
            raise Decline("an argument is a function, or can be read only once")

    def convert(values: Any) -> Any:
        return getattr(values.cat, method)(*args, **kwargs)

    if method == "remove_unused_categories":
        return series.with_column(distinct.by_distinct_value(series.column, series.rows, convert))
    return series.with_column(distinct.by_code(series.column, convert))


for _method in _RECODINGS:
    lowers(f"CategoricalAccessor.{_method}")(functools.partial(_recode, _method))
