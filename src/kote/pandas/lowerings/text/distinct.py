"""`.str` methods that the engine has no rule for, on text that repeats.

The engine finds the distinct values, pandas answers once for each, and the engine looks the answers
up. That is exact for any method whose answer for a row depends only on that row, and on which
values occur at all.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas
import pyarrow as pa

from kote._engine import Array, Expr, Function, call, literal
from kote.pandas import internals
from kote.pandas.elementwise.text import holds_engine_text
from kote.pandas.internals import Values
from kote.pandas.lowerings.text.categories import is_plain
from kote.pandas.plans import (
    Column,
    Decline,
    FramePlan,
    Labels,
    ObjectPlan,
    Rows,
    SeriesPlan,
    warned,
)
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import INT64, STRING, Storage
from kote.pandas.plans.rows import run_plan
from kote.pandas.plans.slots import compute_slots

# So many leading rows must hold at most half as many values, or pandas is left to it at once.
_GLANCE_ROWS = 16_384
_ARROW_TEXT = pandas.ArrowDtype(pa.large_string())
_PLAIN_TYPES = frozenset({str, type(None), float, type(pandas.NA)})


def holds_python_text(column: Column, rows: Rows) -> bool:
    """Whether this is `string` that is stored in Python, or objects that begin as strings."""
    if isinstance(column.dtype, pandas.StringDtype):
        return column.storage is Storage.CARRIED
    if column.dtype != object:
        return False
    return bool(pandas.api.types.infer_dtype(_objects(column, rows)[:_GLANCE_ROWS]) == "string")


def by_distinct_value(
    series: SeriesPlan, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> ObjectPlan:
    _check_arguments(name, args, kwargs)
    values, places, codes = _encoded(series.column, series.rows)
    each = pandas.Series(values, dtype=values.dtype, name=series.name, copy=False)
    try:
        answer, warnings = warned.rehearse(lambda: getattr(each.str, name)(*args, **kwargs))
    except Exception as error:
        raise Decline(f"pandas raises {type(error).__name__}") from None

    def looked_up(answers: Any) -> Column:
        return Column.looked_up(internals.values_of(answers).take(places), codes, "by category")

    if answer.empty:
        raise Decline("the result has no columns")
    warned.repeat(warnings)
    if answer.ndim == 1:
        return SeriesPlan(series.index, looked_up(answer), answer.name)
    columns = [looked_up(answers) for _, answers in answer.items()]
    return FramePlan(series.index, columns, Labels.of(answer.columns))


def _check_arguments(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    if name == "cat" or (name in ("split", "rsplit") and kwargs.get("expand") is not True):
        raise Decline("each row needs an answer of its own")
    for argument in (*args, *kwargs.values()):
        if name == "get_dummies" and isinstance(argument, type | np.dtype | pandas.ArrowDtype):
            continue
        items = argument.values() if type(argument) is dict else [argument]
        is_constant = all(is_plain(item) or type(item) is re.Pattern for item in items)
        if not is_constant or (name == "repeat" and type(argument) is tuple):
            raise Decline("an argument is a function or a collection")


def _encoded(column: Column, rows: Rows) -> tuple[Values, Values, Expr]:
    """The distinct values, and `places` and `codes` such that a row has `values[places[code]]`."""
    text = _repeating_text(column, rows)
    originals = [] if text is column.expr else [("first_row", (column.expr,), 0.0)]
    plan = rows.plan.aggregate([text], originals, keep_order=True)
    wanted = [Column(plan.columns[0], _ARROW_TEXT), column.with_expr(plan.columns[-1])]
    texts, values = compute(Rows(plan), wanted)
    if not len(values) or (len(values) > _GLANCE_ROWS and 2 * len(values) > rows.length()):
        raise Decline("the text is empty or seldom repeats")
    is_missing = texts.isna()
    present = Array.from_arrow(internals.arrow_chunks(texts).drop_null(), STRING)
    # Missing text is at -1 among those, so it takes the first place.
    codes = call("add", Function.position_among(present).apply([text]), literal(1, INT64))
    return values, np.append(is_missing.argmax(), np.flatnonzero(~is_missing)), codes


def _repeating_text(column: Column, rows: Rows) -> Expr:
    if holds_engine_text(column):
        glance = rows.plan.limit(_GLANCE_ROWS).aggregate([column.expr], ())
        _require_repeats(run_plan(glance, ()).rows)
        return column.expr
    objects = _objects(column, rows)
    _require_repeats(len(_in_arrow(objects[:_GLANCE_ROWS]).unique()))
    return Column.from_values(pandas.arrays.ArrowExtensionArray(_in_arrow(objects)), rows).expr


def _require_repeats(count: int) -> None:
    if 2 * count > _GLANCE_ROWS:
        raise Decline("the text seldom repeats")


def _objects(column: Column, rows: Rows) -> Values:
    ((stored, slot),), _ = compute_slots(rows, [column])
    return np.asarray(stored.values(slot))


def _in_arrow(objects: Values) -> Any:
    if not set(map(type, objects)) <= _PLAIN_TYPES:
        raise Decline("the objects are not all plain strings or missing")
    try:
        texts = pa.array(objects, pa.large_string(), from_pandas=True)
    except (UnicodeEncodeError, pa.ArrowException):
        raise Decline("an object is a number, or text with a surrogate") from None
    # pandas hands a missing value back as it is, and tells one NaN from another.
    if texts.null_count and len(set(map(id, objects[np.asarray(texts.is_null())]))) > 1:
        raise Decline("the missing values are not all one object")
    return texts
