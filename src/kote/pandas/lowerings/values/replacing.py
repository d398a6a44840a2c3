"""`replace`."""

from collections.abc import Mapping
from typing import Any

import pandas

from kote.pandas.elementwise import adjustment, distinct
from kote.pandas.face.registry import lowers
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.arguments import each_column
from kote.pandas.lowerings.operands import scalar_operand
from kote.pandas.lowerings.text.substituting import substituted
from kote.pandas.plans import Column, Decline, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.dtypes import Storage


@lowers("Series.replace", "DataFrame.replace")
def replace(
    plan: ObjectPlan, to_replace: Any = None, value: Any = NO_DEFAULT, *, regex: object = False
) -> ObjectPlan:
    if type(regex) is not bool or to_replace is None:
        raise Decline("regex is not a bool, or nothing is replaced")
    if regex:
        each = (SeriesPlan(plan.index, column) for column in plan.columns)
        return plan.with_columns([substituted(series, to_replace, value) for series in each])
    pairs: object
    if type(to_replace) is not dict:
        if type(value) is dict:
            pairs = {label: _pairs(to_replace, new) for label, new in value.items()}
        else:
            pairs = _pairs(to_replace, value)
    elif value is not NO_DEFAULT:
        news: Mapping[Any, Any] = value
        if type(value) is not dict:
            news = dict.fromkeys(to_replace, scalar_operand(value))
        pairs = {key: _pairs(old, news[key]) for key, old in to_replace.items() if key in news}
    elif to_replace and all(type(own) is dict for own in to_replace.values()):
        pairs = {label: _pairs([*own], [*own.values()]) for label, own in to_replace.items()}
    else:
        pairs = _pairs([*to_replace], [*to_replace.values()])
    return each_column(plan, pairs, lambda column, own: _replaced(column, own, plan.rows))


def _replaced(column: Column, pairs: list[tuple[Any, Any]], rows: Rows) -> Column:
    """pandas finds the dtype, where the engine has no rule for it and the values may be few."""
    try:
        return adjustment.replaced(column, pairs, rows)
    except Decline:
        is_discrete = column.storage is Storage.STRING or column.dtype.kind in "biu"
        is_plain = all(new is not None and new is not pandas.NA for _, new in pairs)
        if not (pairs and is_plain and (is_discrete or distinct.has_few_values(column))):
            raise
    olds, news = map(list, zip(*pairs, strict=True))
    return distinct.by_distinct_value(column, rows, lambda values: values.replace(olds, news))


def _pairs(old: Any, new: Any) -> list[tuple[Any, Any]]:
    if new is NO_DEFAULT:
        raise Decline("no value is given")
    if type(old) not in (list, tuple):
        old, new = [old], [new]
    elif type(new) not in (list, tuple):
        new = [new] * len(old)
    if len(old) != len(new):
        raise Decline("the lists differ in length")
    return list(zip(map(scalar_operand, old), map(scalar_operand, new), strict=True))
