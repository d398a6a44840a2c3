"""`where` and `mask`."""

import functools
from collections.abc import Sequence
from typing import Any

import pandas

from kote._engine import Expr, call
from kote.pandas import internals
from kote.pandas.elementwise import logic, replacement
from kote.pandas.elementwise.numbers import Operand
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.operands import cell_operands, mask_of, row_operand
from kote.pandas.plans import Decline, SeriesPlan


def _where(method: str, obj: Any, cond: object, other: object = NO_DEFAULT) -> Any:
    # A function must run once, so it runs here, and the call starts again with its result.
    if method == "where":
        other_first = internals.apply_if_callable(other, obj)
        called = internals.apply_if_callable(cond, obj), other_first
    else:
        called = internals.apply_if_callable(cond, obj), internals.apply_if_callable(other, obj)
    if called[0] is not cond or called[1] is not other:
        return getattr(obj, method)(*called)
    plan = plan_of(obj)
    conditions: list[Expr]
    others: Sequence[Operand]
    if isinstance(plan, SeriesPlan):
        conditions, others = [mask_of(plan, cond)], [row_operand(plan, other)]
    else:
        if isinstance(cond, pandas.DataFrame):
            conditions = [logic.condition_of(column) for column in cell_operands(plan, cond)]
        elif isinstance(cond, pandas.Series):
            conditions = [mask_of(plan, cond)] * len(plan.columns)
        else:
            raise Decline("the condition is not a frame or a Series")
        others = cell_operands(plan, other)
    if method == "mask":
        conditions = [call("not", condition) for condition in conditions]
    triples = zip(conditions, plan.columns, others, strict=True)
    return plan.with_columns([replacement.kept_where(*triple, plan.rows) for triple in triples])


lowers("Series.where", "DataFrame.where", takes_object=True)(functools.partial(_where, "where"))


lowers("Series.mask", "DataFrame.mask", takes_object=True)(functools.partial(_where, "mask"))
