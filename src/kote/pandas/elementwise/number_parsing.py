"""Numbers from text. The engine reads the plain forms, and pandas judges whatever is left."""

import functools
from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, TextFunction, call, cast, literal
from kote.pandas.elementwise import distinct, numbers
from kote.pandas.elementwise.keeping import reused
from kote.pandas.elementwise.logic import folded, is_outside
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import FLOAT64, INT64, Dtype, Storage, engine_type

_WITHOUT_SPACES = TextFunction.trim(" ", True, True)
# Up to here digits make a float exactly, and so does the power of ten that they are divided by.
_EXACT_DIGITS = 15
_MOST_INTEGER = 2.0**63 - 1024


def inferred(text: Column, rows: Rows, errors: str) -> Column:
    """`to_numeric`: integers if all the text is such, and otherwise floats."""
    is_nullable = getattr(text.dtype, "na_value", None) is pandas.NA
    storage = Storage.MASKED if is_nullable else Storage.NUMPY
    if rows.is_empty() or (is_nullable and not numbers.nan_is_missing()):
        raise Decline("there are no rows to infer a dtype from, or NaN is distinct from NA")
    digits = _WITHOUT_SPACES(text.expr)
    integers = call("parse_integer", digits)
    is_other = call("is_missing", integers)
    if is_nullable:
        is_other = call("xor", is_other, call("is_missing", text.expr))
    witness = distinct.first_values(text, is_other, rows, 1)
    if len(witness) == 0:
        if is_nullable and not rows.any(call("not", call("is_missing", integers))):
            raise Decline("pandas infers another dtype when all the values are missing")
        return Column(reused(integers, rows), numbers.dtype_in(storage, np.dtype(np.int64)))

    floats = reused(_floats(digits, exactly=_rounds_correctly()), rows)
    # Integers past int64 may turn the column into uint64 or objects.
    is_huge = is_outside(floats, -_MOST_INTEGER, _MOST_INTEGER)
    left = distinct.leftovers(text, call("or", call("is_missing", floats), is_huge), rows)
    both = pandas.concat([pandas.Series(v, dtype=v.dtype) for v in (witness, left)]).array
    answers, _ = distinct.ask(lambda values: pandas.to_numeric(values, errors), both)
    dtype = numbers.dtype_in(storage, NUMPY_FLOAT64)
    if is_nullable and pandas.isna(answers[0]):
        raise Decline("nullable integers stay such beside text that is no number")
    sizes = (
        np.abs(pandas.Series(answers).to_numpy(np.float64, na_value=np.nan))
        if answers.dtype == dtype
        else None
    )
    if sizes is None or (np.isfinite(sizes) & (sizes > _MOST_INTEGER)).any():
        raise Decline("the dtype depends on text in an unusual form")
    return _patched(floats, text, left, answers[1:], dtype, rows)


def converted(text: Column, dtype: Dtype, rows: Rows) -> Column:
    """`astype`, to a NumPy or nullable dtype."""
    number: Any = getattr(dtype, "numpy_dtype", dtype)
    if number == NUMPY_FLOAT64:
        value = cast(call("parse_float", text.expr), FLOAT64)
    elif number.kind == "i":
        value = call("parse_integer", text.expr)
        if isinstance(dtype, np.dtype) and rows.any(call("is_missing", text.expr)):
            raise Decline("a missing value does not fit an integer")
    else:
        raise Decline(f"no exact rule for a cast from text to {dtype}")
    value = reused(value, rows)
    if number.itemsize < 8 and rows.any(
        is_outside(value, np.iinfo(number).min, np.iinfo(number).max)
    ):
        raise Decline("a value does not fit the dtype")
    left = distinct.leftovers(text, call("is_missing", value), rows)
    if len(left) == 0:
        return Column(cast(value, engine_type(dtype)), dtype)
    answers, warnings = distinct.ask(lambda values: values.astype(dtype), left)
    if warnings or (number.kind == "i" and not isinstance(dtype, np.dtype)):
        raise Decline("pandas warns, or may read the other integers as floats")
    return _patched(value, text, left, answers, dtype, rows)


def _patched(
    value: Expr, text: Column, left: Any, answers: Any, dtype: Dtype, rows: Rows
) -> Column:
    whole = reused(distinct.patched(value, text, left, answers), rows)
    return Column(cast(whole, engine_type(dtype)), dtype)


def _floats(text: Expr, *, exactly: bool) -> Expr:
    """Without `exactly`, only those that a parser which rounds at each step also gets right."""
    value = cast(call("parse_float", text), FLOAT64)
    if exactly:
        return value
    is_long = call("gt", TextFunction.length()(text), literal(_EXACT_DIGITS, INT64))
    in_doubt = folded("or", [is_long, *(TextFunction.contains(e)(text) for e in "eE")])
    return call("if_else", in_doubt, literal(None, FLOAT64), value)


@functools.cache
def _rounds_correctly() -> bool:
    hard = ["0.000000000000000012345678901234567", "9007199254740993.0000001", "8.41e21", "1e-310"]
    return bool(pandas.to_numeric(pandas.Series(hard)).tolist() == [float(text) for text in hard])
