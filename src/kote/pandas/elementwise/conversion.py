"""`astype`. A cast that can fail looks for a row at fault, and leaves the raising to pandas."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from kote._engine import Expr, call, cast, is_ruled_out, literal
from kote.pandas.elementwise import boxes, categories, distinct, number_parsing, numbers, scalars
from kote.pandas.elementwise.logic import folded, is_outside
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.elementwise.times import formatting, parsing, ticks
from kote.pandas.plans import Column, Decline, Rows, wide_blocks
from kote.pandas.plans.dtypes import FLOAT64, INT64, STRING, Dtype, Storage, engine_type, storage_of
from kote.pandas.plans.objects import OBJECT

_UNCLEAN = "a value does not convert cleanly"
_PLAIN = (Storage.NUMPY, Storage.MASKED)
_SAME_IF_EQUAL = (*_PLAIN, Storage.STRING, Storage.ARROW)


def all_converted(casts: Sequence[tuple[Column, Dtype]], rows: Rows) -> list[Column]:
    """One run looks for faults in all the casts between numbers."""
    faults: list[Expr] = []
    whole = _by_blocks(casts, rows)
    results = [whole.get(column) or _as_number(column, dtype, faults) for column, dtype in casts]
    faults = [fault for fault in faults if not is_ruled_out(rows.plan, fault)]
    if faults:
        _refuse(folded("or", faults), rows)
    pairs = zip(results, casts, strict=True)
    return [result or _converted(column, dtype, rows) for result, (column, dtype) in pairs]


def _by_blocks(casts: Sequence[tuple[Column, Dtype]], rows: Rows) -> dict[Column, Column]:
    """Wide blocks in memory become floats at once, in less time than looking for faults takes."""
    done: dict[Column, Column] = {}
    dtype = casts[0][1] if casts else None
    if not isinstance(dtype, np.dtype) or dtype not in (np.float32, np.float64):
        return done
    if any(other is not dtype for _, other in casts):
        return done
    for (stored, home), members in wide_blocks.among([it for it, _ in casts], rows).items():
        if home is rows and stored.block.dtype != dtype:
            try:
                with np.errstate(all="raise", under="ignore"):
                    slots = wide_blocks.as_dtype(stored, members.values(), dtype)
            except FloatingPointError:
                raise Decline(_UNCLEAN) from None
            made = (Column.in_memory(*slot, rows) for slot in slots)
            done.update(zip(members, made, strict=True))
    return done


def _as_number(column: Column, dtype: Dtype, faults: list[Expr]) -> Column | None:
    """None unless this is a cast from one type of number to another that has a rule."""
    target = storage_of(dtype)
    if column.storage not in _PLAIN or target not in _PLAIN or column.dtype == dtype:
        return None
    number = scalars.number_dtype(Column(None, dtype))
    if number is None or (target is Storage.MASKED and not numbers.nan_is_missing()):
        return None
    value = _between_numbers(column, number, target, faults)
    return None if value is None else Column(cast(value, engine_type(dtype)), dtype)


def _converted(column: Column, dtype: Dtype, rows: Rows) -> Column:
    source, target = column.storage, storage_of(dtype)
    if source is target and source in _SAME_IF_EQUAL and column.dtype == dtype:
        return column
    if (
        column.few_objects is None
        and boxes.has_text_objects(column)
        and (target is Storage.STRING or dtype == OBJECT)
    ):
        return Column(column.expr, dtype)
    if column.dtype == boxes.STR and dtype == OBJECT:
        return boxes.text_objects(column.expr)
    try:
        return _by_rule(column, dtype, rows)
    except Decline:
        is_repetitive = distinct.has_few_values(column)
        is_small = target is Storage.CATEGORY or (source is Storage.STRING and dtype == np.bool_)
        if not (is_repetitive or is_small):
            raise
    return distinct.by_distinct_value(column, rows, lambda values: values.astype(dtype))


def _by_rule(column: Column, dtype: Dtype, rows: Rows) -> Column:
    source, target = column.storage, storage_of(dtype)
    if target is Storage.CATEGORY:
        return categories.categorical(column, dtype, rows)
    if source is Storage.STRING and isinstance(dtype, np.dtype) and _is_datetime(dtype):
        return parsing.as_datetimes(column, dtype, rows)
    value: Expr | None = None
    if target is Storage.STRING:
        value = _to_text(column, rows)
    elif target is Storage.NUMPY and dtype.kind in "mM":
        value = _to_time(column, dtype, rows)
    elif target in _PLAIN and scalars.number_dtype(Column(None, dtype)) is not None:
        if target is Storage.MASKED and not numbers.nan_is_missing():
            raise Decline("NaN is distinct from NA")
        if source is Storage.STRING:
            return number_parsing.converted(column, dtype, rows)
        if ticks.is_time(column) and target is Storage.NUMPY and dtype == np.int64:
            value = call("coalesce", cast(column.expr, INT64), literal(-(2**63), INT64))
    if value is None:
        raise Decline(f"no exact rule for a cast from {column.dtype} to {dtype}")
    return Column(cast(value, engine_type(dtype)), dtype)


def _refuse(fault: Expr, rows: Rows) -> None:
    if rows.any(fault):
        raise Decline(_UNCLEAN)


def _to_text(column: Column, rows: Rows) -> Expr | None:
    if column.storage is Storage.STRING:
        return column.expr
    if column.storage is Storage.CATEGORY:
        return categories.texts_of(column)
    dtype = scalars.number_dtype(column) if column.storage in _PLAIN else None
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return formatting.as_text(column, rows)
    is_double = dtype is not None and dtype == NUMPY_FLOAT64
    if is_double and (column.storage is Storage.NUMPY or numbers.nan_is_missing()):
        return call("format_float", column.expr)
    if dtype is None or dtype.kind == "f" or dtype == np.uint64:
        return None
    if dtype.kind != "b":
        return call("format_integer", cast(column.expr, INT64))
    if column.storage is Storage.MASKED:
        return None
    return call("if_else", column.expr, literal("True", STRING), literal("False", STRING))


def _is_datetime(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "M" and np.datetime_data(dtype) in {(u, 1) for u in ticks.PER_SECOND}


def _to_time(column: Column, dtype: Dtype, rows: Rows) -> Expr | None:
    zone = getattr(dtype, "tz", None)
    unit, count = np.datetime_data(dtype.base)
    if unit not in ticks.PER_SECOND or count != 1:
        return None
    if ticks.is_time(column):
        if column.dtype.kind != dtype.kind or (ticks.zone_of(column) is None) != (zone is None):
            return None
        return ticks.in_unit(column.expr, engine_type(dtype).unit or "ns", rows)
    is_ticks = column.storage is Storage.NUMPY and column.dtype == np.int64
    return column.expr if is_ticks and zone is None else None


def _between_numbers(
    column: Column, new: np.dtype[Any], target: Storage, faults: list[Expr]
) -> Expr | None:
    """This adds to `faults` what no row may be for the cast to hold."""
    old, value = scalars.number_dtype(column), column.expr
    if old is None:
        return None
    is_masked = column.storage is Storage.MASKED
    if is_masked and old.kind == "f" and not numbers.nan_is_missing():
        return None
    if is_masked and target is Storage.NUMPY and new.kind != "f":
        faults.append(call("is_missing", value))
    if new.kind == "b":
        if target is Storage.MASKED and old.kind != "b":
            return None
        return value if old.kind == "b" else call("ne", value, literal(0, value.type))
    if new.kind == "f":
        if old.kind == "f" and new.itemsize < old.itemsize:
            most = float(np.finfo(new).max)
            is_finite = call("lt", call("abs", value), literal(math.inf, value.type))
            faults.append(call("and", is_outside(value, -most, most), is_finite))
    elif old.kind == "f":
        faults.append(_misfit_of_float(value, new, checks_fraction=target is Storage.MASKED))
    elif target is Storage.MASKED and not is_masked and not np.can_cast(old, new):
        least, most = np.iinfo(new).min, min(np.iinfo(new).max, np.iinfo(old).max)
        faults.append(is_outside(value, max(least, np.iinfo(old).min), most))
    return value


def _misfit_of_float(value: Expr, dtype: np.dtype[Any], checks_fraction: bool) -> Expr:
    """A nullable integer takes NaN and refuses a fraction. NumPy's does the opposite."""
    wide = cast(value, FLOAT64)
    limits = np.iinfo(dtype)
    fault = is_outside(wide, float(limits.min), math.nextafter(float(limits.max + 1), 0))
    is_missing = call("is_missing", wide)
    if not checks_fraction:
        return call("or", fault, is_missing)
    has_fraction = call("ne", cast(cast(wide, engine_type(dtype)), wide.type), wide)
    return call("or", fault, call("xor", has_fraction, is_missing))
