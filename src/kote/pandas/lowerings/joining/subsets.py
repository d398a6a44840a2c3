"""The columns of an object that a mask took from another, on all the rows of that other."""

import functools

from kote._engine import call, literal
from kote.pandas.elementwise.gaps import moved
from kote.pandas.elementwise.scalars import FALSE
from kote.pandas.plans import Column, ObjectPlan
from kote.pandas.plans.alignment import taken_by_mask
from kote.pandas.plans.dtypes import Storage


def with_gaps(whole: ObjectPlan, part: ObjectPlan) -> list[Column] | None:
    """None unless one mask took `part` from `whole`, whose labels are distinct."""
    taken = taken_by_mask(part, whole.index)
    if taken is None or not whole.index.is_unique():
        return None
    condition, columns = taken
    if any(column.storage is Storage.CARRIED for column in columns):
        return None
    rows, is_left_out = whole.rows, call("not", call("coalesce", condition, FALSE))
    has_gaps = functools.cache(lambda: rows.any(is_left_out))
    return [
        moved(c, call("if_else", is_left_out, literal(None, c.expr.type), c.expr), has_gaps)
        for c in columns
    ]
