"""Aggregates of each row, as `axis=1` asks for. pandas gives their dtype, from one row of zeros."""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas

from kote._engine import Expr, Type, call, cast, literal
from kote.pandas.elementwise import distinct, numbers, replacement, scalars
from kote.pandas.elementwise.logic import folded
from kote.pandas.elementwise.ordering import can_be_missing
from kote.pandas.elementwise.scalars import FALSE
from kote.pandas.lowerings.reductions.columns import truth_test
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.plans import Column, Decline, FramePlan, SeriesPlan
from kote.pandas.plans.dtypes import FLOAT64, INT64, Dtype, Storage, engine_type, storage_of

_Reducer = Callable[[Sequence[Column], Request, Type], Expr]
# So many terms are taken in order, as NumPy takes them. More would make the expression deep.
_TERMS_IN_ORDER = 32
# Comparing columns takes a step for each pair, or a level of depth for each.
_MOST_COMPARED = 64
_MOST_SORTED = 24
_HUGE = 1e300


def reduce_rows(frame: FramePlan, request: Request) -> SeriesPlan:
    frame = request.select(frame)
    columns = frame.columns
    if request.function == "count":
        return SeriesPlan(frame.index, Column(_count(columns), np.dtype(np.int64)))
    if request.function == "nunique" and not frame.rows.is_empty():
        return SeriesPlan(frame.index, Column(_distinct(columns, request), np.dtype(np.int64)))
    if request.function not in _REDUCERS or frame.rows.is_empty():
        raise Decline(f"the engine has no {request.function} of each row, or there are no rows")
    dtypes = tuple(column.dtype for column in columns)
    is_plain = all(c.storage is Storage.NUMPY and scalars.number_dtype(c) for c in columns)
    if not (is_plain or _has_rule_for_others(columns, request)):
        raise Decline(f"no exact rule for {request.function} across these dtypes")
    dtype = _result_dtype(request.function, dtypes, min(request.min_count, len(columns) + 1))
    if dtype.kind == "O" or (dtype.kind == "b" and request.function not in ("any", "all")):
        raise Decline("pandas makes objects of a mix of dtypes, or compares booleans")
    if request.function == "median":
        _check_median(frame, dtype)
    working = engine_type(getattr(dtype, "numpy_dtype", dtype))
    value = _REDUCERS[request.function](columns, request, working)
    return SeriesPlan(frame.index, Column(cast(value, engine_type(dtype)), dtype))


def _has_rule_for_others(columns: Sequence[Column], request: Request) -> bool:
    if all(c.dtype == columns[0].dtype and c.storage is Storage.NUMPY for c in columns):
        return columns[0].dtype.kind in "mM" and request.function in ("min", "max")
    is_exact = request.function in ("any", "all", "sum", "mean", "min", "max")
    return (
        is_exact
        and request.skipna
        and numbers.nan_is_missing()
        and all(c.storage in (Storage.NUMPY, Storage.MASKED) for c in columns)
        and all(scalars.number_dtype(column) for column in columns)
    )


@functools.lru_cache(maxsize=256)
def _result_dtype(function: str, dtypes: tuple[Dtype, ...], min_count: int) -> Dtype:
    zeros = {n: pandas.array(np.zeros(1, np.int64)).astype(dtype) for n, dtype in enumerate(dtypes)}
    options = {"min_count": min_count} if min_count else {}
    answer, warnings = distinct.ask(
        lambda _: getattr(pandas.DataFrame(zeros), function)(axis=1, **options), np.zeros(0)
    )
    if warnings:
        raise Decline("pandas warns about this mix of dtypes")
    return answer.dtype


def _in_order(function: str, terms: Sequence[Expr]) -> Expr:
    runs = (terms[n : n + _TERMS_IN_ORDER] for n in range(0, len(terms), _TERMS_IN_ORDER))
    return folded(function, [functools.reduce(functools.partial(call, function), r) for r in runs])


def _count(columns: Sequence[Column]) -> Expr:
    return folded("add", [cast(replacement.is_present(column), INT64) for column in columns])


def _comparable_values(columns: Sequence[Column]) -> list[Expr]:
    """The columns in the type that a row of them has in pandas."""
    dtypes = {column.dtype for column in columns}
    if len(columns) > _MOST_COMPARED or any(c.storage is Storage.CARRIED for c in columns):
        raise Decline("there are too many columns to compare, or some hold objects")
    if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes):
        common = np.result_type(*dtypes)
        if common != np.float16:
            return [cast(column.expr, engine_type(common)) for column in columns]
    elif len(dtypes) == 1 and columns[0].storage in (Storage.NUMPY, Storage.STRING):
        return [
            cast(c.expr, columns[0].expr.type) if c.dtype.kind == "M" else c.expr for c in columns
        ]
    raise Decline("no exact rule for comparing across these dtypes")


def _distinct(columns: Sequence[Column], request: Request) -> Expr:
    """Each value counts unless an earlier one in its row is the same."""
    values = _comparable_values(columns)
    gaps = [call("is_missing", value) for value in values]
    counted = [] if request.dropna else [folded("or", gaps)]
    for n, (value, is_missing) in enumerate(zip(values, gaps, strict=True)):
        repeats = [call("coalesce", call("eq", value, earlier), FALSE) for earlier in values[:n]]
        counted.append(call("not", folded("or", [is_missing, *repeats])))
    return folded("add", [cast(counts, INT64) for counts in counted])


def label_of_extreme(frame: FramePlan, request: Request) -> SeriesPlan:
    """`idxmin` or `idxmax` of each row."""
    columns, rows = frame.columns, frame.rows
    if not (frame.labels.is_text and request.skipna) or any(
        c.dtype.kind not in "biuf" for c in columns
    ):
        raise Decline("the labels are not text, or the values are not numbers")
    values = _comparable_values(columns)
    if any(column.dtype.kind == "b" for column in columns):
        values = [cast(value, INT64) for value in values]
    dtype = np.dtype(values[0].type.kind)
    beats = "gt" if request.function == "idxmax" else "lt"
    best = _extreme(beats, [Column(value, dtype) for value in values], request, values[0].type)
    if dtype.kind == "f":
        # pandas puts an infinity in the place of missing values, and raises if a row has no other.
        loser = literal(-math.inf if beats == "gt" else math.inf, best.type)
        if rows.any(call("not", call(beats, best, loser))):
            raise Decline("a row has only missing or infinite values")
    if rows.is_empty():
        raise Decline("there are no rows")
    place = literal(len(values) - 1, INT64)
    for n in reversed(range(len(values) - 1)):
        place = call("if_else", call("eq", values[n], best), literal(n, INT64), place)
    labels = frame.labels.index
    if storage_of(labels.dtype) is not Storage.STRING:
        raise Decline("the labels are objects")
    return SeriesPlan(frame.index, Column.looked_up(labels.array.copy(), place, "labels"))


def _total(function: str, columns: Sequence[Column], request: Request, type_: Type) -> Expr:
    terms = [cast(column.expr, type_) for column in columns]
    if request.skipna:
        neutral = literal(int(function == "mul"), type_)
        terms = [
            call("coalesce", term, neutral) if can_be_missing(column) else term
            for term, column in zip(terms, columns, strict=True)
        ]
    total = _in_order(function, terms)
    if not request.min_count:
        return total
    has_enough = call("ge", _count(columns), literal(request.min_count, INT64))
    return call("if_else", has_enough, total, literal(None, type_))


def _mean(columns: Sequence[Column], request: Request, type_: Type) -> Expr:
    return call("div", _total("add", columns, request, type_), cast(_count(columns), type_))


def _variance(columns: Sequence[Column], request: Request, type_: Type) -> Expr:
    mean = _mean(columns, request, FLOAT64)
    squares = []
    for column in columns:
        gap = call("sub", cast(column.expr, FLOAT64), mean)
        square = call("mul", gap, gap)
        if request.skipna:
            is_missing = replacement.is_missing(column)
            square = call("if_else", is_missing, literal(0.0, FLOAT64), square)
        squares.append(square)
    freedom = call("sub", _count(columns), literal(request.ddof, INT64))
    variance = call("div", _in_order("add", squares), cast(freedom, FLOAT64))
    is_defined = call("gt", freedom, literal(0, INT64))
    return cast(call("if_else", is_defined, variance, literal(None, FLOAT64)), type_)


def _extreme(beats: str, columns: Sequence[Column], request: Request, type_: Type) -> Expr:
    values = [cast(column.expr, type_) for column in columns]
    while len(values) > 1:
        pairs = zip(values[::2], values[1::2], strict=False)
        winners = [call("coalesce", call("if_else", call(beats, b, a), b, a), b) for a, b in pairs]
        values = winners + values[len(winners) * 2 :]
    if request.skipna or not any(map(can_be_missing, columns)):
        return values[0]
    has_gap = folded("or", [replacement.is_missing(column) for column in columns])
    return call("if_else", has_gap, literal(None, type_), values[0])


def _median(columns: Sequence[Column], request: Request, type_: Type) -> Expr:
    """Sorts each row by exchanging neighbours, with the missing values last."""
    last = literal(math.inf, type_)
    values = [call("coalesce", cast(column.expr, type_), last) for column in columns]
    for turn in range(len(values)):
        for n in range(turn % 2, len(values) - 1, 2):
            a, b = values[n : n + 2]
            is_swapped = call("lt", b, a)
            values[n : n + 2] = call("if_else", is_swapped, b, a), call("if_else", is_swapped, a, b)
    count, total = _count(columns), literal(None, type_)
    for present in range(1 if request.skipna else len(values), len(values) + 1):
        middle = call("add", values[(present - 1) // 2], values[present // 2])
        total = call("if_else", call("eq", count, literal(present, INT64)), middle, total)
    return call("div", total, literal(2.0, type_))


def _check_median(frame: FramePlan, dtype: Dtype) -> None:
    if dtype != np.float64 or len(frame.columns) > _MOST_SORTED:
        raise Decline("the median is not of a few columns that widen to float64")
    sizes = (call("abs", cast(column.expr, FLOAT64)) for column in frame.columns)
    if frame.rows.any(folded("or", [call("gt", s, literal(_HUGE, FLOAT64)) for s in sizes])):
        raise Decline("the sum of two values may overflow")


def _any_or_all(columns: Sequence[Column], request: Request, type_: Type) -> Expr:
    settling = [call("coalesce", truth_test(column, request), FALSE) for column in columns]
    is_settled = folded("or", settling)
    return is_settled if request.function == "any" else call("not", is_settled)


_REDUCERS: dict[str, _Reducer] = {
    "sum": functools.partial(_total, "add"),
    "prod": functools.partial(_total, "mul"),
    "mean": _mean,
    "median": _median,
    "var": _variance,
    "std": lambda *arguments: call("sqrt", _variance(*arguments)),
    "min": functools.partial(_extreme, "lt"),
    "max": functools.partial(_extreme, "gt"),
    "any": _any_or_all,
    "all": _any_or_all,
}
