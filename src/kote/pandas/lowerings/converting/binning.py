"""`cut` and `qcut`. pandas cuts one value from each bin, and the engine finds each row's bin."""

from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from kote._engine import Array, Expr, call, cast, count_edges, literal
from kote.pandas import internals
from kote.pandas.elementwise import distinct, scalars
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan
from kote.pandas.lowerings.operands import large_series
from kote.pandas.plans import Column, Decline, Rows, SeriesPlan, warned
from kote.pandas.plans.column import compute
from kote.pandas.plans.decline import check_flags
from kote.pandas.plans.dtypes import FLOAT64, INT64, Storage, engine_type

_SEQUENCES = (list, tuple, range, np.ndarray)


@lowers("cut")
def cut(
    x: Any,
    bins: Any,
    right: object = True,
    labels: object = None,
    retbins: object = False,
    precision: object = 3,
    include_lowest: object = False,
    duplicates: object = "raise",
    ordered: object = True,
) -> Any:
    series = _numbers(x)
    options = {"labels": labels, "precision": precision, "duplicates": duplicates}
    if type(bins) is int:
        bins = _even_edges(series, bins, right)
    return binned(series, bins, right, include_lowest, retbins, ordered=ordered, **options)


@lowers("qcut")
def qcut(
    x: Any,
    q: Any,
    labels: object = None,
    retbins: object = False,
    precision: object = 3,
    duplicates: object = "raise",
) -> Any:
    series = _numbers(x)
    if type(q) is int and q > 0:
        shares = np.linspace(0, 1, q + 1)
        # A share that a float cannot hold is rounded up.
        shares = np.where(shares * q == np.arange(q + 1), shares, np.nextafter(shares, 1))
    elif type(q) in _SEQUENCES:
        shares = _plain_numbers(q)
    else:
        raise Decline("q is not a positive int or a list")
    if not (len(shares) and ((shares >= 0) & (shares <= 1)).all()):
        raise Decline("the quantiles are not fractions")
    # The quantiles of float32 are float64 only if no value is missing.
    present = from_plan(series).dropna() if series.column.dtype == np.float32 else from_plan(series)
    edges = present.quantile(shares).to_numpy().copy()
    options = {"labels": labels, "precision": precision, "duplicates": duplicates}
    return binned(series, edges, True, True, retbins, **options)


def _numbers(obj: object) -> SeriesPlan:
    series = large_series(obj)
    column = series.column
    dtype = scalars.number_dtype(column)
    if dtype is None or dtype.kind == "b" or column.storage is Storage.ARROW:
        raise Decline(f"no exact rule for bins of {column.dtype}")
    if column.storage is Storage.MASKED:
        return series.with_column(Column(cast(column.expr, FLOAT64), NUMPY_FLOAT64))
    return series


def _plain_numbers(given: Any) -> NDArray[Any]:
    if type(given) not in _SEQUENCES or not all(map(scalars.is_number, given)):
        raise Decline("the bins are not a list of numbers")
    numbers = np.array(given)
    if numbers.dtype.kind not in "if":
        raise Decline("the bins are not integers or floats")
    return numbers


def _even_edges(series: SeriesPlan, count: int, right: object) -> Any:
    column, rows = series.column, series.rows
    if not rows.any(call("not", call("is_missing", column.expr))):
        raise Decline("there are no values to cut")
    plan = rows.plan.aggregate([], [(end, [column.expr], 0) for end in ("min", "max")])
    ends = compute(Rows(plan), [column.with_expr(end) for end in plan.columns])

    def edges(values: Any) -> Any:
        return pandas.Series(pandas.cut(values, count, right, False, retbins=True)[1])

    found, warnings = distinct.ask(edges, np.concatenate(ends))
    if warnings:
        raise Decline("pandas warns about the range of the values")
    return found


def binned(
    series: SeriesPlan,
    bins: Any,
    right: object,
    include_lowest: object,
    retbins: object,
    **options: Any,
) -> Any:
    """`options` are the other keywords of `cut`."""
    check_flags(right, include_lowest, retbins)
    given = _plain_numbers(bins)
    edges = pandas.unique(given)
    if len(edges) < 2 or not (given[1:] >= given[:-1]).all():
        raise Decline("the edges do not ascend")
    answers, warnings = distinct.ask(
        lambda values: pandas.cut(values, given, right, include_lowest=include_lowest, **options),
        edges[1:] if right else edges[:-1],
    )
    places = _bin_numbers(series.column, edges, bool(right), bool(include_lowest))
    found = distinct.looked_up(answers, places)
    if found.storage is Storage.CATEGORY:
        column = found.with_expr(call("coalesce", found.expr, literal(-1, found.expr.type)))
    else:
        is_outside = call("is_missing", found.expr)
        column = Column.float_if_missing(found.expr, found.dtype, series.rows, is_outside)
    warned.repeat(warnings)
    result = series.with_column(column)
    return (from_plan(result), internals.values_of(pandas.Index(edges))) if retbins else result


def _bin_numbers(column: Column, edges: NDArray[Any], right: bool, include_lowest: bool) -> Expr:
    """From 0. Outside the bins it is missing, or is no bin's number."""
    dtype = np.dtype(np.int64 if np.result_type(column.dtype, edges).kind == "i" else np.float64)
    value, bounds = cast(column.expr, engine_type(dtype)), edges.astype(dtype)
    count = count_edges(value, Array.from_numpy(bounds, value.type), not right)
    places = call("sub", count, literal(1, INT64))
    if not (right and include_lowest):
        return places
    is_lowest = call("eq", value, literal(bounds[0].item(), value.type))
    return call("if_else", is_lowest, literal(0, INT64), places)
