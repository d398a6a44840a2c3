"""`Series.sum`, `DataFrame.sum` and their kin. Each runs one plan, at the call."""

import functools
from typing import Any

import pandas

from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.arguments import is_across
from kote.pandas.lowerings.reductions.across import reduce_rows
from kote.pandas.lowerings.reductions.functions import FUNCTIONS, compute_totals
from kote.pandas.lowerings.reductions.request import Request, is_numeric
from kote.pandas.lowerings.reductions.total import row_of
from kote.pandas.plans import Decline, FramePlan, SeriesPlan

# The keywords that `numpy.sum(series)` and the like pass on as None.
_FROM_NUMPY = {
    **dict.fromkeys(("sum", "mean", "std", "var", "prod"), ("axis", "dtype", "out")),
    **dict.fromkeys(("min", "max", "any", "all"), ("axis", "out")),
}


def reduce_series(function: str, series: SeriesPlan, /, *args: Any, **kwargs: Any) -> Any:
    unset = _FROM_NUMPY.get(function, ())
    kwargs = {name: v for name, v in kwargs.items() if v is not None or name not in unset}
    request = Request.of_call(pandas.Series, function, args, kwargs)
    if request.numeric_only and not is_numeric(series.column):
        raise Decline("the values are not numeric")
    (total,) = compute_totals(series.rows, [(series.column, request)])
    return total.scalar()


def reduce_frame(function: str, frame: FramePlan, /, *args: Any, **kwargs: Any) -> Any:
    if is_across(kwargs.get("axis")):
        asked = Request.of_call(pandas.DataFrame, function, args, {**kwargs, "axis": 0})
        return reduce_rows(frame, asked)
    request = Request.of_call(pandas.DataFrame, function, args, kwargs)
    frame = request.select(frame)
    totals = compute_totals(frame.rows, [(column, request) for column in frame.columns])
    return adopt(row_of(totals, frame.labels.index.view()))


for _function in FUNCTIONS:
    lowers(f"Series.{_function}")(functools.partial(reduce_series, _function))
    lowers(f"DataFrame.{_function}")(functools.partial(reduce_frame, _function))
lowers("Series.product")(functools.partial(reduce_series, "prod"))
lowers("DataFrame.product")(functools.partial(reduce_frame, "prod"))
