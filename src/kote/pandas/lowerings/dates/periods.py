"""The `dt` accessor of periods. There are few, so pandas answers once for each."""

import functools
from typing import Any

import pandas

from kote.pandas.elementwise import boxes, distinct
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.plans import Decline, SeriesPlan

_PROPERTIES = (
    *("year", "quarter", "qyear", "month", "week", "day", "hour", "minute", "second"),
    *("day_of_week", "day_of_year", "days_in_month", "is_leap_year", "start_time", "end_time"),
)
_METHODS = ("asfreq", "strftime", "to_timestamp")


def _answer(name: str, obj: Any, /, *args: object, **kwargs: object) -> SeriesPlan:
    series: SeriesPlan = plan_of(obj)
    column = series.column
    if obj.attrs or not (isinstance(column.dtype, pandas.PeriodDtype) and boxes.is_boxed(column)):
        raise Decline("the Series has attrs, or has changed")

    def convert(values: Any) -> Any:
        member = getattr(values.dt, name)
        return member(*args, **kwargs) if name in _METHODS else member

    return series.with_column(distinct.by_distinct_value(column, series.rows, convert))


for _name in (*_PROPERTIES, *_METHODS):
    lowers(f"PeriodProperties.{_name}")(functools.partial(_answer, _name))
