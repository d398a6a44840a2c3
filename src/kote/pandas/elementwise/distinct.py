"""Having pandas answer once for each distinct value, which the engine then looks up for each row.

This gives pandas' own rules, however many cases they have, wherever values repeat.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas

from kote._engine import Expr, Function, Plan, call, cast, literal
from kote.pandas import internals
from kote.pandas.elementwise import boxes, scalars
from kote.pandas.internals import Values
from kote.pandas.plans import Column, Decline, Rows, warned
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import INT64, Storage, engine_array, engine_type, storage_of
from kote.pandas.plans.objects import OBJECT, PERIOD_ORDINALS

Convert: TypeAlias = Callable[[Any], Any]
"""From a plain Series to one of the same length, in which each value follows from its own."""

# Past both of these, pandas' work on the distinct values is as good as work on the rows.
_FEW_VALUES = 4096
_ROWS_PER_VALUE = 4


def ask(convert: Convert, values: Values) -> tuple[Values, warned.Warned]:
    """pandas' answer and its warnings. If it raises, the call is declined so that it can again."""
    try:
        answer, warnings = warned.rehearse(
            lambda: convert(pandas.Series(values, dtype=values.dtype))
        )
    except (ValueError, TypeError, ArithmeticError, LookupError, NotImplementedError) as error:
        raise Decline(f"pandas refuses a value or an argument: {error}") from None
    return internals.values_of(answer), warnings


def has_few_values(column: Column) -> bool:
    """Whether this is a kind of column that has no rules of its own, and whose values repeat."""
    is_coded = column.storage is Storage.CATEGORY or column.few_objects is not None
    return is_coded or boxes.is_boxed(column)


def by_distinct_value(column: Column, rows: Rows, convert: Convert) -> Column:
    """`convert` of the column. pandas sees each value once, in order of first appearance."""
    picks_objects = column.few_objects is not None
    if column.storage is Storage.CARRIED and not (picks_objects or boxes.is_boxed(column)):
        raise Decline(f"the engine does not compute on {column.dtype}")
    if column.storage is Storage.ARROW or column.expr.type.kind == "float16":
        raise Decline(f"no exact rule for the distinct values of {column.dtype}")
    plan = rows.plan.aggregate([column.expr], [], keep_order=True)
    distinct = column.with_expr(plan.columns[0])
    # Booleans cannot be looked for, and codes and positions have no array of their own.
    is_whole = (
        picks_objects or column.storage is Storage.CATEGORY or column.expr.type.kind == "bool"
    )
    key = Column(cast(distinct.expr, INT64), pandas.Int64Dtype()) if is_whole else distinct
    values, keys = _few(plan, [distinct, boxes.unboxed(key)], rows)
    if len(values) == 0:
        raise Decline("pandas infers a dtype from no values")
    answers, warnings = ask(convert, values)
    warned.repeat(warnings)
    is_missing = np.asarray(pandas.isna(keys))
    value = cast(column.expr, INT64) if is_whole else column.expr
    places = _place_among(keys[~is_missing], value)
    if is_missing.any():
        answers = answers.take(np.argsort(is_missing, kind="stable"))
        last = literal(len(answers) - 1, INT64)
        places = call("if_else", call("is_missing", value), last, places)
    return looked_up(answers, places)


def by_code(column: Column, convert: Convert) -> Column:
    """`convert` of a categorical, if its dtype does not depend on which categories are in use."""
    codes = np.arange(-1, len(column.dtype.categories))
    answers, warnings = ask(convert, pandas.Categorical.from_codes(codes, dtype=column.dtype))
    warned.repeat(warnings)
    if storage_of(answers.dtype) is Storage.CATEGORY and np.array_equal(answers.codes, codes):
        return Column(cast(column.expr, engine_type(answers.dtype)), answers.dtype)
    return looked_up(answers, call("add", cast(column.expr, INT64), literal(1, INT64)))


def leftovers(text: Column, is_left: Expr, rows: Rows) -> Values:
    """The distinct strings of the rows where `is_left` is true."""
    is_present = call("not", call("is_missing", text.expr))
    plan = rows.plan.filter(is_left).filter(is_present).aggregate([text.expr], [], keep_order=True)
    return _few(plan, [text.with_expr(plan.columns[0])], rows)[0]


def patched(parsed: Expr, text: Column, left: Values, answers: Values) -> Expr:
    """`parsed`, which is missing for the strings `left`, with pandas' `answers` for those."""
    is_found = ~np.asarray(pandas.isna(answers))
    if not is_found.any():
        return parsed
    found = looked_up(answers[is_found], _place_among(left[is_found], text.expr))
    return call("coalesce", parsed, cast(found.expr, parsed.type))


def first_values(column: Column, chosen: Expr, rows: Rows, count: int) -> Values:
    """The column in the first rows where `chosen` is true."""
    return compute(Rows(rows.plan.filter(chosen).limit(count)), [column])[0]


def looked_up(answers: Values, places: Expr) -> Column:
    """`answers[places]`. The array must be the caller's own."""
    dtype = answers.dtype
    if isinstance(dtype, pandas.PeriodDtype):
        ordinals = looked_up(answers.asi8.view("m8[s]"), places).expr
        return Column(cast(ordinals, PERIOD_ORDINALS), dtype)
    if dtype == OBJECT and all(_is_text_or_nan(answer) for answer in answers):
        return boxes.text_objects(looked_up(pandas.array(answers, boxes.STR), places).expr)
    return Column.looked_up(answers, places, "answers")


def _is_text_or_nan(value: object) -> bool:
    return scalars.is_text(value) if type(value) is str else type(value) is float and value != value


def _place_among(keys: Values, value: Expr) -> Expr:
    return Function.position_among(engine_array(keys)[0]).apply(
        [cast(value, engine_type(keys.dtype))]
    )


def _few(distinct: Plan, columns: list[Column], rows: Rows) -> list[Values]:
    arrays = compute(Rows(distinct), columns)
    count = len(arrays[0])
    if count > _FEW_VALUES and count * _ROWS_PER_VALUE > rows.length():
        raise Decline("too many distinct values need pandas' own rules")
    return arrays
