"""USING SAMPLE and TABLESAMPLE."""

import secrets

from kote.errors import BinderException
from kote.messages import refuse
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.ordering import constant_of
from kote.sql.binder.rows import Rows
from kote.sql.syntax import nodes
from kote.sql.value import Value
from kote.sql_types import BIGINT


def apply_sample(rows: Rows, sample: nodes.Sample, context: Context) -> Rows:
    if rows.keys:
        refuse("a sample of rows that depend on an outer query")
    size = constant_of(
        nodes.Cast(sample.size, nodes.TypeName("double")), context, "A sample's size"
    )
    amount = size.expr.value
    if not isinstance(amount, float) or amount < 0 or (sample.is_percentage and amount > 100):
        raise BinderException(f"Binder Error: a sample cannot have the size {amount!r}")
    context.findings.is_repeatable &= sample.seed is not None
    plan, number = rows.plan.number_rows()
    draw = scalars.random_value(
        "random", number, secrets.randbits(63) if sample.seed is None else sample.seed
    )
    if not sample.is_exact:
        plan = plan.filter(scalars.call("<", [draw, scalars.constant(amount / 100)]).expr)
    elif sample.is_percentage:
        plan, rank = plan.sort([(draw.expr, False, False)]).number_rows()
        plan, (total,) = plan.window([], [("count_rows", [], 0)], keeps=False)
        share = scalars.call("*", [Value(total, BIGINT), scalars.constant(amount / 100)])
        is_kept = scalars.call("<", [Value(rank, BIGINT), scalars.call("round", [share])])
        plan = plan.filter(is_kept.expr)
    else:
        plan = plan.sort([(draw.expr, False, False)]).limit(int(min(amount, 2**62)))
    return Rows(plan, rows.columns)
