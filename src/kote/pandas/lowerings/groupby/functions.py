"""The table of aggregates on groups: what the engine computes for each, and the result's dtype."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import pandas
import pyarrow as pa

from kote._engine import Expr, call, cast, literal
from kote.pandas import internals
from kote.pandas.elementwise.gaps import OpenColumn
from kote.pandas.elementwise.numbers import dtype_in
from kote.pandas.elementwise.ordering import (
    can_be_missing,
    comparable,
    distinct_value,
    with_missing,
)
from kote.pandas.lowerings.groupby.groups import Keys
from kote.pandas.lowerings.reductions.columns import (
    EXACT_IN_FLOAT,
    LARGEST_PRODUCT,
    check_number,
    check_ordered,
    is_timedelta,
    product_bounds,
    ranked_number,
    truth_test,
)
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import FLOAT64, INT64, Dtype, Storage, engine_type
from kote.pandas.plans.totals import Aggregate

AS_NUMPY = "from the nearer value"
"""Linear interpolation as NumPy rounds it, which differs from a group-by's in the last bit."""

_ROWS: Aggregate = ("count_rows", (), 0)
_INT64, _UINT64, _FLOAT64 = np.dtype("int64"), np.dtype("uint64"), np.dtype("float64")
# pandas narrows a standard deviation to float32 if no group's changes by more than this.
_FLOAT32_TOLERANCE = 5e-4
# Outside these, the first relative to the squared mean, rounding or overflow decides a skew.
_USUAL_VARIANCES = (1e-8, 1e100)


class Aggregated(Protocol):
    """The rows that hold the aggregates: one for each group, or those of a window."""

    def any(self, condition: Expr) -> bool: ...


@dataclass(frozen=True, slots=True)
class Recipe:
    """The engine's aggregates for one result column. `finish` makes it from their values."""

    aggregates: Sequence[Aggregate]
    finish: Callable[[Aggregated, Sequence[Expr]], Column]
    zero_if_unobserved: bool = False
    narrows: bool = False
    """Whether the dtype is the input's only if all the results fit it."""
    one_if_unobserved: bool = False


def _size(keys: Keys, column: Column, request: Request) -> Recipe:
    dtype = column.dtype
    if column.storage is Storage.STRING and dtype.na_value is pandas.NA:
        dtype = pandas.Int64Dtype()
    return _counting(_ROWS, _like(dtype, _INT64))


def _count(keys: Keys, column: Column, request: Request) -> Recipe:
    if isinstance(column, OpenColumn):
        # Whether a join left gaps takes a run to find out, and changes nothing here.
        return _counting(("count", (column.narrow.expr,), 0), _INT64)
    return _counting(_present(column), _like(column.dtype, _INT64))


def _counting(aggregate: Aggregate, dtype: Dtype) -> Recipe:
    return Recipe([aggregate], lambda _, values: Column(values[0], dtype), zero_if_unobserved=True)


def _nunique(keys: Keys, column: Column, request: Request) -> Recipe:
    distinct = ("count_distinct", (distinct_value(column, keys.rows),), 0)
    if request.dropna or not can_be_missing(column):
        return _counting(distinct, _INT64)

    def finish(groups: Aggregated, values: Sequence[Expr]) -> Column:
        count, present, rows = values
        return Column(call("add", count, cast(call("lt", present, rows), INT64)), _INT64)

    return Recipe([distinct, _present(column), _ROWS], finish, zero_if_unobserved=True)


def _any_or_all(keys: Keys, column: Column, request: Request) -> Recipe:
    comparable(column, keys.rows)
    is_any = request.function == "any"

    def finish(groups: Aggregated, values: Sequence[Expr]) -> Column:
        answer = call("gt" if is_any else "eq", values[0], literal(0, INT64))
        return Column(answer, _like(column.dtype, np.dtype(bool)))

    settling = ("sum", (truth_test(column, request),), 0)
    return Recipe([settling], finish, zero_if_unobserved=is_any, one_if_unobserved=not is_any)


def _sum(keys: Keys, column: Column, request: Request) -> Recipe:
    if is_timedelta(column):
        return _of_timedeltas(column, request)
    check_number(column, request)
    return _accumulated(column, request)


def _prod(keys: Keys, column: Column, request: Request) -> Recipe:
    bounds = [("prod", (bound,), 0.0) for bound in product_bounds(column, request)]
    recipe = _accumulated(column, request)
    if not bounds:
        return recipe

    def finish(groups: Aggregated, values: Sequence[Expr]) -> Column:
        *own, up, down = values
        largest = literal(LARGEST_PRODUCT, FLOAT64)
        if groups.any(call("or", call("gt", up, largest), call("gt", down, largest))):
            raise Decline("whether a product overflows depends on the order of its factors")
        return recipe.finish(groups, own)

    return replace(recipe, aggregates=[*recipe.aggregates, *bounds], finish=finish)


def _accumulated(column: Column, request: Request) -> Recipe:
    """A sum or a product of numbers."""
    own = _numpy_dtype(column.dtype)
    guard = _Guard(column, request)
    wide = {"f": own, "u": _UINT64}.get(own.kind, _INT64)
    narrows = own.kind != "b" and own != wide
    if narrows and guard.aggregates:
        raise Decline("pandas narrows these sums by what lies under their mask")

    def finish(groups: Aggregated, values: Sequence[Expr]) -> Column:
        total = _as(guard.applied(values), _like(column.dtype, wide))
        if not narrows:
            return total
        changed = call("ne", cast(cast(total.expr, column.expr.type), total.expr.type), total.expr)
        return _narrowed(groups, total, column.dtype, changed)

    return Recipe(
        [(request.function, (column.expr,), 0), *guard.aggregates],
        finish,
        zero_if_unobserved=request.function == "sum" and not request.min_count,
        one_if_unobserved=request.function == "prod" and not request.min_count,
        narrows=narrows,
    )


def _mean(keys: Keys, column: Column, request: Request) -> Recipe:
    if is_timedelta(column):
        return _of_timedeltas(column, request)
    check_number(column, request)
    is_float32 = column.storage is Storage.NUMPY and column.dtype == np.float32
    if is_float32 and _widens_means_of_ordered_rows() and not keys.are_surely_interleaved():
        raise Decline("pandas may widen the mean of float32 rows that are in order of their keys")
    return _as_float(("mean", (column.expr,), 0), column, request)


def _var(keys: Keys, column: Column, request: Request) -> Recipe:
    check_number(column, request)
    return _as_float(("var", (column.expr,), request.ddof), column, request)


def _std(keys: Keys, column: Column, request: Request) -> Recipe:
    check_number(column, request)
    guard = _Guard(column, request)
    narrows = _numpy_dtype(column.dtype) == np.float32

    def finish(groups: Aggregated, values: Sequence[Expr]) -> Column:
        spread = call("sqrt", guard.applied(values))
        wide = _as(spread, _like(column.dtype, _FLOAT64))
        if not narrows:
            return wide
        error = call("abs", call("sub", cast(cast(spread, column.expr.type), FLOAT64), spread))
        changed = call("gt", error, literal(_FLOAT32_TOLERANCE, FLOAT64))
        return _narrowed(groups, wide, column.dtype, changed)

    aggregates = [("var", (column.expr,), request.ddof), *guard.aggregates]
    return Recipe(aggregates, finish, narrows=narrows)


def _sem(keys: Keys, column: Column, request: Request) -> Recipe:
    is_plain = column.storage is Storage.NUMPY and column.dtype.kind in "iuf"
    if (
        not is_plain
        or (column.dtype.kind == "f" and column.dtype != _FLOAT64)
        or not request.skipna
    ):
        raise Decline(f"the engine has no sem of dtype {column.dtype}")

    def finish(groups: Aggregated, values: Sequence[Expr]) -> Column:
        return Column(call("sqrt", call("div", values[0], cast(values[1], FLOAT64))), _FLOAT64)

    return Recipe([("var", (column.expr,), request.ddof), _present(column)], finish)


def _skew(keys: Keys, column: Column, request: Request) -> Recipe:
    """A window finds the means, so that the powers are of distances from them."""
    if column.dtype not in (_FLOAT64, _INT64) or not request.skipna or keys.has_unobserved:
        raise Decline(f"the engine has no skew of dtype {column.dtype}, or of empty groups")
    value = cast(column.expr, FLOAT64)
    (mean,) = keys.rows.window([key.expr for key in keys.columns], [("mean", (value,), 0)])
    distance = call("sub", value, mean)
    square = call("mul", distance, distance)

    def finish(groups: Aggregated, values: Sequence[Expr]) -> Column:
        n, size, second, third = cast(values[0], FLOAT64), *values[1:]
        one, two, least, most = (literal(x, FLOAT64) for x in (1.0, 2.0, *_USUAL_VARIANCES))
        floor = call("mul", call("add", call("mul", size, size), one), least)
        is_usual = call("and", call("gt", second, floor), call("lt", second, most))
        has_enough = call("gt", n, two)
        if column.dtype == _INT64 and not groups.any(call("ge", n, one)):
            raise Decline("with no group, pandas keeps the integers' dtype")
        if groups.any(call("and", has_enough, call("not", is_usual))):
            raise Decline("a group's values hardly differ, or are huge")
        factor = call("div", call("sqrt", call("mul", n, call("sub", n, one))), call("sub", n, two))
        skew = call("mul", factor, call("div", third, call("mul", second, call("sqrt", second))))
        return Column(call("if_else", has_enough, skew, literal(None, FLOAT64)), _FLOAT64)

    means = [("mean", (x,), 0.0) for x in (value, square, call("mul", square, distance))]
    return Recipe([_present(column), *means], finish)


def _median(keys: Keys, column: Column, request: Request) -> Recipe:
    check_number(column, request)
    guard = _Guard(column, request)
    dtype = column.dtype if column.dtype.kind == "f" else _like(column.dtype, _FLOAT64)

    def finish(groups: Aggregated, values: Sequence[Expr]) -> Column:
        low, high, count, *guarding = values
        middle = _interpolated(low, high, count, 0.5, "midpoint")
        return _as(guard.applied([middle, *guarding]), dtype)

    return Recipe([*_neighbours(keys, column, 0.5), *guard.aggregates], finish)


def _quantile(keys: Keys, column: Column, request: Request) -> Recipe:
    check_number(column, request)
    how, kind = request.interpolation, column.dtype.kind
    picks = how not in ("linear", "midpoint", AS_NUMPY)
    if kind == "b" or how == "nearest" or column.storage is Storage.ARROW:
        raise Decline("this quantile differs between pandas' versions")
    if picks and kind != "f" and (column.dtype != _INT64 or keys.has_unobserved):
        raise Decline("pandas casts this quantile back from a float")
    keeps_dtype = kind == "f" and column.storage is Storage.MASKED
    dtype = column.dtype if keeps_dtype else _like(column.dtype, _FLOAT64)

    def finish(groups: Aggregated, values: Sequence[Expr]) -> Column:
        low, high, count = values
        found = _interpolated(low, high, count, request.q, how)
        return _as(_back_to_integer(found), _INT64) if picks and kind != "f" else _as(found, dtype)

    return Recipe(_neighbours(keys, column, request.q), finish)


def _back_to_integer(value: Expr) -> Expr:
    """The greatest integers round to a float that does not fit, and get what NumPy makes of it."""
    with np.errstate(invalid="ignore"):
        overflowed = int(np.array([2.0**63]).astype(_INT64)[0])
    fits = call("lt", value, literal(2.0**63, FLOAT64))
    return call("if_else", fits, cast(value, INT64), literal(overflowed, INT64))


def _neighbours(keys: Keys, column: Column, q: float) -> list[Aggregate]:
    """The sorted values on either side of a quantile, and how many values there are."""
    value = (comparable(column, keys.rows),)
    return [("quantile_low", value, q), ("quantile_high", value, q), _present(column)]


def _interpolated(low: Expr, high: Expr, count: Expr, q: float, how: str) -> Expr:
    low, high, one = cast(low, FLOAT64), cast(high, FLOAT64), literal(1.0, FLOAT64)
    if how in ("lower", "higher"):
        return low if how == "lower" else high
    place = call("mul", literal(q, FLOAT64), call("sub", cast(count, FLOAT64), one))
    fraction = call("mod", place, one)
    if how == "midpoint":
        between = call("div", call("add", low, high), literal(2.0, FLOAT64))
    else:
        between = call("add", low, call("mul", call("sub", high, low), fraction))
    if how == AS_NUMPY:
        back = call("sub", high, call("mul", call("sub", high, low), call("sub", one, fraction)))
        between = call("if_else", call("ge", fraction, literal(0.5, FLOAT64)), back, between)
    return call("if_else", call("eq", fraction, literal(0.0, FLOAT64)), low, between)


def _label_of_extreme(keys: Keys, column: Column, request: Request) -> Recipe:
    labels = request.labels
    if labels is None or labels.storage is Storage.CARRIED or keys.has_unobserved:
        raise Decline("the labels are objects, or a group may be empty")
    value = ranked_number(column, keys.rows)
    may_lack = can_be_missing(column)
    if not request.skipna:
        raise Decline("pandas 3.0 finds no label with skipna=False")

    def finish(groups: Aggregated, values: Sequence[Expr]) -> Column:
        if may_lack and groups.any(call("eq", values[1], literal(0, INT64))):
            raise Decline("a group has only missing values")
        return labels.with_expr(values[0])

    function = "arg_min" if request.function == "idxmin" else "arg_max"
    return Recipe([(function, (value, labels.expr), 0), _present(column)], finish)


def _extreme(keys: Keys, column: Column, request: Request) -> Recipe:
    check_ordered(column)
    return _picked(request.function, keys, column, request)


def _first_or_last(keys: Keys, column: Column, request: Request) -> Recipe:
    if request.skipna:
        return _picked(request.function, keys, column, request)
    if request.min_count:
        raise Decline("min_count would count missing values too")
    return _picked(f"{request.function}_row", keys, column, replace(request, skipna=True))


def _picked(function: str, keys: Keys, column: Column, request: Request) -> Recipe:
    """An aggregate that gives one of the group's own values."""
    value = comparable(column, keys.rows)
    guard = _Guard(column, request)
    if column.dtype == object:
        is_inferred = value.type.kind == "string" and function in ("min", "max")
        if (
            is_inferred
            or guard.aggregates
            or keys.has_unobserved
            or keys.rows.any(call("is_missing", value))
        ):
            raise Decline("pandas infers a dtype for these objects, or gives None for no value")
    if value.type.kind == "date":
        raise Decline("pandas 3.0 infers the dtype of these results from their values")
    if guard.aggregates and value.type.kind == "string":
        raise Decline("pandas 3.0 ignores skipna and min_count for text")

    def finish(groups: Aggregated, values: Sequence[Expr]) -> Column:
        found = guard.applied(values)
        if column.storage is Storage.CATEGORY:
            found = call("coalesce", found, literal(-1, found.type))
        return Column(found, column.dtype)

    return Recipe([(function, (value,), 0), *guard.aggregates], finish)


def _of_timedeltas(column: Column, request: Request) -> Recipe:
    """A sum or a mean. It runs at the call, where pandas would raise an overflow."""
    guard = _Guard(column, request)
    is_sum = request.function == "sum"

    def finish(groups: Aggregated, values: Sequence[Expr]) -> Column:
        *guarded, size, count = values
        if groups.any(call("ge", size, literal(2.0**62 if is_sum else EXACT_IN_FLOAT, FLOAT64))):
            raise Decline("pandas would round or overflow this sum of timedeltas")
        ticks = guard.applied(guarded)
        if not is_sum:
            ticks = call("div", cast(ticks, FLOAT64), cast(count, FLOAT64))
        return _as(ticks, column.dtype)

    total = ("sum", (cast(column.expr, INT64),), 0)
    size = ("sum", (call("abs", cast(column.expr, FLOAT64)),), 0)
    aggregates = [total, *guard.aggregates, size, _present(column)]
    return Recipe(aggregates, finish, zero_if_unobserved=is_sum and not request.min_count)


FUNCTIONS: dict[str, Callable[[Keys, Column, Request], Recipe]] = {
    "size": _size,
    "count": _count,
    "sum": _sum,
    "mean": _mean,
    "var": _var,
    "std": _std,
    "sem": _sem,
    "skew": _skew,
    "min": _extreme,
    "max": _extreme,
    "prod": _prod,
    "nunique": _nunique,
    "median": _median,
    "quantile": _quantile,
    "first": _first_or_last,
    "last": _first_or_last,
    "any": _any_or_all,
    "all": _any_or_all,
    "idxmin": _label_of_extreme,
    "idxmax": _label_of_extreme,
}


class _Guard:
    """`skipna` and `min_count`, which make some groups' results missing."""

    def __init__(self, column: Column, request: Request) -> None:
        self._request = request
        self.aggregates: Sequence[Aggregate] = ()
        if not can_be_missing(column):
            if request.min_count > 1:
                raise Decline("groups below min_count would turn the result into floats")
        elif request.min_count or not request.skipna:
            self.aggregates = _present(column), _ROWS

    def applied(self, values: Sequence[Expr]) -> Expr:
        """`values` are the result, and then the values of `aggregates`."""
        if not self.aggregates:
            return values[0]
        result, present, rows = values
        enough = call("ge", present, literal(self._request.min_count, INT64))
        if not self._request.skipna:
            enough = call("and", enough, call("eq", present, rows))
        return call("if_else", enough, result, literal(None, result.type))


def _present(column: Column) -> Aggregate:
    return ("count", (with_missing(column),), 0) if can_be_missing(column) else _ROWS


def _as_float(aggregate: Aggregate, column: Column, request: Request) -> Recipe:
    guard = _Guard(column, request)
    dtype = column.dtype if column.dtype.kind == "f" else _like(column.dtype, _FLOAT64)
    return Recipe([aggregate, *guard.aggregates], lambda _, v: _as(guard.applied(v), dtype))


def _as(value: Expr, dtype: Dtype) -> Column:
    type_ = engine_type(dtype)
    return Column(value if value.type == type_ else cast(value, type_), dtype)


def _narrowed(groups: Aggregated, wide: Column, narrow: Dtype, changed: Expr) -> Column:
    return Column.deferred(lambda: wide if groups.any(changed) else _as(wide.expr, narrow))


def _numpy_dtype(dtype: Dtype) -> np.dtype[Any]:
    return np.dtype(getattr(dtype, "numpy_dtype", dtype))


def _like(model: Dtype, dtype: np.dtype[Any]) -> Dtype:
    """`dtype`, nullable or Arrow-backed if `model` is."""
    if isinstance(model, pandas.ArrowDtype):
        return pandas.ArrowDtype(pa.from_numpy_dtype(dtype))
    if isinstance(model, internals.MaskedDtype):
        return dtype_in(Storage.MASKED, dtype)
    return dtype


@functools.cache
def _widens_means_of_ordered_rows() -> bool:
    """True of pandas 3.1, and not of 3.0."""
    return bool(pandas.Series([1, 2], dtype="float32").groupby([0, 1]).mean().dtype != np.float32)
